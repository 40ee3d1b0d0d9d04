// What help, completion and the choice of a module need to know of each command. The build records it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Cli, type Definition } from 'clipanion';
import { PROGRAMS, type ProgramName } from './programs.js';

export interface IndexedCommand {
  /** The position of its module among the program's. */
  readonly module: number;
  readonly paths: readonly string[][];
  readonly category?: string;
  readonly description?: string;
  readonly definition: Definition;
}

export interface CommandIndex {
  readonly name: string;
  readonly label: string;
  readonly commands: readonly IndexedCommand[];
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
    })),
  );
  return { name, label, commands };
}

export const indexFile = (name: string): string =>
  join(dirname(createRequire(import.meta.url).resolve('butler-gitops/package.json')), `dist/bin/${name}.json`);

export const readIndex = (name: string): CommandIndex =>
  JSON.parse(readFileSync(indexFile(name), 'utf8')) as CommandIndex;
