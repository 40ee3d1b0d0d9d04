// What help, completion and the choice of a module need to know of each command. The build records it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Cli, type Definition, type Option } from 'clipanion';
import { getAt } from '../lib/data.js';
import { PROGRAMS, type ProgramName } from './programs.js';

export interface IndexedCommand {
  /** The position of its module among the program's. */
  readonly module: number;
  readonly paths: readonly string[][];
  readonly category?: string;
  readonly description?: string;
  readonly definition: Definition;
  /** The names of all its options, hidden ones too. */
  readonly flags: readonly string[];
}

export interface CommandIndex {
  readonly name: string;
  readonly label: string;
  readonly commands: readonly IndexedCommand[];
}

/** A `Definition` leaves hidden options out, so each option is asked for its names. */
function flagsOf(command: object): string[] {
  const flags: string[] = [];
  const builder = {
    addOption: ({ names }: { names: string[] }) => flags.push(...names),
    addPositional() {},
    addRest() {},
  };
  for (const [key, value] of Object.entries(command))
    if (getAt(value, ['definition'])) (value as Option.CommandOption<unknown>).definition(builder as never, key);
  return flags;
}

/** Loads every module of the program. */
export async function buildIndex(name: ProgramName): Promise<CommandIndex> {
  const { label, modules } = PROGRAMS[name];
  const loaded = await Promise.all(modules.map((load) => load()));
  const commands = loaded.flatMap(({ commands }, module) =>
    commands.map((command) => ({
      module,
      paths: command.paths ?? [],
      category: command.usage?.category,
      description: command.usage?.description,
      definition: Cli.from([command], { binaryName: name }).definition(command) as Definition,
      flags: flagsOf(new command()),
    })),
  );
  return { name, label, commands };
}

export const indexFile = (name: string): string =>
  join(dirname(createRequire(import.meta.url).resolve('butler-gitops/package.json')), `dist/bin/${name}.json`);

export const readIndex = (name: string): CommandIndex =>
  JSON.parse(readFileSync(indexFile(name), 'utf8')) as CommandIndex;
