// Limits on what a change puts into the repository, whoever makes it. Every clone, the engine's too, has to fetch it.
import { posix } from 'node:path';
import type { Diagnostic } from '../diagnostic.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Git } from '../git/git.js';
import { isIntentFile } from '../intent/load.js';
import { LIMITS } from '../intent/parse.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER, teamOfFile } from '../layout.js';
import type { Files, FileChanges, Snapshot } from '../layout.js';
import { isFleetFile, pathDiagnostic, pathFaults } from './paths.js';

const MIB = 2 ** 20;
/** GitHub refuses a push of more. */
const LARGEST_FILE = 100 * MIB;
const LARGEST_NOTE = MIB;
const MOST_INTENT_BYTES = 256 * MIB;
const [EXECUTABLE, SUBMODULE, ABSENT] = ['100755', '160000', '000000'];

const isTeamsOrRendered = (path: string): boolean => !!teamOfFile(path) || isUnder(path, RENDERED_FOLDER);

function largestAt(path: string): number {
  if (!isFleetFile(path)) return LARGEST_FILE;
  return isTeamsOrRendered(path) && !isIntentFile(path) ? LARGEST_NOTE : LIMITS.bytes;
}

/** A file that is too large already may stay, as long as it does not grow. */
const isTooLarge = (path: string, size: number, oldSize = 0): boolean => size > Math.max(largestAt(path), oldSize);

const tooLarge = (path: string, where = '', help = 'split it, or keep it out of Git'): Diagnostic =>
  pathDiagnostic(path, `${where}the file is larger than ${largestAt(path) / MIB} MiB`, help);

/** For a change that is not committed yet. */
export async function editFaults(
  base: Snapshot,
  before: Files,
  after: Files,
  rendered: FileChanges,
): Promise<Diagnostic[]> {
  const edits = [...after].filter(([path, bytes]) => bytes !== before.get(path));
  const removals = [...before.keys()].filter((path) => !after.has(path)).map((path) => [path, null] as const);
  const changes = [...edits, ...removals, ...rendered];
  const existing = [...before.keys(), ...(rendered.size > 0 ? await base.list(RENDERED_FOLDER) : [])];
  return [
    ...pathFaults(existing, new Map(changes.map(([path, content]) => [path, content !== null]))),
    ...edits
      .filter(([path, { length }]) => isTooLarge(path, length, before.get(path)?.length))
      .map(([path]) => tooLarge(path)),
  ];
}

/** Of those objects that are files. */
async function sizesOf(git: Git, ids: readonly string[]): Promise<Map<string, number>> {
  const output = await git.text(['cat-file', '--batch-check', '--buffer'], {
    input: ids.map((id) => `${id}\n`).join(''),
  });
  return new Map([...output.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
}

/** For the commits that `head` would bring to the base. No file is read, so this can come before all else. */
export async function commitFaults(head: string, { git, commit, prefix }: CommitTree): Promise<Diagnostic[]> {
  const [diff, tree, objects] = await Promise.all([
    git.mergeBase(commit, head).then((ancestor) => git.text(['diff-tree', '-r', '-z', '--no-renames', ancestor, head])),
    git.text(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]),
    git.text(['rev-list', '--objects', head, `^${commit}`, '--']),
  ]);
  // Not normalized, since a tree can hold an entry named `..`.
  const fromFleet = (path: string): string =>
    !prefix || isUnder(path, prefix)
      ? path.slice(prefix ? prefix.length + 1 : 0)
      : `${posix.relative(`/${prefix}`, '/')}/${path}`;
  const changes = [...diff.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, oldMode, mode, oldId = '', id = '', fromRoot = '']) => {
      return { oldMode, mode, oldId, id, fromRoot, path: fromFleet(fromRoot) };
    },
  );
  const files = changes.filter(({ mode }) => mode !== ABSENT && mode !== SUBMODULE);
  const brought = [...objects.matchAll(/^(\w+) (.+)$/gm)].map(([, id = '', path = '']) => ({
    id,
    path: fromFleet(path),
  }));
  const sizes = await sizesOf(git, [...files.flatMap(({ oldId, id }) => [oldId, id]), ...brought.map(({ id }) => id)]);
  const oldSizes = new Map(files.map(({ path, oldId }) => [path, sizes.get(oldId)]));
  const exceeds = ({ path, id }: { path: string; id: string }): boolean =>
    isTooLarge(path, sizes.get(id) ?? 0, oldSizes.get(path));
  const atTip = new Set(files.map(({ id }) => id));
  const total = files
    .filter(({ path }) => isUnder(path, INTENT_FOLDER))
    .reduce((sum, { id }) => sum + (sizes.get(id) ?? 0), 0);

  const written = new Map(changes.map(({ fromRoot, mode }) => [fromRoot, mode !== ABSENT]));
  const faults = [...pathFaults(tree.split('\0'), written, fromFleet)];
  for (const { path } of files.filter(exceeds)) faults.push(tooLarge(path));
  for (const { path } of brought.filter((each) => !atTip.has(each.id) && exceeds(each)))
    faults.push(
      tooLarge(path, 'in an earlier commit of the change, ', 'squash the commits, so that no clone has to fetch it'),
    );
  for (const { path, mode, oldMode } of files)
    if (mode === EXECUTABLE && oldMode !== mode && isTeamsOrRendered(path))
      faults.push(pathDiagnostic(path, 'the file is executable', 'run `git add --chmod=-x` on it, and commit that'));
  const tooMuch = `the change writes more than ${MOST_INTENT_BYTES / MIB} MiB here`;
  if (total > MOST_INTENT_BYTES)
    faults.push(pathDiagnostic(INTENT_FOLDER, tooMuch, 'keep large files out of the fleet'));
  return faults;
}
