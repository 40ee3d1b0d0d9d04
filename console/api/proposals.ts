import type { MachineCounts, Plan, Rating } from '../../gitops/plan/plan.js';
import type { Pool } from './cluster.js';
import type { ClusterName, Diagnostic } from './common.js';

export interface PlanSummary {
  readonly rating: Rating;
  readonly totals: MachineCounts;
  /** The totals that are only the most that they can be. */
  readonly upperBounds: readonly (keyof MachineCounts)[];
}

/** A fault in the change itself is a 200 with the status `refused`. A lack of rights is a 403 or 404. */
export interface ChangeResult {
  readonly status: 'refused' | 'nothing-to-change' | 'planned' | 'created' | 'updated' | 'unchanged';
  readonly diagnostics: readonly Diagnostic[];
  /** Absent if it was refused before there was one. */
  readonly plan?: Plan;
  /** The change to intent, as a unified diff. */
  readonly diff?: string;
  /** What the plan cannot tell. */
  readonly notes?: readonly string[];
  /** With `created`, `updated` and `unchanged`. */
  readonly proposalId?: string;
}

/** Of refreshing, closing or merging a proposal. */
export interface ActionResult {
  /** Why it was not done. Absent if it was. */
  readonly refusal?: readonly Diagnostic[];
}

/** What empty fields would come to. */
export interface ClusterDefaults {
  readonly provider?: string;
  readonly version?: string;
  readonly pools: readonly Pool[];
}

/** What the create form offers. Each list holds only what that team may use. */
export interface CreateOptions {
  readonly providers: readonly {
    readonly name: string;
    readonly type: string;
    /** Newest first. Empty where its images suit any version. */
    readonly versions: readonly string[];
  }[];
  readonly defaults: ClusterDefaults;
  readonly profiles: readonly { readonly name: string; readonly defaults: ClusterDefaults }[];
}

export interface ProposalName {
  /** A number, or a branch with slashes: encode it in a path. */
  readonly id: string;
  readonly title: string;
  /** Who asked: the person whom the console signed for, else the forge's account. */
  readonly author: string;
  /** Absent with the forge `git`, where `butlerctl pr merge ID` merges it. */
  readonly url?: string;
  readonly clusters: readonly ClusterName[];
}

/** `behind`: the base has moved on, and it can still be merged. `redundant`: the base holds all of it already. */
export type Standing = 'current' | 'behind' | 'redundant' | 'conflicting' | 'refused';

/** With the plan of merging it now, where there is one. */
export interface ProposalSummary extends ProposalName, Partial<PlanSummary> {
  /** `checking`: ask again shortly. */
  readonly standing: Standing | 'checking';
}

export interface ProposalDetail extends ProposalName {
  readonly standing: Standing;
  readonly branch: string;
  /** The commit that this is about. */
  readonly head: string;
  /** What merging it now would do. Absent if it cannot be merged: see `diagnostics`. */
  readonly plan?: Plan;
  /** Stands for that plan. A merge sends it back, to say what was confirmed. */
  readonly effects?: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly diff?: string;
  /** The base has moved on since. */
  readonly isBehind: boolean;
  readonly can: { readonly refresh: boolean; readonly close: boolean; readonly merge: boolean };
}
