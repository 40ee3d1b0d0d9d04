import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { kubeconfigText, parseKubeconfig } from '../../gitops/kubeconfig.js';
import { UsageMistake } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import { explainingKubeErrors } from '../../management/live/locate.js';
import { tenantKubeconfig } from '../../management/live/tenant-kubeconfig.js';
import { mergeIntoFile, usualKubeconfig, writeToFile } from '../../management/sign-in/kubeconfig.js';
import { ReachingCommand } from '../base/live-command.js';
import { namespaceOption, selectorOf, ttlOption } from '../input/options.js';

class ClusterKubeconfig extends ReachingCommand {
  static override paths = [['cluster', 'kubeconfig']];
  static override usage = Command.Usage({
    category: 'Live clusters',
    description: 'Get a kubeconfig for a cluster, which signs you in as yourself if the fleet has an identity provider',
    examples: [
      ['Use it with kubectl from now on', '$0 cluster kubeconfig shop --merge'],
      ['With an admin certificate for an hour, in a file', '$0 cluster kubeconfig shop --admin -o shop.kubeconfig'],
    ],
  });
  name = Option.String();
  namespace = namespaceOption();
  output = Option.String('-o,--output', { description: 'The file to write or merge into; or json, to print that' });
  merge = Option.Boolean('--merge', false, { description: 'Add it to KUBECONFIG, or else ~/.kube/config' });
  setContext = Option.String('--set-context', {
    tolerateBoolean: true,
    description: 'With --merge, make it the current context. Default: true',
  });
  contextName = Option.String('--context-name', { description: 'Default: FLEET/NAMESPACE/NAME' });
  authority = Option.String('--certificate-authority', {
    description: "A PEM file with the cluster's CA. Default: its status",
  });
  admin = Option.Boolean('--admin', false, { description: 'Put an admin certificate in it, made out to you' });
  ttl = ttlOption('How long that certificate lasts, from 10m to 1d. Default: 1h');

  protected async run(): Promise<void> {
    const { output = '-', merge, setContext = true } = this;
    if (this.setContext !== undefined && !merge) throw new UsageMistake('--set-context goes with --merge');
    if (!/^(true|false)$/.test(String(setContext))) throw new UsageMistake('--set-context takes true or false');
    const file = /^(-|json|yaml)$/.test(output) ? undefined : resolve(this.context.cwd, output);
    if (!file) this.format = output;
    const { admin, authority, contextName } = this;
    const request = {
      cluster: selectorOf(this),
      admin,
      seconds: this.ttl === undefined ? undefined : toSeconds(this.ttl),
      authority,
      contextName,
      remembersContext: merge && !this.kubeconfig,
    };
    const fleet = await this.mergedFleet();
    const entry = await explainingKubeErrors(() =>
      tenantKubeconfig(fleet, request, this.connectOptions, this.environment.notify),
    );
    if (!merge && !file) {
      const text = kubeconfigText(entry);
      return this.printer.withKeys().result(parseKubeconfig('', text), () => text);
    }
    const path = file ?? usualKubeconfig(this.context);
    const isCurrent = !merge || String(setContext) === 'true';
    await (merge ? mergeIntoFile(path, entry, isCurrent) : writeToFile(path, entry));
    this.printer.result({ file: path, context: entry.name, isCurrent }, () =>
      merge
        ? `Added the context ${entry.name} to ${path}${isCurrent ? ', and made it current' : ''}.`
        : `Wrote ${path}.`,
    );
  }
}

export const commands = [ClusterKubeconfig];
