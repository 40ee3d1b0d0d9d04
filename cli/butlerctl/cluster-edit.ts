import { Option } from 'clipanion';
import { version } from '../../crds/fields.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { editClusterFile, together } from '../../gitops/operations/edit-cluster.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { clusterFlags, clusters } from '../base/cluster-command.js';
import { EXIT } from '../context.js';
import { EditorSession } from '../input/editor.js';
import { fromFlag, poolFromFlags } from '../input/flags.js';
import { selectorOf } from '../input/options.js';
import { countFlag, inputsOf, optionsOf, textFlag, type FieldFlags } from '../input/spec-flags.js';

const WORKER_FIELDS = {
  replicas: countFlag('--workers-replicas', 'Machines in the pool'),
  cpu: countFlag('--workers-cpu', 'Virtual CPUs of each machine'),
  memory: textFlag('--workers-memory', 'Memory of each machine, in GiB unless it has a unit', (size) =>
    size.replace(/^\d+$/, '$&Gi'),
  ),
} satisfies FieldFlags<MachinePool>;

export const commands = [
  clusters.change('edit', {
    description: "Open a cluster's file in your editor, and propose the result",
    examples: [
      ['In $EDITOR', '$0 cluster edit shop'],
      ['Without an editor', '$0 cluster edit shop --workers-replicas 5 --workers-memory 16'],
    ],
    flags: () => ({
      ...clusterFlags(),
      pool: Option.String('--pool', { description: 'The pool that the --workers flags are for' }),
      ...optionsOf(WORKER_FIELDS),
      version: Option.String('--kubernetes-version,--k8s-version', { description: 'A newer Kubernetes version' }),
      editor: new EditorSession(),
    }),
    operation(flags) {
      const { pool, editor, context } = flags;
      const selector = selectorOf(flags);
      const { name, ...shape } = poolFromFlags([
        ['--pool', 'name', pool ?? 'default'],
        ...inputsOf(WORKER_FIELDS, flags),
      ]);
      const operations = [
        ...(Object.keys(shape).length > 0 ? [scaleCluster({ ...shape, ...selector, pool })] : []),
        ...(flags.version ? [upgradeCluster(selector, fromFlag(version, '--kubernetes-version', flags.version))] : []),
      ];
      if (operations.length > 0) return together(operations);
      return editClusterFile(selector, (text, path) => Promise.resolve(editor.edit(text, path, context.env)));
    },
    after({ editor, dryRun, printer }, exitCode) {
      if (exitCode === EXIT.done && !dryRun) editor.discard();
      if (editor.savedAt)
        printer.notice(`Your edit is kept in ${editor.savedAt}. Propose it with \`butlerctl apply -f\`.`);
    },
  }),
];
