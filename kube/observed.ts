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
  readonly rollout?: { readonly after?: string };
  readonly template?: { readonly spec?: { readonly version?: string } };
}

export type LiveMachineDeployment = LiveObject<MachinesSpec, WithConditions & Replicas>;
export type LiveMachineSet = LiveObject<MachinesSpec, Replicas>;
export type LiveMachine = LiveObject<
  { readonly clusterName: string },
  WithConditions & {
    readonly nodeRef?: object;
    readonly addresses?: readonly object[];
    readonly initialization?: { readonly infrastructureProvisioned?: boolean };
  }
>;

export type LiveService = LiveObject<
  { readonly type?: string },
  { readonly loadBalancer?: { readonly ingress?: readonly object[] } }
>;

interface ContainerStatus {
  readonly name: string;
  readonly image: string;
  readonly restartCount?: number;
  readonly state?: { readonly waiting?: { readonly reason?: string; readonly message?: string } };
}

export type LivePod = LiveObject<
  unknown,
  WithConditions & Partial<Record<'initContainerStatuses' | 'containerStatuses', readonly ContainerStatus[]>>
>;

/** What the cluster's own API server says. */
export interface TenantReport {
  /** Its refusal of a write for want of space. */
  readonly noSpace?: string;
  /** Of Kubernetes itself, and of the addons that are not ready. */
  readonly pendingPods: readonly LivePod[];
}

export type LiveRelease = LiveObject<
  {
    readonly suspend?: boolean;
    readonly targetNamespace?: string;
    readonly chart?: { readonly spec?: { readonly version?: string } };
  },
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
  /** Of a hosted control plane. */
  readonly services?: readonly LiveService[];
  readonly pods?: readonly LivePod[];
  readonly tenant?: TenantReport;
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

export const CONTROL_PLANE_LABEL = 'cluster.x-k8s.io/control-plane';

/** An imported pool's MachineDeployment may have any name. */
export function poolOfMachine(
  { metadata: { labels = {} } }: LiveObject,
  deployments: readonly LiveObject[],
): string | undefined {
  if (CONTROL_PLANE_LABEL in labels) return 'control-plane';
  const deployment = deployments.find(({ metadata }) => metadata.name === labels[DEPLOYMENT_LABEL]);
  return deployment && poolOf(deployment);
}

/** The reason of a cluster's Ready condition while Cluster API leaves it alone. */
export const PAUSED = 'Paused';
