import { nounOf } from '../../apps/quota.js';
import { formatAmount } from '../../crds/usage.js';
import type { QuotaList, TeamQuota } from '../../gitops/listings.js';
import { table } from './table.js';

const LISTS: Record<QuotaList, string> = {
  allowedKubernetesVersions: 'may use only these versions',
  allowedProviders: 'may use only these providers',
  allowedAddons: 'may use only these addons',
  deniedAddons: 'may not use these addons',
};

export function describeQuotas(quotas: readonly TeamQuota[]): string {
  const rows = quotas.flatMap(({ team, amounts }) =>
    amounts.map((amount) => {
      const { measure, used, limit, status } = amount;
      const bound = limit === undefined ? 'none' : formatAmount(measure, limit);
      return [team, nounOf(amount), formatAmount(measure, used), bound, status];
    }),
  );
  const lists = quotas.flatMap((quota) =>
    (Object.keys(LISTS) as QuotaList[]).flatMap((list) =>
      quota[list]?.length ? [`Team ${quota.team} ${LISTS[list]}: ${quota[list].join(', ')}`] : [],
    ),
  );
  return [table(['TEAM', 'RESOURCE', 'USED', 'LIMIT', 'STATUS'], rows), lists.join('\n')].filter(Boolean).join('\n\n');
}
