import { hasErrors, InvalidFleet, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { MergeBlocked } from '../forges/api-errors.js';
import type { Forge, ForgeServices, PullRequest } from '../forges/forge.js';
import { checkMerge } from '../gate/check.js';
import type { Review } from '../gate/review.js';
import type { Connection } from '../workspace.js';
import { requireApprovals } from './approvals.js';
import { historyOf } from './record.js';
import { refresh, type Confirm, type Refreshed } from './refresh.js';
import { rememberShown, unseenEffects, unshownEffects } from './seen.js';
import { sameName } from '../gate/author-roles.js';
import { baselineOf } from '../gate/baseline.js';
import type { Author } from '../gate/rule.js';
import { currentPerson } from '../git/commit.js';
import { loadFleet, readSource } from '../intent/load.js';
import { mergeAsEmergency, requirePlatformAdmin } from './emergency.js';
import { formatRecord, type MergeRecord } from './merge-record.js';
import { Moved, movedMeanwhile } from '../git/repository.js';
import { effectsBeyond } from './effects.js';

/** Each is lost to a merge that did get through. */
const MOST_ATTEMPTS = 30;

export function requireAutoMerge({ services }: Forge): ForgeServices {
  if (services) return services;
  throw new ButlerError(
    'the forge `git` has no server that could merge a proposal by itself',
    'leave out --auto-merge, and use `butlerctl pr merge`',
  );
}

export interface Merged extends Pick<Refreshed, 'pullRequest' | 'review' | 'unseen'> {
  /** `waiting`: the refresh pushed a commit that the forge has yet to check, or somebody to approve. */
  readonly status: 'merged' | 'auto-merge' | 'waiting' | 'refused' | 'needs-another-look' | 'nothing-to-change';
  /** What the forge is waiting for, in its own words. */
  readonly reason?: string;
}

interface MergeOptions {
  readonly autoMerge?: boolean;
  readonly confirm?: Confirm;
  /** The record of the plan that whoever merges has on their screen. It may do no more than that. */
  readonly shown?: string;
  /** Why it cannot wait for a second person. */
  readonly emergency?: string;
}

export async function currentAuthor({ forge, repository }: Connection): Promise<Author> {
  const [login, { email }] = await Promise.all([forge.login(), currentPerson(repository.git)]);
  return { login, email };
}

/** Without a server, whoever merges another's proposal is the one who approves it. */
async function peopleOf(
  connection: Connection,
  { id, author }: PullRequest,
  review: Review,
  approvedBy: readonly string[],
): Promise<MergeRecord> {
  const { login, email } = await currentAuthor(connection);
  const askedBy = review.author?.verifiedEmail ?? author;
  if (connection.forge.services) return { pullRequest: id, askedBy, approvedBy, mergedBy: login };
  return { askedBy, approvedBy: email && !sameName(email, askedBy) ? [email] : [], mergedBy: email };
}

/** A server merges into whatever its base is by then, and the gate or a question may have taken a while. */
async function requireUnmovedBase({ repository, base }: Connection): Promise<void> {
  await repository.fetch();
  if ((await repository.base()).commit !== base.commit) throw movedMeanwhile(repository.baseBranch);
}

/**
 * Refreshes a proposal that is behind, runs the gate on it, and merges exactly the commit that passed.
 * It stops, and changes nothing, if that does more than was reviewed or confirmed. If another merge gets in
 * first, it starts again on the new base.
 */
export async function mergePullRequest(
  connection: Connection,
  wanted: PullRequest,
  options: MergeOptions = {},
): Promise<Merged> {
  const { repository } = connection;
  let [{ base }, latest] = [connection, wanted];
  const notes: Diagnostic[] = [];
  function onRefresh(refreshed: Refreshed): readonly Diagnostic[] {
    latest = refreshed.pullRequest;
    notes.push(...(refreshed.notes ?? []));
    return notes;
  }
  for (let attempt = 1; ; attempt++) {
    try {
      return await mergeOnto({ ...connection, base }, latest, options, onRefresh);
    } catch (error) {
      if (!(error instanceof Moved) || attempt === MOST_ATTEMPTS) throw error;
      await repository.fetch();
      const now = await repository.base();
      // Then it is the pull request that somebody has changed.
      if (now.commit === base.commit) throw error;
      base = now;
    }
  }
}

function unlessInvalid(error: unknown): undefined {
  if (error instanceof InvalidFleet) return undefined;
  throw error;
}

async function mergeOnto(
  connection: Connection,
  wanted: PullRequest,
  { autoMerge = false, confirm = () => false, shown, emergency }: MergeOptions,
  /** Gives the notes of every refresh so far. */
  onRefresh: (refreshed: Refreshed) => readonly Diagnostic[],
): Promise<Merged> {
  const { repository, base, forge } = connection;
  const { branch } = wanted;
  const hasQueue = !emergency && !!(await forge.services?.hasQueue());
  const scheduler = autoMerge || hasQueue ? requireAutoMerge(forge) : undefined;
  if (emergency)
    requirePlatformAdmin(
      await currentAuthor(connection),
      (await baselineOf(base, loadFleet(await readSource(base)))).fleet,
    );
  // Without a server, the author is only the address in the commit.
  const author = forge.services ? { login: wanted.author } : { email: wanted.author };
  const check = ({ headCommit: commit }: PullRequest): Promise<Review> =>
    checkMerge({ snapshot: repository.at(commit), commit, branch }, base, author);

  const history = await historyOf(base, { commit: wanted.headCommit, branch });
  const isBehind = history.start !== base.commit;
  // A queue takes a branch that is behind, and a refresh would cost it its approvals.
  const asItIs = !isBehind
    ? await check(wanted)
    : hasQueue && !history.isRewound
      ? await check(wanted).catch(unlessInvalid)
      : undefined;
  const passes = asItIs && !hasErrors(asItIs.diagnostics);
  if (asItIs && !passes && !isBehind) return { status: 'refused', pullRequest: wanted, review: asItIs };
  const isCurrent =
    passes &&
    (await unseenEffects(base, wanted.headCommit, history, asItIs.plan)).length === 0 &&
    (await unshownEffects(base, wanted, asItIs.plan)).length === 0;
  const refreshed = isCurrent ? undefined : await refresh(connection, wanted, undefined, confirm);
  if (refreshed && refreshed.status !== 'refreshed' && refreshed.status !== 'unchanged')
    return { ...refreshed, status: refreshed.status };

  const { pullRequest = wanted } = refreshed ?? {};
  const notes = refreshed ? onRefresh(refreshed) : [];
  const checked = isCurrent ? asItIs : await check(pullRequest);
  const review = { ...checked, diagnostics: [...notes, ...checked.diagnostics] };
  if (hasErrors(review.diagnostics)) return { status: 'refused', pullRequest, review };
  const unseen = shown === undefined ? [] : effectsBeyond(shown, review.plan);
  if (unseen.length > 0) return { status: 'needs-another-look', pullRequest, review, unseen };
  if (forge.services) await requireUnmovedBase(connection);
  try {
    const { services } = forge;
    const approvers = services
      ? await requireApprovals(services, pullRequest, review, { waits: autoMerge, isWaived: !!emergency })
      : [];
    const record = formatRecord(review.plan, {
      ...(await peopleOf(connection, pullRequest, review, approvers)),
      emergency,
    });
    const merge = (): Promise<void> => forge.merge(pullRequest, base.commit, record);
    if (scheduler) await scheduler.autoMerge(pullRequest, record);
    else await (emergency && services ? mergeAsEmergency(services, pullRequest, emergency, merge) : merge());
  } catch (error) {
    if (!(error instanceof MergeBlocked) || refreshed?.status !== 'refreshed') throw error;
    return { status: 'waiting', reason: error.reason, pullRequest, review };
  }
  if (!scheduler) await rememberShown(base.git, wanted.id);
  return { status: scheduler ? 'auto-merge' : 'merged', pullRequest, review };
}
