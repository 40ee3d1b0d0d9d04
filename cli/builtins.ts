import { createRequire } from 'node:module';
import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { ButlerCommand, formatOption } from './base/command.js';
import { readIndex } from './command-index.js';
import { outlineOf } from './completion/outline.js';
import { SCRIPTS } from './completion/scripts.js';

const { version } = createRequire(import.meta.url)('butler-gitops/package.json') as { version: string };

class Version extends ButlerCommand {
  static override paths = [['version'], ['--version']];
  static override usage = Command.Usage({
    description: "Print Butler's version",
    examples: [['As JSON', '$0 version -o json']],
  });
  override format = formatOption();

  protected run(): void {
    this.printer.result({ version }, () => version);
  }
}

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

  protected run(): void {
    const { name, commands } = readIndex(this.cli.binaryName);
    this.printer.text(SCRIPTS[this.shell](name, outlineOf(commands)));
  }
}

export const commands = [Version, Completion];
