import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { EXIT } from '../command.js';
import type { EditorSession } from '../editor.js';
import { countOption, namespaceOption, selectorOf } from '../options.js';

export class ClusterEdit extends ChangeCommand {
  static override paths = [['cluster', 'edit']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: "Open a cluster's file in your editor, and propose the result",
    examples: [
      ['In $EDITOR', '$0 cluster edit shop'],
      ['Without an editor', '$0 cluster edit shop --workers-replicas 5 --workers-memory 16'],
    ],
  });
  name = Option.String();
  namespace = namespaceOption();
  pool = Option.String('--pool', { description: 'The pool that the --workers flags are for' });
  replicas = countOption('--workers-replicas', 'Machines in the pool');
  cpu = countOption('--workers-cpu', 'Virtual CPUs of each machine');
  memory = Option.String('--workers-memory', { description: 'Memory of each machine, in GiB unless it has a unit' });
  version = Option.String('--kubernetes-version,--k8s-version', { description: 'A newer Kubernetes version' });
  private editor?: EditorSession;

  private async fromFlags(): Promise<Operation[]> {
    const [{ scaleCluster }, { upgradeCluster }, { version }, { fromFlags, poolFromFlags }] = await Promise.all([
      import('../../gitops/operations/pools.js'),
      import('../../gitops/operations/upgrade.js'),
      import('../../crds/fields.js'),
      import('../flags.js'),
    ]);
    const { name, ...shape } = poolFromFlags([
      ['--pool', 'name', this.pool ?? 'default'],
      ['--workers-replicas', 'replicas', this.replicas],
      ['--workers-cpu', 'cpu', this.cpu],
      ['--workers-memory', 'memory', this.memory?.replace(/^\d+$/, '$&Gi')],
    ]);
    const selector = selectorOf(this);
    return [
      ...(Object.keys(shape).length > 0 ? [scaleCluster({ ...shape, ...selector, pool: this.pool })] : []),
      ...(this.version
        ? [upgradeCluster(selector, fromFlags(version, [['--kubernetes-version', '', this.version]]))]
        : []),
    ];
  }

  protected async operation(): Promise<Operation> {
    const [{ editClusterFile, together }, { EditorSession }] = await Promise.all([
      import('../../gitops/operations/edit-cluster.js'),
      import('../editor.js'),
    ]);
    const operations = await this.fromFlags();
    if (operations.length > 0) return together(operations);
    const editor = (this.editor = new EditorSession(this.context.env));
    return editClusterFile(selectorOf(this), (text, path) => Promise.resolve(editor.edit(text, path)));
  }

  override async execute(): Promise<number> {
    const code = await super.execute();
    if (code === EXIT.done && !this.dryRun) this.editor?.discard();
    if (this.editor?.savedAt)
      this.printer.notice(`Your edit is kept in ${this.editor.savedAt}. Propose it with \`butlerctl apply -f\`.`);
    return code;
  }
}
