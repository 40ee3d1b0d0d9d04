// From a Talos cluster that answers to one that follows its fleet. No controller of this process runs here.
// The temporary cluster is only a window by now, so losing it stops nothing.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { secretAt } from '../../apps/secrets/credentials.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { isReady, NODE, type KubeNode } from '../../controllers/bootstrap/nodes.js';
import type { KubeClient } from '../../kube/index.js';
import { MACHINE_REQUEST } from '../../controllers/machines/index.js';
import { FIXED_FIELDS } from '../../crds/cluster-bootstrap.js';
import { getAt } from '../../lib/data.js';
import { addBootstrap, type BootstrapFacts } from '../../gitops/bootstrap/operation.js';
import { ButlerError } from '../../lib/errors.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { parseYaml } from '../../gitops/intent/parse.js';
import { credentialEntries } from '../../gitops/secrets/entries.js';
import { ensureNamespace, mergeSecret } from '../install/cluster.js';
import { installEngine, planInstall, startSync, waitForSync, type InstallInputs } from '../install/install.js';
import { installChart } from './cni.js';
import { CLUSTER_BOOTSTRAP, copyInto, layFoundation, requestsAmong, talosEntry } from './objects.js';
import { cniOf } from './planned.js';
import type { Run } from './run.js';
import { keyFiles, type State } from './state.js';
import { nameOf } from '../../gitops/forges/forge.js';
import { tryWithClient, withClient } from './temporary/temporary-cluster.js';

/** Forges limit how often they are asked. */
const MERGE_POLLS = 5;
/** Every step looks for a pause first, so a lost temporary cluster must not hold each for long. */
const LOOK_SECONDS = 5;

type ManagementCluster = NonNullable<BootstrapFacts['managementCluster']>;

export function managementClusterOf(state: State): ManagementCluster {
  const parsed = parseYaml(talosEntry(state, 'kubeconfig') ?? '');
  const field = (name: string): unknown => getAt(parsed, ['documents', 0, 'clusters', 0, 'cluster', name]);
  const [endpoint, authority] = [field('server'), field('certificate-authority-data')];
  if (typeof endpoint !== 'string' || typeof authority !== 'string')
    throw new ButlerError('the kubeconfig that Talos gave names no server with its authority');
  return { endpoint, certificateAuthority: Buffer.from(authority, 'base64').toString() };
}

async function step(run: Run, title: string): Promise<void> {
  const briefly = { ...run.temporary.kubeconfig, timeoutSeconds: LOOK_SECONDS };
  let hasSaid = false;
  await run.deadline.until(async () => {
    const { metadata } = run.config.bootstrap;
    const live = await tryWithClient(briefly, (client) => client.get(CLUSTER_BOOTSTRAP, metadata));
    if (!getAt(live, ['spec', 'paused'])) return undefined;
    if (!hasSaid) run.notify('Paused: set spec.paused of the ClusterBootstrap to false to go on');
    hasSaid = true;
    return 'spec.paused to be lifted';
  });
  run.notify(`  ${title}`);
}

async function installPodNetwork(client: KubeClient, run: Run): Promise<void> {
  const { env, name, store, deadline } = run;
  const cni = cniOf(run.fleet);
  await step(run, `Installing Cilium ${cni.chart.version}`);
  await installChart(cni, { client, kubeconfig: keyFiles(env, name).kubeconfig }, { env, folder: store.folder });
  const wanted = requestsAmong(store.state.objects).length;
  await step(run, `Waiting for ${wanted === 1 ? 'the Node' : `${wanted} Nodes`} to be ready`);
  await deadline.until(async () => {
    const { items } = await client.list<KubeNode>(NODE);
    const unready = items.filter((node) => !isReady(node));
    if (unready.length > 0) return `Node ${unready.map(({ metadata }) => metadata.name).join(', ')} to be ready`;
    return items.length < wanted ? `${wanted - items.length} of ${wanted} Nodes to join` : undefined;
  });
}

/** Whether the cluster has been merged into this fleet. An earlier one of its name had another authority. */
export const holdsCluster = ({ config }: Fleet, state: State): boolean =>
  config.managementCluster?.certificateAuthority?.trim() === managementClusterOf(state).certificateAuthority?.trim();

async function mergedFleet({ site }: Run): Promise<Fleet> {
  const repository = await site.workspace.repository();
  await repository.fetch();
  return loadFleet(await readSource(await repository.base())).fleet;
}

async function writeFleet(run: Run): Promise<void> {
  const { site, store, deadline, config } = run;
  if (holdsCluster(site.base.fleet, store.state)) return;
  await step(run, site.isNew ? `Starting the fleet in ${site.remoteUrl}` : 'Proposing the cluster to the fleet');
  const managementCluster = managementClusterOf(store.state);
  const proposal = await site.write(addBootstrap(config, { ...run.facts, managementCluster }));
  await store.save({ encrypted: run.encryption.last });
  if (!proposal) return;
  run.notify(`  Waiting for the merge of ${nameOf(proposal)}`);
  run.notify(`    ${proposal.url ?? `butlerctl pr merge ${proposal.id} --repo ${site.workspace.root}`}`);
  await deadline.until(
    async () => (holdsCluster(await mergedFleet(run), store.state) ? undefined : `the merge of ${nameOf(proposal)}`),
    MERGE_POLLS * deadline.pollMs,
  );
}

/** The gate had no earlier version to hold a reviewer's edits against. */
function requireMergedAsBuilt({ resources }: Fleet, { objects }: State): void {
  const built = objects.find(({ kind }) => kind === CLUSTER_BOOTSTRAP.kind);
  const merged = resources.get('ClusterBootstrap', built?.metadata.name ?? '');
  const valueIn = (object: unknown, field: string): unknown => getAt(object, ['spec', ...field.split('.')]);
  const edited = FIXED_FIELDS.filter((field) => !isDeepStrictEqual(valueIn(built, field), valueIn(merged, field)));
  if (edited.length === 0) return;
  throw new ButlerError(
    `the fleet's ClusterBootstrap is not the one that was built: it differs in ${edited.join(', ')}`,
    'put that back in the fleet as it was proposed',
  );
}

/** Before the engine, or the new cluster's controllers would find a ClusterBootstrap without its machines. */
async function moveMachines(client: KubeClient, run: Run): Promise<void> {
  const { store, deadline, config } = run;
  const { objects, credentials } = store.state;
  const fleet = await mergedFleet(run);
  requireMergedAsBuilt(fleet, store.state);
  await step(run, 'Moving the MachineRequests and the Talos secrets to the new cluster');
  // From here on they are copies, which no controller may act on.
  await tryWithClient(run.temporary.kubeconfig, async (temporary) => {
    for (const { metadata } of requestsAmong(objects))
      await temporary.patch(MACHINE_REQUEST, metadata, { spec: { paused: true, deletionPolicy: 'Orphan' } });
  });
  await layFoundation(client, deadline);
  // The engine brings the ClusterBootstrap, and must own all of its fields. `restore` looks for it.
  const moved = objects.filter(({ kind }) => kind !== CLUSTER_BOOTSTRAP.kind || !run.install);
  await deadline.until(() => copyInto(client, moved).then(() => undefined));

  const { secret } = credentialsOf(config.provider);
  if (secretAt(fleet, secret)) return;
  const given = new Map(Object.entries(credentials).map(([key, value]) => [key, Buffer.from(value)]));
  const entries = [...credentialEntries([config.provider], given)].map(([key, value]) => [key, value.toString()]);
  await ensureNamespace(client, secret.namespace);
  await mergeSecret(client, secret, Object.fromEntries(entries) as Record<string, string>);
}

async function install(client: KubeClient, run: Run, inputs: InstallInputs, waits: boolean): Promise<void> {
  const { deadline } = run;
  const plan = {
    ...(await planInstall(run.site.workspace, inputs)),
    notify: (line: string) => run.notify(`  ${line}`),
  };
  await step(run, `Installing ${plan.installer.title} and the root sync`);
  await installEngine(client, plan);
  await startSync(client, plan);
  if (waits)
    await waitForSync(client, plan, { timeoutSeconds: deadline.secondsLeft, pollSeconds: deadline.pollMs / 1000 });
}

export async function handOver(run: Run, { waitsForSync }: { readonly waitsForSync: boolean }): Promise<void> {
  const { store, deadline, env, name } = run;
  await withClient({ path: keyFiles(env, name).kubeconfig }, async (client) => {
    await deadline.until(() => client.request({ path: '/api/v1/namespaces/kube-system' }).then(() => undefined));
    if (store.state.stage === 'HandingOver') {
      await installPodNetwork(client, run);
      await writeFleet(run);
      await moveMachines(client, run);
      // They are never copied again: the new cluster may since have removed a worker.
      await store.save({ stage: 'Installing' });
    }
    if (run.install) await install(client, run, run.install, waitsForSync);
  });
  await tryWithClient(run.temporary.kubeconfig, (temporary) =>
    temporary.patchStatus(CLUSTER_BOOTSTRAP, run.config.bootstrap.metadata, { phase: 'Ready', conditions: null }),
  );
}
