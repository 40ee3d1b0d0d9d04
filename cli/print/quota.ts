import type { Fleet } from '../../apps/fleet.js';
import { nounOf, usageAgainstQuota, type QuotaUsage } from '../../apps/quota.js';
import type { Resource } from '../../crds/kinds.js';
import { formatAmount } from '../../crds/usage.js';
import { table } from './table.js';

const LISTS = {
  allowedKubernetesVersions: 'may use only these versions',
  allowedProviders: 'may use only these providers',
  allowedAddons: 'may use only these addons',
  deniedAddons: 'may not use these addons',
};
type List = keyof typeof LISTS;

export interface TeamQuota extends QuotaUsage, Partial<Record<List, string[]>> {
  readonly team: string;
}

export function quotaOf(team: Resource<'Team'>, fleet: Fleet): TeamQuota {
  const { allowedKubernetesVersions, allowedProviders, allowedAddons, deniedAddons } = team.spec.resourceLimits ?? {};
  return {
    team: team.metadata.name,
    ...usageAgainstQuota(team, fleet),
    ...{ allowedKubernetesVersions, allowedProviders, allowedAddons, deniedAddons },
  };
}

export function describeQuotas(quotas: readonly TeamQuota[]): string {
  const rows = quotas.flatMap(({ team, amounts }) =>
    amounts.map((amount) => {
      const { measure, used, limit, status } = amount;
      const bound = limit === undefined ? 'none' : formatAmount(measure, limit);
      return [team, nounOf(amount), formatAmount(measure, used), bound, status];
    }),
  );
  const lists = quotas.flatMap((quota) =>
    (Object.keys(LISTS) as List[]).flatMap((list) =>
      quota[list]?.length ? [`Team ${quota.team} ${LISTS[list]}: ${quota[list].join(', ')}`] : [],
    ),
  );
  return [table(['TEAM', 'RESOURCE', 'USED', 'LIMIT', 'STATUS'], rows), lists.join('\n')].filter(Boolean).join('\n\n');
}
