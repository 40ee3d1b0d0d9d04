import type { Metadata } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import type { Patch } from '../../crds/patch.js';
import { machineShapeOf, type MachinePool, type TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { hasTopology } from '../../crds/imported.js';
import type { KeptTemplates } from '../../crds/kept-templates.js';
import { getAt, withValue } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';

export type ProviderConfig = Resource<'ProviderConfig'>;

type Having<T, K extends keyof T> = Omit<T, K> & Required<Pick<T, K>>;

/** A pool whose machines Butler builds. */
export type Pool = Having<MachinePool, 'cpu' | 'memory' | 'disk' | 'image'>;

/** Machines of one shape: a worker pool, or the pool that a standalone control plane runs on. */
export interface MachineGroup extends Pool {
  readonly role: 'worker' | 'control-plane';
}

export const CONTROL_PLANE_POOL = 'control-plane';

export type ControlPlaneSpec = Having<NonNullable<TenantClusterSpec['controlPlane']>, 'type' | 'version' | 'replicas'>;

export interface ResolvedSpec extends TenantClusterSpec {
  readonly bootstrap: 'kubeadm' | 'talos';
  readonly controlPlane: ControlPlaneSpec;
  /** One with imported machines has only the sizes that are stated. */
  readonly machinePools: MachinePool[];
  readonly networking: Having<NonNullable<TenantClusterSpec['networking']>, 'podCIDR' | 'serviceCIDR'>;
}

/** A TenantCluster with every default filled in, and where it runs. Plain data, so that two can be compared. */
export interface Cluster {
  readonly metadata: Having<Metadata, 'namespace'>;
  readonly spec: ResolvedSpec;
  /** `NO_PROVIDER` for an imported cluster that names none. */
  readonly provider: ProviderConfig;
  /** The registry that stands in for all others. */
  readonly imageMirror?: string;
}

export const isTombstone = (cluster: { spec: Pick<TenantClusterSpec, 'state'> }): boolean =>
  cluster.spec.state === 'Deleted';

/** Whether its machines come from templates that Butler did not make, or from a ClusterClass. */
export function hasImportedMachines(spec: TenantClusterSpec, pool: string): boolean {
  if (!spec.imported) return false;
  const kept = getAt(spec.templates, [pool]) as KeptTemplates | undefined;
  return pool === CONTROL_PLANE_POOL || !spec.providerConfigRef || hasTopology(spec) || (!!kept && !kept.insteadOf);
}

export const isBuilt = ({ spec }: Pick<Cluster, 'spec'>, pool: MachinePool): pool is Pool =>
  !hasImportedMachines(spec, pool.name);

export function controlPlaneGroup({ spec }: Cluster): MachineGroup | undefined {
  if (spec.imported) return undefined;
  const { type, replicas, cpu, memory, disk, image } = spec.controlPlane;
  if (type === 'hosted' || cpu === undefined || !memory || !disk || image === undefined) return undefined;
  const shape = { ...machineShapeOf(spec.controlPlane), cpu, memory, disk, image };
  return { name: CONTROL_PLANE_POOL, role: 'control-plane', replicas, ...shape };
}

/** Each group of machines that Butler builds, with the path of its fields in the TenantCluster. */
export function machineGroups(cluster: Cluster): { group: MachineGroup; path: (string | number)[] }[] {
  const controlPlane = controlPlaneGroup(cluster);
  return [
    ...(controlPlane ? [{ group: controlPlane, path: ['spec', 'controlPlane'] }] : []),
    ...cluster.spec.machinePools.flatMap((pool, index) =>
      isBuilt(cluster, pool)
        ? { group: { ...pool, role: 'worker' as const }, path: ['spec', 'machinePools', index] }
        : [],
    ),
  ];
}

/** Every pool, whoever built its machines. That of a standalone control plane comes first. */
export function allPools({ spec: { controlPlane, machinePools } }: Cluster): { pool: MachinePool; path: Path }[] {
  const own = { name: CONTROL_PLANE_POOL, replicas: controlPlane.replicas, ...machineShapeOf(controlPlane) };
  return [
    ...(controlPlane.type === 'standalone' ? [{ pool: own, path: ['spec', 'controlPlane'] }] : []),
    ...machinePools.map((pool, index) => ({ pool, path: ['spec', 'machinePools', index] })),
  ];
}

/** In the order in which they apply. */
export const patchesOf = ({ provider, spec }: Cluster): Patch[] => [
  ...(provider.spec.patches ?? []),
  ...(spec.patches ?? []),
];

/** The most machines that a pool may have. */
export const largestSize = (pool: MachinePool): number => pool.autoscaling?.max ?? pool.replicas ?? 0;

export const smallestSize = (pool: MachinePool): number => pool.autoscaling?.min ?? largestSize(pool);

export function workersOf(pools: readonly MachinePool[]): { min: number; max: number } {
  const sum = (size: (pool: MachinePool) => number): number => pools.reduce((total, pool) => total + size(pool), 0);
  return { min: sum(smallestSize), max: sum(largestSize) };
}

/** Whether pods without tolerations, as those of addons are, run on its Nodes. */
export const takesAnyPod = ({ taints = [] }: MachinePool): boolean =>
  taints.every(({ effect }) => effect === 'PreferNoSchedule');

/** A new version rolls every pool at once, each with its own surge. */
export function peakSize(group: MachinePool): number {
  const size = largestSize(group);
  const { maxSurge = 1 } = group.rollout ?? {};
  if (size === 0) return 0;
  return size + (typeof maxSurge === 'number' ? maxSurge : Math.ceil((size * parseInt(maxSurge)) / 100));
}

/** Cluster API's Cluster, paused if the cluster is. It comes after any patch. */
export const withPause = <T>({ spec }: Cluster, object: T): T =>
  spec.paused ? withValue(object, ['spec', 'paused'], true) : object;

/** Cluster API replaces the pool's machines if their MachineSet is older than this. */
export const restartOf = ({ spec }: Pick<Cluster, 'spec'>, pool: string): string | undefined =>
  getAt(spec.restarts, [pool]) as string | undefined;
