import { suggest } from '../../crds/problem.js';
import { hasErrors } from '../diagnostic.js';
import { ButlerError } from '../errors.js';
import { MergeBlocked } from '../forges/api-errors.js';
import type { PullRequest } from '../forges/forge.js';
import { checkMerge } from '../gate/check.js';
import type { Review } from '../gate/review.js';
import { loadFleet, readSource } from '../intent/load.js';
import { readSettings } from '../intent/settings.js';
import { isUnder, RENDERED_FOLDER, SETTINGS_FILE, type Snapshot } from '../layout.js';
import { computePlan } from '../plan/compute.js';
import { RATINGS, type Plan } from '../plan/plan.js';
import { quotaChanges, type QuotaChange } from '../plan/quota.js';
import { diffRendered } from '../plan/rendered-diff.js';
import type { Connection } from '../workspace.js';
import { requireAutoMerge } from './auto-merge.js';
import { refresh } from './refresh.js';

/** By number, URL or branch, the branch with or without its prefix. With no name, the only one that is open. */
export async function findPullRequest(
  { forge, repository }: Connection,
  name: string | undefined,
): Promise<PullRequest> {
  const open = await forge.list();
  const matches = ({ id, url, branch }: PullRequest): boolean =>
    name === undefined || [id, `#${id}`, url, branch, branch.slice(repository.branchPrefix.length)].includes(name);
  const [found, ...others] = open.filter(matches);
  if (found && others.length === 0) return found;
  const ids = open.map(({ id }) => id);
  if (found) throw new ButlerError('several proposals are open', `name one: ${ids.join(', ')}`);
  throw new ButlerError(
    `there is no open proposal${name ? ` ${name}` : ''}`,
    suggest(name ?? '', ids, 'it may have been merged or closed'),
  );
}

/** Usage counts the clusters that a change leaves alone too, so it needs the intent, and that must be valid. */
async function quotaBetween(base: Snapshot, head: Snapshot): Promise<QuotaChange[]> {
  const [before, after] = [loadFleet(await readSource(base)), loadFleet(await readSource(head))];
  return hasErrors([...before.diagnostics, ...after.diagnostics]) ? [] : quotaChanges(before.fleet, after.fleet);
}

/** What its commits do to rendered/. It is worked out from Git, since anyone can edit a pull request's text. */
export async function planOf(
  { repository, base }: Connection,
  { headCommit }: PullRequest,
  { withQuota = true } = {},
): Promise<{ plan: Plan; isBehind: boolean }> {
  const ancestor = await repository.git.mergeBase(base.commit, headCommit);
  const head = repository.at(headCommit);
  const paths = [...(await head.changedSince(ancestor)).keys()].filter((path) => isUnder(path, RENDERED_FOLDER));
  const files = await head.read([SETTINGS_FILE, ...paths]);
  const diff = await diffRendered(
    repository.at(ancestor),
    new Map(paths.map((path) => [path, files.get(path) ?? null])),
  );
  const old = await repository.at(ancestor).read([SETTINGS_FILE]);
  const settings = {
    before: old.has(SETTINGS_FILE) ? readSettings(old.get(SETTINGS_FILE)).settings : undefined,
    after: readSettings(files.get(SETTINGS_FILE)).settings,
  };
  const quotas = withQuota && diff.clusters.size > 0 ? await quotaBetween(repository.at(ancestor), head) : [];
  return { plan: { ...computePlan(diff, settings), quotas }, isBehind: ancestor !== base.commit };
}

export interface Merged {
  /** `waiting`: the refresh pushed a commit that the forge has yet to check, or somebody to approve. */
  readonly status: 'merged' | 'auto-merge' | 'waiting' | 'refused' | 'needs-another-look' | 'nothing-to-change';
  /** What the forge is waiting for, in its own words. */
  readonly reason?: string;
  readonly pullRequest: PullRequest;
  readonly review: Review;
}

/** More machines replaced is not worse: a resize was approved for the whole pool, however large it has grown. */
const isWorse = (now: Plan, reviewed: Plan): boolean =>
  RATINGS.indexOf(now.rating) < RATINGS.indexOf(reviewed.rating) ||
  now.totals.machinesRemoved > reviewed.totals.machinesRemoved;

/** Refreshes a proposal that is behind, runs the gate on it, and merges exactly the commit that passed. */
export async function mergePullRequest(
  connection: Connection,
  wanted: PullRequest,
  { autoMerge = false } = {},
): Promise<Merged> {
  const { repository, base, forge } = connection;
  const scheduler = autoMerge ? requireAutoMerge(forge) : undefined;
  const reviewed = await planOf(connection, wanted, { withQuota: false });
  const refreshed = reviewed.isBehind ? await refresh(connection, wanted) : undefined;
  if (refreshed?.status === 'refused' || refreshed?.status === 'nothing-to-change')
    return { ...refreshed, status: refreshed.status };

  const pullRequest = refreshed?.pullRequest ?? wanted;
  const commit = pullRequest.headCommit;
  // Without a server, the author is only the address in the commit.
  const author = forge.services ? { login: wanted.author } : { email: wanted.author };
  const checked = await checkMerge({ snapshot: repository.at(commit), commit, branch: wanted.branch }, base, author);
  const review = { ...checked, diagnostics: [...(refreshed?.moved ?? []), ...checked.diagnostics] };
  if (hasErrors(review.diagnostics)) return { status: 'refused', pullRequest, review };
  if (isWorse(review.plan, reviewed.plan)) return { status: 'needs-another-look', pullRequest, review };
  try {
    await (scheduler ? scheduler.autoMerge(pullRequest) : forge.merge(pullRequest));
  } catch (error) {
    if (!(error instanceof MergeBlocked) || refreshed?.status !== 'refreshed') throw error;
    return { status: 'waiting', reason: error.reason, pullRequest, review };
  }
  return { status: scheduler ? 'auto-merge' : 'merged', pullRequest, review };
}
