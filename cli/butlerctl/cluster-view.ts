import { Command, Option } from 'clipanion';
import { namespaceIn, selectOne } from '../../gitops/operations/find.js';
import { connect } from '../../management/live/connect.js';
import { joinLiveState, type ClusterRow } from '../../management/live/join.js';
import { ViewCommand } from '../base/view-command.js';
import { allNamespacesOption, namespaceOf, namespaceOption, selectorOf } from '../input/options.js';
import { clusterData, clusterTable, describeCluster } from '../print/clusters.js';

abstract class JoinedViewCommand extends ViewCommand {
  namespace = namespaceOption();

  protected async rows(namespace: string | undefined, name?: string): Promise<ClusterRow[]> {
    const view = await this.view();
    return joinLiveState(
      view,
      () => connect(view.loaded.fleet, { ...this.connectOptions, isOptional: true }),
      { namespace, name },
      this.environment.notify,
    );
  }
}

class ClusterList extends JoinedViewCommand {
  static override paths = [
    ['cluster', 'list'],
    ['cluster', 'ls'],
  ];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'List the clusters, merged and proposed, with their live state',
    examples: [
      ["One team's", '$0 cluster list --team payments'],
      ['With pools, endpoints and files', '$0 cluster list -o wide'],
    ],
  });
  allNamespaces = allNamespacesOption();

  protected async run(): Promise<void> {
    const namespace = namespaceOf(this);
    const entries = (await this.rows(namespace)).filter(
      ({ cluster }) => !namespace || cluster.metadata.namespace === namespace,
    );
    if (entries.length === 0)
      this.printer.notice(
        `No clusters${namespace ? ` in ${namespace}` : ''}. Propose one with \`butlerctl cluster create\`.`,
      );
    this.printer.result(entries.map(clusterData), () => clusterTable(entries, this.format === 'wide'));
  }
}

class ClusterGet extends JoinedViewCommand {
  static override paths = [['cluster', 'get']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Show a cluster with its pools, addons, open proposals and live state',
    examples: [['With every default filled in', '$0 cluster get shop -o yaml']],
  });
  name = Option.String();

  protected async run(): Promise<void> {
    const rows = await this.rows(namespaceIn(selectorOf(this)), this.name.split('/').at(-1));
    const entry = selectOne(rows, ({ cluster }) => cluster.metadata, selectorOf(this));
    this.printer.result(clusterData(entry), () => describeCluster(entry));
  }
}

export const commands = [ClusterList, ClusterGet];
