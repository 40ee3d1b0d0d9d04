import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileChanges, Snapshot } from '../layout.js';
import type { CommitTree } from './commit-tree.js';
import { inScratchFolder } from './commit.js';
import type { Git } from './git.js';

export interface MergeOptions {
  readonly only?: (path: string) => boolean;
  /** Files that are never merged by lines. One that both sides have changed is a conflict. */
  readonly isWhole?: (path: string) => boolean;
}

export interface Merge {
  /** To `ours`. */
  readonly changes: FileChanges;
  readonly modes: ReadonlyMap<string, string>;
  readonly conflicts: readonly string[];
}

const withLineFeeds = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
const same = (a?: Buffer, b?: Buffer): boolean => (a && b ? withLineFeeds(a).equals(withLineFeeds(b)) : a === b);

export function mergeLines(
  git: Git,
  versions: Record<'ancestor' | 'ours' | 'theirs', Buffer>,
): Promise<Buffer | undefined> {
  return inScratchFolder(async (folder) => {
    const sides = ['ours', 'ancestor', 'theirs'] as const;
    // A checkout may have other line ends than the commits that it is compared with.
    const bytesOf = (bytes: Buffer): Buffer => (versions.theirs.includes('\r\n') ? bytes : withLineFeeds(bytes));
    await Promise.all(sides.map((side) => writeFile(join(folder, side), bytesOf(versions[side]))));
    const { status, stdout } = await git.attempt(['merge-file', '-p', ...sides.map((side) => join(folder, side))]);
    return status === 0 ? stdout : undefined;
  });
}

/** Carries what `theirs` changed since `ancestor` over to `ours`, which may be a working tree. Nothing is written. */
export async function mergeInto(
  ours: Snapshot,
  theirs: CommitTree,
  ancestor: string,
  options: MergeOptions = {},
): Promise<Merge> {
  const modes = await theirs.changedSince(ancestor);
  const paths = [...modes.keys()].filter(options.only ?? (() => true));
  const sides = await Promise.all([theirs.at(ancestor), ours, theirs].map((side) => side.read(paths)));
  const changes = new Map<string, Buffer | null>();
  const conflicts: string[] = [];
  for (const path of paths) {
    const [old, own, other] = sides.map((files) => files.get(path));
    if (same(own, old)) changes.set(path, other ?? null);
    else if (!same(own, other)) {
      const versions = old && own && other && { ancestor: old, ours: own, theirs: other };
      const merged = versions && !options.isWhole?.(path) && (await mergeLines(theirs.git, versions));
      if (merged) changes.set(path, merged);
      else conflicts.push(path);
    }
  }
  return { changes, modes, conflicts };
}
