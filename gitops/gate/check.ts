import { fileDiagnostic, requireValid, tidy, type Diagnostic } from '../diagnostic.js';
import type { CommitTree } from '../git/commit-tree.js';
import { mergeInto } from '../git/merge.js';
import { loadFleet, readSource, type LoadedFleet } from '../intent/load.js';
import { isUnder, RENDERED_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';
import { Overlay } from '../overlay.js';
import { carryOver, disagreements, type Carried } from '../merge/carry.js';
import { compareRendering } from '../render/synth.js';
import { readableSource, soundSettings } from './applied.js';
import { filesOfFleet } from './author-files.js';
import { baselineOf } from './baseline.js';
import { commitFaults } from './files.js';
import { missingRevisions } from './profiles.js';
import { review, type Review } from './review.js';
import type { Author, Head } from './rule.js';
import { authorBehind } from './signed-author.js';
import { closedWindows } from './waves.js';

function conflict(path: string, reason?: string): Diagnostic {
  const message = `this file conflicts with what has been merged since${reason ? `: ${reason}` : ''}`;
  return fileDiagnostic(path, message, 'run `butlerctl pr refresh`, or merge the base and run `butlerctl synth`');
}

const conflictsOf = ({ conflicts, reason }: Carried): Diagnostic[] =>
  conflicts.map((path, index) => conflict(path, index === 0 ? reason : undefined));

export const isInFleet = (path: string): boolean => !path.startsWith('../');

/** What the base would hold once a forge has merged the change. A forge goes by lines, which can mean something else. */
async function mergeResult(head: Head, base: CommitTree): Promise<{ result: Snapshot; conflicts: Diagnostic[] }> {
  const ancestor = await base.git.mergeBase(base.commit, head.commit);
  const [byLines, meant] = await Promise.all([
    mergeInto(head.snapshot, base, ancestor, { only: isInFleet }),
    carryOver(base, ancestor, head.snapshot, isInFleet),
  ]);
  const result = new Overlay(head.snapshot, byLines.changes);
  if (meant.conflicts.length > 0) return { result, conflicts: conflictsOf(meant) };
  const misread = (await disagreements(head.snapshot, byLines, meant))
    .filter((path) => !byLines.conflicts.includes(path))
    .map((path) => conflict(path, 'Git would misplace the edit'));
  return { result, conflicts: [...conflictsOf(byLines), ...misread] };
}

/** The sync objects name the fleet's folder, and rendered/ may depend on nothing but butler.yaml for it. */
export function folderFaults({ fleet }: LoadedFleet, prefix: string): Diagnostic[] {
  const { path = '' } = fleet.intent.settings;
  if (path === prefix) return [];
  const help = prefix ? `write \`path: ${prefix}\`` : 'remove `path`';
  const message = `the fleet is in ${prefix || 'the root'} of its repository, but \`path\` says ${path || 'the root'}`;
  return [fileDiagnostic(SETTINGS_FILE, message, help)];
}

/** Reviews the intent of `result` against the base, whatever `result` holds in rendered/. `stale` tells of that. */
export async function reviewIntent(
  result: Snapshot,
  base: Snapshot,
  author?: Author | ((before: LoadedFleet) => Promise<Author>),
  faults: readonly Diagnostic[] = [],
  touchedFiles?: readonly string[],
): Promise<Review & { stale: readonly Diagnostic[] }> {
  const [{ source: old, tooNew }, now] = await Promise.all([readableSource(base), readSource(result)]);
  // With the base's own buffer for each unchanged file, that file is parsed once.
  const files = new Map(now.files);
  for (const [path, bytes] of old.files) if (files.get(path)?.equals(bytes)) files.set(path, bytes);
  const after = loadFleet({ ...now, files });
  requireValid(tidy([...faults, ...after.diagnostics]), 'There is no plan for a fleet with errors.');
  const { stale, fromBase: rendered } = await compareRendering(after.fleet, result, base);
  // If a newer Butler did write rendered/, this one cannot tell what a change to it would do.
  if (tooNew && rendered.size > 0) throw tooNew;
  const before = await baselineOf(base, loadFleet(old, after), after);
  const judged = typeof author === 'function' ? await author(before) : author;
  return {
    ...(await review({ base, before, after, rendered, author: judged, touchedFiles })),
    stale: [...stale, ...missingRevisions(after)],
  };
}

/** What merging the head's intent would do. */
export async function planMerge(head: Head, base: CommitTree): Promise<Review> {
  const carried = await carryOver(base, await base.git.mergeBase(base.commit, head.commit), head.snapshot, isInFleet);
  return reviewIntent(new Overlay(head.snapshot, carried.changes), base, undefined, conflictsOf(carried));
}

/** What the head changes of its own accord, and the base does not have already. */
async function touchedBy({ snapshot, commit, uncommitted = [] }: Head, base: CommitTree): Promise<string[]> {
  const tree = base.at(commit);
  const [own, unlikeBase, { settings }] = await Promise.all([
    tree.changedSince(await base.git.mergeBase(base.commit, commit)),
    tree.changedSince(base.commit),
    soundSettings(base),
  ]);
  const paths = [...[...own.keys()].filter((path) => unlikeBase.has(path)), ...uncommitted];
  return filesOfFleet(paths, settings.name, base, snapshot);
}

/** The merge gate. It judges the result of merging, as two changes that each pass can fail together. */
export async function checkMerge(head: Head, base: CommitTree, author?: Author): Promise<Review> {
  requireValid(tidy(await commitFaults(head.commit, base)), 'There is no plan for a change with such files.');
  const { result, conflicts } = await mergeResult(head, base);
  const inRendered = conflicts.filter(({ file }) => isUnder(file, RENDERED_FOLDER));
  const reviewed = await reviewIntent(
    result,
    base,
    author && (({ fleet }) => authorBehind(author, head, base, fleet)),
    conflicts.filter((each) => !inRendered.includes(each)),
    author && (await touchedBy(head, base)),
  );
  const stale = inRendered.length > 0 ? inRendered : reviewed.stale;
  return {
    ...reviewed,
    diagnostics: tidy([
      ...reviewed.diagnostics,
      ...stale,
      ...folderFaults(reviewed.after, base.prefix),
      ...closedWindows(reviewed),
    ]),
  };
}
