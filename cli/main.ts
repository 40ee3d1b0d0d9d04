import { createRequire } from 'node:module';
import { Cli, Command, type CommandClass } from 'clipanion';
import { ButlerCommand, formatOption, type Context } from './command.js';
import { completionCommand } from './completion/command.js';
import { helpFor } from './help.js';
import { Printer } from './print/printer.js';
import { commandFirst, commandsNamedIn, explainMistake } from './usage.js';

const { version } = createRequire(import.meta.url)('butler-gitops/package.json') as { version: string };

class Version extends ButlerCommand {
  static override paths = [['version'], ['--version']];
  static override usage = Command.Usage({
    description: "Print Butler's version",
    examples: [['As JSON', '$0 version -o json']],
  });
  override format = formatOption();

  protected run(): Promise<void> {
    return this.printer.result({ version }, () => version);
  }
}

export async function main(
  binaryName: string,
  binaryLabel: string,
  commands: readonly CommandClass<Context>[],
): Promise<void> {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    // A reader that has had enough, such as `head`, is no failure.
    if (code === 'EPIPE') return;
    process.stderr.write(`error: cannot write the result: ${message}\n`);
    process.once('exit', () => (process.exitCode ||= 1));
  });
  const all: CommandClass<Context>[] = [...commands, Version, completionCommand(() => all)];
  const program = { name: binaryName, label: binaryLabel, commands: all };
  const args = commandFirst(process.argv.slice(2));
  const context: Context = { ...Cli.defaultContext, cwd: process.cwd() };
  const printer = new Printer(context);
  const help = helpFor(args, program, printer.colours);
  if (help) return printer.text(help);
  // Clipanion compiles a parser for every command that it is given.
  const cli = Cli.from<Context>(commandsNamedIn(args, all), { binaryName, enableColors: false });
  let command: Command<Context>;
  try {
    command = cli.process(args, context);
  } catch (error) {
    const [message, near] = explainMistake(error as Error, args, program);
    process.exitCode = printer.usageMistake(message, [binaryName, ...near].join(' '));
    return;
  }
  process.exitCode = await cli.run(command, context);
}
