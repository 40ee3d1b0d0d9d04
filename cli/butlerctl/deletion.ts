import { Option } from 'clipanion';
import { deleteCluster, setProtection } from '../../gitops/operations/delete-cluster.js';
import { findCluster } from '../../gitops/operations/find.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { clusterFlags, clusters } from '../base/cluster-command.js';
import type { Given } from '../base/resource-commands.js';
import { ask, isTerminal } from '../input/ask.js';
import { selectorOf } from '../input/options.js';

async function confirm({ namespace, name }: { namespace: string; name: string }, flags: Given<object>): Promise<void> {
  flags.environment.notify(`Once merged, this destroys cluster ${namespace}/${name}, with all data on its machines.`);
  const answer = await ask('Type its name to go on: ', flags.context);
  if (answer === name || answer === `${namespace}/${name}`) return;
  throw new ButlerError(`the answer was not ${name}, so nothing was changed`, 'run it again, or pass --yes');
}

export const commands = [
  clusters.change(['delete', 'destroy'], {
    description: 'Propose destroying a cluster, with its machines and their data',
    details: 'Merging it is final. The name and addresses stay reserved until `butleradm sweep` removes the tombstone.',
    examples: [
      ['Asks for the name again', '$0 cluster delete shop'],
      ['In a script', '$0 cluster delete shop -n web --yes'],
    ],
    flags: () => ({
      ...clusterFlags(),
      yes: Option.Boolean('-y,--yes,--force', false, { description: 'Do not ask. It lifts no protection' }),
    }),
    operation(flags) {
      const { stdin } = flags.context;
      const asks = !flags.yes && !flags.dryRun;
      if (asks && !isTerminal(stdin))
        throw new UsageMistake('there is no terminal to confirm on: pass --yes, or see the plan with --dry-run');
      const selector = selectorOf(flags);
      return async (context) => {
        const summary = await deleteCluster(selector)(context);
        const { metadata, spec } = findCluster(context, selector).cluster;
        // A protected cluster is refused whatever the answer.
        if (asks && spec.state !== 'Deleted' && !spec.deletionProtection) await confirm(metadata, flags);
        return summary;
      };
    },
  }),
  clusters.change('protect', {
    description: 'Propose protecting a cluster from deletion',
    details: 'It can still be scaled, upgraded and edited.',
    examples: [['Protect one', '$0 cluster protect shop']],
    flags: clusterFlags,
    operation: (flags) => setProtection(selectorOf(flags), true),
  }),
  clusters.change('unprotect', {
    description: "Propose lifting a cluster's protection from deletion",
    details: 'This must be merged before the cluster can be deleted.',
    examples: [['Before deleting it', '$0 cluster unprotect shop']],
    flags: clusterFlags,
    operation: (flags) => setProtection(selectorOf(flags), false),
  }),
];
