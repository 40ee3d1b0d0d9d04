import { AddressBook } from '../apps/addresses/address-book.js';
import { networkOfPool, poolsOf, reservationsOf, supplyOf } from '../apps/addresses/networks.js';
import { formatSpan, inOrder, largestOf, meets, sizeOf, spanOfCidr, totalOf } from '../apps/addresses/spans.js';
import type { Fleet } from '../apps/fleet.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import { compareText } from '../lib/data.js';
import { qualifiedName } from '../crds/kinds.js';
import { formatPath } from '../lib/problem.js';
import { inventoryOf, type FleetView, type InventoryEntry } from './inventory.js';

export interface RangeUse {
  readonly range: string;
  readonly size: number;
  readonly state: 'Active' | 'Proposed' | 'Deleted' | 'Reserved' | 'Free';
  readonly cluster?: string;
  /** The cluster's field, or why it is reserved. */
  readonly purpose?: string;
}

export interface PoolUsage {
  readonly name: string;
  readonly cidr: string;
  readonly network?: string;
  readonly providers: readonly string[];
  /** Addresses that are for clusters. */
  readonly total: number;
  readonly used: number;
  readonly free: number;
  readonly largestFreeRange?: string;
  readonly ranges: readonly RangeUse[];
}

export const poolUsage = async (view: FleetView): Promise<PoolUsage[]> =>
  poolUsageOf(view.loaded.fleet, await inventoryOf(view));

/** Tombstones and proposed clusters count as holders. */
export function poolUsageOf({ resources, providers }: Fleet, inventory: readonly InventoryEntry[]): PoolUsage[] {
  const states = new Map(inventory.map(({ cluster, state }) => [cluster, state]));
  const book = new AddressBook(resources, [...states.keys()]);
  const occupied = [
    ...book.holdings.map(({ first, last, network, cluster, path }) => ({
      first,
      last,
      network,
      use: {
        state: states.get(cluster) ?? 'Active',
        cluster: qualifiedName(cluster.metadata),
        purpose: formatPath(path.slice(1)),
      },
    })),
    ...reservationsOf(resources).map(({ reason, ...span }) => ({
      ...span,
      use: { state: 'Reserved' as const, purpose: reason },
    })),
  ];
  const onPremises = [...providers.values()].filter((provider) => !infrastructureOf(provider).hasLoadBalancers);
  const usage = resources.all('NetworkPool').map((pool): PoolUsage => {
    const { cidr, network } = pool.spec;
    const free = book.freeIn(pool);
    const total = totalOf(supplyOf(pool, resources));
    const largest = largestOf(free);
    const spans = inOrder([
      ...occupied.filter((each) => each.network === networkOfPool(pool) && meets(each, spanOfCidr(cidr))),
      ...free.map((span) => ({ ...span, use: { state: 'Free' as const } })),
    ]);
    return {
      name: pool.metadata.name,
      cidr,
      network,
      providers: onPremises.filter((each) => poolsOf(each, resources).includes(pool)).map((each) => each.metadata.name),
      total,
      used: total - totalOf(free),
      free: totalOf(free),
      largestFreeRange: largest && formatSpan(largest),
      ranges: spans.map((span) => ({ range: formatSpan(span), size: sizeOf(span), ...span.use })),
    };
  });
  return usage.sort((a, b) => compareText(a.name, b.name));
}
