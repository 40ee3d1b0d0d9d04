// ~/.butler/config.yaml: the fleets that the user works with, and which one applies outside any checkout.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { getAt, isMapping } from '../lib/data.js';
import { InvalidFleet } from './diagnostic.js';
import { SourceFile } from './intent/source-file.js';

export interface FleetContext {
  readonly name: string;
  /** The fleet's folder. */
  readonly repo: string;
  /** Stands in for BUTLER_NAMESPACE. */
  readonly team?: string;
}

export interface UserConfig {
  readonly repo?: string;
  readonly contexts: readonly FleetContext[];
}

export const homeOf = (env: NodeJS.ProcessEnv): string => env.HOME || homedir();
export const userFolder = (env: NodeJS.ProcessEnv): string => join(homeOf(env), '.butler');
export const userConfigFile = (env: NodeJS.ProcessEnv): string => join(userFolder(env), 'config.yaml');

export function readUserConfig(env: NodeJS.ProcessEnv): UserConfig {
  const path = userConfigFile(env);
  if (!existsSync(path)) return { contexts: [] };
  const file = new SourceFile(path, readFileSync(path));
  if (file.syntaxError) throw new InvalidFleet([file.syntaxError]);
  const valueAt = <T>(
    steps: string[],
    isRight: (value: unknown) => value is T,
    what: string,
    help: string,
  ): T | undefined => {
    const value = getAt(file.documents, [0, ...steps]) ?? undefined;
    if (value === undefined || isRight(value)) return value;
    const message = `${steps.join('.') || 'the file'} is not ${what}`;
    throw new InvalidFleet([file.diagnose(0, { path: steps, message, help })]);
  };
  const keysAt = (...steps: string[]): string[] =>
    Object.keys(valueAt(steps, isMapping, 'a mapping', 'write it as `key: value` lines') ?? {});
  const textAt = (...steps: string[]): string | undefined =>
    valueAt(steps, (value) => typeof value === 'string', 'text', 'quote it, or remove it');
  const repoAt = (...steps: string[]): string | undefined => {
    const folder = keysAt(...steps).includes('repo') && textAt(...steps, 'repo');
    const expanded = folder && folder.replace(/^~(?=\/|$)/, () => homeOf(env));
    return expanded ? resolve(dirname(path), expanded) : undefined;
  };
  const contexts = keysAt('contexts').flatMap((name) => {
    const repo = repoAt('contexts', name);
    return repo ? [{ name, repo, team: textAt('contexts', name, 'team') }] : [];
  });
  return { repo: repoAt(), contexts };
}

export const contextAt = ({ contexts }: UserConfig, folder: string | undefined): FleetContext | undefined =>
  contexts.find(({ repo }) => repo === folder);
