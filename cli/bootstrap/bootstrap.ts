// One run: it starts a bootstrap, or takes one up where the last run left it.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { openFleetSite, type FleetChoice, type FleetSite } from '../../gitops/bootstrap/fleet-site.js';
import { InvalidFleet, type Diagnostic } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../gitops/errors.js';
import { Workspace, type Surroundings } from '../../gitops/workspace.js';
import type { InstallInputs } from '../install/plan.js';
import { writePrivateFile } from '../live/private-file.js';
import { build, saveAccessFiles } from './build.js';
import { requirePossibleChanges, resourcesOf } from './changes.js';
import { gatherCredentials, platformKey, SteadyEncryption, type Credentials } from './credentials.js';
import { explained } from './failure.js';
import { handOver, managementClusterOf } from './hand-over.js';
import { whileHolding } from './lock.js';
import { requestsAmong, resourceOf } from './objects.js';
import type { Patience } from './patience.js';
import { plannedFleet } from './planned.js';
import { preflight } from './preflight.js';
import type { Run } from './run.js';
import { keyFiles, stateFile, stateFolder, StateStore, type State } from './state.js';
import { defaultChoice, hostOf, removeTemporaryCluster, temporaryCluster } from './temporary/index.js';
import { kubectlFor, type TemporaryChoice } from './temporary/temporary-cluster.js';

export interface BootstrapRequest {
  readonly config: BootstrapConfig;
  /** Paths, by entry of the provider's Secret. */
  readonly credentialFiles: Credentials;
  /** @default the earlier run's, then the fleet that commands find */
  readonly fleet?: FleetChoice;
  /** @default the earlier run's, then KIND, then local servers */
  readonly temporary?: TemporaryChoice;
  /** Absent if the engine is not to be installed. */
  readonly install?: InstallInputs;
  readonly waitsForSync: boolean;
  readonly skipsCleanup: boolean;
  readonly verbose: boolean;
  readonly patience: Patience;
  readonly warn: (diagnostics: readonly Diagnostic[]) => void;
}

export interface Bootstrapped {
  readonly status: 'bootstrapped' | 'unchanged';
  readonly cluster: string;
  readonly endpoint: string;
  readonly machines: readonly { name: string; role: string; address?: string }[];
  readonly kubeconfig: string;
  readonly talosconfig: string;
  /** Unless the user gave their own. */
  readonly ageKey?: string;
}

function foundFleet(surroundings: Surroundings): FleetChoice {
  try {
    return { repo: Workspace.find(undefined, surroundings).root };
  } catch (error) {
    if (!(error instanceof ButlerError) || error instanceof InvalidFleet) throw error;
    throw new ButlerError(
      error.message,
      'pass --remote with a Git repository, which may be empty, or --repo with a fleet',
    );
  }
}

/** They would be another cluster's only way in. */
function requireNoAccessFiles(name: string, { env }: Surroundings): void {
  const { kubeconfig, talosconfig } = keyFiles(env, name);
  const taken = [kubeconfig, talosconfig].find((path) => existsSync(path));
  if (taken)
    throw new ButlerError(
      `${taken} belongs to another cluster named ${name}`,
      'choose another name, or move that file away',
    );
}

/** A second management cluster would build every tenant again. */
function requireNoOtherManager({ base: { fleet } }: FleetSite, { config, install }: BootstrapRequest): void {
  const bootstraps = fleet.resources.all('ClusterBootstrap');
  const other = bootstraps.find(({ metadata }) => metadata.name !== config.bootstrap.metadata.name);
  if (other) {
    const help = 'give the ClusterBootstrap that name to replace a lost cluster, or choose another fleet';
    throw new ButlerError(`the fleet has the management cluster ${other.metadata.name}`, help);
  }
  if (install && fleet.clusters.length > 0 && (bootstraps.length > 0 || fleet.config.managementCluster)) {
    throw new ButlerError(
      'the fleet has had a management cluster, and a new one would build all of its clusters a second time',
      'pass --no-install, and then run `butleradm restore`',
    );
  }
}

/** The state as this run would have it. Nothing is saved until the preflight has passed. */
async function stateFor(
  request: BootstrapRequest,
  folder: string,
  earlier: State | undefined,
  surroundings: Surroundings,
): Promise<State> {
  const { config } = request;
  const id = earlier?.id ?? randomUUID();
  const keeps = <T>(what: string, before: T | undefined, given: T | undefined): T | undefined => {
    const mayChange = !earlier || (what === 'fleet' && earlier.stage === 'Building');
    if (mayChange || !before || !given || isDeepStrictEqual(before, JSON.parse(JSON.stringify(given))))
      return given ?? before;
    const help = 'leave out those flags, or run `butleradm bootstrap destroy` and start again';
    throw new ButlerError(`this bootstrap began with another ${what}: ${Object.values(before).join(', ')}`, help);
  };
  const saved = earlier?.credentials;
  return {
    stage: 'Building',
    objects: [],
    ...earlier,
    id,
    resources: resourcesOf(config),
    credentials: await gatherCredentials(config, { files: request.credentialFiles, saved }, surroundings),
    fleet: keeps('fleet', earlier?.fleet, request.fleet) ?? foundFleet(surroundings),
    temporaryCluster:
      keeps('temporary cluster', earlier?.temporaryCluster, request.temporary) ??
      (await defaultChoice(hostOf(id, folder, surroundings.env))),
  };
}

async function prepare(
  request: BootstrapRequest,
  folder: string,
  earlier: State | undefined,
  surroundings: Surroundings,
): Promise<Run> {
  const { config, install, patience, verbose } = request;
  const { env } = surroundings;
  const { name } = config.bootstrap.spec.cluster;
  if (!earlier) requireNoAccessFiles(name, surroundings);
  const state = await stateFor(request, folder, earlier, surroundings);
  const site = await openFleetSite(state.fleet, { name, clone: join(folder, 'fleet') }, surroundings);
  if (state.stage === 'Building') requireNoOtherManager(site, request);
  const { fleet, diagnostics } = plannedFleet(site.base, config);
  request.warn(diagnostics);

  const keyFile = keyFiles(env, name).ageKey;
  const needsNoKey = !install && fleet.config.secrets;
  const key = needsNoKey ? { files: [], recipients: [] } : await platformKey(fleet, install?.ageKeys ?? [], keyFile);
  const encryption = new SteadyEncryption(env, state.encrypted);
  const run: Run = {
    ...surroundings,
    ...{ name, config, site, fleet, encryption, patience, verbose },
    store: new StateStore(folder, state),
    temporary: temporaryCluster(state.temporaryCluster ?? { type: 'local' }, hostOf(state.id, folder, env)),
    facts: { credentials: { entries: state.credentials, encrypt: encryption.encrypt, recipients: key.recipients } },
    install: install && { ...install, ageKeys: key.files },
  };
  await preflight(run);
  if ('made' in key && key.made) await writePrivateFile(keyFile, key.made);
  await run.store.save({ encrypted: encryption.last });
  return run;
}

async function carryOut(run: Run, request: BootstrapRequest, earlier: State | undefined): Promise<void> {
  const { store, name, notify } = run;
  try {
    if (store.state.stage === 'Building') {
      await build(run, { wasPaused: !!earlier && !!resourceOf(earlier, 'ClusterBootstrap').spec.paused });
      await store.save({ stage: 'HandingOver' });
    } else notify('InstallingAddons');
    await saveAccessFiles(run);
    await handOver(run, request);
    await store.save({ stage: 'Done' });
  } catch (error) {
    notify(`The bootstrap of ${name} has stopped. Run the same command again to resume it.`);
    notify(`To remove its machines instead: butleradm bootstrap destroy ${name}`);
    throw explained(error);
  }
}

async function finish(
  store: StateStore,
  request: BootstrapRequest,
  surroundings: Surroundings,
): Promise<Omit<Bootstrapped, 'status'>> {
  const { env, notify } = surroundings;
  const { state, folder } = store;
  const { name } = request.config.bootstrap.spec.cluster;
  await saveAccessFiles({ env, name, store });
  if (request.skipsCleanup && state.temporaryCluster) {
    const kept = temporaryCluster(state.temporaryCluster, hostOf(state.id, folder, env));
    notify(`Kept ${kept.description}: ${kubectlFor(kept)} get cb,mr\nA run without --skip-cleanup removes it.`);
  } else await removeTemporaryCluster(store, surroundings);
  const { ageKey, ...files } = keyFiles(env, name);
  const machines = requestsAmong(state.objects).map(({ spec, status }) => ({
    name: spec.machineName,
    role: spec.role,
    address: status?.ipAddress,
  }));
  const { endpoint } = managementClusterOf(state);
  return { cluster: name, endpoint, machines, ...files, ageKey: existsSync(ageKey) ? ageKey : undefined };
}

export function bootstrap(request: BootstrapRequest, surroundings: Surroundings): Promise<Bootstrapped> {
  const { name } = request.config.bootstrap.spec.cluster;
  const folder = stateFolder(surroundings.env, name);
  return whileHolding(folder, async () => {
    const earlier = await StateStore.open(folder);
    if (earlier?.state.stage === 'Destroying')
      throw new ButlerError(`${name} is half destroyed`, `finish that with \`butleradm bootstrap destroy ${name}\``);
    if (earlier) requirePossibleChanges(earlier.state, resourcesOf(request.config));
    if (earlier?.state.stage === 'Done')
      return { status: 'unchanged', ...(await finish(earlier, request, surroundings)) };
    if (earlier) surroundings.notify(`Resuming the bootstrap of ${name} from ${stateFile(folder)}`);
    try {
      const run = await prepare(request, folder, earlier?.state, surroundings);
      await carryOut(run, request, earlier?.state);
      return { status: 'bootstrapped', ...(await finish(run.store, request, surroundings)) };
    } finally {
      // The clone stays while a proposal in it may be waiting for `pr merge`.
      const stage = (await StateStore.open(folder))?.state.stage;
      for (const scratch of stage === 'HandingOver' ? [] : ['fleet', 'helm'])
        await rm(join(folder, scratch), { recursive: true, force: true });
    }
  });
}
