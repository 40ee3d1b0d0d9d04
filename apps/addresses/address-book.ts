import type { Cluster } from '../../constructs/model/cluster.js';
import type { Resources } from '../intent.js';
import { holdingsOf, networkOfPool, poolsOf, supplyOf, type Holding, type NetworkPool } from './networks.js';
import { clip, hostsOf, sizeOf, spanOfAddress, spanOfCidr, subtract, type Span } from './spans.js';

export interface Vacancy {
  readonly pool: NetworkPool;
  /** Lowest first. */
  readonly free: readonly Span[];
}

/** The lowest free addresses of the first pool that has enough in a row. */
export function firstFit(vacancies: readonly Vacancy[], sizeIn: (pool: NetworkPool) => number): Span | undefined {
  for (const { pool, free } of vacancies) {
    const size = sizeIn(pool);
    const gap = free.find((span) => sizeOf(span) >= size);
    if (gap) return { first: gap.first, last: gap.first + size - 1 };
  }
  return undefined;
}

/** What is free in each NetworkPool, given the clusters that hold addresses. */
export class AddressBook {
  readonly holdings: readonly Holding[];
  private readonly taken: (Span & { readonly network: string })[];

  constructor(
    private readonly resources: Resources,
    clusters: readonly Cluster[],
  ) {
    this.holdings = clusters.flatMap((cluster) => holdingsOf(cluster, resources));
    this.taken = [...this.holdings];
  }

  freeIn(pool: NetworkPool): Span[] {
    const taken = this.taken.filter(({ network }) => network === networkOfPool(pool));
    return subtract(supplyOf(pool, this.resources), taken);
  }

  /** What this cluster could take, in the order in which its provider tries the pools. */
  vacanciesFor({ provider, spec }: Cluster): Vacancy[] {
    const proxy = spec.controlPlane.exposure?.address;
    const unusable = [
      ...[spec.networking.podCIDR, spec.networking.serviceCIDR].map(spanOfCidr),
      ...(proxy ? [spanOfAddress(proxy)] : []),
    ];
    const subnet = provider.spec.network?.subnet;
    return poolsOf(provider, this.resources).map((pool) => {
      const free = subtract(this.freeIn(pool), unusable);
      return { pool, free: subnet ? clip(free, hostsOf(subnet)) : free };
    });
  }

  take(span: Span, network: string): void {
    this.taken.push({ ...span, network });
  }
}
