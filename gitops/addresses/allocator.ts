// Takes addresses from NetworkPools for the clusters of one change.
import { AddressBook, firstFit, type Vacancy } from '../../apps/addresses/address-book.js';
import { needsOf, type Need } from '../../apps/addresses/needs.js';
import {
  holdingsOf,
  networkOfPool,
  networkOfProvider,
  type Holding,
  type NetworkPool,
} from '../../apps/addresses/networks.js';
import {
  contains,
  formatSpan,
  largestOf,
  rangeOf,
  sizeOf,
  spanOf,
  subtract,
  totalOf,
  type Span,
} from '../../apps/addresses/spans.js';
import type { Platform } from '../../apps/fleet.js';
import { withProfile } from '../../apps/profiles/revisions.js';
import { providerFor } from '../../apps/tenancy.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import {
  EXTRA_NODE_ADDRESSES,
  isForNodes,
  NODE_ADDRESSES,
  nodeRangesOf,
} from '../../constructs/model/node-addresses.js';
import { resolveCluster } from '../../constructs/cluster/resolve.js';
import { keepsEndpoint } from '../../constructs/control-planes/standalone.js';
import { getAt, withValue } from '../../lib/data.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { formatPath, startsWith, type Path } from '../../lib/problem.js';
import type { AddressRange } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';

const LEAST_ROOM_TO_GROW = 8;

export interface Assignment {
  readonly path: Path;
  readonly value: AddressRange | AddressRange[] | string;
}

export const assignment = (path: Path, span: Span): Assignment => ({
  path,
  value: path.at(-1) === 'address' ? rangeOf(span).start : rangeOf(span),
});

export const withAssignments = <T>(object: T, assignments: readonly Assignment[] = []): T =>
  assignments.reduce((edited, { path, value }) => withValue(edited, path, value), object);

const nodeSpansOf = (cluster: Cluster): Span[] => nodeRangesOf(cluster).map(spanOf);

/** How many more addresses its machines need than it has. 0 if it has no sound range yet. */
export function nodeAddressesLacking(cluster: Cluster): number {
  const spans = nodeSpansOf(cluster);
  if (!cluster.spec.networking.nodeAddresses || spans.some((span) => sizeOf(span) < 1)) return 0;
  return Math.max(0, ([...needsOf(cluster)].find(isForNodes)?.fewest ?? 0) - totalOf(spans));
}

/** Leaves out those without a provider, which validation reports. */
export const clustersAmong = (resources: readonly Resource[], platform: Platform): Cluster[] =>
  resources.flatMap((given) => {
    if (given.kind !== 'TenantCluster') return [];
    const resource = withProfile(given, platform.resources);
    const team = platform.resources.get('Team', resource.metadata.namespace ?? '');
    const provider = providerFor(resource, team, platform, () => undefined);
    return provider ? [resolveCluster(resource, provider, { platform: platform.config, team: team?.spec })] : [];
  });

const byName = (clusters: readonly Cluster[]): Map<string, Cluster> =>
  new Map(clusters.map((cluster) => [qualifiedName(cluster.metadata), cluster]));

function exhausted({ metadata, provider }: Cluster, { path, sizeIn }: Need, vacancies: Vacancy[]): ButlerError {
  const field = formatPath(path.slice(1));
  if (vacancies.length === 0) {
    return new ButlerError(
      `cluster ${qualifiedName(metadata)} needs ${field}, and ProviderConfig ${provider.metadata.name} has no NetworkPool to take it from`,
      'give the addresses yourself, or ask a platform admin to add a NetworkPool',
    );
  }
  const subnet = provider.spec.network?.subnet;
  const states = vacancies.map(({ pool, free }) => {
    const largest = largestOf(free);
    const state = largest ? `its largest free range is ${formatSpan(largest)} (${sizeOf(largest)})` : 'none is free';
    return `it needs ${sizeIn(pool)} from NetworkPool ${pool.metadata.name}, but ${subnet ? `within ${subnet} ` : ''}${state}`;
  });
  return new ButlerError(
    `there are too few addresses for ${field} of cluster ${qualifiedName(metadata)}: ${states.join('; ')}`,
    'ask for fewer, or ask a platform admin to add addresses; `butleradm network get` shows who holds them',
  );
}

function cannotGrow({ metadata, provider }: Cluster, lack: number, vacancies: Vacancy[]): ButlerError {
  const subnet = provider.spec.network?.subnet;
  const states = vacancies.map(({ pool, free }) => `NetworkPool ${pool.metadata.name} has ${totalOf(free)} free`);
  const state =
    states.length > 0
      ? `${states.join(' and ')}${subnet ? ` within ${subnet}` : ''}`
      : `ProviderConfig ${provider.metadata.name} has no NetworkPool`;
  return new ButlerError(
    `the machines of cluster ${qualifiedName(metadata)} need ${lack} more ${lack === 1 ? 'address' : 'addresses'}, but ${state}`,
    'use fewer and larger machines, write a range in networking.extraNodeAddresses yourself, or ask a platform admin to add addresses',
  );
}

export interface Holders {
  /** As the fleet has them now. */
  readonly merged: readonly Cluster[];
  /** As open proposals would have them. */
  readonly proposed: readonly Cluster[];
  /** As this change gives them. */
  readonly changed: readonly Cluster[];
}

export class Allocator {
  private readonly book: AddressBook;
  private readonly merged: Map<string, Cluster>;
  private readonly proposed: Map<string, Cluster>;
  private readonly nodeRanges: (Span & { readonly network: string })[];

  constructor(
    private readonly platform: Platform,
    { merged, proposed, changed }: Holders,
  ) {
    const own = byName(changed);
    const others = proposed.filter(({ metadata }) => !own.has(qualifiedName(metadata)));
    this.book = new AddressBook(platform.resources, [...merged, ...others, ...changed]);
    this.merged = byName(merged);
    this.proposed = byName(proposed);
    this.nodeRanges = this.book.holdings.filter(isForNodes);
  }

  /** Values for the address fields that one of the changed clusters leaves out, and for the machines that it gains. */
  assign(cluster: Cluster): Assignment[] {
    const chosen = [...needsOf(cluster)].flatMap((need) => {
      const span = getAt(cluster, need.path) ? undefined : this.choose(cluster, need);
      return span ? [this.take(cluster, need.path, span)] : [];
    });
    const assigned = [...chosen, ...this.keptExtraRanges(withAssignments(cluster, chosen))];
    // A range that is stated stays as it is, so that the same statement means the same next time.
    const mayWiden = !cluster.spec.networking.nodeAddresses;
    return [...assigned, ...this.grow(withAssignments(cluster, assigned), { mayWiden })];
  }

  /**
   * More addresses for a running cluster whose machines outgrow its ranges: beside one of those, or else anywhere.
   * One that gives up addresses at the same time gets none, and validation tells it that it has too few.
   */
  grow(cluster: Cluster, { mayWiden }: { readonly mayWiden: boolean }): Assignment[] {
    const running = this.merged.get(qualifiedName(cluster.metadata));
    const lack = nodeAddressesLacking(cluster);
    const ranges = nodeSpansOf(cluster);
    if (!running || lack === 0 || subtract(nodeSpansOf(running), ranges).length > 0) return [];
    const extra = ranges.slice(1);
    const withExtra = (spans: readonly Span[]): Assignment[] => [
      { path: EXTRA_NODE_ADDRESSES, value: spans.map(rangeOf) },
    ];
    for (const [index, range] of ranges.entries()) {
      const wider = this.roomAround(cluster, range, sizeOf(range) + lack);
      if (sizeOf(wider) < sizeOf(range) + lack) continue;
      const ofFirst = this.take(cluster, NODE_ADDRESSES, wider);
      if (index > 0) return withExtra(extra.with(index - 1, wider));
      return mayWiden ? [ofFirst] : withExtra([...extra, ...subtract([wider], [range])]);
    }
    return withExtra([...extra, ...this.takeAnywhere(cluster, lack)]);
  }

  /** A statement that knows nothing of the ranges which Butler has added does not give them up. */
  private keptExtraRanges(cluster: Cluster): Assignment[] {
    const running = this.merged.get(qualifiedName(cluster.metadata));
    const { extraNodeAddresses: stated } = cluster.spec.networking;
    if (!running || (stated && nodeAddressesLacking(cluster) === 0)) return [];
    const kept = nodeSpansOf(running)
      .slice(1)
      .flatMap((span) => subtract([span], nodeSpansOf(cluster)));
    return kept.length > 0 ? [{ path: EXTRA_NODE_ADDRESSES, value: [...(stated ?? []), ...kept.map(rangeOf)] }] : [];
  }

  /** In as few ranges as can be. */
  private takeAnywhere(cluster: Cluster, size: number): Span[] {
    const taken: Span[] = [];
    for (let left = size; left > 0; left = size - totalOf(taken)) {
      const vacancies = this.book.vacanciesFor(cluster);
      const free = vacancies.flatMap((vacancy) => vacancy.free);
      const span = totalOf(free) >= left && (this.fit(vacancies, () => left) ?? largestOf(free));
      if (!span) throw cannotGrow(cluster, size, vacancies);
      this.take(cluster, EXTRA_NODE_ADDRESSES, span);
      taken.push(span);
    }
    return taken;
  }

  /** Other addresses, as many as before. `undefined` if no pool has room. */
  replace(old: Holding): Span | undefined {
    const span = this.fit(this.book.vacanciesFor(old.cluster), () => sizeOf(old));
    if (span) this.take(old.cluster, old.path, span);
    return span;
  }

  private take({ provider }: Cluster, path: Path, span: Span): Assignment {
    const network = networkOfProvider(provider, this.platform.resources);
    this.book.take(span, network);
    if (isForNodes({ path })) this.nodeRanges.push({ ...span, network });
    return assignment(path, span);
  }

  /** Machines' ranges cannot move, so what follows one is the last of its pool to be handed out. */
  private fit(vacancies: readonly Vacancy[], sizeIn: (pool: NetworkPool) => number): Span | undefined {
    const spared = ({ pool, free }: Vacancy): Vacancy => {
      const room = this.nodeRanges
        .filter(({ network }) => network === networkOfPool(pool))
        .map((range) => ({ first: range.last + 1, last: range.last + Math.max(LEAST_ROOM_TO_GROW, sizeOf(range)) }));
      return { pool, free: subtract(free, room) };
    };
    return firstFit(
      vacancies.flatMap((vacancy) => [spared(vacancy), vacancy]),
      sizeIn,
    );
  }

  private heldBy(cluster: Cluster | undefined, path: Path): Span | undefined {
    return cluster && holdingsOf(cluster, this.platform.resources).find((each) => startsWith(each.path, path));
  }

  private choose(cluster: Cluster, need: Need): Span | undefined {
    const name = qualifiedName(cluster.metadata);
    const running = this.merged.get(name);
    const held = this.heldBy(running, need.path);
    if (held) return isForNodes(need) ? held : this.widened(cluster, need, held);
    if (running && (need.fewest === 0 || (need.path.at(-1) === 'address' && keepsEndpoint(running)))) return undefined;

    const vacancies = this.book.vacanciesFor(cluster);
    if (need.fewest === 0 && vacancies.length === 0) return undefined;
    // Running a command again must not move its addresses, even if lower ones have come free.
    const earlier = this.heldBy(this.proposed.get(name), need.path);
    const isStillFree = (span: Span): boolean =>
      vacancies.some(({ pool, free }) => need.sizeIn(pool) === sizeOf(span) && free.some((gap) => contains(gap, span)));
    const span = earlier && isStillFree(earlier) ? earlier : this.fit(vacancies, need.sizeIn);
    if (!span) throw exhausted(cluster, need, vacancies);
    return span;
  }

  /** `held` with its free neighbours, up to `size` addresses in all. */
  private roomAround(cluster: Cluster, held: Span, size: number): Span {
    const free = this.book.vacanciesFor(cluster).flatMap((vacancy) => vacancy.free);
    const lowest = free.find(({ last }) => last === held.first - 1)?.first ?? held.first;
    const highest = free.find(({ first }) => first === held.last + 1)?.last ?? held.last;
    const last = Math.min(highest, held.first + size - 1);
    return { first: Math.max(lowest, last - size + 1), last };
  }

  /** Addresses that are in use never move. A range can only grow into free neighbours. */
  private widened(cluster: Cluster, { path, fewest }: Need, held: Span): Span {
    if (sizeOf(held) >= fewest) return held;
    const wider = this.roomAround(cluster, held, fewest);
    if (sizeOf(wider) === fewest) return wider;
    const elsewhere = firstFit(this.book.vacanciesFor(cluster), () => fewest);
    throw new ButlerError(
      `${formatSpan(held)} of cluster ${qualifiedName(cluster.metadata)} cannot grow to ${fewest} addresses: what is free beside it in a NetworkPool makes only ${sizeOf(wider)}`,
      `to give up the addresses that it uses now, write another range in ${formatPath(path.slice(1))}${elsewhere ? ` (${formatSpan(elsewhere)} is free)` : ''}`,
    );
  }
}
