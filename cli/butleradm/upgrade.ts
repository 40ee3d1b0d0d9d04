import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option, type CommandClass } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import type { KubeClient } from '../../kube/index.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import { toSeconds, withoutV } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import type { Snapshot } from '../../gitops/layout.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import type { Check } from '../../gitops/upgrade/checklist.js';
import type { Workspace } from '../../gitops/workspace.js';
import { ChangeCommand } from '../change-command.js';
import { EXIT, UsageMistake, type Context } from '../command.js';
import { LiveCommand, timeoutOption } from '../live-command.js';
import { LIVE_CHECKS } from '../../management/upgrade/check-names.js';

const category = 'The platform';
const RECHECK_MS = 5000;

const allPass = (checks: readonly Check[]): boolean => checks.every(({ state }) => state !== 'failed');

/** Checks what is merged, until all passes or the deadline has come. */
async function verify(
  workspace: Workspace,
  reach: (fleet: Fleet) => Promise<{ client: KubeClient }>,
  deadline: number,
): Promise<{ version?: string; checks: Check[] }> {
  const [{ viewFleet }, { verifyUpgrade }, { explainingKubeErrors }, { requireValid }] = await Promise.all([
    import('../../gitops/inventory.js'),
    import('../../management/upgrade/verify.js'),
    import('../../management/live/locate.js'),
    import('../../gitops/diagnostic.js'),
  ]);
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  requireValid(loaded.diagnostics, 'There is nothing to verify against.');
  const { client } = await reach(loaded.fleet);
  for (let said: string | undefined; ; await sleep(Math.min(RECHECK_MS, deadline - Date.now()))) {
    const checks = await explainingKubeErrors(() => verifyUpgrade(client, loaded.fleet, snapshot));
    const failed = checks.find(({ state }) => state === 'failed');
    if (!failed || Date.now() >= deadline) return { version: loaded.fleet.installation?.spec.version, checks };
    const waiting = `Waiting for ${failed.subject}: ${failed.message}`;
    if (waiting !== said) workspace.environment.notify((said = waiting));
  }
}

class Upgrade extends ChangeCommand {
  static override paths = [['upgrade']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a release of Butler, and move the fleet to this tool',
    examples: [
      ["To this tool's release", '$0 upgrade'],
      ['To the release in a manifest', '$0 upgrade --release release-0.3.0.yaml'],
      ['Without a fresh backup', '$0 upgrade --skip-check backup'],
    ],
  });
  release = Option.String('--release', {
    description: "A release manifest's file or HTTPS URL, or a version that is known. Default: this tool's",
  });
  toolSource = Option.String('--tool-source', { description: 'Where CI and others install this tool from' });
  skipChecks = Option.Array('--skip-check', [], {
    description: `${LIVE_CHECKS.join(', ')}, or live for all of these. The pull request says so`,
  });
  private readonly startedAt = Date.now();

  protected async operation(findWorkspace: () => Promise<Workspace>): Promise<Operation> {
    const skipped = this.skipChecks.flatMap((each) => (each === 'live' ? LIVE_CHECKS : each.split(',')));
    const unknown = skipped.find((name) => !LIVE_CHECKS.some((each) => each === name));
    if (unknown !== undefined)
      throw new UsageMistake(`--skip-check takes ${LIVE_CHECKS.join(', ')} or live, not ${unknown}`);
    const [{ upgradeButler }, { sourceOfThisTool }, workspace] = await Promise.all([
      import('../../gitops/upgrade/upgrade.js'),
      import('../../gitops/init/tool-source.js'),
      findWorkspace(),
    ]);
    return upgradeButler({
      release: await this.chosenRelease(),
      toolSources: { chosen: this.toolSource, own: await sourceOfThisTool(this.context.env) },
      repository: (fleet) => this.repositoryRoot(workspace, fleet),
      liveChecks: (fleet, release) => this.liveChecks(fleet, release, skipped),
      staysInFolder: this.local,
    });
  }

  private async chosenRelease(): Promise<ReleaseManifest | string | undefined> {
    const { release } = this;
    if (release === undefined) return undefined;
    if (/^v?\d+\.\d+\.\d+(-[\w.-]+)?$/.test(release) && !/\.(ya?ml|json)$/.test(release)) return withoutV(release);
    if (release.startsWith('oci://')) throw new UsageMistake('--release takes a file, an HTTPS URL or a version');
    const [{ readFileOrUrl }, { readReleaseFile }, { withoutCredentials }] = await Promise.all([
      import('../../management/install/download.js'),
      import('../../gitops/releases/release-file.js'),
      import('../../gitops/git/git.js'),
    ]);
    const text = await readFileOrUrl(release, this.context, 'give --release a file, an HTTPS URL or a version');
    return readReleaseFile(withoutCredentials(release), text);
  }

  private async repositoryRoot(workspace: Workspace, { intent }: Fleet): Promise<Snapshot> {
    if (this.local) {
      const { WorkingTree } = await import('../../gitops/working-tree.js');
      return new WorkingTree(resolve(workspace.root, intent.settings.path?.replace(/[^/]+/g, '..') ?? '.'));
    }
    const { CommitTree } = await import('../../gitops/git/commit-tree.js');
    const { git, commit } = await (await workspace.repository()).base();
    return new CommitTree(git, commit, '');
  }

  /** A fleet without a ButlerInstallation may have no management cluster at all. */
  private async liveChecks(fleet: Fleet, release: ReleaseManifest, skipped: readonly string[]): Promise<Check[]> {
    const [{ checkReadiness }, { skippedCheck }, { OutOfReach }, { explainingKubeErrors }] = await Promise.all([
      import('../../management/upgrade/readiness.js'),
      import('../../gitops/upgrade/checklist.js'),
      import('../../management/live/connect.js'),
      import('../../management/live/locate.js'),
    ]);
    const isOptional = !fleet.installation && !this.kubeconfig && !this.kubeContext;
    const reach = async (): Promise<KubeClient> => (await this.managementCluster(fleet, { isOptional })).client;
    try {
      return await explainingKubeErrors(() => checkReadiness(reach, fleet, release, skipped));
    } catch (error) {
      if (!(error instanceof OutOfReach)) throw error;
      if (!isOptional) throw new ButlerError(error.message, `${error.help}; or go without it: --skip-check live`);
      this.printer.notice(`No live checks: ${error.message}`);
      return LIVE_CHECKS.map((name) => skippedCheck(name, 'the management cluster is out of reach'));
    }
  }

  protected override async follow(outcome: Outcome): Promise<void> {
    await super.follow(outcome);
    const deadline = this.startedAt + toSeconds(this.timeout ?? '1h') * 1000;
    const { checks } = await verify(await this.workspace(), (fleet) => this.managementCluster(fleet), deadline);
    this.printer.notice((await import('../../gitops/upgrade/checklist.js')).describeChecks(checks).join('\n'));
    if (!allPass(checks))
      throw new ButlerError('the upgrade has not finished', 'follow it with `butleradm upgrade verify`');
  }
}

class UpgradeVerify extends LiveCommand {
  static override paths = [['upgrade', 'verify']];
  static override usage = Command.Usage({
    category,
    description: 'Check that the merged release runs, and that clusters are healthy. Fails if not',
    examples: [
      ['Now', '$0 upgrade verify'],
      ['While it rolls out', '$0 upgrade verify --timeout 20m'],
    ],
  });
  timeout = timeoutOption('Keep checking for this long. Default: check once');

  protected async run(): Promise<number> {
    const deadline = Date.now() + toSeconds(this.timeout ?? '0s') * 1000;
    const { version, checks } = await verify(
      await this.workspace(),
      (fleet) => this.managementCluster(fleet),
      deadline,
    );
    const { describeChecks } = await import('../../gitops/upgrade/checklist.js');
    const healthy = allPass(checks);
    await this.printer.result({ version, healthy, checks }, () => describeChecks(checks).join('\n'));
    return healthy ? EXIT.done : EXIT.failed;
  }
}

class Rollback extends ChangeCommand {
  static override paths = [['rollback']];
  static override usage = Command.Usage({
    category,
    description: 'Propose the next step of undoing the last upgrade. Run it again after each merge',
    examples: [
      ['See the steps, and what cannot go back', '$0 rollback --dry-run'],
      ['Propose the next step', '$0 rollback'],
    ],
  });

  protected async operation(workspace: () => Promise<Workspace>): Promise<Operation> {
    const [{ rollBack }, { definitionsBeforeUpgrade }] = await Promise.all([
      import('../../gitops/upgrade/rollback.js'),
      import('../../gitops/upgrade/history.js'),
    ]);
    const repository = await (await workspace()).findRepository();
    return rollBack({ definitionsAt: async (version) => repository && definitionsBeforeUpgrade(repository, version) });
  }
}

export const upgradeCommands: CommandClass<Context>[] = [Upgrade, UpgradeVerify, Rollback];
