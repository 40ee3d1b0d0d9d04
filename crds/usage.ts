// What a team's clusters use, against what it may. The gate and the status controller count the same way.
import type { SpecOf } from './kinds.js';
import type { MachinePool, TenantClusterSpec } from './tenant-cluster.js';
import { formatSize, spanOf, toMebibytes } from '../lib/units.js';

export const MEASURES = ['clusters', 'nodesPerCluster', 'nodes', 'cpu', 'memory', 'storage', 'addresses'] as const;
export type Measure = (typeof MEASURES)[number];

/** Memory and storage are in MiB. `nodesPerCluster` is that of the largest cluster. */
export type Usage = Readonly<Record<Measure, number>>;
/** In the units of `Usage`. What is absent is unlimited. */
export type Limits = Partial<Usage>;
export type QuotaStatus = 'OK' | 'Warning' | 'Exceeded';

const WARNING_SHARE = 0.8;

const mebibytes = (size: string | undefined): number | undefined =>
  size === undefined ? undefined : toMebibytes(size);

/** The most workers that a cluster may have. */
export const workersOf = ({ machinePools = [] }: TenantClusterSpec): number =>
  machinePools.reduce((sum, pool) => sum + mostMachines(pool), 0);

type Machines = Pick<MachinePool, 'replicas' | 'autoscaling' | 'cpu' | 'memory' | 'disk'>;

const mostMachines = ({ autoscaling, replicas }: Machines): number => autoscaling?.max ?? replicas ?? 0;

function addressesOf({ controlPlane, networking }: TenantClusterSpec): number {
  const { loadBalancerPool, nodeAddresses, extraNodeAddresses = [] } = networking ?? {};
  const spans = [loadBalancerPool, nodeAddresses, ...extraNodeAddresses].flatMap((range) =>
    range ? spanOf(range) : [],
  );
  return spans.reduce((sum, { first, last }) => sum + last - first + 1, controlPlane?.address ? 1 : 0);
}

/**
 * Takes specs as they are rendered, with their defaults filled in. A tombstone uses only its addresses. The machines
 * of a standalone control plane use CPU, memory and storage, but only workers count as nodes.
 */
export function usageOf(specs: readonly TenantClusterSpec[]): Usage {
  const usage = { clusters: 0, nodesPerCluster: 0, nodes: 0, cpu: 0, memory: 0, storage: 0, addresses: 0 };
  for (const spec of specs) {
    usage.addresses += addressesOf(spec);
    if (spec.state === 'Deleted') continue;
    const { controlPlane, machinePools = [] } = spec;
    const workers = workersOf(spec);
    usage.clusters += 1;
    usage.nodes += workers;
    usage.nodesPerCluster = Math.max(usage.nodesPerCluster, workers);
    for (const group of controlPlane?.type === 'standalone' ? [controlPlane, ...machinePools] : machinePools) {
      const machines = mostMachines(group);
      usage.cpu += machines * (group.cpu ?? 0);
      usage.memory += machines * (mebibytes(group.memory) ?? 0);
      usage.storage += machines * (mebibytes(group.disk) ?? 0);
    }
  }
  return usage;
}

/** Each limit is the team's own, else the platform's default. */
export function limitsOf(
  { resourceLimits: own = {} }: SpecOf<'Team'>,
  { defaultTeamLimits: fallback = {} }: SpecOf<'ButlerConfig'> = {},
): Limits {
  return {
    clusters: own.maxClusters ?? fallback.maxClusters,
    nodesPerCluster: own.maxNodesPerCluster ?? fallback.maxWorkersPerCluster,
    nodes: own.maxTotalNodes,
    cpu: own.maxCPUCores ?? fallback.maxTotalCPU,
    memory: mebibytes(own.maxMemory ?? fallback.maxTotalMemory),
    storage: mebibytes(own.maxStorage ?? fallback.maxTotalStorage),
    addresses: own.maxAddresses ?? fallback.maxTotalAddresses,
  };
}

/** Warning from 80% of the limit. */
export function amountStatus(used: number, limit = Infinity): QuotaStatus {
  if (used > limit) return 'Exceeded';
  return used > 0 && used >= limit * WARNING_SHARE ? 'Warning' : 'OK';
}

export const worstStatus = (statuses: readonly QuotaStatus[]): QuotaStatus =>
  (['Exceeded', 'Warning'] as const).find((status) => statuses.includes(status)) ?? 'OK';

export const quotaStatusOf = (usage: Usage, limits: Limits): QuotaStatus =>
  worstStatus(MEASURES.map((measure) => amountStatus(usage[measure], limits[measure])));

export const formatAmount = (measure: Measure, amount: number): string =>
  measure === 'memory' || measure === 'storage' ? formatSize(amount) : String(amount);
