import type { Cli, CommandClass } from 'clipanion';
import { groupBy } from '../crds/data.js';
import { suggest } from '../crds/problem.js';
import type { Context } from './command.js';

const isPrefix = (words: readonly string[], of: readonly string[]): boolean =>
  words.every((word, index) => of[index] === word);

/** Options may come before the command, as they do with kubectl. */
export function commandFirst(args: readonly string[]): string[] {
  const [first = ''] = args;
  const length = first === '--repo' ? 2 : /^(--repo=|-v$|--verbose$)/.test(first) ? 1 : 0;
  return length > 0 && args.length > length
    ? [...commandFirst(args.slice(length)), ...args.slice(0, length)]
    : [...args];
}

export const commandsNamedIn = (
  args: readonly string[],
  commands: readonly CommandClass<Context>[],
): CommandClass<Context>[] =>
  commands.filter(({ paths = [] }) => paths.some((path) => path.every((word) => args.includes(word))));

/** Clipanion answers a mistyped command with the usage of every other. */
export function explainMistake(
  error: Error,
  args: readonly string[],
  commands: readonly CommandClass<Context>[],
): [message: string, near: string[]] {
  const paths = commands.flatMap(({ paths = [] }) => paths);
  const [command] = paths.filter((path) => isPrefix(path, args)).sort((a, b) => b.length - a.length);
  if (command) return [error.message.split('\n')[0]?.replace(/\.$/, '') ?? '', command];
  const depth = [...args, ''].findIndex(
    (_, index) => !paths.some((path) => isPrefix([...args, ''].slice(0, index + 1), path)),
  );
  const known = args.slice(0, depth);
  const next = new Set(paths.filter((path) => isPrefix(known, path)).flatMap((path) => path.slice(depth, depth + 1)));
  const word = args[depth];
  const problem =
    word && !word.startsWith('-') ? `unknown command ${[...known, word].join(' ')}` : 'a command is missing';
  return [
    `${problem}: ${suggest(
      word ?? '',
      [...next].filter((each) => !each.startsWith('-')),
    )}`,
    known,
  ];
}

/** One line for each command. Clipanion's own list spells out every option of every command. */
function overview(commands: readonly CommandClass<Context>[], { binaryName, binaryLabel }: Cli<Context>): string {
  const rows = commands.flatMap(({ paths: [path = []] = [], usage }) =>
    usage ? [{ name: path.join(' '), ...usage }] : [],
  );
  const width = Math.max(...rows.map(({ name }) => name.length)) + 3;
  const groups = [...groupBy(rows, ({ category = 'Other' }) => category)].map(([category, members]) =>
    [category, ...members.map(({ name, description }) => `  ${name.padEnd(width)}${description}`)].join('\n'),
  );
  return [
    `${binaryName}: ${binaryLabel}`,
    ...groups,
    `Run \`${binaryName} COMMAND --help\` for options and examples.`,
  ].join('\n\n');
}

/** The help that these arguments ask for, if they do. */
export function helpFor(
  args: readonly string[],
  commands: readonly CommandClass<Context>[],
  cli: Cli<Context>,
): string | undefined {
  const standard = commands.find(({ paths = [] }) => paths.some((path) => path.length === 0));
  if (standard && args.length === 0) return undefined;
  if (args.length > 0 && args[0] !== 'help' && !args.includes('--help') && !args.includes('-h')) return undefined;
  const words = args.filter((word, index) => !word.startsWith('-') && !(index === 0 && word === 'help'));
  const depthOf = ({ paths = [] }: CommandClass<Context>): number =>
    Math.max(0, ...paths.filter((path) => isPrefix(path, words)).map(({ length }) => length));
  const [command = standard] = commands.filter(depthOf).sort((a, b) => depthOf(b) - depthOf(a));
  if (command) return cli.usage(command, { detailed: true });
  const group = commands.filter(({ paths = [] }) => paths.some((path) => isPrefix(words, path)));
  return group.length > 0 ? overview(group, cli) : undefined;
}
