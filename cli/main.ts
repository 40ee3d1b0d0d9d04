import { createRequire } from 'node:module';
import { Cli, Command, type CommandClass } from 'clipanion';
import { ButlerCommand, formatOption, type Context } from './command.js';
import { completionCommand } from './completion/command.js';
import { commandFirst, commandsNamedIn, explainMistake, helpFor } from './usage.js';
import { Printer } from './print/printer.js';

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
  const enableColors = process.stdout.isTTY && !process.env.NO_COLOR && !process.env.BUTLER_NO_COLOR;
  const all: CommandClass<Context>[] = [...commands, Version, completionCommand(() => all)];
  const args = commandFirst(process.argv.slice(2));
  // Clipanion compiles a parser for every command that it is given.
  const cli = Cli.from<Context>(commandsNamedIn(args, all), {
    binaryName,
    binaryLabel,
    binaryVersion: version,
    enableColors: !!enableColors,
  });
  const context: Context = { ...Cli.defaultContext, cwd: process.cwd() };
  const help = helpFor(args, all, cli);
  if (help) return new Printer(context).text(help);
  let command: Command<Context>;
  try {
    command = cli.process(args, context);
  } catch (error) {
    const [message, near] = explainMistake(error as Error, args, all);
    process.exitCode = new Printer(context).usageMistake(message, [binaryName, ...near].join(' '));
    return;
  }
  process.exitCode = await cli.run(command, context);
}
