import { clusterFlags, clusters } from '../base/cluster-command.js';
import { showHistory } from '../base/history-command.js';
import { ReportCommand } from '../base/report-command.js';
import { countOption, selectorOf, sinceOption, timeSince } from '../input/options.js';

export const commands = [
  clusters.command(
    ReportCommand,
    'history',
    {
      description: 'List the merges that changed a cluster: who asked, who approved, and what happened to machines',
      examples: [['The last ten', '$0 cluster history shop --limit 10']],
      flags: () => ({
        ...clusterFlags(),
        since: sinceOption('Only from this day on, or of this age, such as 30d'),
        limit: countOption('--limit', 'How many of the newest, or 0 for all. Default: 0'),
      }),
    },
    (given) =>
      showHistory(given, {
        cluster: selectorOf(given),
        limit: given.limit,
        since: given.since ? timeSince(given.since) : undefined,
      }),
  ),
];
