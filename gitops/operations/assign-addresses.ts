import type { FleetCluster } from '../../apps/fleet.js';
import { resolvePlatform } from '../../apps/platform.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { Allocator, clustersAmong, nodeAddressesLacking, type Assignment } from '../addresses/allocator.js';
import { isGenerated, loadEdited, type LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from './draft.js';
import type { OperationContext } from './operation.js';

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

const outgrown = ({ fleet }: LoadedFleet): FleetCluster[] =>
  fleet.clusters.filter(({ cluster }) => !isTombstone(cluster) && nodeAddressesLacking(cluster) > 0);

/** The edits to `after` that give addresses to every cluster whose machines have outgrown its ranges since `before`. */
export function roomToGrow(
  before: LoadedFleet,
  after: LoadedFleet,
  proposed: readonly Resource[],
  onExhausted?: (cluster: FleetCluster, error: ButlerError) => void,
): FileChanges {
  const grown = outgrown(after);
  if (grown.length === 0) return new Map();
  const merged = before.fleet.clusters.map(({ cluster }) => cluster);
  const unchanged = new Set(merged);
  const allocator = new Allocator(after.fleet, {
    merged,
    proposed: clustersAmong(proposed, after.fleet),
    changed: after.fleet.clusters.map(({ cluster }) => cluster).filter((cluster) => !unchanged.has(cluster)),
  });
  const draft = new IntentDraft(after).reachIntoApps();
  for (const each of grown) {
    try {
      // An app may state the first range, and would then disagree with a wider one.
      const assigned = allocator.grow(each.cluster, { mayWiden: !isGenerated(after, each.source) });
      for (const { path, value } of assigned) draft.set(each.source, path, value);
    } catch (error) {
      if (!onExhausted || !(error instanceof ButlerError)) throw error;
      onExhausted(each, error);
    }
  }
  return draft.changes();
}

/** Every change passes through this, so no operation has to think of addresses when it adds machines. */
export async function withRoomToGrow(
  before: LoadedFleet,
  edits: FileChanges,
  proposed: OperationContext['proposed'],
): Promise<FileChanges> {
  if (!before.fleet.clusters.some(({ cluster }) => cluster.spec.networking.nodeAddresses)) return edits;
  const after = loadEdited(before, edits);
  return outgrown(after).length > 0 ? new Map([...edits, ...roomToGrow(before, after, await proposed())]) : edits;
}
