// ~/.butler/config.yaml: the fleets that the user works with, and which one applies outside any checkout.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { getAt, isMapping } from '../crds/data.js';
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
  const textAt = (...steps: string[]): string | undefined => {
    const value = getAt(file.documents, [0, ...steps]) ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    const problem = { path: steps, message: `${steps.join('.')} is not text`, help: 'quote it, or remove it' };
    throw new InvalidFleet([file.diagnose(0, problem)]);
  };
  const folderAt = (...steps: string[]): string | undefined => {
    const folder = textAt(...steps);
    return (
      folder &&
      resolve(
        dirname(path),
        folder.replace(/^~(?=\/|$)/, () => homeOf(env)),
      )
    );
  };
  const written = getAt(file.documents, [0, 'contexts']);
  const contexts = Object.keys(isMapping(written) ? written : {}).flatMap((name) => {
    const repo = folderAt('contexts', name, 'repo');
    return repo ? [{ name, repo, team: textAt('contexts', name, 'team') }] : [];
  });
  return { repo: folderAt('repo') || undefined, contexts };
}

export const contextAt = ({ contexts }: UserConfig, folder: string | undefined): FleetContext | undefined =>
  contexts.find(({ repo }) => repo === folder);
