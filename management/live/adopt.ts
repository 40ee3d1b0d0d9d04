import type { Fleet } from '../../apps/fleet.js';
import { CLUSTER_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { CLUSTER_PART_KINDS } from '../../crds/kinds.js';
import { adoptCluster } from '../../gitops/operations/adopt-cluster.js';
import { namespaceIn, type ClusterSelector } from '../../gitops/operations/find.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { butlerType, CAPI_CLUSTER, type LiveObject } from '../../kube/index.js';
import { FORBIDDEN, tryList } from '../../kube/live/reads.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, type ConnectOptions } from './connect.js';
import { explainingKubeErrors, locateCluster } from './locate.js';

/** Reads a TenantCluster that was applied by hand, with its addons and grants, and gives the change that declares them. */
export async function adoptLiveCluster(
  fleet: Fleet,
  selector: ClusterSelector,
  options: ConnectOptions,
): Promise<Operation> {
  const { client } = await connect(fleet, options);
  return explainingKubeErrors(async () => {
    const place = await locateCluster(client, fleet, selector).catch(async (error: unknown) => {
      const running = await tryList<LiveObject>(client, CAPI_CLUSTER, namespaceIn(selector));
      const name = selector.name.split('/').at(-1);
      const isForeign = ({ metadata }: LiveObject): boolean =>
        metadata.name === name && !metadata.labels?.[CLUSTER_LABEL];
      if (running === FORBIDDEN || !running.some(isForeign)) throw error;
      throw new ButlerError(
        `${selector.name} is a Cluster API cluster that Butler did not make`,
        `bring it in with \`butlerctl cluster import ${selector.name}\``,
      );
    });
    const { name, namespace } = place;
    const [cluster, ...lists] = await Promise.all([
      client.get<LooseManifest>(butlerType('TenantCluster'), place),
      ...CLUSTER_PART_KINDS.map((kind) => client.list<LooseManifest>(butlerType(kind), { namespace })),
    ]);
    if (!cluster) throw new ButlerError(`cluster ${namespace}/${name} is in Git already`, 'there is nothing to adopt');
    const parts = lists
      .flatMap(({ items }) => items)
      .filter((each) => getAt(each, ['spec', 'clusterRef', 'name']) === name);
    return adoptCluster({ cluster, parts });
  });
}
