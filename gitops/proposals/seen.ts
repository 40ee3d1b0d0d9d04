// What the reviewer of a proposal saw. It is worked out from Git, since anyone can edit a pull request's text.
import { isReleased } from '../../apps/intent.js';
import { contentHash } from '../../constructs/hash.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { hasErrors } from '../diagnostic.js';
import { isProposal, type PullRequest } from '../forges/forge.js';
import { planMerge } from '../gate/check.js';
import { soundSettings } from '../gate/applied.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Git } from '../git/git.js';
import { loadFleet, readSource } from '../intent/load.js';
import { readSettings } from '../intent/settings.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';
import { computePlan, intentChanges } from '../plan/compute.js';
import type { Plan } from '../plan/plan.js';
import { diffRendered } from '../plan/rendered-diff.js';
import type { Connection } from '../workspace.js';
import { effectsBeyond } from './effects.js';
import { editHash } from './own-edit.js';
import { objectsIn } from './proposed.js';
import { historyOf, type History, type Proposed } from './record.js';
import { heldClusters } from '../plan/pause.js';

/** Usage counts the clusters that a change leaves alone too, so it needs the intent, and that must be valid. */
async function fromIntent(base: Snapshot, head: Snapshot): Promise<Pick<Plan, 'quotas' | 'profiles' | 'costs'>> {
  const [before, after] = [loadFleet(await readSource(base)), loadFleet(await readSource(head))];
  if (hasErrors([...before.diagnostics, ...after.diagnostics])) return {};
  return intentChanges(before.fleet, after.fleet);
}

/** What a diff between two commits does to rendered/. */
export async function planBetween(
  tree: CommitTree,
  from: string,
  to: string,
  { withQuota = false, only }: { withQuota?: boolean; only?: (path: string) => boolean } = {},
): Promise<Plan> {
  const [start, head] = [tree.at(from), tree.at(to)];
  const changed = [...(await head.changedSince(from)).keys()];
  const paths = changed.filter((path) => isUnder(path, RENDERED_FOLDER) && (only?.(path) ?? true));
  const files = await head.read([SETTINGS_FILE, ...paths]);
  const changes = new Map(paths.map((path) => [path, files.get(path) ?? null]));
  const diff = await diffRendered(start, changes);
  const old = (await start.read([SETTINGS_FILE])).get(SETTINGS_FILE);
  const isNewFleet = !old && (await start.list(INTENT_FOLDER)).length === 0;
  const settings = {
    before: isNewFleet ? undefined : (await soundSettings(start)).settings,
    after: readSettings(files.get(SETTINGS_FILE)).settings,
  };
  const needsIntent = withQuota && (diff.clusters.size > 0 || changed.some((path) => isUnder(path, INTENT_FOLDER)));
  const mayRelease = paths.some((path) => !files.has(path));
  const resources = mayRelease ? ((await objectsIn(head, changed, '', 'resource')) as Resource[]) : [];
  const released = resources.filter(isReleased).map(({ metadata }) => qualifiedName(metadata));
  const plan = computePlan(diff, settings, released, await heldClusters(start, changes, diff));
  return { ...plan, quotas: [], ...(needsIntent && (await fromIntent(start, head))) };
}

/** What a proposal's own commits do. Any other pull request may not be rendered yet, so its intent is planned. */
export async function planOf(
  { base }: Pick<Connection, 'base'>,
  pullRequest: PullRequest,
  { withQuota = true } = {},
): Promise<{ plan: Plan; isBehind: boolean }> {
  const { headCommit: commit, branch } = pullRequest;
  const { start } = await historyOf(base, { commit, branch });
  const plan = isProposal(pullRequest, 'butler/')
    ? await planBetween(base, start, commit, { withQuota })
    : (await planMerge({ snapshot: base.at(commit), commit }, base)).plan;
  return { plan, isBehind: start !== base.commit };
}

/**
 * What merging `head` with this plan would do beyond what was seen: beyond its own diff, or beyond its record.
 * An author can write any record, so a record only ever narrows what the diff allows.
 */
export async function unseenEffects(base: CommitTree, head: string, history: History, plan: Plan): Promise<string[]> {
  const { start, record } = history;
  const seen: (Plan | string)[] = start === base.commit ? [] : [await planBetween(base, start, head)];
  const isAsRecorded = record?.commit === head && record.isIntact && record.parent === start;
  if (record && !isAsRecorded)
    seen.push(record.effects ?? (record.isIntact ? await planBetween(base, record.parent, record.commit) : ''));
  return [...new Set(seen.flatMap((each) => effectsBeyond(each, plan)))];
}

/** What merging `head` with this plan would do beyond an earlier commit of the same pull request. */
export async function beyondCommit(base: CommitTree, earlier: string, head: Proposed, plan: Plan): Promise<string[]> {
  if (earlier === head.commit) return [];
  const [was, now] = await Promise.all([historyOf(base, { ...head, commit: earlier }), historyOf(base, head)]);
  const more = effectsBeyond(await planBetween(base, was.start, earlier), plan);
  const isSameEdit = (await editHash(base, was.start, earlier)) === (await editHash(base, now.start, head.commit));
  return more.length > 0 || isSameEdit ? more : ['a push has changed values that the plan does not show'];
}

const shownRef = (id: string): string => `refs/butler/shown/${contentHash(id, 32)}`;

/** The clone remembers which commit of a proposal its user was last shown. Without a commit, it forgets. */
export async function rememberShown(git: Git, id: string, commit?: string): Promise<void> {
  await git.ask(['update-ref', ...(commit ? [shownRef(id), commit] : ['-d', shownRef(id)])]);
}

/** What has been pushed to a proposal since this clone showed it. */
export async function unshownEffects(base: CommitTree, pullRequest: PullRequest, plan: Plan): Promise<string[]> {
  const { id, branch, headCommit: commit } = pullRequest;
  const shown = await base.git.commitOf(shownRef(id));
  // With the forge `git`, an earlier proposal may have had the same name.
  if (!shown || shown === commit || (await base.git.isAncestor(shown, base.commit))) return [];
  return beyondCommit(base, shown, { commit, branch }, plan);
}
