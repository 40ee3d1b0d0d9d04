import { setTimeout as sleep } from 'node:timers/promises';
import { isIntent } from '../../../gitops/merge/carry.js';
import { recordOf } from '../../../gitops/proposals/effects.js';
import { memoized } from '../../../lib/data.js';
import type { Plan, ProposalDetail, ProposalSummary, Standing } from '../../api.js';
import { diagnosticsOf, summaryOf, visibleDiff, visiblePlan, visibleReview } from '../censor.js';
import type { Context } from '../context.js';
import type { FleetState, FleetStore } from '../fleet-store.js';
import { operatesProposal, type OpenProposal } from '../open-proposal.js';
import { verdictOn } from '../verdict.js';
import type { Viewer } from '../viewer.js';

/** A review would keep a whole fleet alive. */
interface Outlook {
  readonly standing: Standing;
  readonly plan?: Plan;
  readonly until: number;
}

/** A refusal may be Git's passing fault, and a wave's window opens and closes. A signature ends too, but slowly. */
const KEPT_MS = { briefly: 30_000, long: 3600_000 };
const PATIENCE_MS = 2000;

interface Outlooks {
  readonly known: WeakMap<OpenProposal, Outlook>;
  queue: Promise<void>;
}

/** For one base. They are worked out one at a time, and no more once that base has moved on. */
const outlooks: (loaded: FleetState['loaded']) => Outlooks = memoized(() => ({
  known: new WeakMap<OpenProposal, Outlook>(),
  queue: Promise.resolve(),
}));

async function outlookOn(proposal: OpenProposal, state: FleetState): Promise<Outlook> {
  // Anybody who can push writes proposals, and none may keep the others from being listed.
  const { standing = 'refused', review } = (await verdictOn(proposal, state).catch(() => undefined)) ?? {};
  const isPassing = standing === 'refused' || proposal.resources.some(({ kind }) => kind === 'Rollout');
  return { standing, plan: review?.plan, until: Date.now() + (isPassing ? KEPT_MS.briefly : KEPT_MS.long) };
}

/** Those that take longer to work out are listed as `checking`. */
export async function proposalSummaries(viewer: Viewer, store: FleetStore): Promise<ProposalSummary[]> {
  const { state } = store;
  const work = outlooks(state.loaded);
  const visible = state.proposals.filter((each) => viewer.seesAll(each));
  const isDue = (each: OpenProposal): boolean => (work.known.get(each)?.until ?? 0) < Date.now();
  if (visible.some(isDue)) {
    work.queue = work.queue.then(async () => {
      for (const each of visible)
        if (store.state.loaded === state.loaded && isDue(each)) work.known.set(each, await outlookOn(each, state));
    });
    await Promise.race([work.queue, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }
  return visible.map((each) => {
    const { standing = 'checking', plan } = work.known.get(each) ?? {};
    return { ...each.summary, standing, ...(plan && summaryOf(visiblePlan(plan, viewer))) };
  });
}

/** The edit as it was proposed, for one that cannot be made on today's base. */
async function ownDiff({ base }: FleetState, start: string, commit: string, viewer: Viewer): Promise<string> {
  const paths = [...(await base.at(commit).changedSince(start)).keys()].filter(isIntent);
  return visibleDiff(await base.at(start).read(paths), await base.at(commit).read(paths), viewer);
}

export async function proposalDetail(
  proposal: OpenProposal,
  viewer: Viewer,
  context: Context,
): Promise<ProposalDetail> {
  const { state } = context.store;
  const { headCommit: head, branch } = proposal.pullRequest;
  const { standing, start, review, error } = await verdictOn(proposal, state);
  const [mayAct, isLocal] = [operatesProposal(viewer, proposal), context.mode.name === 'local'];
  return {
    ...proposal.summary,
    ...(review
      ? { ...visibleReview(review, viewer), effects: recordOf(review.plan) }
      : { diagnostics: error ? diagnosticsOf(error, viewer) : [], diff: await ownDiff(state, start, head, viewer) }),
    ...{ standing, branch, head },
    isBehind: start !== state.base.commit,
    can: { close: mayAct, refresh: mayAct && (isLocal || proposal.isSigned), merge: mayAct && isLocal },
  };
}
