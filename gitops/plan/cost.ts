// A team's monthly cost before and after. Like its quota, it stands beside the changes.
import { costsOf, toCents, type Amount } from '../../apps/cost.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { clustersByTeam } from '../../apps/quota.js';
import { compareText } from '../../lib/data.js';
import { pairUp } from './rendered-diff.js';

export interface CostChange {
  /** Or the namespace of clusters that have none. */
  readonly team: string;
  readonly currency: string;
  readonly before: Amount;
  readonly after: Amount;
  readonly change: Amount;
  /** Machines that `after` leaves out, for want of a price. */
  readonly unpriced: number;
}

const NOTHING = { min: 0, max: 0, unpriced: 0 };

/** One for each currency, whether or not it differs. */
export const compareCosts = (team: string, was: readonly FleetCluster[], is: readonly FleetCluster[]): CostChange[] =>
  [...pairUp(costsOf(was), costsOf(is), ({ currency }) => currency)].map(
    ([currency, { before = NOTHING, after = NOTHING }]) => ({
      team,
      currency,
      before: { min: before.min, max: before.max },
      after: { min: after.min, max: after.max },
      change: { min: toCents(after.min - before.min), max: toCents(after.max - before.max) },
      unpriced: after.unpriced,
    }),
  );

export function costChanges(before: Fleet, after: Fleet): CostChange[] {
  if (![...before.providers.values(), ...after.providers.values()].some(({ spec }) => spec.prices)) return [];
  const [old, now] = [clustersByTeam(before.clusters), clustersByTeam(after.clusters)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .sort(compareText)
    .flatMap((team) => compareCosts(team, old.get(team) ?? [], now.get(team) ?? []))
    .filter(({ change }) => change.min !== 0 || change.max !== 0);
}
