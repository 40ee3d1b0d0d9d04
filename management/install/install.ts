// Each step converges on what it should be, so a run that was cut short is finished by the next.
import { FLEET_IDENTITY } from '../../apps/units/platform.js';
import { FLEET_SOURCE, FLUX_NAMESPACE } from '../../constructs/upstream/flux.js';
import { SECRET, UnreachableError, type KubeClient } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { poll } from '../../lib/node/retry.js';
import { apply, CONFIG_MAP, DEPLOYMENT, ensure, ensureNamespace, mergeSecret } from './cluster.js';
import {
  engineVersionOf,
  INSTALLED_BY,
  isOlder,
  requireUsable,
  shortfallOf,
  type EngineManifests,
} from './engine-manifests.js';
import { requireSshKey } from './git-access.js';
import type { SyncProgress } from './installer.js';
import type { InstallPlan } from './plan.js';
import { accessOf, checkTarget, requireSameFleet } from './target.js';

export { planInstall, type InstallInputs, type InstallPlan } from './plan.js';

const GIT_SECRET = { name: FLEET_SOURCE.name, namespace: FLUX_NAMESPACE };

export interface InstalledEngine {
  readonly version?: string;
  /** `kept`: the cluster had one that will do. */
  readonly action: 'applied' | 'kept';
  /** Secrets with age keys that the fleet needs, and the cluster lacks. */
  readonly missingKeys: readonly string[];
}

/** What to apply: nothing, where the cluster's own engine will do. One that Butler did not install is never changed. */
async function chooseEngine(client: KubeClient, plan: InstallPlan): Promise<EngineManifests> {
  const { installer, hasOwnManifests, notify } = plan;
  const { title, namespace, controller, oldestVersion } = installer;
  const { items } = await client.list(controller, { fieldSelector: `metadata.name=${controller.name}` });
  const running = items.find(({ metadata }) => metadata.namespace === namespace);
  if (!running && items[0]) {
    const message = `${title} runs in ${items[0].metadata.namespace}, and a fleet needs it in ${namespace}`;
    throw new ButlerError(message, 'move it there, or choose another cluster');
  }
  if (!running) return plan.manifests();

  const version = engineVersionOf(installer, running);
  const isOurs = getAt(running, INSTALLED_BY) !== undefined;
  const workloads = [running, ...(await client.list(DEPLOYMENT, { namespace })).items];
  if (isOurs && (hasOwnManifests || isOlder(version, oldestVersion) || shortfallOf(installer, workloads))) {
    const manifests = await plan.manifests();
    if (!isOlder(manifests.version, version)) return manifests;
    const message = `the cluster runs ${title} ${version}, which cannot go back to ${manifests.version}`;
    throw new ButlerError(
      message,
      `${hasOwnManifests ? 'leave out --engine-manifests, or give' : 'pass --engine-manifests with'} newer ones`,
    );
  }
  const help = isOurs
    ? 'pass --engine-manifests to apply it again'
    : 'put that right the way you installed it, as docs/concepts/engines.md says';
  requireUsable(installer, workloads, 'in the cluster', help);
  if (hasOwnManifests) notify(`Butler did not install this cluster's ${title}, so --engine-manifests is not applied.`);
  return { objects: [], version };
}

/** Makes every refusal that `installEngine` would, and writes nothing. */
export async function checkInstall(client: KubeClient, plan: InstallPlan): Promise<EngineManifests> {
  await checkTarget(client, plan);
  const git = await accessOf(client, plan);
  if (!getAt(await client.get(SECRET, GIT_SECRET), ['data', 'identity'])) requireSshKey(git);
  const engine = await chooseEngine(client, plan);
  const { title, oldestVersion } = plan.installer;
  if (!engine.version) plan.notify(`Its image does not tell ${title}'s version. It must be ${oldestVersion} or later.`);
  return engine;
}

/** The first write, so that a half-installed cluster is already refused to other fleets. */
async function claim(client: KubeClient, name: string): Promise<void> {
  await ensureNamespace(client, FLEET_IDENTITY.namespace);
  await ensure(client, { ...CONFIG_MAP, metadata: FLEET_IDENTITY, data: { name } });
  await requireSameFleet(client, name);
}

/** What is not given stays as it is. Flux's source controller reads the repository under every engine. */
async function storeKeys(client: KubeClient, { git, ageKeys }: InstallPlan): Promise<void> {
  const { token, username, sshKey, knownHosts, ca } = git;
  const unused = token || sshKey ? null : undefined;
  await ensureNamespace(client, FLUX_NAMESPACE);
  await mergeSecret(client, GIT_SECRET, {
    username: username ?? unused,
    password: token ?? unused,
    bearerToken: unused,
    identity: sshKey ?? unused,
    known_hosts: knownHosts ?? unused,
    'ca.crt': ca,
  });
  for (const { secret, recipient, identity } of ageKeys)
    await mergeSecret(client, secret, { [`${recipient.slice(0, 62)}.agekey`]: `${identity}\n` });
}

async function runShards(client: KubeClient, { installer, fleet, notify }: InstallPlan): Promise<void> {
  const { shards, controller, namespace, title } = installer;
  const count = fleet.installation?.spec.syncShards;
  if (getAt(await client.get(controller, { name: controller.name, namespace }), INSTALLED_BY) !== undefined)
    await shards?.run(client, count);
  else if (count) notify(`Butler did not install this cluster's ${title}, so its shards are yours to run.`);
}

/** Claims the cluster for the fleet, and gives it the engine and its keys. Nothing is synced yet. */
export async function installEngine(
  client: KubeClient,
  plan: InstallPlan,
  checked?: EngineManifests,
): Promise<InstalledEngine> {
  const { installer, settings, neededKeys, notify } = plan;
  const { objects, version } = checked ?? (await checkInstall(client, plan));
  await claim(client, settings.name);
  if (objects.length > 0)
    notify(`Applying ${installer.title}${version ? ` ${version}` : ''}: ${objects.length} objects.`);
  await ensureNamespace(client, installer.namespace);
  // An engine's ConfigMaps and Secrets are its settings, which have moved on since they were made.
  for (const object of objects) await (['ConfigMap', 'Secret'].includes(object.kind) ? ensure : apply)(client, object);
  await runShards(client, plan);
  await storeKeys(client, plan);
  await installer.addSource(client, settings, await accessOf(client, plan));

  const missingKeys: string[] = [];
  for (const name of neededKeys)
    if (!(await client.get(SECRET, { name, namespace: FLUX_NAMESPACE }))) missingKeys.push(name);
  if (missingKeys.length > 0)
    notify(`Some Secrets stay encrypted, for want of the age keys ${missingKeys.join(', ')}. Pass --age-key-file.`);
  return { version, action: objects.length > 0 ? 'applied' : 'kept', missingKeys };
}

/** Creates the root sync. From here on, the engine applies the fleet. */
export function startSync(client: KubeClient, { installer, settings, git }: InstallPlan): Promise<void> {
  return installer.startSync(client, settings, git);
}

export interface WaitOptions {
  /** @default 600 */
  readonly timeoutSeconds?: number;
  /** @default 1 */
  readonly pollSeconds?: number;
}

/** Gives the commit, once the root has applied it. The platform's layers follow by themselves. */
export async function waitForSync(
  client: KubeClient,
  { installer, notify }: InstallPlan,
  { timeoutSeconds = 600, pollSeconds = 1 }: WaitOptions = {},
): Promise<string> {
  const look = (): Promise<SyncProgress> =>
    installer.progress(client).catch((error: unknown) => {
      if (error instanceof UnreachableError) return { waitingFor: `the API server: ${error.message}` };
      throw error;
    });
  let said: string | undefined;
  const { revision, waitingFor } = await poll(look, {
    until: (progress) => !!progress.revision,
    timeoutMs: timeoutSeconds * 1000,
    intervalMs: pollSeconds * 1000,
    onWait: (progress) => progress.waitingFor !== said && notify(`Waiting for ${(said = progress.waitingFor)}`),
  });
  if (revision) return revision;
  throw new ButlerError(
    `${installer.title} is installed, but has not synced the fleet in ${timeoutSeconds} s. ${waitingFor}`,
    `check the Git credentials and \`kubectl get pods -n ${installer.namespace}\`, then run the command again`,
  );
}
