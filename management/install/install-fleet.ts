import type { EngineType } from '../../crds/fleet-settings.js';
import type { Workspace } from '../../gitops/workspace.js';
import { KubeClient } from '../../kube/index.js';
import { isBeingRestored } from '../../kube/live/recovery-records.js';
import { ButlerError } from '../../lib/errors.js';
import { asAdministrator } from '../administrator.js';
import { byKubeconfig, OutOfReach, type ConnectOptions } from '../live/connect.js';
import { checkInstall, installEngine, startSync, waitForSync, type InstalledEngine } from './install.js';
import { planInstall, type InstallInputs, type InstallPlan } from './plan.js';
import { requireNoPredecessor } from './target.js';
import { checkWebhook, setUpWebhook, type WebhookReport } from './webhook.js';

export interface InstallRequest extends InstallInputs {
  readonly dryRun?: boolean;
  /** The fleet names a management cluster, but its clusters run nowhere. */
  readonly buildsClusters?: boolean;
  /** How long to wait for the first sync. @default it does not wait */
  readonly waitSeconds?: number;
  /** Where the forge reaches Flux's Service webhook-receiver. @default Flux only polls */
  readonly webhookUrl?: string;
}

export interface InstallReport {
  readonly status: 'planned' | 'installed' | 'synced';
  readonly fleet: string;
  readonly server: string;
  readonly repository: string;
  readonly branch: string;
  readonly revision?: string;
  readonly engine: { readonly type: EngineType; readonly version?: string; readonly action: string };
  readonly missingKeys?: InstalledEngine['missingKeys'];
  readonly webhook?: WebhookReport;
}

async function install(
  client: KubeClient,
  workspace: Workspace,
  plan: InstallPlan,
  request: InstallRequest,
): Promise<InstallReport> {
  // Syncing now would build every cluster that is not restored yet a second time.
  if (await isBeingRestored(client))
    throw new ButlerError(`${client.server} is partly restored from a backup`, 'run `butleradm restore` again');
  if (!request.buildsClusters) await requireNoPredecessor(client, plan.fleet);
  const { settings, git, notify } = plan;
  const about = { fleet: settings.name, server: client.server, repository: git.url, branch: settings.baseBranch };
  const { webhookUrl } = request;
  const { objects, version } = await checkInstall(client, plan);
  if (webhookUrl !== undefined) await checkWebhook(client, plan, webhookUrl, objects);
  if (request.dryRun) {
    const action = objects.length > 0 ? 'applied' : 'kept';
    return { status: 'planned', ...about, engine: { type: settings.engine, version, action } };
  }
  notify(`Installing the fleet ${settings.name} on ${client.server}.`);
  const { missingKeys, ...engine } = await installEngine(client, plan, { objects, version });
  await startSync(client, plan);
  const webhook = webhookUrl === undefined ? undefined : await setUpWebhook(client, workspace, plan, webhookUrl);
  const { waitSeconds: timeoutSeconds } = request;
  const revision = timeoutSeconds === undefined ? undefined : await waitForSync(client, plan, { timeoutSeconds });
  const status = revision ? 'synced' : 'installed';
  return { status, ...about, revision, engine: { type: settings.engine, ...engine }, missingKeys, webhook };
}

/** Makes the cluster that the kubeconfig leads to the fleet's management cluster. */
export async function installFleet(
  workspace: Workspace,
  request: InstallRequest,
  options: ConnectOptions,
): Promise<InstallReport> {
  const plan = await planInstall(workspace, request);
  const { source } = await byKubeconfig(plan.fleet, options).catch((error: unknown) => {
    // Its advice is to sign in, which takes an installed cluster.
    throw error instanceof OutOfReach
      ? new ButlerError(error.message, "name an administrator's kubeconfig with --kubeconfig and --context")
      : error;
  });
  return asAdministrator(async () => install(await KubeClient.load(source), workspace, plan, request));
}
