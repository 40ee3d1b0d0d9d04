import type { State } from '../../gitops/rollout/progress.js';
import type { Wave } from '../../gitops/rollout/waves.js';
import type { ClusterName } from './common.js';

export interface NotedCluster extends ClusterName {
  readonly reason?: string;
}

export interface RolloutWave extends Omit<Wave, 'clusters'> {
  /** Those that the caller sees. One of a merged wave has a `reason` unless it is healthy. */
  readonly clusters: readonly (NotedCluster & { readonly hasFailed?: boolean })[];
  /** How many more it has. */
  readonly others: number;
}

/** What `butleradm rollout status` tells of one rollout. */
export interface RolloutView {
  readonly namespace: string;
  readonly name: string;
  readonly goal: string;
  readonly state: State;
  readonly waves: readonly RolloutWave[];
  /** They should move, and cannot. */
  readonly blocked: readonly NotedCluster[];
  readonly healthUnknown?: string;
  /** Why its waves cannot be worked out. */
  readonly fault?: string;
  readonly soaksUntil?: string;
  /** The open proposal of its next wave, and whether the caller sees it. */
  readonly next?: { readonly id?: string };
  /** An open proposal to pause or abort it, which holds it already. */
  readonly holdProposal?: string;
  /** What the caller may propose. */
  readonly verbs: readonly ('pause' | 'resume' | 'abort')[];
}
