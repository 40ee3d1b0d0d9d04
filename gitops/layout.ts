// Where things are in a fleet. Paths are relative to it, with forward slashes.

export const SETTINGS_FILE = 'butler.yaml';
export const INTENT_FOLDER = 'fleet';
export const PLATFORM_FOLDER = 'fleet/platform';
export const GENERATED_FOLDER = 'fleet/generated';
export const RENDERED_FOLDER = 'rendered';
export const SCHEMA_FOLDER = '.butler/schemas';

export const teamFolder = (team: string): string => `fleet/teams/${team}`;

/** The team whose folder holds this file. */
export const teamOfFile = (path: string): string | undefined => /^fleet\/teams\/([^/]+)\//.exec(path)?.[1];

export const isUnder = (path: string, folder: string): boolean =>
  path[folder.length] === '/' && path.startsWith(folder);

/** Packages that a fleet's TypeScript apps have installed, which are no part of its intent. */
export const isInstalledPackage = (path: string): boolean => /^fleet\/(.*\/)?node_modules(\/|$)/.test(path);

/** The contents of files by path. */
export type Files = ReadonlyMap<string, Buffer>;

/** New contents by path, or `null` for a file to remove. */
export type FileChanges = ReadonlyMap<string, Buffer | string | null>;

export function withChanges(files: Files, changes: FileChanges): Files {
  const changed = new Map(files);
  for (const [path, content] of changes) {
    if (content === null) changed.delete(path);
    else changed.set(path, Buffer.from(content));
  }
  return changed;
}

/** The fleet as it is on disk, or in a commit. */
export interface Snapshot {
  /** Every file in the folder, at any depth. */
  list(folder: string): Promise<string[]>;
  /** Files that do not exist are left out. */
  read(paths: readonly string[]): Promise<Files>;
  /** Whether the file has this text, whatever a checkout did to its line ends. */
  holds(path: string, text: string): Promise<boolean>;
  /** Symbolic links and submodules in the folder. They are never followed. */
  links(folder: string): Promise<string[]>;
}
