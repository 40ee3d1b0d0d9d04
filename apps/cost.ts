// What clusters cost for a month, by the prices that their providers state.
import { allPools, isTombstone, largestSize, smallestSize } from '../constructs/model/cluster.js';
import type { Prices } from '../crds/provider-config.js';
import type { MachinePool } from '../crds/tenant-cluster.js';
import { compareText, getAt, groupBy } from '../lib/data.js';
import { toMebibytes } from '../lib/units.js';
import type { FleetCluster } from './fleet.js';

/** The two differ where a pool autoscales. */
export interface Amount {
  readonly min: number;
  readonly max: number;
}

export interface Cost extends Amount {
  readonly currency: string;
  /** The most machines that it leaves out, since no price or no size is stated for them. */
  readonly unpriced: number;
}

const gibibytes = (size: string | undefined): number => (size ? toMebibytes(size) / 1024 : 0);

function priceOf({ instanceType = '', cpu, memory, disk }: MachinePool, prices: Prices): number | undefined {
  const isBySize = cpu !== undefined && memory !== undefined && (prices.cpu ?? prices.memoryGi) !== undefined;
  const bySize = isBySize ? cpu * (prices.cpu ?? 0) + gibibytes(memory) * (prices.memoryGi ?? 0) : undefined;
  const machine = (getAt(prices.instanceTypes, [instanceType]) as number | undefined) ?? bySize;
  return machine === undefined ? undefined : machine + gibibytes(disk) * (prices.diskGi ?? 0);
}

function* itemsOf({ cluster }: FleetCluster): Generator<Cost> {
  const { prices } = cluster.provider.spec;
  if (!prices || isTombstone(cluster)) return;
  const { currency, hostedControlPlane: hosted = 0 } = prices;
  if (cluster.spec.controlPlane.type === 'hosted') yield { currency, min: hosted, max: hosted, unpriced: 0 };
  for (const { pool } of allPools(cluster)) {
    const price = priceOf(pool, prices);
    const [min, max] = [smallestSize(pool) * (price ?? 0), largestSize(pool) * (price ?? 0)];
    yield { currency, min, max, unpriced: price === undefined ? largestSize(pool) : 0 };
  }
}

export const toCents = (amount: number): number => Math.round(amount * 100) / 100;

/** One for each currency. None where no provider states prices. */
export function costsOf(clusters: readonly FleetCluster[]): Cost[] {
  const byCurrency = groupBy(
    clusters.flatMap((each) => [...itemsOf(each)]),
    ({ currency }) => currency,
  );
  return [...byCurrency]
    .sort(([a], [b]) => compareText(a, b))
    .map(([currency, items]) => {
      const sum = (field: keyof Amount | 'unpriced'): number =>
        toCents(items.reduce((total, item) => total + item[field], 0));
      return { currency, min: sum('min'), max: sum('max'), unpriced: sum('unpriced') };
    });
}
