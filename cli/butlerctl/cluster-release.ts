import { Command, Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { isReleased } from '../../apps/intent.js';
import { qualifiedName } from '../../crds/kinds.js';
import { placeOf, selectOne } from '../../gitops/operations/find.js';
import { releaseCluster } from '../../gitops/operations/release-cluster.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { count } from '../../lib/text.js';
import { connect } from '../../management/live/connect.js';
import { explainingKubeErrors, type ClusterName } from '../../management/live/locate.js';
import { endRelease } from '../../management/live/release.js';
import { Wait } from '../../management/live/wait.js';
import { ChangeCommand } from '../base/change-command.js';
import { EXIT } from '../context.js';
import { namespaceOption, selectorOf } from '../input/options.js';

class ClusterRelease extends ChangeCommand {
  static override paths = [['cluster', 'release']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose leaving a cluster running without Butler',
    details:
      "For platform admins. Once that is merged, the same command takes Butler's marks off the cluster. With --wait it does both.",
    examples: [['Propose it, and finish after the merge', '$0 cluster release shop --wait']],
  });

  name = Option.String();
  namespace = namespaceOption();

  /** The record of its release, unless a cluster of the fleet has that name too. */
  private recordIn({ intent, clusters }: Fleet): ClusterName | undefined {
    const records = intent.resources.filter((each) => each.kind === 'TenantCluster').filter(isReleased);
    const found = selectOne([...records, ...clusters.map(({ source }) => source)], placeOf, selectorOf(this));
    return isReleased(found) ? { name: found.metadata.name, namespace: found.metadata.namespace ?? '' } : undefined;
  }

  protected async run(): Promise<number> {
    const fleet = this.local || this.dryRun ? undefined : await this.mergedFleet();
    const record = fleet && this.recordIn(fleet);
    if (!fleet || !record) return this.propose(() => releaseCluster(selectorOf(this)));
    const unmarked = await this.finish(fleet, record);
    this.printer.result({ status: 'released', cluster: qualifiedName(record), unmarked }, () =>
      this.farewell(record, unmarked),
    );
    return EXIT.done;
  }

  private farewell(cluster: ClusterName, unmarked: number): string {
    return `Cluster ${qualifiedName(cluster)} runs without Butler, whose marks are off ${count(unmarked, 'object')}.`;
  }

  private async finish(fleet: Fleet, cluster: ClusterName): Promise<number> {
    const { client } = await connect(fleet, this.connectOptions);
    return explainingKubeErrors(() =>
      endRelease(client, fleet, cluster, this.timeout ?? '1h', this.environment.notify),
    );
  }

  protected override async follow(outcome: Outcome): Promise<void> {
    if (!('pullRequest' in outcome)) return;
    const { notify } = this.environment;
    const { client } = await connect(outcome.change.before.fleet, this.connectOptions);
    const connection = await this.workspace().connect({ fetch: false });
    await new Wait({ connection, client, notify, timeout: this.timeout ?? '1h' }).untilMerged(outcome.pullRequest);
    const fleet = await this.mergedFleet();
    const record = this.recordIn(fleet);
    if (record) notify(this.farewell(record, await this.finish(fleet, record)));
  }
}

export const commands = [ClusterRelease];
