import type { Fleet } from '../../apps/fleet.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import type { PullRequest } from '../../gitops/forges/forge.js';
import type { LiveList } from '../../gitops/operations/live-objects.js';
import { sweep, SWEEP_PURPOSES } from '../../gitops/operations/sweep.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import type { ScheduledRun } from './scheduled.js';

export interface Swept {
  readonly purpose: (typeof SWEEP_PURPOSES)[number];
  readonly outcome: Outcome;
  readonly skipped: readonly { readonly resource: Resource; readonly reason: string }[];
  /** Earlier proposals that are no longer due. */
  readonly closed: readonly PullRequest[];
}

/** Proposes what is due for one purpose after another. */
export async function* sweepFleet(run: ScheduledRun, now = new Date()): AsyncGenerator<Swept> {
  for (const purpose of SWEEP_PURPOSES) {
    let isInformed = true;
    const reach = async (fleet: Fleet): Promise<LiveList | undefined> => {
      const list = await run.reach(fleet);
      isInformed = !!list;
      return list;
    };
    const skipped: Swept['skipped'][number][] = [];
    const skip = (resource: Resource, reason: string): void => {
      skipped.push({ resource, reason });
      run.workspace.environment.notify(`Skipped ${identityOf(resource)}: ${reason}.`);
    };
    const outcome = await run.propose(sweep(purpose, { now, reach, skip }));
    yield { purpose, outcome, skipped, closed: isInformed ? await run.withdrawOutdated(outcome) : [] };
  }
}
