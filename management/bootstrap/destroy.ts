// Removes a bootstrap's machines from its state alone. It needs no temporary cluster, and runs no controller.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { authorityIn } from '../../controllers/bootstrap/talos-secret.js';
import { butlerType, failedWith, KubeClient, KubeError, type LiveObject } from '../../kube/index.js';
import { destroyMachine, findMachine, MACHINE_REQUEST, SEEN_AT, siteOf } from '../../controllers/machines/index.js';
import type { Access, MachineRequest } from '../../controllers/machines/index.js';
import { probeNode } from '../../controllers/talos/probe.js';
import { withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import { getAt, withValue } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { Environment } from '../../gitops/workspace.js';
import { listServed } from '../../kube/list-served.js';
import { gatherCredentials, type Credentials } from './credentials.js';
import { explained } from './failure.js';
import { managementClusterOf } from './hand-over.js';
import { CLUSTER_BOOTSTRAP, requestsAmong, resourceOf, talosEntry } from './objects.js';
import { endMarkedProcess } from '../../lib/node/processes.js';
import { keyFiles, withState, type State, type StateStore } from './state.js';
import { removeTemporaryCluster } from './temporary/index.js';

export interface Doomed {
  readonly name: string;
  readonly role: string;
  readonly address?: string;
}

export interface DestroyRequest {
  readonly name: string;
  readonly credentialFiles: Credentials;
  /** The one with the name of the state's takes its place. @default the state's stays */
  readonly providers?: readonly Resource<'ProviderConfig'>[];
  readonly abandonsClusters: boolean;
  /** That another site has none of the machines is taken to mean that they are gone. */
  readonly assumesGone?: boolean;
  readonly dryRun: boolean;
  readonly pollSeconds: number;
  /** Throws unless the user agrees. */
  readonly confirm: (machines: readonly Doomed[]) => Promise<void>;
}

const MOST_WORKERS = 100;
/** Numbers in a row without a machine that end the search: a worker may have been lost, or never made. */
const LONGEST_GAP = 10;

/** What the management cluster knows that the state does not: its tenants, and the workers that it has added. */
async function survey(
  client: KubeClient,
  state: State,
): Promise<{ requests: MachineRequest[]; others: MachineRequest[]; tenants: LiveObject[] }> {
  const isOwn = ({ spec }: MachineRequest): boolean => !!spec.id?.startsWith(`${talosEntry(state, 'id')}-`);
  const [requests, tenants] = await Promise.all([
    listServed<MachineRequest>(client, MACHINE_REQUEST, SYSTEM_NAMESPACE),
    listServed(client, butlerType('TenantCluster')),
  ]);
  return {
    requests: requests.filter(isOwn),
    others: requests.filter((each) => !isOwn(each)),
    tenants: tenants.filter(({ spec }) => getAt(spec, ['state']) !== 'Deleted'),
  };
}

/** Else it would add a machine while the others go. */
async function pauseControllers(client: KubeClient, state: State, requests: readonly MachineRequest[]): Promise<void> {
  const objects = [{ ...CLUSTER_BOOTSTRAP, metadata: resourceOf(state, 'ClusterBootstrap').metadata }, ...requests];
  for (const object of objects) {
    await client.patch(object, object.metadata, { spec: { paused: true } }).catch((error: unknown) => {
      if (!failedWith(error, 'NotFound', 'NotServed')) throw error;
    });
  }
}

const merged = (saved: readonly MachineRequest[], live: readonly MachineRequest[]): MachineRequest[] => [
  ...new Map([...saved, ...live].map((request) => [request.spec.id ?? request.metadata.name, request])).values(),
];

/** A worker's mark follows from its number, so the provider alone can tell of them. */
async function laterWorkers(state: State, access: Access, known: readonly MachineRequest[]): Promise<MachineRequest[]> {
  const { metadata, spec } = resourceOf(state, 'ClusterBootstrap');
  const full = withBootstrapDefaults(spec, access.config);
  const most = withValue(full, ['cluster', 'workers'], { ...full.cluster.controlPlane, replicas: MOST_WORKERS });
  const found: MachineRequest[] = [];
  let gap = 0;
  for (const request of machineRequestsOf(metadata, most, talosEntry(state, 'id') ?? '')) {
    if (known.some((each) => each.spec.id === request.spec.id)) continue;
    gap = (await findMachine(access, request)) ? 0 : gap + 1;
    if (gap === 0) found.push(request);
    if (gap === LONGEST_GAP) break;
  }
  return found;
}

/** The user's file may have a renewed certificate. But it may also have been turned to another cluster. */
async function clientOf(state: State, path: string): Promise<KubeClient> {
  const ofUser = await KubeClient.load({ path }).catch(() => undefined);
  if (ofUser?.server === managementClusterOf(state).endpoint) return ofUser;
  return KubeClient.load({ text: talosEntry(state, 'kubeconfig') });
}

function providerFor(state: State, { providers }: DestroyRequest): Resource<'ProviderConfig'> {
  const saved = resourceOf(state, 'ProviderConfig');
  if (!providers) return saved;
  const [{ name }, { type }] = [saved.metadata, saved.spec];
  const given = providers.find(({ metadata, spec }) => metadata.name === name && spec.type === type);
  if (given) return given;
  throw new ButlerError(
    `--provider-config holds no ProviderConfig ${name} of type ${type}`,
    "give the fleet's file of it, in fleet/platform/providerconfigs",
  );
}

/** For when no machine is found. At another site that shows nothing, and the state is the only record of them. */
function requireSameSite(requests: readonly MachineRequest[], site: string): void {
  const other = requests.map(({ metadata }) => metadata.annotations?.[SEEN_AT]).find((each) => each && each !== site);
  if (!other) return;
  throw new ButlerError(
    `the machines were last seen in ${other}, and none is in ${site}, so nothing was deleted`,
    'pass the --credential or --provider-config that leads to them, or --assume-gone if you know that they are gone',
  );
}

/** Finds the machines and has the user confirm. Unless it is a dry run, the state then lists them all. */
async function condemn(
  store: StateStore,
  access: Access & { readonly config: Resource<'ProviderConfig'> },
  request: DestroyRequest,
  { env, notify }: Environment,
): Promise<Doomed[]> {
  const { state } = store;
  const isInCharge = state.stage === 'Installing' || state.stage === 'Done';
  const client = isInCharge ? await clientOf(state, keyFiles(env, request.name).kubeconfig) : undefined;
  try {
    const live =
      client &&
      (await survey(client, state).catch((error: unknown) => {
        if (!(error instanceof KubeError)) throw error;
        notify(`warning: ${error.message}. Whether it manages tenant clusters is not known.`);
        return undefined;
      }));
    if (live?.tenants.length && !request.abandonsClusters) {
      throw new ButlerError(
        `${request.name} manages ${live.tenants.map(({ metadata }) => qualifiedName(metadata)).join(', ')}`,
        'delete those clusters first, or pass --abandon-clusters: their machines stay, and hosted control planes are lost',
      );
    }
    for (const { spec } of live?.others ?? [])
      notify(
        `warning: ${spec.machineName} is not a machine of the bootstrap, and will run on with nothing to manage it.`,
      );
    const known = merged(requestsAmong(state.objects), live?.requests ?? []);
    const requests = isInCharge ? merged(known, await laterWorkers(state, access, known)) : known;
    const doomed: Doomed[] = [];
    for (const each of requests) {
      const { machineName: name, role } = each.spec;
      if (await findMachine(access, each)) doomed.push({ name, role, address: each.status?.ipAddress });
    }
    const site = await siteOf(access);
    if (doomed.length === 0 && !request.assumesGone) requireSameSite(requests, site);
    if (request.dryRun) return doomed;
    await request.confirm(doomed);
    if (client && live) await pauseControllers(client, state, live.requests);
    const latest = client && live ? merged(requests, (await survey(client, state)).requests) : requests;
    const others = state.objects.filter(({ kind }) => kind !== MACHINE_REQUEST.kind);
    // A rerun looks where this one does, and may find that all are gone.
    const here = latest.map((each) => withValue(each, ['metadata', 'annotations', SEEN_AT], site));
    const saved = resourceOf(state, 'ProviderConfig');
    await store.save({
      stage: 'Destroying',
      objects: [...others, ...here],
      resources: state.resources.map((each) => (each === saved ? access.config : each)),
      credentials: access.credentials,
    });
    return doomed;
  } finally {
    client?.close();
  }
}

/** Another account's credentials find no machine, and the state has the only keys to those that run on. */
async function requireNoSurvivor(state: State, name: string): Promise<void> {
  const authority = authorityIn(talosEntry(state, 'secrets'));
  if (!authority) return;
  const addresses = requestsAmong(state.objects).flatMap(
    ({ status }) => status?.publicAddress ?? status?.ipAddress ?? [],
  );
  const states = await Promise.all(addresses.map((address) => probeNode(address, authority)));
  const survivors = addresses.filter((_, index) => states[index] === 'ours');
  if (survivors.length === 0) return;
  throw new ButlerError(
    `the provider shows no machine of ${name}, but its Talos still answers at ${survivors.join(', ')}, so its state and keys are kept`,
    'pass --credential for the account that has the machines, or delete them at the provider, and run the command again',
  );
}

async function forget(store: StateStore, name: string, { env }: Environment): Promise<void> {
  await endMarkedProcess(join(store.folder, 'helm.pid'));
  const { kubeconfig, talosconfig } = keyFiles(env, name);
  const inFolder = (await readdir(store.folder)).filter((file) => !file.startsWith('lock'));
  // The key goes last, so that no state is left without it.
  for (const path of [
    kubeconfig,
    talosconfig,
    ...inFolder.map((file) => join(store.folder, file)),
    store.key.defaultFile,
  ])
    await rm(path, { recursive: true, force: true, maxRetries: 5 });
}

export function destroy(request: DestroyRequest, environment: Environment): Promise<Doomed[]> {
  const { name, pollSeconds } = request;
  const { env, notify } = environment;
  return withState(env, name, async (store) => {
    if (!store) return [];
    const provider = providerFor(store.state, request);
    const sources = { files: request.credentialFiles, saved: store.state.credentials };
    const credentials = await gatherCredentials(
      { provider, credentials: {}, credentialFiles: {} },
      sources,
      environment,
    );
    const access = { config: provider, credentials };
    const doomed = await condemn(store, access, request, environment);
    if (request.dryRun) return doomed;

    const results = await Promise.allSettled(
      requestsAmong(store.state.objects).map(async (each) => {
        await destroyMachine(access, each, { pollSeconds });
        notify(`  ${each.spec.machineName}: gone`);
      }),
    );
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) {
      notify(`Not all of ${name} is gone. Run the same command again to resume.`);
      throw failure.reason;
    }
    await requireNoSurvivor(store.state, name);
    await removeTemporaryCluster(store, environment);
    await forget(store, name, environment);
    return doomed;
  }).catch((error: unknown) => {
    throw explained(error);
  });
}
