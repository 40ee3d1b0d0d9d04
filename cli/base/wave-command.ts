import { Option } from 'clipanion';
import type { LoadedFleet } from '../../gitops/intent/load.js';
import type { Rollout } from '../../gitops/rollout/record.js';
import { UsageMistake } from '../../lib/errors.js';
import { driveRollout } from '../../management/maintenance/drive-rollout.js';
import { proposeNextWave, type Turn } from '../../management/maintenance/rollout.js';
import { isRefused } from '../../management/maintenance/scheduled.js';
import { EXIT } from '../context.js';
import { timeoutOption } from '../input/options.js';
import { describePublished, outcomeData, printOutcome } from '../print/outcome.js';
import { describeProgress, progressData, verdictOf } from '../print/rollout.js';
import { ScheduledCommand } from './scheduled-command.js';

export const turnData = ({ outcome, progress }: Turn): object => ({
  ...progressData(progress),
  proposal: progress.state === 'moving' ? outcomeData(outcome) : undefined,
});

/** Proposes a rollout's next wave, or with --wait all of them. */
export abstract class WaveCommand extends ScheduledCommand {
  wait = Option.Boolean('--wait', false, { description: 'Go on from wave to wave, until it ends or needs you' });
  timeout = timeoutOption('How long --wait may take. Default: no limit');
  replaceMachines = Option.Boolean('--replace-machines', {
    description: 'As a platform admin, accept new machines in more than 3 clusters at once',
  });
  allowUnknownHealth = Option.Boolean('--allow-unknown-health', false, {
    description: 'Go on even if the management cluster cannot tell how the merged waves are',
  });

  async advance(find: (loaded: LoadedFleet) => Rollout): Promise<Turn> {
    const { printer, allowUnknownHealth, timeout } = this;
    if (this.wait && this.dryRun) throw new UsageMistake('--dry-run opens no pull request for --wait to wait for');
    const run = this.scheduledRun(this.replaceMachines);
    const onNews = (turn: Turn): unknown => {
      if (!printer.wantsData) return this.print(turn).then(() => printer.text('\n'));
      return printer.notice(
        'pullRequest' in turn.outcome ? describePublished(turn.outcome) : verdictOf(turn.progress, true),
      );
    };
    return this.wait
      ? driveRollout(run, find, { allowUnknownHealth, timeout, onNews })
      : proposeNextWave(run, find, { allowUnknownHealth });
  }

  async print({ outcome, progress }: Turn): Promise<void> {
    this.printer.text(`${describeProgress(progress, this.wait)}\n`);
    if (progress.state !== 'moving') return;
    this.printer.text('\n');
    await printOutcome(this.printer, outcome);
  }

  exitCodeOf({ outcome, progress: { state } }: Turn): number {
    const needsSomebody = ['halted', 'unknown', 'incomplete'].includes(state) || (this.wait && state === 'paused');
    return isRefused(outcome) || needsSomebody ? EXIT.failed : EXIT.done;
  }
}
