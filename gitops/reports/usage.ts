// Each team's machines, and what they cost now and did at an earlier time.
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { clustersByTeam } from '../../apps/quota.js';
import { allPools, isTombstone, largestSize, smallestSize } from '../../constructs/model/cluster.js';
import { usageOf } from '../../crds/usage.js';
import { compareText } from '../../lib/data.js';
import { baselineOf } from '../gate/baseline.js';
import { CommitTree } from '../git/commit-tree.js';
import { loadFleet, readSource } from '../intent/load.js';
import type { FleetView } from '../inventory.js';
import { compareCosts, type CostChange } from '../plan/cost.js';

export interface UsageRow {
  /** Or the namespace of clusters that have none. */
  readonly team: string;
  readonly clusters: number;
  /** Workers and the machines of standalone control planes. The two differ where a pool autoscales. */
  readonly machines: { readonly min: number; readonly max: number };
  /** At the most machines, as quotas count. */
  readonly cpu: number;
  readonly memoryGi: number;
  readonly diskGi: number;
  /** One for each currency. `before` has the earlier clusters at the prices of their time, or at today's if there were none. */
  readonly costs: readonly Omit<CostChange, 'team'>[];
}

async function clustersAt({ snapshot, loaded }: FleetView, time: Date): Promise<readonly FleetCluster[]> {
  if (!(snapshot instanceof CommitTree)) return loaded.fleet.clusters;
  const commit = await snapshot.git.text([
    'rev-list',
    '--first-parent',
    '--max-count=1',
    `--before=${time.toISOString()}`,
    snapshot.commit,
  ]);
  if (!commit) return [];
  const then = snapshot.at(commit);
  return (await baselineOf(then, loadFleet(await readSource(then)))).fleet.clusters;
}

/** Else the day on which prices were first stated would look like a rise from nothing. */
function priced(each: FleetCluster, { providers }: Fleet): FleetCluster {
  const { provider } = each.cluster;
  const today = provider.spec.prices ? undefined : providers.get(provider.metadata.name);
  return today ? { ...each, cluster: { ...each.cluster, provider: today } } : each;
}

export async function usageReport(view: FleetView, since: Date, only?: string): Promise<UsageRow[]> {
  const { fleet } = view.loaded;
  const hasPrices = [...fleet.providers.values()].some(({ spec }) => spec.prices);
  const earlier = clustersByTeam(hasPrices ? (await clustersAt(view, since)).map((each) => priced(each, fleet)) : []);
  const now = clustersByTeam(fleet.clusters.filter(({ cluster }) => !isTombstone(cluster)));
  const teams = new Set([
    ...fleet.resources.all('Team').map(({ metadata }) => metadata.name),
    ...now.keys(),
    ...earlier.keys(),
  ]);
  return [...teams]
    .filter((team) => team === (only ?? team))
    .sort(compareText)
    .map((team) => {
      const own = now.get(team) ?? [];
      const pools = own.flatMap(({ cluster }) => allPools(cluster)).map(({ pool }) => pool);
      const [min = 0, max = 0] = [smallestSize, largestSize].map((sizeOf) =>
        pools.reduce((sum, pool) => sum + sizeOf(pool), 0),
      );
      const { clusters, cpu, memory, storage } = usageOf(own.map(({ cluster }) => cluster.spec));
      const costs = compareCosts(team, earlier.get(team) ?? [], own).map(({ team: _team, ...cost }) => cost);
      return { team, clusters, machines: { min, max }, cpu, memoryGi: memory / 1024, diskGi: storage / 1024, costs };
    });
}
