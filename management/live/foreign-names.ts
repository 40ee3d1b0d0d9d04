// The gate cannot know which names are live, so a command that can reach the management cluster asks it.
import type { Fleet } from '../../apps/fleet.js';
import { clusterFolder } from '../../apps/units/unit.js';
import { engineOf } from '../../constructs/engines/index.js';
import { CLUSTER_LABEL } from '../../constructs/manifest.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Diagnostic } from '../../gitops/diagnostic.js';
import type { Review } from '../../gitops/gate/review.js';
import { CAPI_CLUSTER, KubeError, type KubeClient, type ObjectName } from '../../kube/index.js';
import { FORBIDDEN, mapFewAtOnce, tryGet } from '../../kube/live/reads.js';
import { connect, OutOfReach, type ConnectOptions } from './connect.js';

/** The engine's object that has the name which the cluster's would have, and applies something else. */
export async function foreignSyncObject(
  client: KubeClient,
  { intent: { settings } }: Fleet,
  { name, namespace = '' }: ObjectName,
): Promise<string | undefined> {
  const folder = clusterFolder(namespace, name);
  const [own] = engineOf(settings).syncObjects(
    { role: 'cluster', name, namespace, folder, isTombstone: false },
    settings,
  );
  const live = own && (await tryGet(client, own, own.metadata));
  if (!live || live === FORBIDDEN || JSON.stringify(live.spec).includes(folder)) return undefined;
  return `${live.kind} ${qualifiedName(live.metadata)} exists, and would be overwritten by Butler's for this cluster`;
}

/** An error for each new cluster whose name is that of a Cluster which Butler neither made nor imported. */
export async function foreignNames({ before, after, plan }: Review, options: ConnectOptions): Promise<Diagnostic[]> {
  const created = plan.changes
    .filter(({ kind, action }) => kind === 'TenantCluster' && action === 'create')
    .flatMap(({ name, namespace }) => after.fleet.resources.get('TenantCluster', name, namespace) ?? []);
  if (created.length === 0) return [];
  try {
    const { client } = await connect(before.fleet, { ...options, isOptional: true });
    const found = await mapFewAtOnce(created, async (cluster) => {
      const live = await tryGet(client, CAPI_CLUSTER, cluster.metadata);
      if (!live || live === FORBIDDEN || live.metadata.labels?.[CLUSTER_LABEL]) {
        const message = await foreignSyncObject(client, before.fleet, cluster.metadata);
        return message
          ? after.diagnose(cluster, { path: ['metadata', 'name'], message, help: 'choose another name' })
          : [];
      }
      const name = qualifiedName(cluster.metadata);
      return after.diagnose(cluster, {
        path: ['metadata', 'name'],
        message: `a Cluster ${name} runs already, and is not Butler's`,
        help: `choose another name, or bring that one in with \`butlerctl cluster import ${name}\``,
      });
    });
    return found.flat();
  } catch (error) {
    // The admission policy is still there.
    if (error instanceof OutOfReach || error instanceof KubeError) return [];
    throw error;
  }
}
