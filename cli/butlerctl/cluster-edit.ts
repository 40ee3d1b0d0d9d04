import { Command, Option } from 'clipanion';
import { version } from '../../crds/fields.js';
import { editClusterFile, together } from '../../gitops/operations/edit-cluster.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { ChangeCommand } from '../base/change-command.js';
import { EXIT } from '../context.js';
import { EditorSession } from '../input/editor.js';
import { fromFlag, poolFromFlags } from '../input/flags.js';
import { countOption, namespaceOption, selectorOf } from '../input/options.js';

class ClusterEdit extends ChangeCommand {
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

  private fromFlags(): Operation[] {
    const { name, ...shape } = poolFromFlags([
      ['--pool', 'name', this.pool ?? 'default'],
      ['--workers-replicas', 'replicas', this.replicas],
      ['--workers-cpu', 'cpu', this.cpu],
      ['--workers-memory', 'memory', this.memory?.replace(/^\d+$/, '$&Gi')],
    ]);
    const selector = selectorOf(this);
    return [
      ...(Object.keys(shape).length > 0 ? [scaleCluster({ ...shape, ...selector, pool: this.pool })] : []),
      ...(this.version ? [upgradeCluster(selector, fromFlag(version, '--kubernetes-version', this.version))] : []),
    ];
  }

  protected operation(): Operation {
    const operations = this.fromFlags();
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

export const commands = [ClusterEdit];
