import type { Fleet } from '../../apps/fleet.js';
import { failedWith, KubeError, type KubeClient } from '../../kube/index.js';
import { TENANT_CLUSTER } from '../../kube/live/cluster-state.js';
import type { LiveTenantCluster } from '../../kube/observed.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { namespaceIn, placeOf, selectOne, type ClusterSelector } from '../../gitops/operations/find.js';
import { liveClusters } from './join.js';

export interface ClusterName {
  readonly name: string;
  readonly namespace: string;
}

/** In Git, or else among the clusters that were applied by hand. */
export async function locateCluster(client: KubeClient, fleet: Fleet, selector: ClusterSelector): Promise<ClusterName> {
  const namespace = namespaceIn(selector);
  const name = selector.name.split('/').at(-1);
  const merged = fleet.clusters.map(({ cluster }) => ({ ...placeOf(cluster), namespace: cluster.metadata.namespace }));
  const isMerged = merged.some(
    (each) => each.name === name && [undefined, each.namespace, each.team].includes(namespace),
  );
  const live = isMerged
    ? []
    : (await liveClusters(client, fleet, namespace)).items.map(({ metadata }) => metadata as ClusterName);
  const all = new Map([...merged, ...live].map((each) => [qualifiedName(each), each]));
  const found = selectOne([...all.values()], (each) => each, selector);
  return { name: found.name, namespace: found.namespace };
}

export async function readTenantCluster(client: KubeClient, cluster: ClusterName): Promise<LiveTenantCluster> {
  const found = await client.get<LiveTenantCluster>(TENANT_CLUSTER, cluster);
  if (found) return found;
  throw new ButlerError(
    `cluster ${qualifiedName(cluster)} is merged, but has not reached the management cluster`,
    `follow it with \`butlerctl cluster watch ${qualifiedName(cluster)}\``,
  );
}

/** A refusal by the API server is no bug of ours, and says what to do. */
export async function explainingKubeErrors<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    let help = 'check the management cluster, and run it again';
    if (failedWith(error, 'Forbidden')) help = "ask an admin of the cluster's team for a role that may";
    if (failedWith(error, 'Unauthorized')) help = 'run `butlerctl login`';
    throw new ButlerError(error.message, help);
  }
}
