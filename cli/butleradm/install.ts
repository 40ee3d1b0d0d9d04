import { Command, Option } from 'clipanion';
import type { KubeClient } from '../../kube/index.js';
import { toSeconds } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { asAdministrator } from '../administrator.js';
import { UsageMistake } from '../command.js';
import type { InstallPlan } from '../../management/install/plan.js';
import { InstallingCommand } from '../installing-command.js';
import { kubeContextOption, timeoutOption } from '../live-command.js';

export class Install extends InstallingCommand {
  static override paths = [['install']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: "Make an existing cluster the fleet's management cluster. Safe to repeat",
    examples: [
      ['Over HTTPS', '$0 install --context prod --git-token-file token --age-key-file platform.agekey'],
      ['Over SSH', '$0 install --context prod --ssh-key-file deploy-key --known-hosts-file known_hosts'],
      ['Without the internet', '$0 install --context prod --git-token-file token --engine-manifests install.yaml'],
    ],
  });
  kubeconfig = Option.String('--kubeconfig', {
    description: "An administrator's. Default: KUBECONFIG, ~/.kube/config",
  });
  kubeContext = kubeContextOption();
  hasMoved = Option.Boolean('--moved', false, { description: 'The fleet has moved to another URL, branch or folder' });
  rebuilds = Option.Boolean('--build-clusters', false, {
    description: "The fleet's clusters run nowhere, though it names a management cluster: build them all here",
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Make every check, and change nothing' });
  wait = Option.Boolean('--wait', true, { description: 'Wait for the first sync. --no-wait does not' });
  timeout = timeoutOption('How long to wait. Default: 10m');

  protected async run(): Promise<void> {
    if (this.timeout && !this.wait) throw new UsageMistake('--timeout has no effect with --no-wait');
    const inputs = { ...(await this.installInputs()), hasMoved: this.hasMoved };
    const [{ planInstall }, { KubeClient }, { byKubeconfig, OutOfReach }] = await Promise.all([
      import('../../management/install/plan.js'),
      import('../../kube/index.js'),
      import('../../management/live/connect.js'),
    ]);
    const plan = await planInstall(await this.workspace(), inputs);
    const { cwd, env } = this.context;
    const { kubeconfig, kubeContext: context } = this;
    const { source } = await byKubeconfig(plan.fleet, { cwd, env, kubeconfig, context }).catch((error: unknown) => {
      // Its advice is to sign in, which takes an installed cluster.
      throw error instanceof OutOfReach
        ? new ButlerError(error.message, "name an administrator's kubeconfig with --kubeconfig and --context")
        : error;
    });
    await asAdministrator(async () => this.install(await KubeClient.load(source), plan));
  }

  private async install(client: KubeClient, plan: InstallPlan): Promise<void> {
    const { checkInstall, installEngine, startSync, waitForSync } = await import('../../management/install/install.js');
    const { isBeingRestored } = await import('../../kube/live/recovery-records.js');
    // Syncing now would build every cluster that is not restored yet a second time.
    if (await isBeingRestored(client))
      throw new ButlerError(`${client.server} is partly restored from a backup`, 'run `butleradm restore` again');
    if (!this.rebuilds) await (await import('../../management/install/target.js')).requireNoPredecessor(client, plan.fleet);
    const { settings, installer, git } = plan;
    const { server } = client;
    const about = { fleet: settings.name, server, repository: git.url, branch: settings.baseBranch };
    const engineAt = (version?: string): string => [installer.title, version].filter(Boolean).join(' ');
    const source = `${settings.baseBranch} of ${git.url}`;
    if (this.dryRun) {
      const { objects, version } = await checkInstall(client, plan);
      const engine = { type: settings.engine, version, action: objects.length > 0 ? 'applied' : 'kept' };
      return this.printer.result(
        { status: 'planned', ...about, engine },
        () =>
          `${server} would ${objects.length > 0 ? 'get' : 'keep'} ${engineAt(version)}, and follow ${source}.\nDry run: nothing was changed.`,
      );
    }
    this.printer.notice(`Installing the fleet ${settings.name} on ${server}.`);
    const { missingKeys, ...engine } = await installEngine(client, plan);
    await startSync(client, plan);
    const timeoutSeconds = toSeconds(this.timeout ?? '10m');
    const revision = this.wait ? await waitForSync(client, plan, { timeoutSeconds }) : undefined;
    const status = revision ? 'synced' : 'installed';
    await this.printer.result(
      { status, ...about, revision, engine: { type: settings.engine, ...engine }, missingKeys },
      () =>
        `${engineAt(engine.version)} on ${server} follows ${source}${revision ? `, now at ${revision.slice(0, 12)}` : ''}.\nWatch the platform come up with: butleradm status`,
    );
  }
}
