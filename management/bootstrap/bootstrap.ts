// One run: it starts a bootstrap, or takes one up where the last run left it.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ButlerError } from '../../lib/errors.js';
import type { Environment } from '../../gitops/workspace.js';
import { build, saveAccessFiles } from './build.js';
import { requirePossibleChanges, resourcesOf } from './changes.js';
import { explained } from './failure.js';
import { handOver, managementClusterOf } from './hand-over.js';
import { requestsAmong, resourceOf } from './objects.js';
import { prepare, type BootstrapRequest } from './prepare.js';
import type { Run } from './run.js';
import { keyFiles, stateFile, stateFolder, StateStore, withState, type State } from './state.js';
import { hostOf, removeTemporaryCluster, temporaryCluster } from './temporary/index.js';
import { kubectlFor } from './temporary/temporary-cluster.js';

export interface Bootstrapped {
  readonly status: 'bootstrapped' | 'unchanged';
  readonly cluster: string;
  readonly endpoint: string;
  /** False after --no-install. */
  readonly followsFleet: boolean;
  readonly machines: readonly { name: string; role: string; address?: string }[];
  readonly kubeconfig: string;
  readonly talosconfig: string;
  /** Unless the user gave their own. */
  readonly ageKey?: string;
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
  environment: Environment,
): Promise<Omit<Bootstrapped, 'status'>> {
  const { env, notify } = environment;
  const { state, folder } = store;
  const { name } = request.config.bootstrap.spec.cluster;
  await saveAccessFiles({ env, name, store });
  if (request.skipsCleanup && state.temporaryCluster) {
    const kept = temporaryCluster(state.temporaryCluster, hostOf(state.id, folder, env));
    notify(`Kept ${kept.description}: ${kubectlFor(kept)} get cb,mr\nA run without --skip-cleanup removes it.`);
  } else await removeTemporaryCluster(store, environment);
  const { ageKey, ...files } = keyFiles(env, name);
  const machines = requestsAmong(state.objects).map(({ spec, status }) => ({
    name: spec.machineName,
    role: spec.role,
    address: status?.ipAddress,
  }));
  const { endpoint } = managementClusterOf(state);
  return {
    cluster: name,
    endpoint,
    followsFleet: state.installsEngine,
    machines,
    ...files,
    ageKey: existsSync(ageKey) ? ageKey : undefined,
  };
}

export function bootstrap(request: BootstrapRequest, environment: Environment): Promise<Bootstrapped> {
  const { name } = request.config.bootstrap.spec.cluster;
  const folder = stateFolder(environment.env, name);
  return withState(environment.env, name, async (earlier) => {
    // A state of the first release is encrypted even if this run gets no further.
    await earlier?.save();
    if (earlier?.state.stage === 'Destroying')
      throw new ButlerError(`${name} is half destroyed`, `finish that with \`butleradm bootstrap destroy ${name}\``);
    if (earlier) requirePossibleChanges(earlier.state, resourcesOf(request.config));
    try {
      if (earlier?.state.stage === 'Done')
        return { status: 'unchanged', ...(await finish(earlier, request, environment)) };
      if (earlier) environment.notify(`Resuming the bootstrap of ${name} from ${stateFile(folder)}`);
      const run = await prepare(request, folder, earlier, environment);
      await carryOut(run, request, earlier?.state);
      return { status: 'bootstrapped', ...(await finish(run.store, request, environment)) };
    } finally {
      // The clone stays while a proposal in it may be waiting for `pr merge`.
      const stage = (await StateStore.open(folder, environment.env))?.state.stage;
      // That command, or Git's own upkeep, may still be writing there.
      for (const scratch of stage === 'HandingOver' ? [] : ['fleet', 'helm'])
        await rm(join(folder, scratch), { recursive: true, force: true, maxRetries: 5 });
    }
  });
}
