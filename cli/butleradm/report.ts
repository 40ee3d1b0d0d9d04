import { Option } from 'clipanion';
import type { FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { isWithin } from '../../crds/imported.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { viewFleet, type FleetView } from '../../gitops/inventory.js';
import { findResource } from '../../gitops/operations/find.js';
import { formatCost, formatCostChange } from '../../gitops/plan/describe-cost.js';
import { accessReport } from '../../gitops/reports/access.js';
import { usageReport, type UsageRow } from '../../gitops/reports/usage.js';
import { versionReport } from '../../gitops/reports/versions.js';
import { showHistory } from '../base/history-command.js';
import { ReportCommand } from '../base/report-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { sinceOption, timeSince } from '../input/options.js';
import type { Columns } from '../print/table.js';
import { formatSize } from '../../gitops/plan/plan.js';

const reports = new ResourceCommands('report', 'Audits');
const USUAL_AGE = '30d';

const teamFlag = () => ({ team: Option.String('--team', { description: "Only this team's" }) });

/** A report that silently left out what cannot be read would mislead. */
async function survey(given: ReportCommand & { team?: string }): Promise<FleetView & { clusters: FleetCluster[] }> {
  const view = await viewFleet(given.workspace(), { withForge: false });
  const { fleet, diagnostics } = view.loaded;
  requireValid(diagnostics);
  if (given.team) findResource(fleet, 'Team', given.team);
  return {
    ...view,
    clusters: fleet.clusters.filter(({ cluster }) => !isTombstone(cluster) && isWithin(cluster, given.team)),
  };
}

const SIZES: Columns<UsageRow> = {
  CPU: ({ cpu }) => cpu,
  'MEMORY GI': ({ memoryGi }) => memoryGi,
  'DISK GI': ({ diskGi }) => diskGi,
};
const WHOSE: Columns<UsageRow> = { TEAM: ({ team }) => team, CLUSTERS: ({ clusters }) => clusters };

/** A set of columns for each currency, so that every cell of CSV is one number and no team has two rows. */
function costColumns(rows: readonly UsageRow[], isCsv: boolean): Columns<UsageRow> {
  const currencies = [...new Set(rows.flatMap(({ costs }) => costs.map(({ currency }) => currency)))].sort();
  const columns = currencies.flatMap((currency) => {
    const of = ({ costs }: UsageRow) => costs.find((each) => each.currency === currency);
    const cells: Columns<UsageRow['costs'][number]> = isCsv
      ? {
          'A MONTH MIN': ({ after }) => after.min,
          'A MONTH MAX': ({ after }) => after.max,
          'CHANGE MIN': ({ change }) => change.min,
          'CHANGE MAX': ({ change }) => change.max,
          'UNPRICED MACHINES': ({ unpriced }) => unpriced,
        }
      : {
          'A MONTH': ({ after, unpriced }) => `${formatCost(after)}${unpriced > 0 ? ` and ${unpriced} unpriced` : ''}`,
          CHANGE: ({ change }) => formatCostChange(change),
        };
    return Object.entries(cells).map(([heading, cellOf]) => {
      const cell = (row: UsageRow) => [of(row) ?? []].flat().map(cellOf)[0];
      return [`${currency} ${heading}`, cell] as const;
    });
  });
  return Object.fromEntries(columns);
}

export const commands = [
  new ResourceCommands('', 'Audits').command(
    ReportCommand,
    'history',
    {
      description: 'List the merges: who asked, who approved, and what happened to machines',
      examples: [['A quarter, for a spreadsheet', '$0 history --since 2027-01-01 -o csv']],
      flags: () => ({ since: sinceOption(`From this day on, or of this age. Default: ${USUAL_AGE}`) }),
    },
    (given) => showHistory(given, { since: timeSince(given.since ?? USUAL_AGE) }),
  ),
  reports.command(
    ReportCommand,
    'versions',
    {
      description: "List each cluster's Kubernetes, images and addons, with what is behind or past its end of life",
      examples: [['Only what needs work', '$0 report versions --behind']],
      flags: () => ({
        ...teamFlag(),
        behind: Option.Boolean('--behind', false, {
          description: 'Only what is behind, withdrawn or past its end of life',
        }),
      }),
    },
    async (given) => {
      const { loaded, clusters } = await survey(given);
      const rows = versionReport(loaded.fleet, clusters, new Date());
      given.report(
        rows.filter(({ status }) => !given.behind || (status !== 'current' && status !== 'unknown')),
        {
          NAMESPACE: ({ namespace }) => namespace,
          CLUSTER: ({ cluster }) => cluster,
          PART: ({ part }) => part,
          NAME: ({ name }) => name,
          VERSION: ({ version }) => version,
          LATEST: ({ latest }) => latest,
          STATUS: ({ status }) => status,
          'END OF LIFE': ({ endOfLife }) => endOfLife,
        },
        { whenEmpty: given.behind ? 'Nothing is behind.' : 'No clusters.' },
      );
    },
  ),
  reports.command(
    ReportCommand,
    'access',
    {
      description: 'List who can reach what, and through what',
      examples: [['For a spreadsheet', '$0 report access -o csv']],
      flags: teamFlag,
    },
    async (given) => {
      const { loaded, clusters } = await survey(given);
      given.report(
        accessReport(loaded.fleet, clusters, given.team, new Date()),
        {
          KIND: ({ kind }) => kind,
          NAME: ({ name }) => name,
          REACHES: ({ reaches }) => reaches,
          ROLE: ({ role }) => role,
          THROUGH: ({ through }) => through,
          EXPIRES: ({ expiresAt }) => expiresAt,
        },
        { whenEmpty: 'Nobody has a role.' },
      );
    },
  ),
  reports.command(
    ReportCommand,
    'usage',
    {
      description: "List each team's machines, and their monthly cost where providers state prices",
      examples: [['With the change of a quarter', '$0 report usage --since 90d']],
      flags: () => ({
        ...teamFlag(),
        since: sinceOption(`The day or age to compare the cost with. Default: ${USUAL_AGE}`),
      }),
    },
    async (given) => {
      const rows = await usageReport(await survey(given), timeSince(given.since ?? USUAL_AGE), given.team);
      const MACHINES = ({ machines }: UsageRow): string => formatSize(machines);
      const bounds: Columns<UsageRow> = {
        'MACHINES MIN': ({ machines }) => machines.min,
        'MACHINES MAX': ({ machines }) => machines.max,
      };
      given.report(
        rows,
        { ...WHOSE, MACHINES, ...SIZES, ...costColumns(rows, false) },
        {
          csv: { ...WHOSE, ...bounds, ...SIZES, ...costColumns(rows, true) },
          whenEmpty: 'No teams and no clusters.',
        },
      );
    },
  ),
];
