// An approval, and the leave to merge by itself, are given to one plan. They end when the effects change.
import { ButlerError } from '../../lib/errors.js';
import type { Approval, Draft, ForgeServices } from '../forges/forge.js';
import type { Connection } from '../workspace.js';

const REASON = 'The plan has changed since this approval.';

type Notify = (message: string) => void;

/** Throws if it stays on. */
export async function endAutoMerge(services: ForgeServices, id: string, notify: Notify): Promise<void> {
  const wasOn = await services.cancelAutoMerge(id).catch((error: unknown) => {
    if (!(error instanceof ButlerError)) throw error;
    throw new ButlerError(
      `the plan of pull request ${id} changes, and its auto-merge could not be turned off: ${error.message}`,
      'have whoever turned it on turn it off, and run this again',
    );
  });
  if (wasOn) notify(`Auto-merge of pull request #${id} is off, since its plan changes.`);
}

/** Gives the logins whose approvals this token may not dismiss. */
export async function dismiss(
  services: ForgeServices,
  id: string,
  outdated: Approval[],
  notify: Notify,
): Promise<string[]> {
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
  await endAutoMerge(forge.services, id, notify);
  const standing = await dismiss(forge.services, id, await forge.services.approvals(id), notify);
  if (standing.length > 0)
    notify(
      `This token may not dismiss the approval of ${standing.join(', ')}. The gate refuses the new plan while that stands.`,
    );
  await forge.ensure(draft);
}
