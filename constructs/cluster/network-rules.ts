import { formatPath, type Path, type Problem } from '../../lib/problem.js';
import { formatRange, meets, rangeOfCidr, spanOf } from '../../lib/units.js';
import { infrastructureOf } from '../providers/index.js';
import type { Cluster } from '../model/cluster.js';
import { nodeRangesOf, type HeldRange } from '../model/node-addresses.js';
import { endpointProblems } from './endpoint-rules.js';
import { clusterNetworkProblems, type InnerNetworks } from './inner-networks.js';

const networking = (field: string): Path => ['spec', 'networking', field];

/** The addresses that a cluster holds on its provider's network. */
export function heldRanges({ spec }: Pick<Cluster, 'spec'>): HeldRange[] {
  const { loadBalancerPool } = spec.networking;
  const { address } = spec.controlPlane;
  return [
    ...(loadBalancerPool ? [{ ...loadBalancerPool, path: networking('loadBalancerPool') }] : []),
    ...nodeRangesOf({ spec }),
    ...(address ? [{ start: address, end: address, path: ['spec', 'controlPlane', 'address'] }] : []),
  ];
}

export function networkStartProblem(cidr: string, path: Path): Problem | undefined {
  const proper = cidr.replace(/^[^/]*/, rangeOfCidr(cidr).start);
  return cidr === proper
    ? undefined
    : { path, message: `${cidr} is not the start of a network`, help: `write ${proper}` };
}

/** Faults of a cluster's two inner networks, which are written `at` that place, and of the ranges that it holds. */
export function* rangeProblems(networks: InnerNetworks, at: Path, held: readonly HeldRange[]): Generator<Problem> {
  const inner: HeldRange[] = [];
  for (const [field, longestPrefix] of [
    ['podCIDR', 24],
    ['serviceCIDR', 28],
  ] as const) {
    const cidr = networks[field];
    const range = { path: [...at, field], ...rangeOfCidr(cidr) };
    inner.push(range);
    const misplaced = networkStartProblem(cidr, range.path);
    if (misplaced) yield misplaced;
    else if (Number(cidr.split('/')[1]) > longestPrefix) {
      yield { path: range.path, message: `${cidr} is too small`, help: `use a /${longestPrefix} or larger` };
    }
  }
  const all = [...inner, ...held].map((range) => ({ range, span: spanOf(range) }));
  for (const [index, { range, span }] of all.entries()) {
    const { path } = range;
    const other = all.slice(0, index).find((earlier) => meets(earlier.span, span))?.range;
    if (span.first > span.last) {
      yield { path, message: `the range ${formatRange(range)} ends before it starts`, help: 'swap start and end' };
    } else if (other) {
      const message = `${formatRange(range)} overlaps ${formatPath(other.path)} (${formatRange(other)})`;
      yield { path, message, help: 'move one of them' };
    }
  }
}

function* providerFitProblems({ provider, spec }: Cluster): Generator<Problem> {
  const { hasLoadBalancers, needsNodeAddresses } = infrastructureOf(provider);
  const { loadBalancerPool, lbPoolSize, nodeAddresses } = spec.networking;
  const { type } = provider.spec;
  const allocate =
    'give it a start and an end (`butleradm network get` shows what is free); `butlerctl apply -f` takes them from a NetworkPool';
  if (hasLoadBalancers) {
    const field = loadBalancerPool ? 'loadBalancerPool' : lbPoolSize ? 'lbPoolSize' : undefined;
    if (field) yield { path: networking(field), message: `${type} makes its own load balancers`, help: 'remove it' };
  } else if (!loadBalancerPool && spec.addons?.loadBalancer?.enabled !== false) {
    yield {
      severity: lbPoolSize ? 'error' : 'warning',
      path: networking(lbPoolSize ? 'lbPoolSize' : 'loadBalancerPool'),
      message: 'without networking.loadBalancerPool, LoadBalancer Services get no address and ingress uses node ports',
      help: allocate,
    };
  }
  if (spec.imported) return;
  if (needsNodeAddresses && !nodeAddresses) {
    yield {
      path: networking('nodeAddresses'),
      message: `machines on ${type} need networking.nodeAddresses`,
      help: allocate,
    };
  } else if (!needsNodeAddresses) {
    for (const { path } of nodeRangesOf({ spec }))
      yield { path, message: `${type} gives machines their addresses`, help: 'remove it' };
  }
}

export function networkProblems(cluster: Cluster): Problem[] {
  const ofRanges = [...rangeProblems(cluster.spec.networking, ['spec', 'networking'], heldRanges(cluster))];
  // An imported cluster runs with the inner networks that it has.
  const counts = ({ path }: Problem): boolean => !cluster.spec.imported || !String(path.at(-1)).endsWith('CIDR');
  const ofUpstream = cluster.spec.imported ? [] : [...clusterNetworkProblems(cluster), ...endpointProblems(cluster)];
  return [...ofRanges.filter(counts), ...ofUpstream, ...providerFitProblems(cluster)];
}
