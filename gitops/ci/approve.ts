// The job that approves, as the platform's account for that, what needs no person.
import { ButlerError } from '../../lib/errors.js';
import { hasErrors } from '../diagnostic.js';
import type { Forge, PullRequest } from '../forges/forge.js';
import { isApprover, whyNeedsPerson } from '../gate/auto-approval.js';
import type { Review } from '../gate/review.js';
import { approvalsOf } from '../proposals/approvals.js';

/** `commit` is the one that was reviewed. Gives what it did, in words. */
export async function approveIfSafe(forge: Forge, found: PullRequest, commit: string, review: Review): Promise<string> {
  const { services } = forge;
  const reason = hasErrors(review.diagnostics) ? 'is refused' : whyNeedsPerson(review);
  if (reason || !services) return `Not approved: it ${reason}.`;
  const login = await forge.login();
  if (!isApprover(login, review.before.fleet))
    throw new ButlerError(
      `this token is ${login ?? 'an app'}'s, who is not the fleet's autoApproval.forgeLogin`,
      "put that account's token in the secret BUTLER_APPROVER_TOKEN",
    );
  if (found.headCommit !== commit) return 'Not approved: it has a newer commit.';
  // The author's role would otherwise vouch for whatever somebody else has pushed.
  const pusher = await services.uncheckedPusher(found.id, () => false);
  if (pusher) return `Not approved: ${pusher} has pushed to it, and is not its author.`;
  const isNew = await services.approve(
    found,
    'This change is safe, within quota, and changes no access, so the platform lets it merge with no review.',
  );
  // Only once, since a gate that runs again may start this job again.
  if (isNew && !(await approvalsOf(services, found, review)).lack) await services.resumeGate(found);
  return `Approved as ${login}.`;
}
