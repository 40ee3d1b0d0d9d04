import { Cli, Command, Option, type CommandClass } from 'clipanion';
import * as t from 'typanion';
import { ButlerCommand, type Context } from '../command.js';
import { outlineOf } from './outline.js';
import { SCRIPTS } from './scripts.js';

export const completionCommand = (allCommands: () => readonly CommandClass<Context>[]): CommandClass<Context> =>
  class Completion extends ButlerCommand {
    static override paths = [['completion']];
    static override usage = Command.Usage({
      description: 'Print the completion script for bash, zsh or fish',
      examples: [
        ['In ~/.bashrc', 'eval "$($0 completion bash)"'],
        ['In ~/.zshrc, after compinit', 'eval "$($0 completion zsh)"'],
        ['In ~/.config/fish/config.fish', '$0 completion fish | source'],
      ],
    });
    shell = Option.String({ validator: t.isEnum(['bash', 'zsh', 'fish'] as const) });

    protected run(): Promise<void> {
      const commands = allCommands();
      const outline = outlineOf(commands, Cli.from<Context>([...commands]));
      this.printer.text(SCRIPTS[this.shell](this.cli.binaryName, outline));
      return Promise.resolve();
    }
  };
