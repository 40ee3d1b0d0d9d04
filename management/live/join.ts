// Git, open proposals and the management cluster, side by side.
import type { Fleet } from '../../apps/fleet.js';
import { namespacesOf } from '../../apps/units/namespace.js';
import { namespaceIn, placeOf, selectOne, type ClusterSelector } from '../../gitops/operations/find.js';
import { KubeError, type KubeClient, type ObjectName } from '../../kube/index.js';
import { stateOf, TENANT_CLUSTER, type ClusterState, type LiveState } from '../../kube/live/cluster-state.js';
import { FORBIDDEN, listVisible, mapFewAtOnce, tryGet, type Scope, type Visible } from '../../kube/live/reads.js';
import type { LiveTenantCluster } from '../../kube/observed.js';
import { compareText } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { inventoryOf, type FleetView, type InventoryEntry } from '../../gitops/inventory.js';
import { connect, OutOfReach, type ConnectOptions } from './connect.js';
import { isWithin } from '../../crds/imported.js';

/** A cluster of Git or of a proposal, joined with its live side. */
export interface KnownCluster extends InventoryEntry {
  readonly live: LiveState;
}

/** One that was applied by hand. */
export interface StrayCluster {
  readonly state: 'NotInGit';
  readonly cluster: LiveTenantCluster;
  readonly live: ClusterState;
}

export type ClusterRow = KnownCluster | StrayCluster;

export const scopeOf = (fleet: Fleet, namespace: string | undefined, others: readonly string[] = []): Scope =>
  namespace
    ? { namespaces: [namespace], isExact: true }
    : { namespaces: [...new Set([...namespacesOf(fleet), ...others])] };

export const liveClusters = (
  client: KubeClient,
  fleet: Fleet,
  namespace?: string,
): Promise<Visible<LiveTenantCluster>> =>
  listVisible<LiveTenantCluster>(client, TENANT_CLUSTER, scopeOf(fleet, namespace));

/** With `namespace`, the live side of clusters elsewhere is not read, and says Absent. */
async function joinLiveState(
  view: FleetView,
  { namespace, name }: Partial<ObjectName>,
  options: ConnectOptions,
  notify: (message: string) => void,
): Promise<ClusterRow[]> {
  // One after the other, or working out the inventory would use up the cluster's time to answer.
  const entries = await inventoryOf(view);
  let visible: Visible<LiveTenantCluster> | undefined;
  try {
    const { client } = await connect(view.loaded.fleet, { ...options, isOptional: true });
    const { items, hidden } = await listVisible<LiveTenantCluster>(client, TENANT_CLUSTER, {
      ...scopeOf(view.loaded.fleet, namespace, view.otherNamespaces),
      // For a name that Git does not have, any of the others may be the one to suggest.
      name: entries.some(({ cluster }) => cluster.metadata.name === name) ? name : undefined,
    });
    const isUnlisted = (each: string): boolean => hidden.has(each) || (namespace ?? each) !== each;
    // The holder of a grant may read that one cluster by name, and so may a team that imported it into another namespace.
    const wanted = entries
      .filter(({ cluster }) => cluster.metadata.name === name || (!name && cluster.spec.imported))
      .filter(({ cluster }) => isWithin(cluster, namespace) && isUnlisted(cluster.metadata.namespace))
      .map(({ cluster }) => cluster.metadata);
    const byName = await mapFewAtOnce(wanted, (each) => tryGet<LiveTenantCluster>(client, TENANT_CLUSTER, each));
    const refused = wanted.filter((_, index) => byName[index] === FORBIDDEN).map((each) => each.namespace);
    visible = {
      hidden: new Set([...hidden, ...refused]),
      items: [...items, ...byName.flatMap((each) => (each && each !== FORBIDDEN ? [each] : []))],
    };
  } catch (error) {
    if (error instanceof OutOfReach)
      notify(`No live state: ${error.message}${error.help ? `\n  fix: ${error.help}` : ''}`);
    else if (error instanceof KubeError)
      notify(`No live state: the management cluster is out of reach: ${error.message}`);
    else throw error;
  }
  const unmatched = new Map(visible?.items.map((each) => [qualifiedName(each.metadata), each]));
  const known = entries.map((entry): ClusterRow => {
    const { metadata, spec } = entry.cluster;
    const found = unmatched.get(qualifiedName(metadata));
    unmatched.delete(qualifiedName(metadata));
    const missing: LiveState = {
      state: !visible ? 'OutOfReach' : visible.hidden.has(metadata.namespace) ? 'Forbidden' : 'Absent',
    };
    return { ...entry, live: found ? stateOf(found, spec) : missing };
  });
  const strays = [...unmatched.values()].map((cluster): ClusterRow => ({
    state: 'NotInGit',
    cluster,
    live: stateOf(cluster),
  }));
  return [...known, ...strays].sort((a, b) =>
    compareText(qualifiedName(a.cluster.metadata), qualifiedName(b.cluster.metadata)),
  );
}

export const listClusters: typeof joinLiveState = async (view, { namespace }, options, notify) =>
  (await joinLiveState(view, { namespace }, options, notify)).filter(({ cluster }) => isWithin(cluster, namespace));

export async function getCluster(
  view: FleetView,
  selector: ClusterSelector,
  options: ConnectOptions,
  notify: (message: string) => void,
): Promise<ClusterRow> {
  const wanted = { namespace: namespaceIn(selector), name: selector.name.split('/').at(-1) };
  return selectOne(await joinLiveState(view, wanted, options, notify), ({ cluster }) => placeOf(cluster), selector);
}
