import compare from 'semver/functions/compare.js';
import type { FleetCluster } from '../../../apps/fleet.js';
import type { IntentDraft } from '../../operations/draft.js';
import type { LiveList } from '../../operations/live-objects.js';

/** Why a cluster does not count as healthy after its wave. */
export interface Trouble {
  readonly reason: string;
  /** Waiting is unlikely to help. */
  readonly hasFailed?: boolean;
  /** Since when, in milliseconds of the epoch. Absent while the change has not arrived. */
  readonly since?: number;
}

/** What a rollout moves, and where to. It is made for one state of the fleet, and is asked only about that. */
export interface Goal {
  /** Follows "Roll out". */
  readonly label: string;
  /** Whether its waves leave machines alone. */
  readonly keepsMachines?: boolean;
  /** Whether the cluster's intent is as a wave leaves it. */
  isReached(cluster: FleetCluster): boolean;
  /** Why a cluster that no wave has moved need not move. `undefined` if it should. */
  whyUnaffected(cluster: FleetCluster): string | undefined;
  /** Throws a ButlerError if it cannot. */
  move(draft: IntentDraft, cluster: FleetCluster): void;
  /** Edits for the rollout's closing pull request, which follows once every wave is merged and healthy. */
  finish?(draft: IntentDraft, moved: readonly FleetCluster[]): void;
  /** What must hold besides the health of the cluster itself, which every rollout checks. */
  readHealth?(list: LiveList): Promise<(cluster: FleetCluster) => Trouble | undefined>;
}

export const NOT_APPLIED: Trouble = { reason: 'the engine has not applied the change yet' };

/** A rollout never downgrades. Loosely, since a chart may be numbered by date, as 2026.01.5. */
export const whyNewEnough = (present: string, wanted: string): string | undefined =>
  compare(present, wanted, { loose: true }) >= 0 ? `it has ${present} already` : undefined;
