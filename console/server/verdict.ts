// An open proposal as it would be if it were merged now.
import { hasErrors } from '../../gitops/diagnostic.js';
import { checkMerge } from '../../gitops/gate/check.js';
import type { Review } from '../../gitops/gate/review.js';
import { authorBehind } from '../../gitops/gate/signed-author.js';
import { closedWindows } from '../../gitops/gate/waves.js';
import type { CommitTree } from '../../gitops/git/commit-tree.js';
import { isIntent } from '../../gitops/merge/carry.js';
import { reviewEdit } from '../../gitops/proposals/prepare.js';
import { carryProposal, editsOnBase, ProposalConflict } from '../../gitops/proposals/rebase.js';
import { historyOf } from '../../gitops/proposals/record.js';
import { ButlerError } from '../../lib/errors.js';
import type { Standing } from '../api.js';
import type { FleetState } from './fleet-store.js';
import type { OpenProposal } from './open-proposal.js';

export interface Verdict {
  readonly standing: Standing;
  /** The commit that it was made on. */
  readonly start: string;
  readonly review?: Review;
  /** Why there is no review. */
  readonly error?: ButlerError;
}

/** Whether the commit changes nothing but intent, and rendered/ just as that intent does. */
async function isAsRendered(head: CommitTree, { rendered }: Review, start: string): Promise<boolean> {
  const paths = new Set([
    ...[...(await head.changedSince(start)).keys()].filter((path) => !isIntent(path)),
    ...rendered.keys(),
  ]);
  const files = await head.read([...paths]);
  return [...paths].every(
    (path) => rendered.has(path) && files.get(path)?.toString() === rendered.get(path)?.toString(),
  );
}

/** As `pr merge` would judge it: one that is behind as a refresh would make it, and any other as it is. */
export async function verdictOn(
  { pullRequest }: OpenProposal,
  { base, loaded, proposals }: FleetState,
): Promise<Verdict> {
  const { headCommit: commit, branch, author: name } = pullRequest;
  const { forge, baseBranch } = loaded.fleet.intent.settings;
  const [head, opener] = [base.at(commit), forge === 'git' ? { email: name } : { login: name }];
  let start = base.commit;
  try {
    ({ start } = await historyOf(base, { commit, branch }));
    const { changes } = await carryProposal(head, start, base, baseBranch);
    const author = await authorBehind(opener, { commit, branch }, base, loaded.fleet);
    const proposed = proposals.flatMap(({ resources }) => resources);
    const { edits, notes } = await editsOnBase(loaded, head, changes, () => Promise.resolve(proposed));
    const quick = await reviewEdit(base, loaded, edits, { author });
    const isBehind = start !== base.commit;
    // The gate itself renders every unit, so it is asked only about what was made by hand.
    const review =
      isBehind || (await isAsRendered(head, quick, start))
        ? { ...quick, diagnostics: [...notes, ...quick.diagnostics, ...closedWindows(quick)] }
        : await checkMerge({ snapshot: head, commit, branch }, base, opener);
    const sound = !isBehind ? 'current' : changes.size === 0 ? 'redundant' : 'behind';
    return { start, standing: hasErrors(review.diagnostics) ? 'refused' : sound, review };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { start, standing: error instanceof ProposalConflict ? 'conflicting' : 'refused', error };
  }
}
