import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import type { Resource } from '../../crds/kinds.js';
import { exportClusters } from '../../gitops/export.js';
import { viewFleet } from '../../gitops/inventory.js';
import { UsageMistake } from '../../lib/errors.js';
import { cannotWrite } from '../../lib/node/private-file.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { ReachingCommand } from '../base/live-command.js';
import { ignoredOption, namespaceOf, namespaceOption, readLocalOption } from '../input/options.js';

class ClusterExport extends ReachingCommand {
  static override paths = [['cluster', 'export']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Print a cluster and its addons as intent',
    examples: [
      ['A copy under another name', '$0 cluster export shop --as shop-staging | $0 apply -f -'],
      ['A file for each cluster', '$0 cluster export --all -o backup/'],
    ],
  });
  name = Option.String({ required: false });
  namespace = namespaceOption();
  output = Option.String('-o,--output', { description: 'A file or a folder to write to, or json to print that' });
  newName = Option.String('--as', { description: 'As a new cluster of this name, without the addresses' });
  all = Option.Boolean('--all', false, { description: 'Every cluster in the namespace, or in the fleet' });
  allNamespaces = Option.Boolean('-A,--all-namespaces', false, {
    description: 'Every cluster, whatever your default team',
  });
  includeStatus = Option.Boolean('--include-status', false, { hidden: true });
  local = readLocalOption();
  override kubeconfig = ignoredOption('--kubeconfig');
  override kubeContext = ignoredOption('--context');

  protected async run(): Promise<void> {
    const { name, newName, output } = this;
    if (this.includeStatus) throw new UsageMistake('Git holds no status: `butlerctl cluster get -o yaml` shows it');
    if (!name === !(this.all || this.allNamespaces)) throw new UsageMistake("give either a cluster's name or --all");
    if (newName && !name) throw new UsageMistake('--as is for one cluster');
    const { loaded } = await viewFleet(this.workspace(), { local: this.local, withForge: false });
    const exported = exportClusters(loaded, { name, namespace: namespaceOf(this) }, newName);
    const textOf = (resources: readonly Resource[]): string => resources.map(toYamlInOrder).join('---\n');

    // It is a copy to apply or keep, so it must be whole even where a fleet still holds a private key.
    const printer = this.printer.withKeys();
    if (output === 'json')
      return printer.text(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: exported.flat() }, null, 2));
    if (!output || output === 'yaml' || output === '-') return printer.text(textOf(exported.flat()));
    const path = resolve(this.context.cwd, output);
    try {
      if (output.endsWith('/') || (existsSync(path) && statSync(path).isDirectory())) {
        mkdirSync(path, { recursive: true });
        for (const resources of exported) {
          const { namespace, name } = resources[0]?.metadata ?? {};
          writeFileSync(join(path, `${namespace}_${encodeURIComponent(name ?? '')}.yaml`), textOf(resources));
        }
      } else writeFileSync(path, textOf(exported.flat()));
    } catch (error) {
      throw cannotWrite(output, error);
    }
    this.printer.notice(`Wrote ${output}.`);
  }
}

export const commands = [ClusterExport];
