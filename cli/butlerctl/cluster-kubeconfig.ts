import { delimiter, join, resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { ButlerError } from '../../lib/errors.js';
import type { KubeconfigEntry } from '../../gitops/kubeconfig.js';
import { UsageMistake } from '../command.js';
import { namespaceOption, selectorOf } from '../options.js';
import { ReachingCommand } from '../live-command.js';

export class ClusterKubeconfig extends ReachingCommand {
  static override paths = [['cluster', 'kubeconfig']];
  static override usage = Command.Usage({
    category: 'Live clusters',
    description: 'Get a kubeconfig for a cluster, which signs you in as yourself if the fleet has an identity provider',
    examples: [
      ['Use it with kubectl from now on', '$0 cluster kubeconfig shop --merge'],
      ["The cluster's own administrator, in a file", '$0 cluster kubeconfig shop --admin -o shop.kubeconfig'],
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
  admin = Option.Boolean('--admin', false, { description: "The cluster's admin certificate, which cannot be revoked" });

  protected async run(): Promise<void> {
    const { output = '-', merge, setContext = true } = this;
    if (this.setContext !== undefined && !merge) throw new UsageMistake('--set-context goes with --merge');
    if (!/^(true|false)$/.test(String(setContext))) throw new UsageMistake('--set-context takes true or false');
    const file = /^(-|json|yaml)$/.test(output) ? undefined : resolve(this.context.cwd, output);
    if (!file) this.format = output;
    const [fleet, { explainingKubeErrors }, { kubeconfigText, parseKubeconfig }, { mergeIntoFile, writeToFile }] =
      await Promise.all([
        this.mergedFleet(),
        import('../../management/live/locate.js'),
        import('../../gitops/kubeconfig.js'),
        import('../../management/sign-in/kubeconfig.js'),
      ]);
    const entry = await explainingKubeErrors(() => this.entry(fleet));
    if (!merge && !file) {
      const text = kubeconfigText(entry);
      return this.printer.withKeys().result(parseKubeconfig('', text), () => text);
    }
    const path = file ?? (await this.usualKubeconfig());
    const isCurrent = !merge || String(setContext) === 'true';
    await (merge ? mergeIntoFile(path, entry, isCurrent) : writeToFile(path, entry));
    await this.printer.result({ file: path, context: entry.name, isCurrent }, () =>
      merge
        ? `Added the context ${entry.name} to ${path}${isCurrent ? ', and made it current' : ''}.`
        : `Wrote ${path}.`,
    );
  }

  /** As kubectl chooses it: the first that exists, or else the last. */
  private async usualKubeconfig(): Promise<string> {
    const [{ existsSync }, { homeOf }] = await Promise.all([import('node:fs'), import('../../gitops/user-config.js')]);
    const { cwd, env } = this.context;
    const listed = (env.KUBECONFIG ?? '').split(delimiter).flatMap((path) => (path ? [resolve(cwd, path)] : []));
    return listed.find((path) => existsSync(path)) ?? listed.at(-1) ?? join(homeOf(env), '.kube', 'config');
  }

  private async entry(fleet: Fleet): Promise<KubeconfigEntry> {
    const [
      { locateCluster },
      { adminAccess, tenantAddress },
      { loginFor },
      { signedInUser },
      { primaryProvider },
      { readAuthority },
    ] = await Promise.all([
      import('../../management/live/locate.js'),
      import('../../management/live/tenant-access.js'),
      import('../../management/live/connect.js'),
      import('../../management/sign-in/kubeconfig.js'),
      import('../../constructs/identity.js'),
      import('../../lib/node/private-file.js'),
    ]);
    const { env } = this.context;
    const { client, context: managementContext } = await this.managementCluster(fleet);
    const cluster = await locateCluster(client, fleet, selectorOf(this));
    const isAdmin = this.admin || !primaryProvider(fleet.resources.all('IdentityProvider'));
    const target = [fleet.intent.settings.name, cluster.namespace, cluster.name, ...(isAdmin ? ['admin'] : [])].join(
      '/',
    );
    const names = {
      name: this.contextName || target,
      target,
      ...(this.merge && !this.kubeconfig && { managementContext }),
    };
    if (isAdmin) {
      if (this.authority)
        throw new UsageMistake('the admin kubeconfig has its own CA: leave out --certificate-authority');
      const access = await adminAccess(client, cluster);
      await this.warnOfExpiry(JSON.stringify(access));
      return { ...names, ...access };
    }
    const login = await loginFor(fleet, env);
    if (!login)
      throw new ButlerError('this kubeconfig needs you to be signed in', 'run `butlerctl login`, or pass --admin');
    const authority = await readAuthority(this.context.cwd, this.authority, '--certificate-authority');
    return {
      ...names,
      cluster: await tenantAddress(client, cluster, authority),
      user: signedInUser(login.context, env),
    };
  }

  private async warnOfExpiry(kubeconfig: string): Promise<void> {
    const [{ certificatesIn }, { expiryWarning }] = await Promise.all([
      import('../../kube/live/certificates.js'),
      import('../../management/live/cluster-certificates.js'),
    ]);
    const warnings = certificatesIn('this kubeconfig', kubeconfig, new Date()).flatMap(expiryWarning);
    for (const warning of warnings) this.printer.notice(warning);
    if (warnings.length > 0) this.printer.notice('  fix: run this again once the control plane has renewed it');
  }
}
