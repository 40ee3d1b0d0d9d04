import { resolve } from 'node:path';
import { Command, Option, type CommandClass } from 'clipanion';
import * as t from 'typanion';
import { toSeconds } from '../../lib/units.js';
import type { FleetChoice } from '../../gitops/bootstrap/fleet-site.js';
import { ButlerError } from '../../lib/errors.js';
import { ask } from '../ask.js';
import type { Bootstrapped } from '../../management/bootstrap/bootstrap.js';
import type { DestroyRequest, Doomed } from '../../management/bootstrap/destroy.js';
import type { TemporaryChoice } from '../../management/bootstrap/temporary/temporary-cluster.js';
import { ButlerCommand, formatOption, UsageMistake, type Context } from '../command.js';
import { InstallingCommand } from '../installing-command.js';
import { timeoutOption } from '../live-command.js';
import { details, table } from '../print/table.js';

const category = 'The platform';

const configOption = (description: string): string | undefined => Option.String('-c,--config', { description });

const credentialOption = (): string[] =>
  Option.Array('--credential', [], { description: "KEY=FILE: an entry of the provider's Secret. Repeat it for each" });

function credentialFiles(written: readonly string[]): Record<string, string> {
  const pairs = written.map((pair): [string, string] => {
    const [, key, path] = /^(\w+)=(.+)$/s.exec(pair) ?? [];
    // Not echoed, since it may be the credential itself.
    if (!key || !path) throw new UsageMistake('--credential takes KEY=FILE, such as password=password.txt');
    return [key, path];
  });
  return Object.fromEntries(pairs);
}

const pollSecondsIn = ({ BUTLER_POLL_SECONDS: seconds }: NodeJS.ProcessEnv): number =>
  Number(seconds) > 0 ? Number(seconds) : 2;

const machineTable = (machines: readonly Doomed[]): string =>
  table(
    ['MACHINE', 'ROLE', 'ADDRESS'],
    machines.map(({ name, role, address }) => [name, role, address]),
  );

class Bootstrap extends InstallingCommand {
  static override paths = [['bootstrap']];
  static override usage = Command.Usage({
    category,
    description: 'Make a Talos management cluster from nothing, and have it follow a fleet',
    details:
      "The config is a ClusterBootstrap with its ProviderConfig, or Go Butler's bootstrap.yaml. After any failure or interruption, the same command resumes.",
    examples: [
      ['See what it would make', '$0 bootstrap --config bootstrap.yaml --dry-run'],
      [
        'With a new fleet in an empty repository',
        '$0 bootstrap harvester -c bootstrap.yaml --credential kubeconfig=harvester.yaml --remote https://git.example.com/acme/fleet.git --git-token-file token',
      ],
      [
        'For a fleet that exists',
        '$0 bootstrap -c bootstrap.yaml --repo fleet --git-token-file token --age-key-file platform.agekey',
      ],
    ],
  });
  provider = Option.String({ required: false });
  config = configOption('The file, or - for standard input. Default: ./bootstrap.yaml, then ~/.butler/bootstrap.yaml');
  credentials = credentialOption();
  harvesterKubeconfig = Option.String('--harvester-kubeconfig', { hidden: true });
  remote = Option.String('--remote', {
    description: 'The clone URL of the fleet, or of a repository that gets a new one',
  });
  forge = Option.String('--forge', {
    description: 'For a new fleet: git, github, gitlab or gitea. Default: what the remote implies',
  });
  forgeApiUrl = Option.String('--forge-api-url', { description: "For a new fleet: the forge's API root" });
  engine = Option.String('--engine', { description: 'For a new fleet: flux or argocd. Default: flux' });
  temporary = Option.String('--temporary-cluster', {
    description: 'kind, local or existing. Default: kind, or local where that cannot run',
    validator: t.isEnum(['kind', 'local', 'existing'] as const),
  });
  kubeconfig = Option.String('--kubeconfig', { description: 'Of an existing cluster, to use as the temporary one' });
  kubeContext = Option.String('--context', { description: "The kubeconfig's context for that cluster" });
  skipCleanup = Option.Boolean('--skip-cleanup', false, { description: 'Keep the temporary cluster after success' });
  install = Option.Boolean('--install', true, {
    description: '--no-install leaves out the engine, as `restore` needs',
  });
  wait = Option.Boolean('--wait', true, { description: 'Wait for the first sync. --no-wait does not' });
  timeout = timeoutOption('How long this run may wait in all. Default: 1h');
  dryRun = Option.Boolean('--dry-run', false, { description: 'Check the config and show the machines, offline' });
  fromSource = Option.Boolean('--local', false, { hidden: true });
  repoRoot = Option.String('--repo-root', { hidden: true });

  protected async run(): Promise<void> {
    if (this.fromSource || this.repoRoot)
      throw new UsageMistake('--local and --repo-root have nothing to build: the controllers run inside butleradm');
    const files = credentialFiles([
      ...this.credentials,
      ...(this.harvesterKubeconfig ? [`kubeconfig=${this.harvesterKubeconfig}`] : []),
    ]);
    const [{ readConfig }, { PROVIDER_TYPES }, { suggest }, { printDiagnostics }] = await Promise.all([
      import('./bootstrap-config.js'),
      import('../../crds/provider-config.js'),
      import('../../lib/problem.js'),
      import('../print/diagnostics.js'),
    ]);
    const { provider, printer, environment } = this;
    if (provider && !PROVIDER_TYPES.some((type) => type === provider))
      throw new UsageMistake(`${provider} is not a provider: ${suggest(provider, [...PROVIDER_TYPES, 'destroy'])}`);
    const fleet = await this.fleetChoice();
    const config = await readConfig(this.config, this.context);
    if (provider && provider !== config.bootstrap.spec.provider)
      throw new ButlerError(`the config is for ${config.bootstrap.spec.provider}, not ${provider}`, 'make them agree');

    if (this.dryRun) {
      const { data, text, warnings } = await (
        await import('../print/bootstrap.js')
      ).preview(config, fleet, environment);
      printDiagnostics(printer, warnings);
      return printer.result(data, () => text);
    }
    const [{ bootstrap }, { Patience }] = await Promise.all([
      import('../../management/bootstrap/bootstrap.js'),
      import('../../management/bootstrap/patience.js'),
    ]);
    const result = await bootstrap(
      {
        ...{ config, fleet, credentialFiles: files, verbose: this.verbose },
        temporary: await this.temporaryChoice(),
        install: this.install ? await this.installInputs() : undefined,
        waitsForSync: this.wait,
        skipsCleanup: this.skipCleanup,
        patience: new Patience(toSeconds(this.timeout ?? '1h'), pollSecondsIn(this.context.env) * 1000),
        warn: (warnings) => printDiagnostics(printer, warnings),
      },
      environment,
    );
    await printer.result(result, () => this.describe(result));
  }

  private async fleetChoice(): Promise<FleetChoice | undefined> {
    const { remote, repo, forge, forgeApiUrl, engine } = this;
    const { cwd } = this.context;
    if (remote && repo) throw new UsageMistake('give either --remote or --repo');
    if (!remote && (forge ?? forgeApiUrl ?? engine))
      throw new UsageMistake('--forge, --forge-api-url and --engine go with --remote');
    if (!remote) return repo ? { repo: resolve(cwd, repo) } : undefined;
    if (/^(https?:\/\/[^/]*|ssh:\/\/[^/@]*:[^/@]*)@/.test(remote))
      throw new UsageMistake(
        "--remote holds a credential: leave it to Git's credential helper, and pass --git-token-file for the cluster",
      );
    const [{ fleetSettings }, { fromFlags }] = await Promise.all([
      import('../../crds/fleet-settings.js'),
      import('../flags.js'),
    ]);
    const settings = fromFlags(fleetSettings.pick({ forge: true, forgeApiUrl: true, engine: true }).partial(), [
      ['--forge', 'forge', forge],
      ['--forge-api-url', 'forgeApiUrl', forgeApiUrl],
      ['--engine', 'engine', engine],
    ]);
    return { remote: /^[^/]+:/.test(remote) ? remote : resolve(cwd, remote), ...settings };
  }

  private async temporaryChoice(): Promise<TemporaryChoice | undefined> {
    const { kubeconfig, kubeContext, temporary: type = (kubeconfig ?? kubeContext) ? 'existing' : undefined } = this;
    if (type !== 'existing') {
      if (kubeconfig ?? kubeContext)
        throw new UsageMistake('--kubeconfig and --context go with --temporary-cluster existing');
      return type && { type };
    }
    const { kubeconfigPath, loadKubeConfig } = await import('../../kube/index.js');
    const path = kubeconfigPath(kubeconfig, this.context);
    // The context is stored by name, since the current one may change between runs.
    const { currentContext } = await loadKubeConfig({ path, context: kubeContext }).catch((error: Error) => {
      throw new ButlerError(error.message, 'check --kubeconfig and --context');
    });
    return { type, kubeconfig: path, context: currentContext };
  }

  private describe({
    status,
    cluster,
    endpoint,
    followsFleet,
    machines,
    kubeconfig,
    talosconfig,
    ageKey,
  }: Bootstrapped): string {
    const next = followsFleet
      ? `butleradm status --kubeconfig ${kubeconfig}   # in a clone of the fleet, to watch the platform come up`
      : `butleradm restore --kubeconfig ${kubeconfig} …   # or \`butleradm install\`: it follows no fleet yet`;
    return [
      `The management cluster ${cluster} ${status === 'unchanged' ? 'was bootstrapped already' : 'is up'}, at ${endpoint}.`,
      machineTable(machines),
      `${details({ kubeconfig, talosconfig, 'age key': ageKey })}\nKeep a copy of these away from this machine.`,
      `Next:\n  ${next}`,
    ].join('\n\n');
  }
}

class BootstrapDestroy extends ButlerCommand {
  static override paths = [['bootstrap', 'destroy']];
  static override usage = Command.Usage({
    category,
    description: 'Delete the machines that a bootstrap made, with all their data',
    details: 'It works from ~/.butler alone, and deletes only machines that carry its mark. The fleet stays as it is.',
    examples: [
      ['See what would go', '$0 bootstrap destroy management --dry-run'],
      ['In a script', '$0 bootstrap destroy --config bootstrap.yaml --yes'],
    ],
  });
  name = Option.String({ required: false });
  config = configOption('The file that names the cluster');
  credentials = credentialOption();
  providerConfig = Option.String('--provider-config', {
    description: 'A file with the ProviderConfig as it is now, if its address or CA has changed',
  });
  assumeGone = Option.Boolean('--assume-gone', false, {
    description: 'Go on although the machines were last seen at another site, or as another account',
  });
  yes = Option.Boolean('-y,--yes', false, { description: 'Do not ask' });
  abandonClusters = Option.Boolean('--abandon-clusters', false, {
    description: 'Go on although it manages tenant clusters',
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'List the machines, and delete none' });
  override format = formatOption();

  protected async run(): Promise<void> {
    const { stdin, env } = this.context;
    const { dryRun } = this;
    if (!this.yes && !dryRun && !('isTTY' in stdin && stdin.isTTY))
      throw new UsageMistake('there is no terminal to confirm on: pass --yes, or see the machines with --dry-run');
    const files = credentialFiles(this.credentials);
    const name = await this.clusterName();
    const { destroy } = await import('../../management/bootstrap/destroy.js');
    const machines = await destroy(
      {
        ...{ name, dryRun, credentialFiles: files, abandonsClusters: this.abandonClusters },
        providers: await this.providers(),
        assumesGone: this.assumeGone,
        pollSeconds: pollSecondsIn(env),
        confirm: (doomed) => this.confirm(name, doomed),
      },
      this.environment,
    );
    await this.printer.result({ status: dryRun ? 'planned' : 'destroyed', cluster: name, machines }, () =>
      dryRun
        ? `${machineTable(machines) || `${name} has no machine.`}\n\nDry run: nothing was deleted.`
        : `Destroyed ${name}. Its fleet and its age key were left as they are.`,
    );
  }

  private async providers(): Promise<DestroyRequest['providers']> {
    const path = this.providerConfig;
    if (path === undefined) return undefined;
    const [{ readProviderConfigs }, { readInput }] = await Promise.all([
      import('../../gitops/bootstrap/config.js'),
      import('../input.js'),
    ]);
    return readProviderConfigs(path === '-' ? '<stdin>' : path, await readInput(path, this.context));
  }

  private async clusterName(): Promise<string> {
    const [{ knownClusters }, { suggest }] = await Promise.all([
      import('../../management/bootstrap/state.js'),
      import('../../lib/problem.js'),
    ]);
    const known = knownClusters(this.context.env);
    if (this.name && this.config) throw new UsageMistake('give either a name or --config');
    const config = this.config && (await (await import('./bootstrap-config.js')).readConfig(this.config, this.context));
    const name = config ? config.bootstrap.spec.cluster.name : this.name;
    if (!name)
      throw new UsageMistake(`name the cluster${known.length > 0 ? `: ${known.join(', ')}` : ', or pass --config'}`);
    if (known.includes(name)) return name;
    throw new ButlerError(
      `~/.butler has no bootstrap of ${name}`,
      suggest(name, known, 'if it is not destroyed already, run this where it was bootstrapped'),
    );
  }

  private async confirm(name: string, machines: readonly Doomed[]): Promise<void> {
    this.printer.notice(
      machines.length > 0
        ? `This deletes the machines of ${name}, with all data on them:\n${machineTable(machines)}`
        : `${name} has no machine left. This removes its state.`,
    );
    if (this.yes || (await ask('Type its name to go on: ', this.context)) === name) return;
    throw new ButlerError(`the answer was not ${name}, so nothing was deleted`, 'run it again, or pass --yes');
  }
}

export const bootstrapCommands: CommandClass<Context>[] = [Bootstrap, BootstrapDestroy];
