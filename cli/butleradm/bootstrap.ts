import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { fleetSettings } from '../../crds/fleet-settings.js';
import { PROVIDER_TYPES } from '../../crds/provider-config.js';
import type { FleetChoice } from '../../gitops/bootstrap/fleet-site.js';
import { kubeconfigPath } from '../../kube/index.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import { toSeconds } from '../../lib/units.js';
import { bootstrap } from '../../management/bootstrap/bootstrap.js';
import { Deadline } from '../../management/bootstrap/deadline.js';
import { preview } from '../../management/bootstrap/preview.js';
import { existingChoice } from '../../management/bootstrap/temporary/existing.js';
import type { TemporaryChoice } from '../../management/bootstrap/temporary/temporary-cluster.js';
import { InstallingCommand } from '../base/installing-command.js';
import { credentialFiles } from '../input/files.js';
import { fromFlags } from '../input/flags.js';
import { timeoutOption } from '../input/options.js';
import { describeBootstrapped, describePreview } from '../print/bootstrap.js';
import { printDiagnostics } from '../print/diagnostics.js';
import { configOption, credentialOption, pollSecondsIn, readConfig } from './bootstrap-config.js';

class Bootstrap extends InstallingCommand {
  static override paths = [['bootstrap']];
  static override usage = Command.Usage({
    category: 'The platform',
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
    const { provider, printer, environment } = this;
    if (provider && !PROVIDER_TYPES.some((type) => type === provider))
      throw new UsageMistake(`${provider} is not a provider: ${suggest(provider, [...PROVIDER_TYPES, 'destroy'])}`);
    const fleet = this.fleetChoice();
    const config = await readConfig(this.config, this.context);
    if (provider && provider !== config.bootstrap.spec.provider)
      throw new ButlerError(`the config is for ${config.bootstrap.spec.provider}, not ${provider}`, 'make them agree');

    if (this.dryRun) {
      const planned = await preview(config, fleet, environment);
      printDiagnostics(printer, planned.warnings);
      return printer.result(planned.data, () => describePreview(planned));
    }
    const result = await bootstrap(
      {
        ...{ config, fleet, credentialFiles: files, verbose: this.verbose },
        temporary: await this.temporaryChoice(),
        install: this.install ? await this.installInputs() : undefined,
        waitsForSync: this.wait,
        skipsCleanup: this.skipCleanup,
        deadline: new Deadline(toSeconds(this.timeout ?? '1h'), pollSecondsIn(this.context.env) * 1000),
        warn: (warnings) => printDiagnostics(printer, warnings),
      },
      environment,
    );
    printer.result(result, () => describeBootstrapped(result));
  }

  private fleetChoice(): FleetChoice | undefined {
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
    return existingChoice(kubeconfigPath(kubeconfig, this.context), kubeContext);
  }
}

export const commands = [Bootstrap];
