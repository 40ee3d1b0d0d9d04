// From a command line and an earlier run's state to a run that has passed its preflight.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { predecessorIn } from '../../apps/management/check.js';
import { secretAt } from '../../apps/secrets/credentials.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { differences } from '../../lib/data.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { openFleetSite, type FleetChoice, type FleetSite } from '../../gitops/bootstrap/fleet-site.js';
import { InvalidFleet, type Diagnostic } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';
import type { InstallInputs } from '../install/plan.js';
import { writePrivateFile } from '../../lib/node/private-file.js';
import { requireNoChanges, resourcesOf } from './changes.js';
import { gatherCredentials, platformKey, SteadyEncryption, type Credentials, type PlatformKey } from './credentials.js';
import { holdsCluster } from './hand-over.js';
import type { Deadline } from './deadline.js';
import { plannedFleet } from './planned.js';
import { preflight } from './preflight.js';
import type { Run } from './run.js';
import { keyFiles, StateStore, type State } from './state.js';
import { defaultChoice, hostOf, removeTemporaryCluster, temporaryCluster } from './temporary/index.js';
import type { TemporaryChoice } from './temporary/temporary-cluster.js';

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
  readonly deadline: Deadline;
  readonly warn: (diagnostics: readonly Diagnostic[]) => void;
}

const differs = (before: unknown, after: unknown): boolean => differences(before, after).length > 0;

function foundFleet(environment: Environment): FleetChoice {
  try {
    return { repo: Workspace.find(undefined, environment).root };
  } catch (error) {
    if (!(error instanceof ButlerError) || error instanceof InvalidFleet) throw error;
    throw new ButlerError(
      error.message,
      'pass --remote with a Git repository, which may be empty, or --repo with a fleet',
    );
  }
}

/** They would be another cluster's only way in. */
function requireNoAccessFiles(name: string, { env }: Environment): void {
  const { kubeconfig, talosconfig } = keyFiles(env, name);
  const taken = [kubeconfig, talosconfig].find((path) => existsSync(path));
  if (taken)
    throw new ButlerError(
      `${taken} belongs to another cluster named ${name}`,
      'choose another name, or move that file away',
    );
}

/** A second management cluster would build every tenant again. */
function requireNoOtherManager(
  { base: { fleet } }: FleetSite,
  { bootstrap }: BootstrapConfig,
  installs: boolean,
): void {
  const other = fleet.resources
    .all('ClusterBootstrap')
    .find(({ metadata }) => metadata.name !== bootstrap.metadata.name);
  if (other) {
    const help = 'give the ClusterBootstrap that name to replace a lost cluster, or choose another fleet';
    throw new ButlerError(`the fleet has the management cluster ${other.metadata.name}`, help);
  }
  if (installs && predecessorIn(fleet)) {
    throw new ButlerError(
      'the fleet has had a management cluster, and a new one would build all of its clusters a second time',
      'pass --no-install, and then run `butleradm restore`',
    );
  }
}

/** The state as this run would have it. */
async function stateFor(
  request: BootstrapRequest,
  folder: string,
  earlier: State | undefined,
  environment: Environment,
): Promise<State & { temporaryCluster: TemporaryChoice }> {
  const { config, fleet, temporary, credentialFiles: files } = request;
  if (earlier && earlier.stage !== 'Building' && fleet && differs(earlier.fleet, fleet)) {
    const message = `the cluster is being handed to another fleet: ${Object.values(earlier.fleet).join(', ')}`;
    throw new ButlerError(message, 'give the same --repo or --remote as before, or neither');
  }
  const id = earlier?.id ?? randomUUID();
  return {
    id,
    stage: 'Building',
    objects: [],
    ...earlier,
    resources: resourcesOf(config),
    credentials: await gatherCredentials(config, { files, saved: earlier?.credentials }, environment),
    fleet: fleet ?? earlier?.fleet ?? foundFleet(environment),
    // Once left out, it stays out: a rerun that forgot the flag must not sync a fleet that is to be restored.
    installsEngine: !!request.install && earlier?.installsEngine !== false,
    temporaryCluster:
      temporary ?? earlier?.temporaryCluster ?? (await defaultChoice(hostOf(id, folder, environment.env))),
  };
}

/** Nothing is saved until the preflight has passed. */
export async function prepare(
  request: BootstrapRequest,
  folder: string,
  earlierStore: StateStore | undefined,
  environment: Environment,
): Promise<Run> {
  const { config, deadline, verbose } = request;
  const { env, notify } = environment;
  const { name } = config.bootstrap.spec.cluster;
  const earlier = earlierStore?.state;
  if (!earlier) requireNoAccessFiles(name, environment);
  const state = await stateFor(request, folder, earlier, environment);
  const install = state.installsEngine ? request.install : undefined;
  if (request.install && !install) notify('This bootstrap began with --no-install, and goes on so.');

  const site = await openFleetSite(state.fleet, { name, clone: join(folder, 'fleet') }, environment);
  if (state.stage === 'Building') requireNoOtherManager(site, config, state.installsEngine);
  else if (earlier && holdsCluster(site.base.fleet, earlier)) requireNoChanges(earlier, state.resources);
  const { fleet, diagnostics } = plannedFleet(site.base, config);
  request.warn(diagnostics);
  if (secretAt(fleet, credentialsOf(config.provider).secret) && differs(earlier?.credentials, state.credentials)) {
    const command = `butleradm secret set --provider ${config.provider.metadata.name}`;
    notify(`The credentials given serve this machine only. The fleet keeps its own, which \`${command}\` changes.`);
  }

  const keyFile = keyFiles(env, name).ageKey;
  const key: PlatformKey =
    !install && fleet.config.secrets
      ? { files: [], recipients: [] }
      : await platformKey(fleet, install?.ageKeys ?? [], keyFile);
  const encryption = new SteadyEncryption(env, state.encrypted);
  const run: Run = {
    ...environment,
    ...{ name, config, site, fleet, encryption, deadline, verbose },
    store: new StateStore(folder, state, env),
    temporary: temporaryCluster(state.temporaryCluster, {
      ...hostOf(state.id, folder, env),
      imageMirror: fleet.installation?.spec.imageMirror,
    }),
    facts: { credentials: { entries: state.credentials, encrypt: encryption.encrypt, recipients: key.recipients } },
    install: install && { ...install, ageKeys: key.files },
  };
  await preflight(run);
  if (earlierStore && differs(earlier?.temporaryCluster, state.temporaryCluster))
    await removeTemporaryCluster(earlierStore, environment);
  if (key.made) await writePrivateFile(keyFile, key.made);
  await run.store.save({ encrypted: encryption.last });
  return run;
}
