import type { Outcome } from '../../gitops/proposals/submit.js';
import { nextWave, type Progress } from '../../gitops/rollout/rollout.js';
import type { RolloutRequest } from '../../gitops/rollout/waves.js';
import type { ScheduledRun } from './scheduled.js';

export async function proposeNextWave(
  run: ScheduledRun,
  request: RolloutRequest,
): Promise<{ outcome: Outcome; progress: Progress }> {
  let reported: Progress | undefined;
  const outcome = await run.propose(
    // Without a reviewer, health is all that stands between one wave and the next.
    nextWave(
      request,
      (fleet) => run.reach(fleet, { isNeeded: run.options.autoMerge }),
      (progress) => (reported = progress),
    ),
  );
  const progress = reported as Progress;
  // A wave under review outlasts a passing wait.
  if (progress.state !== 'waiting') await run.withdrawOutdated(outcome);
  return { outcome, progress };
}
