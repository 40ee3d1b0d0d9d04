import type { Definition } from 'clipanion';
import { groupBy } from '../lib/data.js';
import type { CommandIndex, IndexedCommand } from './command-index.js';
import type { Palette } from './print/printer.js';

type Option = Definition['options'][number];
type Row = readonly [term: string, meaning: string];

/** Those of docs/reference/commands.md, which come after a command's own. */
const COMMON_OPTIONS = [
  '--dry-run',
  '--local',
  '--diff',
  '--auto-merge',
  '--replace-machines',
  '--wait',
  '--timeout',
  '--output',
  '--repo',
  '--kubeconfig',
  '--context',
];

export const isPrefix = (words: readonly string[], of: readonly string[]): boolean =>
  words.every((word, index) => of[index] === word);

/** The command with the longest path that the words start with, else the one that needs none. */
export function commandAt(
  words: readonly string[],
  { commands }: CommandIndex,
): { command: IndexedCommand; path: string[] } | undefined {
  const routes = commands.flatMap((command) => command.paths.map((path) => ({ command, path })));
  return routes.filter(({ path }) => isPrefix(path, words)).sort((a, b) => b.path.length - a.path.length)[0];
}

/** The first long name, where clipanion prefers the longest. */
export const nameOf = ({ nameSet, preferredName }: Option): string =>
  nameSet.find((name) => name.startsWith('--')) ?? preferredName;

/** `butlerctl check --base VALUE` */
export function synopsisOf({ usage, options }: Definition): string {
  const required = options.filter((option) => option.required).map((option) => `${nameOf(option)} VALUE`);
  return [usage, ...required].join(' ');
}

function sections(groups: readonly (readonly [heading: string, rows: readonly Row[]])[], colours: Palette): string[] {
  const width = Math.max(...groups.flatMap(([, rows]) => rows.map(([term]) => term.length))) + 3;
  return groups
    .filter(([, rows]) => rows.length > 0)
    .map(([heading, rows]) =>
      [colours.bold(heading), ...rows.map(([term, meaning]) => `  ${term.padEnd(width)}${meaning}`)].join('\n'),
    );
}

const rowOf = ({ paths: [path = []], description }: IndexedCommand): Row => [path.join(' '), description ?? ''];

/** One line for each command. Clipanion's own list spells out every option of every command. */
function overview({ name, label, commands }: CommandIndex, colours: Palette): string {
  const groups = [...groupBy(commands, ({ category }) => category ?? 'Other')];
  return [
    `${name}: ${label}`,
    ...sections(
      groups.map(([category, members]) => [category, members.map(rowOf)]),
      colours,
    ),
    `Run \`${name} COMMAND --help\` for options and examples.`,
  ].join('\n\n');
}

function commandHelp(command: IndexedCommand, program: CommandIndex, colours: Palette): string {
  const { definition } = command;
  const { description, details, examples = [], options } = definition;
  const [path = [], ...aliases] = command.paths;
  const rankOf = ({ nameSet }: Option): number => COMMON_OPTIONS.findIndex((name) => nameSet.includes(name));
  const rows = (isCommon: boolean): Row[] =>
    options
      .filter((option) => rankOf(option) >= 0 === isCommon)
      .sort((a, b) => rankOf(a) - rankOf(b))
      .map((option) => [option.definition.replaceAll(',', ', ').replace(/#\d/g, 'VALUE'), option.description ?? '']);
  const below = program.commands.filter(
    (other) => other !== command && path.length > 0 && isPrefix(path, other.paths[0] ?? []),
  );
  return [
    description?.trim(),
    details?.replace(/ +$/gm, '').trim(),
    [
      colours.bold('Usage'),
      `  ${synopsisOf(definition)}`,
      ...aliases.map((alias) => `  Also as: ${[program.name, ...alias].join(' ')}`),
    ].join('\n'),
    [colours.bold('Examples'), ...examples.flatMap(([label, line]) => [`  # ${label.trim()}`, `  ${line}`])].join('\n'),
    ...sections([['Options', rows(false)]], colours),
    ...sections([['Common options', rows(true)]], colours),
    ...sections([['Commands', below.map(rowOf)]], colours),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The help that these arguments ask for, if they do. */
export function helpFor(args: readonly string[], program: CommandIndex, colours: Palette): string | undefined {
  const isAsked =
    args.length === 0 ? !commandAt([], program) : args[0] === 'help' || args.includes('--help') || args.includes('-h');
  if (!isAsked) return undefined;
  const words = args.filter((word, index) => !word.startsWith('-') && !(index === 0 && word === 'help'));
  const found = commandAt(words, program);
  if (found) return commandHelp(found.command, program, colours);
  const commands = program.commands.filter(({ paths }) => paths.some((path) => isPrefix(words, path)));
  return commands.length > 0 ? overview({ ...program, commands }, colours) : undefined;
}
