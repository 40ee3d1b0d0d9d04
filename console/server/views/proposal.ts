import { ButlerError } from '../../../lib/errors.js';
import type { Review } from '../../../gitops/gate/review.js';
import { authorBehind } from '../../../gitops/gate/signed-author.js';
import { CommitTree } from '../../../gitops/git/commit-tree.js';
import { carryOver, isIntent } from '../../../gitops/merge/carry.js';
import { recordOf } from '../../../gitops/proposals/effects.js';
import { reviewEdit } from '../../../gitops/proposals/prepare.js';
import { historyOf } from '../../../gitops/proposals/record.js';
import type { ProposalDetail } from '../../api.js';
import { diagnosticsOf, visibleReview } from '../censor.js';
import type { Context } from '../context.js';
import type { FleetState } from '../fleet-store.js';
import { operatesProposal, type OpenProposal } from '../open-proposal.js';
import type { Viewer } from '../viewer.js';

/** Its edits on the current base, by the gate's rules. Unlike the gate, this renders only the units that they touch. */
async function reviewOnBase({ pullRequest }: OpenProposal, ancestor: string, state: FleetState): Promise<Review> {
  const { base, loaded } = state;
  const { headCommit: commit, branch, author: name } = pullRequest;
  const { changes, conflicts } = await carryOver(new CommitTree(base.git, commit, base.prefix), ancestor, base);
  if (conflicts.length > 0)
    throw new ButlerError('it conflicts with what has been merged since', 'close it, and propose it again');
  const opener = loaded.fleet.intent.settings.forge === 'git' ? { email: name } : { login: name };
  const author = await authorBehind(opener, { commit, branch }, base, loaded.fleet);
  return reviewEdit(base, loaded, new Map([...changes].filter(([path]) => isIntent(path))), { author });
}

export async function proposalDetail(
  proposal: OpenProposal,
  viewer: Viewer,
  context: Context,
): Promise<ProposalDetail> {
  const { state } = context.store;
  const { headCommit, branch } = proposal.pullRequest;
  const { start: ancestor } = await historyOf(state.base, { commit: headCommit, branch });
  const [mayAct, isLocal] = [operatesProposal(viewer, proposal), context.mode.name === 'local'];
  const verdict = await reviewOnBase(proposal, ancestor, state).then(
    async (review) => ({ ...(await visibleReview(review, viewer)), effects: recordOf(review.plan) }),
    (error: unknown) => {
      if (error instanceof ButlerError) return { diagnostics: diagnosticsOf(error, viewer) };
      throw error;
    },
  );
  return {
    ...proposal.summary,
    ...verdict,
    branch,
    head: headCommit,
    isBehind: ancestor !== state.base.commit,
    can: { close: mayAct, refresh: mayAct && (isLocal || proposal.isSigned), merge: mayAct && isLocal },
  };
}
