import { Cli, type Command } from 'clipanion';
import { readIndex } from './command-index.js';
import type { Context } from './context.js';
import { helpFor } from './help.js';
import { Printer } from './print/printer.js';
import { PROGRAMS, type ProgramName } from './programs.js';
import { commandFirst, commandsNamedIn, explainMistake, mistypedOption, type Mistake } from './usage.js';

export async function main(binaryName: ProgramName): Promise<void> {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    // A reader that has had enough, such as `head`, is no failure.
    if (code === 'EPIPE') return;
    process.stderr.write(`error: cannot write the result: ${message}\n`);
    process.once('exit', () => (process.exitCode ||= 1));
  });
  const program = readIndex(binaryName);
  const args = commandFirst(process.argv.slice(2));
  const context: Context = { ...Cli.defaultContext, cwd: process.cwd() };
  const printer = new Printer(context);
  const help = helpFor(args, program, printer.colours);
  if (help) return printer.text(help);
  const refuse = ([message, near]: Mistake): void => {
    process.exitCode = printer.usageMistake(message, [binaryName, ...near].join(' '));
  };
  const mistyped = mistypedOption(args, program);
  if (mistyped) return refuse(mistyped);
  const wanted = new Set(commandsNamedIn(args, program.commands).map(({ module }) => module));
  const modules = PROGRAMS[binaryName].modules.filter((_, index) => wanted.has(index));
  const loaded = (await Promise.all(modules.map((load) => load()))).flatMap(({ commands }) => commands);
  // Clipanion compiles a parser for every command that it is given.
  const cli = Cli.from<Context>(commandsNamedIn(args, loaded), { binaryName, enableColors: false });
  let command: Command<Context>;
  try {
    command = cli.process(args, context);
  } catch (error) {
    return refuse(explainMistake(error as Error, args, program));
  }
  process.exitCode = await cli.run(command, context);
}
