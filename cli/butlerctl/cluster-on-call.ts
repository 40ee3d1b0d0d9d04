import { Option } from 'clipanion';
import { replaceMachine, restartPool, setPaused } from '../../gitops/operations/interventions.js';
import { placeOf, selectOne } from '../../gitops/operations/find.js';
import { reachWith } from '../../management/live/connect.js';
import { inventoryOf, viewFleet } from '../../gitops/inventory.js';
import type { Diagnosis } from '../../kube/stuck.js';
import { diagnose } from '../../management/live/diagnose.js';
import { explainingKubeErrors } from '../../management/live/locate.js';
import { replaceLiveMachine } from '../../management/live/replace-machine.js';
import { clusterFlags } from '../base/cluster-command.js';
import { LiveCommand } from '../base/live-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { EXIT } from '../context.js';
import { selectorOf } from '../input/options.js';
import { details, tableOf } from '../print/table.js';

const onCall = new ResourceCommands('cluster', 'On call');

function describeDiagnosis({ links, cause }: Diagnosis): string {
  const chain = tableOf(links, {
    LINK: ({ link }) => link,
    STATE: ({ state }) => state,
    MESSAGE: ({ message }) => message,
  });
  if (!cause) return `${chain}\n\nNothing is stuck.`;
  const label = cause.state === 'broken' ? 'Broken' : 'Waiting for';
  return `${chain}\n\n${details({ [label]: cause.link, Because: cause.message, Event: cause.event, 'To do': cause.help })}`;
}

export const commands = [
  onCall.command(
    LiveCommand,
    'diagnose',
    {
      description: 'Find why a cluster is stuck. Fails if a link is broken',
      details:
        'It follows the chain from the commit to the engine, the control plane, the machines, the Nodes and the addons.',
      examples: [['Name the first broken link, and what to do', '$0 cluster diagnose shop']],
      flags: clusterFlags,
    },
    async (given) => {
      const view = await viewFleet(given.workspace());
      const entry = selectOne(await inventoryOf(view), ({ cluster }) => placeOf(cluster), selectorOf(given));
      const diagnosis = await explainingKubeErrors(() => diagnose(view, entry, reachWith(given.connectOptions)));
      given.printer.result(diagnosis, () => describeDiagnosis(diagnosis));
      return diagnosis.cause?.state === 'broken' ? EXIT.failed : EXIT.done;
    },
  ),
  onCall.change('pause', {
    description: "Propose that nothing changes or repairs a cluster's machines, control plane and addons",
    details: 'Its workloads run on, changes of access still take effect, and rollouts skip it.',
    examples: [['Until it has taken effect', '$0 cluster pause shop --wait']],
    flags: clusterFlags,
    operation: (flags) => setPaused(selectorOf(flags), true),
  }),
  onCall.change('resume', {
    description: 'Propose ending a pause. The plan tells all that was merged meanwhile',
    examples: [['See what has been waiting', '$0 cluster resume shop --dry-run']],
    flags: clusterFlags,
    operation: (flags) => setPaused(selectorOf(flags), false),
  }),
  onCall.change('restart', {
    description: 'Propose replacing every machine of a pool, at the pace of its rollout settings',
    examples: [['One pool', '$0 cluster restart shop --pool default']],
    flags: () => ({
      ...clusterFlags(),
      pool: Option.String('--pool', { description: 'A pool, or control-plane. Default: the only pool of workers' }),
    }),
    operation: (flags) => restartPool(selectorOf(flags), flags.pool, new Date()),
  }),
  onCall.change('machine replace', {
    description: 'Propose draining one machine, and making another in its place',
    examples: [["By its name, or by its Node's", '$0 cluster machine replace shop shop-default-7d9fk-x2k4p']],
    flags: () => ({
      ...clusterFlags(),
      machine: Option.String(),
      pool: Option.String('--pool', {
        description: "The machine's pool. Only for when you cannot look the machine up",
      }),
    }),
    operation: (flags) =>
      flags.pool
        ? replaceMachine(selectorOf(flags), { machine: flags.machine, pool: flags.pool }, new Date())
        : replaceLiveMachine(selectorOf(flags), flags.machine, reachWith(flags.connectOptions)),
  }),
];
