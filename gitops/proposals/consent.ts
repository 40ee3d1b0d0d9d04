// An approval, and the leave to merge by itself, are given to one plan. They end when the effects change.
import { ButlerError } from '../../lib/errors.js';
import type { Approval, Draft, ForgeServices } from '../forges/forge.js';
import type { Connection } from '../workspace.js';

const REASON = 'The plan has changed since this approval.';

export interface Withdrawal {
  /** Which approvals go. @default all */
  readonly isOutdated?: (approval: Approval) => boolean;
  readonly keepsAutoMerge?: boolean;
}

/** Gives the logins whose approvals this token may not dismiss. Throws if auto-merge stays on. */
export async function withdrawConsent(
  services: ForgeServices,
  id: string,
  notify: (message: string) => void,
  { isOutdated = () => true, keepsAutoMerge = false }: Withdrawal = {},
): Promise<string[]> {
  const wasOn =
    !keepsAutoMerge &&
    (await services.cancelAutoMerge(id).catch((error: unknown) => {
      if (!(error instanceof ButlerError)) throw error;
      throw new ButlerError(
        `the plan of pull request ${id} changes, and its auto-merge could not be turned off: ${error.message}`,
        'have whoever turned it on turn it off, and run this again',
      );
    }));
  if (wasOn) notify(`Auto-merge of pull request #${id} is off, since its plan changes.`);

  const outdated = (await services.approvals(id)).filter(isOutdated);
  if (outdated.length === 0) return [];
  const logins = [...new Set(outdated.map(({ login }) => login))];
  if (!(await services.dismiss(id, outdated, REASON))) return logins;
  notify(`Dismissed the approval of ${logins.join(', ')}, since the plan of pull request #${id} changes.`);
  return [];
}

/**
 * Comes before the push, or the forge could merge the new commit on the strength of the old one.
 * So does the new text: if only one of the two gets through, the text must not be the milder.
 */
export async function announceNewPlan(
  { forge, notify = () => undefined }: Connection,
  id: string,
  draft: Draft,
): Promise<void> {
  if (!forge.services) return;
  const standing = await withdrawConsent(forge.services, id, notify);
  if (standing.length > 0)
    notify(
      `This token may not dismiss the approval of ${standing.join(', ')}. The gate refuses the new plan while that stands.`,
    );
  await forge.ensure(draft);
}
