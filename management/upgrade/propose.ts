import { resolve } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import { CommitTree } from '../../gitops/git/commit-tree.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { sourceOfThisTool } from '../../gitops/init/tool-source.js';
import type { Snapshot } from '../../gitops/layout.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { readReleaseFile } from '../../gitops/releases/release-file.js';
import { skippedCheck, type Check } from '../../gitops/upgrade/checklist.js';
import { definitionsBeforeUpgrade } from '../../gitops/upgrade/history.js';
import { rollBack } from '../../gitops/upgrade/rollback.js';
import { upgradeButler } from '../../gitops/upgrade/upgrade.js';
import { WorkingTree } from '../../gitops/working-tree.js';
import type { Environment, Workspace } from '../../gitops/workspace.js';
import type { KubeClient } from '../../kube/index.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { withoutV } from '../../lib/units.js';
import { readFileOrUrl } from '../install/download.js';
import { connect, OutOfReach, type ConnectOptions } from '../live/connect.js';
import { explainingKubeErrors } from '../live/locate.js';
import { checkReadiness, LIVE_CHECKS } from './readiness.js';

export interface UpgradeChoice {
  /** A manifest's file or HTTPS URL, or a version. @default this tool's release */
  readonly release?: string;
  readonly toolSource?: string;
  /** The names of live checks to leave out. */
  readonly skipped: readonly string[];
  /** It edits the working tree. */
  readonly local?: boolean;
  readonly connectOptions: ConnectOptions;
}

async function chosenRelease(
  release: string | undefined,
  environment: Environment,
): Promise<ReleaseManifest | string | undefined> {
  if (release === undefined) return undefined;
  if (/^v?\d+\.\d+\.\d+(-[\w.-]+)?$/.test(release) && !/\.(ya?ml|json)$/.test(release)) return withoutV(release);
  if (release.startsWith('oci://')) throw new UsageMistake('--release takes a file, an HTTPS URL or a version');
  const { text } = await readFileOrUrl(release, environment, 'give --release a file, an HTTPS URL or a version');
  return readReleaseFile(withoutCredentials(release), text);
}

async function repositoryRoot(workspace: Workspace, { intent }: Fleet, local?: boolean): Promise<Snapshot> {
  if (local) {
    return new WorkingTree(resolve(workspace.root, intent.settings.path?.replace(/[^/]+/g, '..') ?? '.'));
  }
  const { git, commit } = await (await workspace.repository()).base();
  return new CommitTree(git, commit, '');
}

/** A fleet without a ButlerInstallation may have no management cluster at all. */
async function liveChecks(
  fleet: Fleet,
  release: ReleaseManifest,
  { skipped, connectOptions }: UpgradeChoice,
  { notify }: Environment,
): Promise<Check[]> {
  const isOptional = !fleet.installation && !connectOptions.kubeconfig && !connectOptions.context;
  const reach = async (): Promise<KubeClient> => (await connect(fleet, { ...connectOptions, isOptional })).client;
  try {
    return await explainingKubeErrors(() => checkReadiness(reach, fleet, release, skipped));
  } catch (error) {
    if (!(error instanceof OutOfReach)) throw error;
    if (!isOptional) throw new ButlerError(error.message, `${error.help}; or go without it: --skip-check live`);
    notify(`No live checks: ${error.message}`);
    return LIVE_CHECKS.map((name) => skippedCheck(name, 'the management cluster is out of reach'));
  }
}

/** The change that moves the fleet to a release, once the checks before an upgrade pass. */
export async function upgradeOf(workspace: Workspace, choice: UpgradeChoice): Promise<Operation> {
  const { environment } = workspace;
  return upgradeButler({
    release: await chosenRelease(choice.release, environment),
    toolSources: { chosen: choice.toolSource, own: await sourceOfThisTool(environment.env) },
    repository: (fleet) => repositoryRoot(workspace, fleet, choice.local),
    liveChecks: (fleet, release) => liveChecks(fleet, release, choice, environment),
    staysInFolder: choice.local,
  });
}

/** The next step of undoing the last upgrade. */
export async function rollbackOf(workspace: Workspace): Promise<Operation> {
  const repository = await workspace.findRepository();
  return rollBack({ definitionsAt: async (version) => repository && definitionsBeforeUpgrade(repository, version) });
}
