import { Command } from 'clipanion';
import { isRefused } from '../../management/maintenance/scheduled.js';
import { sweepFleet } from '../../management/maintenance/sweep.js';
import { ScheduledCommand } from '../base/scheduled-command.js';
import { EXIT } from '../context.js';
import { outcomeData, printOutcome, pullRequestData } from '../print/outcome.js';

class Sweep extends ScheduledCommand {
  static override paths = [['sweep']];
  static override usage = Command.Usage({
    category: 'Maintenance',
    description: 'Propose deleting expired clusters, and removing expired grants and finished tombstones',
    details:
      'Each of the three is one pull request. Tombstones need the management cluster, to confirm that they are gone.',
    examples: [
      ['See what is due', '$0 sweep --dry-run'],
      ['On a schedule', '$0 sweep --kubeconfig management.kubeconfig'],
    ],
  });

  protected async run(): Promise<number> {
    const { printer } = this;
    const result = { proposals: [] as object[], skipped: [] as object[], closed: [] as object[] };
    let exit: number = EXIT.done;
    for await (const { purpose, outcome, skipped, closed } of sweepFleet(this.scheduledRun())) {
      for (const { resource, reason } of skipped) {
        const { namespace, name } = resource.metadata;
        result.skipped.push({ purpose, kind: resource.kind, namespace, name, reason });
      }
      result.closed.push(...closed.map(pullRequestData));
      if (outcome.status === 'nothing-to-change') continue;
      if (isRefused(outcome)) exit = EXIT.failed;
      if (!printer.wantsData) {
        printer.text(`${result.proposals.length > 0 ? '\n' : ''}${printer.colours.bold(outcome.change.title)}\n\n`);
        await printOutcome(printer, outcome);
      }
      result.proposals.push({ purpose, ...outcomeData(outcome) });
    }
    printer.result(result, () => (result.proposals.length > 0 ? '' : 'Nothing to sweep.'));
    return exit;
  }
}

export const commands = [Sweep];
