import type { MachinePool, MachineShape } from '../../crds/tenant-cluster.js';
import type { AccessEntry } from '../../gitops/operations/access.js';
import type { ProfileStanding } from '../../gitops/profile-use.js';
import type { VersionRow } from '../../gitops/reports/versions.js';
import type { Condition } from '../../kube/objects.js';
import type { ClusterEvent, MachineState } from '../../kube/observed.js';
import type { ClusterRow } from './fleet.js';
import type { PlanSummary } from './proposals.js';

/** It has either `replicas`, or `autoscaling`. */
export type Pool = MachineShape & Pick<MachinePool, 'name' | 'replicas' | 'autoscaling'>;

export type Machine = Omit<MachineState, 'providerID'>;

export interface InstalledAddon {
  readonly name: string;
  readonly version: string;
  readonly namespace: string;
  /** The platform installs it, so its team cannot disable it. */
  readonly isPlatform: boolean;
}

/** As YAML. */
export interface AddonValues {
  /** What the cluster itself sets. */
  readonly own: string;
  /** What Helm gets. */
  readonly effective: string;
}

/** From Git and the cached status, so it answers at once. */
export interface ClusterDetail extends ClusterRow {
  /** Where its intent is. Absent unless it is merged. */
  readonly file?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly providerType?: string;
  readonly bootstrap?: string;
  readonly controlPlane: { readonly type?: string; readonly replicas?: number };
  readonly networking: { readonly podCIDR?: string; readonly serviceCIDR?: string; readonly loadBalancerPool?: string };
  readonly isProtected: boolean;
  /** In Git. */
  readonly isPaused: boolean;
  readonly expiresAt?: string;
  readonly createdAt?: string;
  readonly endpoint?: string;
  readonly runningVersion?: string;
  readonly pools: readonly Pool[];
  readonly conditions: readonly Condition[];
  readonly addons: readonly InstalledAddon[];
  readonly access: readonly AccessEntry[];
  readonly versions: readonly VersionRow[];
  readonly profile?: ProfileStanding;
  readonly openProposals: readonly { readonly id: string; readonly title: string }[];
  /** Versions that it could move to, oldest first. The form may take any other too. */
  readonly upgrades: readonly string[];
  /** `inspect` is for all that the TenantCluster does not say itself, which the holder of a mere grant may not read. */
  readonly can: { readonly propose: boolean; readonly grant: boolean; readonly inspect: boolean };
  /** The kinds that the caller may download now. `user` holds no secret, and asks `butlerctl` for a token. */
  readonly kubeconfigs: readonly KubeconfigKind[];
}

export type KubeconfigKind = 'user' | 'admin';

/** Read from the management cluster when asked. */
export interface ClusterActivity {
  /** The lists are empty unless it is. */
  readonly isConnected: boolean;
  readonly machines: readonly Machine[];
  /** Newest first, at most 100. Absent in a namespace that the team shares with others. */
  readonly events?: readonly ClusterEvent[];
  /** By the names in `ClusterDetail.addons`. One that is not applied yet is missing. */
  readonly addons: readonly { readonly name: string; readonly isReady: boolean; readonly message?: string }[];
}

export interface HistoryEntry extends PlanSummary {
  readonly commit: string;
  readonly time: string;
  /** A neutral one, with no people, where the commit also changed what the caller may not see. */
  readonly title: string;
  readonly pullRequest?: string;
  readonly askedBy?: string;
  readonly approvedBy?: readonly string[];
  readonly mergedBy?: string;
  /** A platform admin merged it without a second person. */
  readonly emergency?: { readonly reason?: string };
  readonly canRevert: boolean;
}
