import { qualifiedName } from '../../crds/kinds.js';
import { historyOf, type HistoryEntry, type HistoryRequest } from '../../gitops/history/history.js';
import { viewFleet } from '../../gitops/inventory.js';
import { describeTotals } from '../../gitops/plan/describe.js';
import type { Columns } from '../print/table.js';
import type { ReportCommand } from './report-command.js';

const PEOPLE: Columns<HistoryEntry> = {
  WHEN: ({ time }) => time,
  COMMIT: ({ commit }) => commit.slice(0, 12),
  PR: ({ pullRequest }) => (pullRequest ? Number(pullRequest) || pullRequest : undefined),
  'ASKED BY': ({ askedBy }) => askedBy,
  'APPROVED BY': ({ approvedBy }) => approvedBy.join(', '),
};

const MORE: Columns<HistoryEntry> = {
  'MERGED BY': ({ mergedBy }) => mergedBy,
  SOURCE: ({ source }) => source,
  CLUSTERS: ({ plan }) =>
    plan.changes
      .filter(({ kind }) => kind === 'TenantCluster')
      .map(qualifiedName)
      .join(' '),
};

export async function showHistory(command: ReportCommand, request: HistoryRequest): Promise<void> {
  const entries = await historyOf(await viewFleet(command.workspace()), request, command.environment.notify);
  command.report(
    entries,
    {
      ...PEOPLE,
      RATING: ({ plan }) => plan.rating,
      MACHINES: ({ plan }) =>
        describeTotals(plan)
          .split(', ')
          .filter((each) => !each.startsWith('0 '))
          .join(', '),
      TITLE: ({ title, emergency, mergedBy }) =>
        emergency ? `${title} [EMERGENCY by ${mergedBy}: ${emergency}]` : title,
    },
    {
      wideColumns: MORE,
      whenEmpty: 'Nothing was merged in that time.',
      data: ({ plan: { rating, totals, changes }, ...entry }) => ({ ...entry, rating, totals, changes }),
      csv: {
        ...PEOPLE,
        RATING: ({ plan }) => plan.rating,
        ADDED: ({ plan }) => plan.totals.machinesAdded,
        REMOVED: ({ plan }) => plan.totals.machinesRemoved,
        REPLACED: ({ plan }) => plan.totals.machinesReplaced,
        TITLE: ({ title }) => title,
        EMERGENCY: ({ emergency }) => emergency,
        ...MORE,
      },
    },
  );
}
