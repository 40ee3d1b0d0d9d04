// What kubeadm, the API server and the controller manager ask of the networks of pods and Services.
import { getAt } from '../../lib/data.js';
import type { Path, Problem } from '../../lib/problem.js';
import { count } from '../../lib/text.js';
import { meets, rangeOfCidr, spanOf, type AddressRange } from '../../lib/units.js';
import { toYaml } from '../../lib/yaml.js';
import { allPools, largestSize, patchesOf, peakSize, type Cluster } from '../model/cluster.js';
import { refusedUpstream } from '../upstream/limits.js';

export type InnerNetworks = Readonly<Record<'podCIDR' | 'serviceCIDR', string>>;

const DEFAULT_NODE_PREFIX = 24;
/** kubeadm lets a pod network hold this many bits' worth of Nodes. */
const MOST_NODE_BITS = 16;
const SHORTEST_SERVICE_PREFIX = 12;

const UNROUTABLE = Object.entries({
  '0.0.0.0/8': 'unspecified',
  '127.0.0.0/8': 'loopback',
  '169.254.0.0/16': 'link-local',
  '224.0.0.0/4': 'multicast',
}).map(([cidr, name]) => ({ title: `the ${name} addresses ${cidr}`, span: spanOf(rangeOfCidr(cidr)) }));

const prefixOf = (cidr: string): number => Number(cidr.split('/')[1]);

/** In words, the addresses that no other machine can reach, if the range has any. */
export function unroutableIn(range: AddressRange): string | undefined {
  const own = spanOf(range);
  return UNROUTABLE.find(({ span }) => meets(span, own))?.title;
}

/** The prefix of each Node's share of the pod network. A patch may set it for any kind of control plane. */
export function nodePrefixIn(patches: readonly unknown[] = []): number {
  if (patches.length === 0) return DEFAULT_NODE_PREFIX;
  const flags = toYaml(patches).matchAll(/node-cidr-mask-size(?:-ipv4)?\W+(?:value\W+)?(\d+)/g);
  return Number([...flags].at(-1)?.[1] ?? DEFAULT_NODE_PREFIX);
}

export function* innerNetworkProblems(networks: InnerNetworks, at: Path, nodePrefix: number): Generator<Problem> {
  for (const [field, shortest] of [
    ['podCIDR', nodePrefix - MOST_NODE_BITS],
    ['serviceCIDR', SHORTEST_SERVICE_PREFIX],
  ] as const) {
    const cidr = networks[field];
    const fault = { path: [...at, field], ...refusedUpstream([field, cidr]) };
    const unroutable = unroutableIn(rangeOfCidr(cidr));
    if (prefixOf(cidr) < shortest) {
      yield { ...fault, message: `${cidr} is larger than Kubernetes allows`, help: `use a /${shortest} or smaller` };
    } else if (unroutable) {
      yield { ...fault, message: `${cidr} overlaps ${unroutable}`, help: 'use a private network, or the default' };
    }
  }
}

interface Demand {
  readonly nodes: number;
  /** With the extra machines of a rollout. */
  readonly peak: number;
  readonly nodePrefix: number;
  /** How to need fewer. */
  readonly alternative: string;
}

/** A Node that gets no range of its own never becomes ready. */
export function* podRangeProblems(podCIDR: string, at: Path, demand: Demand): Generator<Problem> {
  const { nodes, peak, nodePrefix, alternative } = demand;
  const room = Math.floor(2 ** (nodePrefix - prefixOf(podCIDR)));
  // `rangeProblems` calls a smaller one too small for any cluster.
  if (peak <= room || prefixOf(podCIDR) > DEFAULT_NODE_PREFIX) return;
  const needed = nodes > room ? `${nodes}` : `${peak} during a rollout`;
  yield {
    path: [...at, 'podCIDR'],
    message: `podCIDR ${podCIDR} has room for ${count(room, 'Node')}, since each takes a /${nodePrefix}, but the cluster can have ${needed}`,
    help: `give a new cluster a /${nodePrefix - Math.ceil(Math.log2(peak))} or larger. A running one cannot change it: ${alternative}`,
    ...refusedUpstream(['nodes', podCIDR], peak),
  };
}

export function* clusterNetworkProblems(cluster: Cluster): Generator<Problem> {
  const { networking, addons } = cluster.spec;
  const at = ['spec', 'networking'];
  const nodePrefix = nodePrefixIn(patchesOf(cluster));
  yield* innerNetworkProblems(networking, at, nodePrefix);

  const pools = allPools(cluster).map(({ pool }) => pool);
  const demand = {
    nodes: pools.reduce((sum, pool) => sum + largestSize(pool), 0),
    peak: pools.reduce((sum, pool) => sum + peakSize(pool), 0),
    nodePrefix,
    alternative: "lower a pool's replicas, autoscaling.max or rollout.maxSurge",
  };
  // Another CNI, or another mode of Cilium, may hand out addresses by itself.
  const mayNotMatter =
    addons?.cni?.enabled === false ||
    (getAt(addons, ['cni', 'values', 'ipam', 'mode']) ?? 'kubernetes') !== 'kubernetes';
  for (const problem of podRangeProblems(networking.podCIDR, at, demand))
    yield mayNotMatter ? { ...problem, severity: 'warning' } : problem;
}
