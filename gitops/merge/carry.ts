import { isDeepStrictEqual } from 'node:util';
import type { CommitTree } from '../git/commit-tree.js';
import { mergeInto, type Merge } from '../git/merge.js';
import { isIntentFile } from '../intent/load.js';
import { SourceFile } from '../intent/source-file.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER, SETTINGS_FILE, type Files, type Snapshot } from '../layout.js';
import { Overlay } from '../overlay.js';
import { mapSides } from './fields.js';
import { isOfFirstRelease, unambiguous } from './readings.js';
import { mergeResources, ResourceConflict } from './resources.js';

export const isIntent = (path: string): boolean => path === SETTINGS_FILE || isUnder(path, INTENT_FOLDER);

const isData = (path: string): boolean => path === SETTINGS_FILE || (isIntent(path) && isIntentFile(path));

const dataIn = async (snapshot: Snapshot): Promise<Files> =>
  snapshot.read([SETTINGS_FILE, ...(await snapshot.list(INTENT_FOLDER)).filter(isData)]);

export interface Carried extends Merge {
  /** What the first of the conflicts is about, if it is in intent. */
  readonly reason?: string;
}

/**
 * What a commit has changed since `ancestor`, as changes to another tree. rendered/ is left out.
 * Intent goes by the identity of resources and list entries. Only other files, such as apps and notes, go by lines.
 */
export async function carryOver(
  from: CommitTree,
  ancestor: string,
  onto: Snapshot,
  only: (path: string) => boolean = () => true,
): Promise<Carried> {
  const isCarried = (path: string): boolean => !isUnder(path, RENDERED_FOLDER) && only(path);
  const byFile = await mergeInto(onto, from, ancestor, { only: isCarried, isWhole: isData });
  const [isOursOld, isTheirsOld] = await Promise.all(
    [onto, from].map(async (side) => isOfFirstRelease(await side.read([SETTINGS_FILE]))),
  );
  if (!byFile.conflicts.some(isData) && isOursOld === isTheirsOld) return byFile;

  const others = [...byFile.changes].filter(([path]) => !isData(path));
  const conflicts = byFile.conflicts.filter((path) => !isData(path));
  try {
    // A resource may have moved to any other file.
    const sides = await Promise.all([dataIn(from.at(ancestor)), dataIn(onto), dataIn(from)]);
    const spelt = mapSides(sides, unambiguous);
    // An upgrade must keep the meaning of what has been merged since it was proposed, too.
    const respelt = isTheirsOld ? [] : [...spelt[1]].filter(([path, bytes]) => bytes !== sides[1].get(path));
    const changes = new Map([...respelt, ...(await mergeResources(from.git, spelt))]);
    const modes = new Map(byFile.modes);
    for (const [path, content] of changes)
      if (!content) modes.set(path, '000000');
      else if (!Number(modes.get(path))) modes.set(path, '100644');
    return { changes: new Map([...others, ...changes]), modes, conflicts };
  } catch (error) {
    if (!(error instanceof ResourceConflict)) throw error;
    return { ...byFile, conflicts: [error.file, ...conflicts], reason: error.message };
  }
}

/** Whether a merge into this tree would change nothing. */
export async function isHeld(onto: Snapshot, { changes, conflicts }: Merge): Promise<boolean> {
  const files = await onto.read([...changes.keys()]);
  return (
    !conflicts.length && [...changes].every(([path, content]) => isDeepStrictEqual(files.get(path) ?? null, content))
  );
}

/** The intent files that read differently after these two merges into one tree. */
export async function disagreements(onto: Snapshot, one: Merge, other: Merge): Promise<string[]> {
  const paths = [...new Set([...one.changes.keys(), ...other.changes.keys()])].filter(isData);
  const [a, b] = await Promise.all(
    [one, other].map(async ({ changes }) =>
      unambiguous(await new Overlay(onto, changes).read([SETTINGS_FILE, ...paths])),
    ),
  );
  return paths.filter((path) => {
    const versions = [a?.get(path), b?.get(path)];
    if (isDeepStrictEqual(versions[0], versions[1])) return false;
    const [first, second] = versions.map((bytes) => new Set(bytes && new SourceFile(path, bytes).documents));
    return !isDeepStrictEqual(first, second);
  });
}
