import { Option } from 'clipanion';
import type { Diagnostic } from '../../gitops/diagnostic.js';
import type { Review } from '../../gitops/gate/review.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { submit, type Outcome } from '../../gitops/proposals/submit.js';
import { UsageMistake } from '../../lib/errors.js';
import { followChange } from '../../management/live/follow.js';
import { foreignNames } from '../../management/live/foreign-names.js';
import { buildId } from '../build-id.js';
import { EXIT } from '../context.js';
import { timeoutOption } from '../input/options.js';
import { printOutcome } from '../print/outcome.js';
import { diffOption } from './command.js';
import { LiveCommand } from './live-command.js';

/** Turns its arguments into an operation, and proposes that. */
export abstract class ChangeCommand extends LiveCommand {
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print the plan, and change nothing' });
  local = Option.Boolean('--local', false, { description: 'Edit the working tree instead of opening a pull request' });
  autoMerge = Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' });
  replaceMachines = Option.Boolean('--replace-machines', false, {
    description: 'As a platform admin, accept new machines in many clusters, or in any whose own intent stays the same',
  });
  override diff = diffOption();
  wait = Option.Boolean('--wait', false, { description: 'Follow it through review, merge and sync, until it runs' });
  timeout = timeoutOption('How long --wait may take, review included. Default: 1h');

  async propose(operationOf: () => Operation | Promise<Operation>): Promise<number> {
    const { dryRun, local, autoMerge, replaceMachines } = this;
    if (local && (this.wait || autoMerge))
      throw new UsageMistake(`${autoMerge ? '--auto-merge' : '--wait'} needs a pull request, and --local opens none`);
    const operation = await operationOf();
    const liveFaults = (change: Review): Promise<Diagnostic[]> => foreignNames(change, this.connectOptions);
    const outcome = await submit(this.workspace(), operation, {
      dryRun,
      local,
      autoMerge,
      replaceMachines,
      liveFaults,
      build: buildId(),
    });
    const status = await printOutcome(this.printer, outcome, this.moreData());
    if (status !== EXIT.done || dryRun) return status;
    if (this.wait) await this.follow(outcome);
    else if (this.timeout) this.printer.notice('--timeout has no effect without --wait.');
    return status;
  }

  /** More fields for JSON output. */
  protected moreData(): object {
    return {};
  }

  protected async follow(outcome: Outcome): Promise<void> {
    await followChange(this.workspace(), outcome, this.connectOptions, this.timeout ?? '1h');
  }
}
