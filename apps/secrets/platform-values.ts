// A HelmRelease reads Secrets only in its own namespace, so a PlatformAddon's are copied to where its clusters are.
import type { ObjectMeta } from '../../constructs/manifest.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { groupBy, memoized } from '../../lib/data.js';
import type { Fleet, FleetCluster } from '../fleet.js';

/** No team may set or name a Secret that starts so, whether or not there is one: a copy may outlast its PlatformAddon. */
export const COPY_PREFIX = 'butler-platform.';

export const isPlatformCopy = (name: string): boolean => name.startsWith(COPY_PREFIX);

/** Any other Secret is its own original. */
export const originalOf = (place: ObjectMeta): ObjectMeta =>
  isPlatformCopy(place.name) ? { name: place.name.slice(COPY_PREFIX.length), namespace: SYSTEM_NAMESPACE } : place;

/** The names of the copies that a cluster's addons read. */
export const copiesReadBy = ({ cluster, releases }: FleetCluster): string[] =>
  isTombstone(cluster)
    ? []
    : releases.flatMap(({ valuesFrom = [] }) => valuesFrom.map(({ name }) => name).filter(isPlatformCopy));

/** The names of those that each namespace needs. */
export const copiesByNamespace = memoized((fleet: Fleet): ReadonlyMap<string, readonly string[]> => {
  const namespaces = [...groupBy(fleet.clusters, ({ cluster }) => cluster.metadata.namespace)];
  return new Map(namespaces.map(([name, clusters]) => [name, [...new Set(clusters.flatMap(copiesReadBy))].sort()]));
});
