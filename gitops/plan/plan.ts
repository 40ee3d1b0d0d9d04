// The plan is data. The terminal, `-o json` and a pull request's body all show this one value.
import type { PoolBehind } from '../../constructs/cluster/kept-templates.js';
import type { Pool } from '../../constructs/model/cluster.js';
import type { Role } from '../../crds/fields.js';
import type { QuotaChange } from './quota.js';
import type { CostChange } from './cost.js';

/** Worst first. */
export const RATINGS = ['destructive', 'disruptive', 'safe'] as const;
export type Rating = (typeof RATINGS)[number];

export const worst = (ratings: readonly Rating[]): Rating =>
  RATINGS.find((rating) => ratings.includes(rating)) ?? 'safe';

/** Why a change is not safe. */
export interface Reason {
  readonly rating: Exclude<Rating, 'safe'>;
  readonly reason: string;
}

export type Action = 'create' | 'update' | 'delete';

/** Values are left out where they are absent, long or possibly secret. */
export interface FieldChange {
  readonly field: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** The value of a whole object that is added or removed. */
export const PRESENT = 'present';

/** Equal for a pool of fixed size. */
export interface PoolSize {
  readonly min: number;
  readonly max: number;
}

export const formatSize = ({ min, max }: PoolSize, dash = '-'): string =>
  min === max ? `${min}` : `${min}${dash}${max}`;

export interface MachineCounts {
  readonly machinesAdded: number;
  readonly machinesRemoved: number;
  readonly machinesReplaced: number;
}

export interface PoolChange extends MachineCounts {
  readonly name: string;
  readonly action: Action;
  readonly before?: PoolSize;
  readonly after?: PoolSize;
  /** The autoscaler decides how many machines there are now, so each count is the most that it can be. */
  readonly isUpperBound: boolean;
  /** One of its machines after the change. */
  readonly machine?: Pick<Pool, 'cpu' | 'memory' | 'disk' | 'instanceType'>;
  /** Why the number of machines changes. */
  readonly scaledBy: readonly FieldChange[];
  /** Why machines are replaced. */
  readonly replacedBy: readonly FieldChange[];
  /** Machines beyond its size while it replaces them. */
  readonly surge: number;
}

export interface AddonChange {
  readonly name: string;
  readonly action: 'install' | 'upgrade' | 'reconfigure' | 'reinstall' | 'remove';
  readonly rating: Rating;
  /** Chart versions. */
  readonly before?: string;
  readonly after?: string;
  readonly fields: readonly FieldChange[];
}

/** A user or a group gains a role, loses one, or gets another. */
export interface AccessChange {
  /** In words, such as "the cluster" or "namespace web". */
  readonly to: string;
  readonly kind: 'user' | 'group';
  readonly name: string;
  readonly before?: Role;
  readonly after?: Role;
}

/** What happens to one cluster, or to one of the platform's objects. */
export interface Change {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** Only a cluster is imported or released. */
  readonly action: Action | 'import' | 'release';
  /** The worst of its reasons. */
  readonly rating: Rating;
  /** Empty if it is safe. The other fields show each of them too. */
  readonly reasons: readonly Reason[];
  readonly pools: readonly PoolChange[];
  /** Why the pods of a hosted control plane restart. */
  readonly controlPlaneRestartedBy: readonly FieldChange[];
  readonly addons: readonly AddonChange[];
  readonly access: readonly AccessChange[];
  /** The most that the rollout needs beyond what the cluster has afterwards. */
  readonly peakExtra?: { readonly cpu: number; readonly memory: string };
  /** Changes that touch no machine. */
  readonly fields: readonly FieldChange[];
  readonly notes: readonly string[];
  /** The cluster is paused, so its machines stay as they are until a resume, whose plan counts them again. */
  readonly isDeferred?: boolean;
  /** The cluster's pools that keep templates in place of Butler's own, once this is merged. */
  readonly behind?: readonly PoolBehind[];
}

export const NO_EFFECTS = { pools: [], controlPlaneRestartedBy: [], addons: [], access: [], fields: [], notes: [] };

/** It does nothing to any cluster by itself. */
export interface ProfileChange {
  readonly name: string;
  readonly namespace?: string;
  readonly action: Action;
  /** Revisions. */
  readonly before?: string;
  readonly after?: string;
  readonly fields: readonly FieldChange[];
  /** The clusters that have another revision once this is merged. */
  readonly behind: readonly string[];
}

export interface Plan {
  readonly rating: Rating;
  readonly totals: MachineCounts;
  /** Worst first. */
  readonly changes: readonly Change[];
  /** For each team whose usage changes. */
  readonly quotas?: readonly QuotaChange[];
  readonly profiles?: readonly ProfileChange[];
  /** For each team whose monthly cost changes, where providers state prices. */
  readonly costs?: readonly CostChange[];
}

export function totalOf(pools: readonly MachineCounts[]): MachineCounts {
  const sum = (count: keyof MachineCounts): number => pools.reduce((total, pool) => total + pool[count], 0);
  return {
    machinesAdded: sum('machinesAdded'),
    machinesRemoved: sum('machinesRemoved'),
    machinesReplaced: sum('machinesReplaced'),
  };
}

/** The totals that are only the most that they can be. */
export const upperBoundsOf = ({ totals, changes }: Plan): (keyof MachineCounts)[] =>
  (Object.keys(totals) as (keyof MachineCounts)[]).filter((key) =>
    changes.some(({ pools }) => pools.some((pool) => pool.isUpperBound && pool[key] > 0)),
  );
