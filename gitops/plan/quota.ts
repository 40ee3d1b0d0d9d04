// Quota before and after, for the plan. It stands beside the changes, so that like changes still read alike.
import type { Fleet } from '../../apps/fleet.js';
import { allowancesOf, amountOf, clustersByTeam, nounOf, type Allowance } from '../../apps/quota.js';
import { compareText } from '../../lib/data.js';
import type { Resource } from '../../crds/kinds.js';
import { formatAmount } from '../../crds/usage.js';

/** Memory and storage are in MiB. The limit is the one after the change. */
export interface AmountChange extends Allowance {
  readonly before: number;
  readonly after: number;
}

export interface QuotaChange {
  readonly team: string;
  readonly amounts: readonly AmountChange[];
}

export function quotaChanges(before: Fleet, after: Fleet): QuotaChange[] {
  const [old, now] = [clustersByTeam(before.clusters), clustersByTeam(after.clusters)];
  const isTouched = ({ metadata: { name } }: Resource<'Team'>): boolean => {
    const [was = [], is = []] = [old.get(name), now.get(name)];
    return was.length !== is.length || was.some((cluster, index) => cluster !== is[index]);
  };
  const teams = after.resources.all('Team').filter(isTouched);
  const changes = teams.map((team) => {
    const { name } = team.metadata;
    const amounts = allowancesOf(team, after)
      .filter(({ measure, limit }) => measure !== 'nodesPerCluster' || limit !== undefined)
      .map((allowance) => ({
        ...allowance,
        before: amountOf(allowance, old.get(name) ?? []),
        after: amountOf(allowance, now.get(name) ?? []),
      }));
    return { team: name, amounts: amounts.filter((amount) => amount.before !== amount.after) };
  });
  return changes.filter(({ amounts }) => amounts.length > 0).sort((a, b) => compareText(a.team, b.team));
}

/** `nodes: 3 → 5 of 20` */
export function describeAmount(amount: AmountChange): string {
  const { measure, before, after, limit } = amount;
  const bound =
    limit === undefined ? '' : ` of ${formatAmount(measure, limit)}${after > limit ? ', over the limit' : ''}`;
  return `${nounOf(amount)}: ${formatAmount(measure, before)} → ${formatAmount(measure, after)}${bound}`;
}
