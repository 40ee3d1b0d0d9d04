// The forge says how many approvals a pull request needs, and the base's roles say whose count.
import { MergeBlocked } from '../forges/api-errors.js';
import type { ForgeServices, PullRequest } from '../forges/forge.js';
import { approversOf } from '../gate/approvers.js';
import type { ChangeUnderReview } from '../gate/rule.js';

export interface Approvals {
  readonly isRequired: boolean;
  readonly counts: (login: string) => boolean;
  /** Absent once it has enough. */
  readonly lack?: { readonly message: string; readonly help: string; readonly hasUncounted: boolean };
  /** The forge's own rules wait for people whose approvals all count. */
  readonly isLeftToForge?: boolean;
}

const NOT_REQUIRED: Approvals = { isRequired: false, counts: () => true };

export async function approvalsOf(
  services: ForgeServices,
  { id, author }: PullRequest,
  change: ChangeUnderReview,
): Promise<Approvals> {
  // Every fleet's gate runs on every pull request of a shared repository.
  if (change.touchedFiles?.length === 0) return NOT_REQUIRED;
  const { required, among = [] } = await services.approvalRules(id);
  if (required === 0) return NOT_REQUIRED;
  const { whyNot, who } = approversOf(change, author, required);
  const counts = (login: string): boolean => !whyNot(login);
  const given = [...new Set((await services.approvals(id)).map(({ login }) => login))];
  const counted = given.filter(counts).length;
  if (counted >= required) return { isRequired: true, counts };
  const uncounted = given.filter((login) => !counts(login)).map((login) => `${login} ${whyNot(login)}`);
  const lack = {
    message: [`it does not have enough approvals that count (${counted} of ${required})`, ...uncounted].join('; '),
    help: `have it approved by ${who}`,
    hasUncounted: uncounted.length > 0,
  };
  return { isRequired: true, counts, lack, isLeftToForge: among.some((logins) => logins.every(counts)) };
}

/**
 * Before a merge. Gives who has approved it. One that `waits` for the forge's rules is held up by the gate, and may
 * lack approvals for now.
 */
export async function requireApprovals(
  services: ForgeServices,
  pullRequest: PullRequest,
  change: ChangeUnderReview,
  { waits, isWaived }: { waits: boolean; isWaived: boolean },
): Promise<string[]> {
  const { isRequired, lack, counts } = await approvalsOf(services, pullRequest, change);
  if (lack && !isWaived && (lack.hasUncounted || !waits))
    throw new MergeBlocked(`pull request ${pullRequest.id} was not merged: ${lack.message}`, lack.help, lack.message);
  if (isRequired && !lack) await services.resumeGate(pullRequest);
  return [...new Set((await services.approvals(pullRequest.id)).map(({ login }) => login))].filter(counts);
}
