import type { ClusterPhase } from '../../crds/tenant-cluster.js';
import type { PoolSize } from '../../gitops/plan/plan.js';
import type { ClusterName, Notice } from './common.js';
import type { Quota } from './teams.js';

/**
 * The status controller's phases. Then: only in a proposal; merged but not applied yet; applied but not yet seen by
 * the controller; left alone by Cluster API; a tombstone; no right to ask; and no management cluster to ask.
 */
export type Phase =
  ClusterPhase | 'Proposed' | 'NotSynced' | 'NoStatus' | 'Paused' | 'Deleted' | 'NoAccess' | 'Unknown';

export interface ClusterRow extends ClusterName {
  /** Its team, or else its namespace. */
  readonly team: string;
  /** In Git. */
  readonly state: 'Proposed' | 'Active' | 'Deleted' | 'NotInGit';
  readonly phase: Phase;
  /** The Kubernetes version that Git asks for. */
  readonly version: string;
  readonly provider: string;
  /** What its pools ask for. */
  readonly workers: PoolSize;
  /** By its status. */
  readonly workersDesired?: number;
  readonly workersReady?: number;
  /** Its status describes the spec before the last merge. */
  readonly isBehind?: true;
  /** Why somebody should look at it. */
  readonly attention?: string;
  /** How many open proposals change it. Absent for none. */
  readonly proposals?: number;
}

/** Whether what the pages show is current. */
export interface LiveConnection {
  /** Of the management cluster. */
  readonly state: 'Connected' | 'Connecting' | 'OutOfReach';
  readonly message?: string;
  /** Why the base branch or the proposals may be out of date. Absent if they are not. */
  readonly notices?: readonly Notice[];
}

export interface AddressPool {
  readonly name: string;
  readonly cidr: string;
  readonly total: number;
  readonly used: number;
  readonly free: number;
  /** Of `used`, what the clusters that the caller sees hold. */
  readonly yours: number;
}

export interface FleetOverview {
  /** Phases, version spread and what needs attention are counted from these. */
  readonly clusters: readonly ClusterRow[];
  readonly quotas: readonly Quota[];
  readonly addressPools: readonly AddressPool[];
  readonly notices: readonly Notice[];
  readonly openProposals: number;
}

export interface CatalogEntry {
  readonly name: string;
  readonly displayName: string;
  readonly description?: string;
  readonly category: string;
  /** The platform installs it, and a team cannot disable it. */
  readonly isPlatform: boolean;
  readonly version: string;
  readonly otherVersions: readonly string[];
  readonly dependsOn: readonly string[];
  /** Helm values without a default. */
  readonly requiredValues: readonly string[];
  /** How many of the caller's clusters have it. */
  readonly installed: number;
}
