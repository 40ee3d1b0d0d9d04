// The fields that status is worked out from. Whole live objects fit these types too.
import type { AddonState } from '../crds/addons.js';
import type { SpecOf } from '../crds/kinds.js';
import type { TenantClusterState } from '../crds/tenant-cluster.js';
import type { LiveObject } from './objects.js';
import type { WithConditions } from './conditions.js';
import { POOL_LABEL } from '../crds/labels.js';

export type TenantClusterStatus = TenantClusterState & WithConditions;

export type AddonStatus = AddonState & WithConditions;
export type AddonPhase = NonNullable<AddonState['phase']>;

type WithSpec<Spec, Status> = LiveObject<Spec, Status> & { readonly spec: Spec };

export type LiveTenantCluster = WithSpec<SpecOf<'TenantCluster'>, TenantClusterStatus>;
export type LiveTenantAddon = WithSpec<SpecOf<'TenantAddon'>, AddonStatus>;
export type LiveManagementAddon = WithSpec<SpecOf<'ManagementAddon'>, AddonStatus>;

interface Replicas {
  readonly replicas?: number;
  readonly readyReplicas?: number;
  readonly upToDateReplicas?: number;
}

export type LiveCluster = LiveObject<
  {
    readonly paused?: boolean;
    readonly controlPlaneEndpoint?: { readonly host?: string; readonly port?: number };
    readonly controlPlaneRef?: { readonly kind: string; readonly name: string };
  },
  WithConditions & {
    readonly initialization?: {
      readonly infrastructureProvisioned?: boolean;
      readonly controlPlaneInitialized?: boolean;
    };
  }
>;

export type LiveControlPlane = LiveObject<
  { readonly version?: string; readonly replicas?: number },
  WithConditions &
    Replicas & {
      readonly version?: string;
      /** Providers of the older contract give these instead of conditions and `upToDateReplicas`. */
      readonly ready?: boolean;
      readonly updatedReplicas?: number;
      readonly failureMessage?: string;
    }
>;

interface MachinesSpec {
  readonly clusterName: string;
  readonly replicas?: number;
  readonly template?: { readonly spec?: { readonly version?: string } };
}

export type LiveMachineDeployment = LiveObject<MachinesSpec, WithConditions & Replicas>;
export type LiveMachineSet = LiveObject<MachinesSpec, Replicas>;
export type LiveMachine = LiveObject<{ readonly clusterName: string }, { readonly nodeRef?: object }>;

export type LiveRelease = LiveObject<
  { readonly suspend?: boolean; readonly chart?: { readonly spec?: { readonly version?: string } } },
  WithConditions & { readonly history?: readonly { readonly status: string; readonly chartVersion: string }[] }
>;

/** One cluster's objects. */
export interface ObservedCluster {
  readonly tenantCluster: LiveTenantCluster;
  /** The Cluster API Cluster of the same name. */
  readonly cluster?: LiveCluster;
  /** What its `controlPlaneRef` names. */
  readonly controlPlane?: LiveControlPlane;
  readonly machineDeployments: readonly LiveMachineDeployment[];
  /** Without them, a rollout shows a moment later. */
  readonly machineSets?: readonly LiveMachineSet[];
  /** Without them, a worker counts as joined only once it is ready. */
  readonly machines?: readonly LiveMachine[];
  readonly releases: readonly LiveRelease[];
  /** Without them, a team's own addon can hold the cluster back as a platform addon does. */
  readonly addons?: readonly LiveTenantAddon[];
  /** A direct read, not a cache, found no Cluster. */
  readonly isConfirmedGone?: boolean;
}

export const DEPLOYMENT_LABEL = 'cluster.x-k8s.io/deployment-name';

/** Whether its controller has looked at the current spec. Some say so only in their conditions. */
export function isObserved({ metadata, status }: LiveObject<unknown, WithConditions>): boolean {
  const stamps = [status, ...(status?.conditions ?? [])].flatMap((each) => each?.observedGeneration ?? []);
  return !!status && (stamps.length === 0 || Math.max(...stamps) >= (metadata.generation ?? 0));
}

/** What is shown of a Cluster API Machine. */
export interface MachineState {
  readonly name: string;
  readonly pool?: string;
  readonly phase?: string;
  readonly isReady: boolean;
  readonly message?: string;
  readonly version?: string;
  readonly providerID?: string;
  readonly node?: string;
  readonly address?: string;
  readonly createdAt?: string;
}

/** What is shown of an Event. */
export interface ClusterEvent {
  readonly lastSeen?: string;
  readonly type?: string;
  readonly reason?: string;
  /** As `Kind/name`. */
  readonly object: string;
  readonly count: number;
  readonly message?: string;
}

/** Cluster API puts it on the MachineDeployments that it makes from a ClusterClass. */
export const TOPOLOGY_POOL_LABEL = 'topology.cluster.x-k8s.io/deployment-name';

export const poolOf = ({ metadata: { labels } }: LiveObject): string | undefined =>
  labels?.[POOL_LABEL] ?? labels?.[TOPOLOGY_POOL_LABEL];
