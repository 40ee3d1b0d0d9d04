import { adoptLiveCluster } from '../../management/live/adopt.js';
import { clusterFlags, clusters } from '../base/cluster-command.js';
import { selectorOf } from '../input/options.js';

export const commands = [
  clusters.change('adopt', {
    description: 'Propose a TenantCluster that was applied by hand, with its addons and grants',
    examples: [['See the plan first', '$0 cluster adopt shop -n web --dry-run']],
    flags: clusterFlags,
    operation: async (flags) => adoptLiveCluster(await flags.mergedFleet(), selectorOf(flags), flags.connectOptions),
  }),
];
