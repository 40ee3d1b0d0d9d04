import { ButlerError } from '../../lib/errors.js';
import type { PullRequest } from '../forges/forge.js';
import type { Connection } from '../workspace.js';
import { mergePullRequest, requireAutoMerge } from './merge.js';
import type { Review } from '../gate/review.js';
import { formatRecord } from './merge-record.js';

/** The pull request is open either way, so a refusal is a result and not a failure of the whole command. */
export type AutoMerge =
  { readonly status: 'on' } | { readonly status: 'refused'; readonly reason: string; readonly help?: string };

/** For a proposal that has just been planned on the connection's base. */
export async function autoMerge(
  connection: Connection,
  pullRequest: PullRequest,
  { plan, author }: Review,
): Promise<{ pullRequest: PullRequest; autoMerge: AutoMerge }> {
  const { repository, forge } = connection;
  try {
    await repository.fetch();
    const base = await repository.base();
    if (base.commit === connection.base.commit) {
      const people = {
        pullRequest: pullRequest.id,
        askedBy: author?.verifiedEmail ?? pullRequest.author,
        approvedBy: [],
      };
      await requireAutoMerge(forge).autoMerge(pullRequest, formatRecord(plan, people));
      return { pullRequest, autoMerge: { status: 'on' } };
    }
    // The base moved while the command ran, and a forge with no rules would merge at once, unplanned.
    const merged = await mergePullRequest({ ...connection, base }, pullRequest, { autoMerge: true });
    const reason = `${repository.baseBranch} has moved meanwhile, so that the plan above no longer holds`;
    const help = `read the plan of \`butlerctl pr refresh ${pullRequest.id}\`, then use \`butlerctl pr merge\``;
    return {
      pullRequest: merged.pullRequest,
      autoMerge: merged.status === 'auto-merge' ? { status: 'on' } : { status: 'refused', reason, help },
    };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { pullRequest, autoMerge: { status: 'refused', reason: error.message, help: error.help } };
  }
}
