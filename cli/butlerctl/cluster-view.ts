import { matchesSelector } from '../../apps/addons/selector.js';
import { getCluster, listClusters } from '../../management/live/join.js';
import { clusterFlags, clusters } from '../base/cluster-command.js';
import { labelSelectorOf } from '../input/flags.js';
import { allNamespacesOption, namespaceOf, namespaceOption, selectorOf, selectorOption } from '../input/options.js';
import {
  CLUSTER_COLUMNS,
  clusterData,
  clusterDetails,
  describeCluster,
  WIDE_CLUSTER_COLUMNS,
} from '../print/clusters.js';

export const commands = [
  clusters.list({
    description: 'List the clusters, merged and proposed, with their live state',
    examples: [
      ["One team's", '$0 cluster list --team payments'],
      ['By label', '$0 cluster list -l env=prod'],
      ['With pools, endpoints and files', '$0 cluster list -o wide'],
    ],
    flags: () => ({ namespace: namespaceOption(), allNamespaces: allNamespacesOption(), selector: selectorOption() }),
    withForge: true,
    isLive: true,
    async items(view, flags) {
      const namespace = namespaceOf(flags);
      const { notify } = flags.environment;
      const labels = labelSelectorOf(flags.selector) ?? {};
      const all = await listClusters(view, { namespace }, flags.connectOptions, notify);
      const rows = all.filter(({ cluster }) => matchesSelector(labels, cluster.metadata.labels));
      if (all.length > 0 && rows.length === 0) notify('No cluster has those labels.');
      if (all.length === 0)
        notify(`No clusters${namespace ? ` in ${namespace}` : ''}. Propose one with \`butlerctl cluster create\`.`);
      return rows;
    },
    columns: CLUSTER_COLUMNS,
    wideColumns: WIDE_CLUSTER_COLUMNS,
    data: clusterData,
  }),
  clusters.get({
    description: 'Show a cluster with its pools, addons, open proposals and live state',
    examples: [['With every default filled in', '$0 cluster get shop -o yaml']],
    flags: clusterFlags,
    withForge: true,
    isLive: true,
    cluster: ({ name }) => name,
    find: (view, flags) => getCluster(view, selectorOf(flags), flags.connectOptions, flags.environment.notify),
    describe: describeCluster,
    data: clusterDetails,
  }),
];
