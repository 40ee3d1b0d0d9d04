// A cluster's machines, events and releases. There are too many in a fleet to hold, so they are read when asked for.
import { EVENT, HELM_RELEASE, ignoring, MACHINE, type KubeClient, type LiveObject } from '../../../kube/index.js';
import { eventsOf } from '../../../kube/live/events.js';
import { machinesOf } from '../../../kube/live/machines.js';
import { Cache } from '../../../controllers/runtime/cache.js';
import { conditionOf, oneLine, type WithConditions } from '../../../kube/conditions.js';
import type { Logger } from '../../../controllers/runtime/log.js';
import { ADDON_LABEL, CLUSTER_LABEL } from '../../../crds/labels.js';
import { nameStemsIn } from '../../../gitops/inventory.js';
import type { ClusterActivity, ClusterName } from '../../api.js';
import type { Context } from '../context.js';
import type { Viewer } from '../viewer.js';

const MOST_EVENTS = 100;

async function releasesOf(client: KubeClient, { namespace, name }: ClusterName): Promise<ClusterActivity['addons']> {
  const labelSelector = `${CLUSTER_LABEL}=${name},${ADDON_LABEL}`;
  const { items } = await client.list<LiveObject<unknown, WithConditions>>(HELM_RELEASE, { namespace, labelSelector });
  return items.map(({ metadata, status }) => {
    const ready = conditionOf(status, 'Ready');
    const message = oneLine(ready?.message ?? '') || undefined;
    return { name: metadata.labels?.[ADDON_LABEL] ?? '', isReady: ready?.status === 'True', message };
  });
}

export async function activityOf(cluster: ClusterName, viewer: Viewer, context: Context): Promise<ClusterActivity> {
  const { client } = context.live;
  if (!client) return { isConnected: false, machines: [], events: [], addons: [] };
  const [machines = [], events, addons = []] = await Promise.all([
    machinesOf(client, cluster).catch(ignoring('NotServed')),
    eventsOf(client, cluster, nameStemsIn(viewer.fleet, cluster.namespace)),
    releasesOf(client, cluster).catch(ignoring('NotServed')),
  ]);
  return {
    isConnected: true,
    machines: machines.map(({ providerID, ...shown }) => shown),
    addons,
    // Events are told apart only by their names, which is not enough among other people's clusters.
    events: viewer.sees(cluster.namespace) ? events.slice(-MOST_EVENTS).reverse() : undefined,
  };
}

/** Calls back when `activityOf` may give something else. */
export function watchActivity(
  { namespace, name }: ClusterName,
  client: KubeClient,
  log: Logger,
  signal: AbortSignal,
  changed: () => void,
): void {
  const keep = ({ apiVersion, kind, metadata }: LiveObject): LiveObject => ({
    ...{ apiVersion, kind },
    metadata: { name: metadata.name, resourceVersion: metadata.resourceVersion },
  });
  const watched = [
    { type: MACHINE, labelSelector: `cluster.x-k8s.io/cluster-name=${name}` },
    { type: HELM_RELEASE, labelSelector: `${CLUSTER_LABEL}=${name}` },
    { type: EVENT },
  ];
  for (const options of watched) {
    const cache = new Cache({ ...options, namespace, keep });
    cache.onChange((before, after) => {
      // An event is named after its object.
      if (options.labelSelector || (after ?? before)?.metadata.name.startsWith(name)) changed();
    });
    void cache.run(client, log, signal);
  }
}
