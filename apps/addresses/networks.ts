// Which addresses are whose. A fleet is one address space, except for pools that name a network of their own.
import type { Cluster, ProviderConfig } from '../../constructs/model/cluster.js';
import type { HeldRange } from '../../constructs/model/node-addresses.js';
import { heldRanges } from '../../constructs/cluster/network-rules.js';
import { address } from '../../crds/fields.js';
import type { Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { Resources } from '../intent.js';
import { clip, hostsOf, rangeOf, spanOf, spanOfAddress, spanOfCidr, subtract, type Span } from './spans.js';
import type { BootstrapSpec } from '../../crds/bootstrap-defaults.js';

export type NetworkPool = Resource<'NetworkPool'>;

/** The network of the management cluster, and of every pool that names none. */
export const MAIN_NETWORK = '';

export const networkOfPool = ({ spec }: NetworkPool): string => spec.network ?? MAIN_NETWORK;

/** In the order in which they are tried. */
export function poolsOf({ spec }: ProviderConfig, resources: Resources): NetworkPool[] {
  const references = spec.network?.poolRefs;
  if (!references) return resources.all('NetworkPool').filter((pool) => networkOfPool(pool) === MAIN_NETWORK);
  return references
    .toSorted((a, b) => (a.priority ?? 0) - (b.priority ?? 0))
    .flatMap(({ name }) => resources.get('NetworkPool', name) ?? []);
}

export function networkOfProvider({ spec }: ProviderConfig, resources: Resources): string {
  const pool = resources.get('NetworkPool', spec.network?.poolRefs?.[0]?.name ?? '');
  return pool ? networkOfPool(pool) : MAIN_NETWORK;
}

export interface Holding extends Span {
  readonly network: string;
  readonly cluster: Cluster;
  readonly path: Path;
  /** A hosted API server's address comes out of the management cluster's range, which a pool should reserve. */
  readonly isOnManagementCluster: boolean;
}

export const holdingsOf = (cluster: Cluster, resources: Resources): Holding[] =>
  heldRanges(cluster).map(({ path, ...range }) => {
    const isOnManagementCluster = path.includes('controlPlane') && cluster.spec.controlPlane.type === 'hosted';
    const network = isOnManagementCluster ? MAIN_NETWORK : networkOfProvider(cluster.provider, resources);
    return { network, cluster, path, isOnManagementCluster, ...spanOf(range) };
  });

export interface Reservation extends Span {
  readonly network: string;
  /** Completes "which …". */
  readonly reason: string;
}

/** None if it is a name. */
function endpointOf({ cluster }: BootstrapSpec): HeldRange[] {
  const endpoint = address.safeParse(cluster.controlPlaneEndpoint).data;
  return endpoint ? [{ start: endpoint, end: endpoint, path: ['spec', 'cluster', 'controlPlaneEndpoint'] }] : [];
}

export function heldByManagement(spec: BootstrapSpec): HeldRange[] {
  const range = spec.network?.loadBalancerPool;
  return [...endpointOf(spec), ...(range ? [{ ...range, path: ['spec', 'network', 'loadBalancerPool'] }] : [])];
}

/** What no tenant cluster may hold. */
export function reservationsOf(resources: Resources): Reservation[] {
  const ofPools = resources.all('NetworkPool').flatMap((pool) =>
    (pool.spec.reserved ?? []).map(({ cidr, description }) => ({
      ...spanOfCidr(cidr),
      network: networkOfPool(pool),
      reason: `NetworkPool ${pool.metadata.name} reserves${description ? ` (${description})` : ''}`,
    })),
  );
  const ofManagement = resources.all('ClusterBootstrap').flatMap(({ metadata, spec }) => {
    const reason = `management cluster ${metadata.name} holds`;
    return heldByManagement(spec).map((range) => ({ ...spanOf(range), network: MAIN_NETWORK, reason }));
  });
  return [...ofPools, ...ofManagement];
}

/** Routers and name servers, which are never handed out. */
export const serversOn = (network: string, resources: Resources): Span[] =>
  resources
    .all('ProviderConfig')
    .filter((provider) => networkOfProvider(provider, resources) === network)
    .flatMap(({ spec }) => [spec.network?.gateway ?? [], spec.network?.dnsServers ?? []].flat())
    .map(spanOfAddress);

/** What the management cluster gives its own LoadBalancer Services on a network, hosted API servers among them. */
export function managementRanges(network: string, resources: Resources): Span[] {
  if (network !== MAIN_NETWORK) return [];
  return [
    ...resources.all('ClusterBootstrap').flatMap(({ spec }) => spec.network?.loadBalancerPool ?? []),
    ...resources.all('ButlerInstallation').flatMap(({ spec }) => spec.metallb?.addresses ?? []),
  ].map(spanOf);
}

export const managementEndpoints = (resources: Resources): Span[] =>
  resources.all('ClusterBootstrap').flatMap(({ spec }) => endpointOf(spec).map(spanOf));

/** What a pool has for clusters, whether or not they hold it. */
export function supplyOf(pool: NetworkPool, resources: Resources): Span[] {
  const hosts = hostsOf(pool.spec.cidr);
  const whole = rangeOf(hosts);
  const { start = whole.start, end = whole.end, ranges = [{ start, end }] } = pool.spec.tenantAllocation ?? {};
  const network = networkOfPool(pool);
  const reserved = reservationsOf(resources).filter((each) => each.network === network);
  const inUse = [...serversOn(network, resources), ...managementRanges(network, resources)];
  return subtract(clip(ranges.map(spanOf), hosts), [...reserved, ...inUse]);
}
