import { needsOf } from '../../apps/addresses/needs.js';
import { sizeOf, spanOf } from '../../apps/addresses/spans.js';
import type { FleetCluster } from '../../apps/fleet.js';
import { resolvePlatform } from '../../apps/platform.js';
import { isTombstone, type Pool } from '../../constructs/model/cluster.js';
import { withValue } from '../../lib/data.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { startsWith } from '../../lib/problem.js';
import type { OperationContext } from './operation.js';
import { Allocator, assignment, clustersAmong, NODE_ADDRESSES, type Assignment } from '../addresses/allocator.js';

/** The addresses that the clusters among `arriving` lack, by qualified name. Pools and providers may arrive with them. */
export async function assignAddresses(
  { fleet, proposed }: OperationContext,
  arriving: readonly Resource[],
): Promise<Map<string, Assignment[]>> {
  if (!arriving.some(({ kind }) => kind === 'TenantCluster')) return new Map();
  const resources = new Map([...fleet.intent.resources, ...arriving].map((each) => [identityOf(each), each]));
  const platform = resolvePlatform({ ...fleet.intent, resources: [...resources.values()] }, () => undefined);
  const changed = clustersAmong(arriving, platform);
  const hasPools = platform.resources.all('NetworkPool').length > 0;
  const allocator = new Allocator(platform, {
    merged: fleet.clusters.map(({ cluster }) => cluster),
    proposed: hasPools ? clustersAmong(await proposed(), platform) : [],
    changed,
  });
  const merged = new Set(fleet.clusters.map(({ cluster }) => qualifiedName(cluster.metadata)));
  return new Map(
    changed
      .filter((cluster) => !isTombstone(cluster) || merged.has(qualifiedName(cluster.metadata)))
      .map((cluster) => [qualifiedName(cluster.metadata), allocator.assign(cluster)]),
  );
}

/** Widens the cluster's range for machines, if it has one that is too small for these pools. */
export async function makeRoomFor(
  { fleet, draft, proposed }: OperationContext,
  { source, cluster }: FleetCluster,
  machinePools: Pool[],
): Promise<void> {
  const held = cluster.spec.networking.nodeAddresses;
  const grown = { ...cluster, spec: { ...cluster.spec, machinePools } };
  const need = [...needsOf(grown)].find(({ path }) => startsWith(path, NODE_ADDRESSES));
  if (!held || !need || need.fewest <= sizeOf(spanOf(held))) return;
  const allocator = new Allocator(fleet, {
    merged: fleet.clusters.map((each) => each.cluster),
    proposed: clustersAmong(await proposed(), fleet),
    changed: [grown],
  });
  const { path, value } = assignment(need.path, allocator.widened(grown, need, spanOf(held)));
  draft.set(source, path, value);
}

export const withAssignments = <T>(object: T, assignments: readonly Assignment[] = []): T =>
  assignments.reduce((edited, { path, value }) => withValue(edited, path, value), object);
