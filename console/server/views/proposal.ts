// Each open proposal as it would be if it were merged now.
import { hasErrors } from '../../../gitops/diagnostic.js';
import type { Review } from '../../../gitops/gate/review.js';
import { authorBehind } from '../../../gitops/gate/signed-author.js';
import { isIntent } from '../../../gitops/merge/carry.js';
import { recordOf } from '../../../gitops/proposals/effects.js';
import { reviewEdit } from '../../../gitops/proposals/prepare.js';
import { carryProposal, editsOnBase, ProposalConflict } from '../../../gitops/proposals/rebase.js';
import { historyOf } from '../../../gitops/proposals/record.js';
import { memoized } from '../../../lib/data.js';
import { ButlerError } from '../../../lib/errors.js';
import type { Plan, ProposalDetail, ProposalSummary, Standing } from '../../api.js';
import { diagnosticsOf, summaryOf, visibleDiff, visiblePlan, visibleReview } from '../censor.js';
import type { Context } from '../context.js';
import type { FleetState } from '../fleet-store.js';
import { operatesProposal, type OpenProposal } from '../open-proposal.js';
import type { Viewer } from '../viewer.js';

interface Verdict {
  readonly standing: Standing;
  /** The commit that it was made on. */
  readonly start: string;
  readonly review?: Review;
  /** Why there is no review. */
  readonly error?: ButlerError;
}

/** As a refresh would make it, by the gate's rules. Unlike the gate, this renders only the units that it touches. */
async function verdictOn({ pullRequest }: OpenProposal, { base, loaded, proposals }: FleetState): Promise<Verdict> {
  const { headCommit: commit, branch, author: name } = pullRequest;
  const { forge, baseBranch } = loaded.fleet.intent.settings;
  const head = base.at(commit);
  let start = base.commit;
  try {
    ({ start } = await historyOf(base, { commit, branch }));
    const { changes } = await carryProposal(head, start, base, baseBranch);
    const author = await authorBehind(
      forge === 'git' ? { email: name } : { login: name },
      { commit, branch },
      base,
      loaded.fleet,
    );
    const proposed = proposals.flatMap(({ resources }) => resources);
    const { edits, notes } = await editsOnBase(loaded, head, changes, () => Promise.resolve(proposed));
    const reviewed = await reviewEdit(base, loaded, edits, { author });
    const diagnostics = [...notes, ...reviewed.diagnostics];
    const sound = start === base.commit ? 'current' : changes.size === 0 ? 'redundant' : 'behind';
    return { start, standing: hasErrors(diagnostics) ? 'refused' : sound, review: { ...reviewed, diagnostics } };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { start, standing: error instanceof ProposalConflict ? 'conflicting' : 'refused', error };
  }
}

interface Outlook {
  readonly standing: Standing;
  readonly plan?: Plan;
}

/** For one base, by the proposal's commit. A review would keep a whole fleet alive. */
const outlooks = memoized((_loaded: FleetState['loaded']) => new Map<string, Promise<Outlook>>());

export async function proposalSummaries(viewer: Viewer, state: FleetState): Promise<ProposalSummary[]> {
  const known = outlooks(state.loaded);
  const summaries: ProposalSummary[] = [];
  for (const proposal of state.proposals.filter((each) => viewer.seesAll(each))) {
    const key = `${proposal.summary.id} ${proposal.pullRequest.headCommit}`;
    const outlook =
      known.get(key) ?? verdictOn(proposal, state).then(({ standing, review }) => ({ standing, plan: review?.plan }));
    known.set(key, outlook);
    // Anybody who can push writes proposals, and none may keep the others from being listed.
    const { standing, plan } = await outlook.catch((): Outlook => ({ standing: 'refused' }));
    summaries.push({ ...proposal.summary, standing, ...(plan && summaryOf(visiblePlan(plan, viewer))) });
  }
  return summaries;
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
