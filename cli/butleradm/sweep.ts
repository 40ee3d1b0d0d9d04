import { Command } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import type { Resource } from '../../crds/kinds.js';
import type { LiveList } from '../../gitops/operations/live-objects.js';
import { EXIT } from '../command.js';
import { isRefused, ScheduledCommand } from './scheduled-command.js';

export class Sweep extends ScheduledCommand {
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
    const [{ sweep, SWEEP_PURPOSES }, { outcomeData, printOutcome, pullRequestData }, { identityOf }] =
      await Promise.all([
        import('../../gitops/operations/sweep.js'),
        import('../print/outcome.js'),
        import('../../crds/kinds.js'),
      ]);
    const { printer } = this;
    const result = { proposals: [] as object[], skipped: [] as object[], closed: [] as object[] };
    const now = new Date();
    let exit: number = EXIT.done;
    for (const purpose of SWEEP_PURPOSES) {
      let isInformed = true;
      const reach = async (fleet: Fleet): Promise<LiveList | undefined> => {
        const list = await this.reach(fleet);
        isInformed = !!list;
        return list;
      };
      const skip = (resource: Resource, reason: string): void => {
        const { namespace, name } = resource.metadata;
        result.skipped.push({ purpose, kind: resource.kind, namespace, name, reason });
        printer.notice(`Skipped ${identityOf(resource)}: ${reason}.`);
      };
      const outcome = await this.propose(sweep(purpose, { now, reach, skip }));
      if (isInformed) result.closed.push(...(await this.withdrawOutdated(outcome)).map(pullRequestData));
      if (outcome.status === 'nothing-to-change') continue;
      if (isRefused(outcome)) exit = EXIT.failed;
      if (!printer.wantsData) {
        printer.text(`${result.proposals.length > 0 ? '\n' : ''}${printer.colours.bold(outcome.change.title)}\n\n`);
        await printOutcome(printer, outcome);
      }
      result.proposals.push({ purpose, ...outcomeData(outcome) });
    }
    await printer.result(result, () => (result.proposals.length > 0 ? '' : 'Nothing to sweep.'));
    return exit;
  }
}
