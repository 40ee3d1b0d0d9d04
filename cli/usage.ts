import type { Definition } from 'clipanion';
import { suggest } from '../lib/problem.js';
import type { CommandIndex, IndexedCommand } from './command-index.js';
import { commandAt, isPrefix, nameOf, synopsisOf } from './help.js';

/** What is wrong, and the words whose help would tell more. */
export type Mistake = [message: string, near: string[]];

/** Options may come before the command, as they do with kubectl. */
export function commandFirst(args: readonly string[]): string[] {
  const [first = ''] = args;
  const [option, equals] = /^(?:--(?:repo|kubeconfig|context|namespace|team|output)|-n|-o)(?:(=)|$)/.exec(first) ?? [];
  const length = option && !equals ? 2 : option || first === '-v' || first === '--verbose' ? 1 : 0;
  if (length === 0 || args.length <= length) return [...args];
  return [...commandFirst(args.slice(length)), ...args.slice(0, length)];
}

/** The commands that the arguments could mean. Options may stand between a command's words. */
export function commandsNamedIn<Command extends { readonly paths?: readonly string[][] }>(
  args: readonly string[],
  commands: readonly Command[],
): Command[] {
  const [first = '-'] = args;
  const isNamed = (path: readonly string[]): boolean =>
    path.every((word, index) => (index === 0 && !first.startsWith('-') ? word === first : args.includes(word)));
  return commands.filter(({ paths = [] }) => paths.some(isNamed));
}

function unknownOption(name: string, { options }: Definition): string {
  const names = options.flatMap(({ nameSet }) => nameSet.filter((each) => each.startsWith('--')));
  return `unknown option ${name}: ${suggest(name, names)}`;
}

/** Finds the commonest mistake from the index alone, since loading a command takes most of a short run's time. */
export function mistypedOption(args: readonly string[], program: CommandIndex): Mistake | undefined {
  const known = commandsNamedIn(args, program.commands).flatMap(({ flags }) => flags);
  const unknown = args
    .slice(0, args.includes('--') ? args.indexOf('--') : undefined)
    .flatMap((arg) => /^(--[a-z][a-z-]*|-[a-z])(?==|$)/i.exec(arg)?.[0] ?? [])
    .find((name) => !known.includes(name) && !known.includes(name.replace(/^--no-/, '--')));
  const found = commandAt(args, program);
  return unknown && found && !found.path.includes(unknown)
    ? [unknownOption(unknown, found.command.definition), found.path]
    : undefined;
}

/** Clipanion says "Command not found" for a missing option, and names no argument that it lacks. */
function mistakeIn({ definition }: IndexedCommand, error: Error, args: readonly string[]): string {
  const [reason = ''] = error.message.split('\n');
  const [, unknown] = /^Unsupported option name \("([^"=]*)/.exec(reason) ?? [];
  if (unknown) return unknownOption(unknown, definition);
  if (reason.startsWith('Not enough positional')) return `an argument is missing: ${synopsisOf(definition)}`;
  const missing = definition.options
    .filter(({ required, nameSet }) => required && !args.some((arg) => nameSet.includes(arg.replace(/=.*/s, ''))))
    .map((option) => `${nameOf(option)} is missing: ${option.description}`);
  if (reason.startsWith('Command not found')) return missing.join('\n') || `write it as: ${synopsisOf(definition)}`;
  return reason.replace(/^./, (letter) => letter.toLowerCase()).replace(/\.$/, '');
}

/** For arguments that clipanion refused. */
export function explainMistake(error: Error, args: readonly string[], program: CommandIndex): Mistake {
  const found = commandAt(args, program);
  if (found) return [mistakeIn(found.command, error, args), found.path];
  const paths = program.commands.flatMap(({ paths }) => paths);
  const words = [...args, ''];
  const depth = words.findIndex((_, index) => !paths.some((path) => isPrefix(words.slice(0, index + 1), path)));
  const [known, word = ''] = [args.slice(0, depth), args[depth]];
  const next = paths.filter((path) => isPrefix(known, path)).flatMap((path) => path.slice(depth, depth + 1));
  const problem =
    word && !word.startsWith('-') ? `unknown command ${[...known, word].join(' ')}` : 'a command is missing';
  return [`${problem}: ${suggest(word, new Set(next.filter((each) => !each.startsWith('-'))))}`, known];
}
