import type { Fleet } from '../../apps/fleet.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { CLUSTER_PART_KINDS } from '../../crds/kinds.js';
import { adoptCluster } from '../../gitops/operations/adopt-cluster.js';
import type { ClusterSelector } from '../../gitops/operations/find.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { butlerType, CAPI_CLUSTER } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, type ConnectOptions } from './connect.js';
import { explainingKubeErrors, locateCluster } from './locate.js';

/** Reads a TenantCluster that was applied by hand, with its addons and grants, and gives the change that declares them. */
export async function adoptLiveCluster(
  fleet: Fleet,
  selector: ClusterSelector,
  options: ConnectOptions,
  notify: (message: string) => void,
): Promise<Operation> {
  const { client } = await connect(fleet, options);
  return explainingKubeErrors(async () => {
    const place = await locateCluster(client, fleet, selector);
    const { name, namespace } = place;
    const [cluster, machines, ...lists] = await Promise.all([
      client.get<LooseManifest>(butlerType('TenantCluster'), place),
      tryGet(client, CAPI_CLUSTER, place),
      ...CLUSTER_PART_KINDS.map((kind) => client.list<LooseManifest>(butlerType(kind), { namespace })),
    ]);
    if (!cluster) throw new ButlerError(`cluster ${namespace}/${name} is in Git already`, 'there is nothing to adopt');
    if (machines && machines !== FORBIDDEN && !fleet.resources.get('TenantCluster', name, namespace)) {
      notify(
        `warning: a Cluster API Cluster ${namespace}/${name} exists. The plan counts its machines as new, ` +
          'but merging takes it over, and replaces the machines whose templates differ.',
      );
    }
    const parts = lists
      .flatMap(({ items }) => items)
      .filter((each) => getAt(each, ['spec', 'clusterRef', 'name']) === name);
    return adoptCluster({ cluster, parts });
  });
}
