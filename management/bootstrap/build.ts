// From nothing to a Talos cluster that answers: the controllers' part, run in this process.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Registry } from 'prom-client';
import { bootstrapController, type ClusterBootstrap } from '../../controllers/bootstrap/index.js';
import { KubeClient, SECRET, UnreachableError } from '../../kube/index.js';
import { MachineController, retryRequest } from '../../controllers/machines/index.js';
import { jsonLogger, type Logger } from '../../controllers/runtime/log.js';
import { runControllers } from '../../controllers/runtime/manager.js';
import { withValue } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { ButlerError } from '../../lib/errors.js';
import { apply, mergeSecret } from '../install/cluster.js';
import { readIfThere, writePrivateFile } from '../../lib/node/private-file.js';
import {
  CLUSTER_BOOTSTRAP,
  copyInto,
  layFoundation,
  recordedIn,
  Recorder,
  requestsAmong,
  talosEntry,
} from './objects.js';
import { plannedBootstrap } from './planned.js';
import type { Run } from './run.js';
import { keyFiles } from './state.js';
import { kubectlFor } from './temporary/temporary-cluster.js';

/** Looks in a row that the temporary cluster may fail to answer. */
const MOST_SILENCES = 15;

/** The state has them already. The name is one that no Secret of the controllers can have. */
const CREDENTIALS = { name: 'provider.credentials', namespace: SYSTEM_NAMESPACE };

async function provide(client: KubeClient, { config: { provider }, store }: Run): Promise<void> {
  // Until a machine is requested even its type may change, which the API server allows only in a new object.
  if (requestsAmong(store.state.objects).length === 0) await client.delete(provider, provider.metadata);
  await mergeSecret(client, CREDENTIALS, store.state.credentials);
  await apply(client, withValue(provider, ['spec', provider.spec.type, 'credentialsRef'], CREDENTIALS));
}

/** Brings the ClusterBootstrap in line with the config, and clears the failures of an earlier run. */
async function declare(client: KubeClient, run: Run, wasPaused: boolean): Promise<void> {
  const { store, config } = run;
  const wanted = plannedBootstrap(run);
  const live = await client.get<ClusterBootstrap>(CLUSTER_BOOTSTRAP, wanted.metadata);
  const requests = requestsAmong(await recordedIn(client));
  const isSame = isDeepStrictEqual(withValue(live?.spec, ['paused'], undefined), wanted.spec);
  // With no machine made from them, the earlier spec and its secrets are of no use.
  if (!isSame && requestsAmong(store.state.objects).length === 0) {
    for (const object of store.state.objects) await client.delete(object, object.metadata);
    await store.save({ objects: [] });
  }
  // A pause that was set with kubectl stays, unless the config has something to say.
  const paused = config.bootstrap.spec.paused ?? (wasPaused ? undefined : live?.spec.paused);
  await apply(client, withValue(wanted, ['spec', 'paused'], paused ?? false));
  await client.patchStatus(CLUSTER_BOOTSTRAP, wanted.metadata, { phase: null, conditions: null, failureMessage: null });
  for (const request of requests) await retryRequest(client, request);
}

/** A file that the user may have renewed since is not written again. */
export async function saveAccessFiles({ env, name, store }: Pick<Run, 'env' | 'name' | 'store'>): Promise<void> {
  for (const key of ['talosconfig', 'kubeconfig'] as const) {
    const [path, text] = [keyFiles(env, name)[key], talosEntry(store.state, key)];
    const there = await readIfThere(path);
    if (text && (store.state.stage === 'Building' ? there !== text : !there)) await writePrivateFile(path, text);
  }
}

/** Says each thing once, until it changes. */
function progressPrinter(notify: Run['notify']): (subject: string, line: string) => void {
  const said = new Map<string, string>();
  return (subject, line) => {
    if (line && said.get(subject) !== line) notify(line);
    said.set(subject, line);
  };
}

function controllerLog({ store, notify, verbose }: Run): Logger {
  const say = progressPrinter(notify);
  const write = (line: string): void => {
    appendFileSync(join(store.folder, 'controllers.log'), line, { mode: 0o600 });
    if (verbose) notify(line.trimEnd());
  };
  const log = jsonLogger({ write }, verbose ? 'debug' : 'info');
  return {
    ...log,
    error(message, fields) {
      log.error(message, fields);
      say(String(fields?.key), `  trying again: ${String(fields?.error ?? message)}`);
    },
  };
}

async function follow(client: KubeClient, run: Run, recorder: Recorder, signal: AbortSignal): Promise<void> {
  const say = progressPrinter(run.notify);
  let silences = 0;
  await run.deadline.until(async () => {
    if (signal.aborted) return undefined;
    const seen = await recordedIn(client).catch((error: unknown) => {
      if (++silences < MOST_SILENCES || !(error instanceof UnreachableError)) throw error;
      throw new ButlerError(`the temporary cluster is lost: ${error.message}`);
    });
    silences = 0;
    await recorder.record(...seen);
    await saveAccessFiles(run);
    const live = seen.find(({ kind }) => kind === CLUSTER_BOOTSTRAP.kind) as ClusterBootstrap | undefined;
    if (!live) throw new ButlerError('the ClusterBootstrap has gone from the temporary cluster');
    say('pause', live.spec.paused ? 'Paused: set spec.paused of the ClusterBootstrap to false to go on' : '');
    if (live.spec.paused) return 'spec.paused to be lifted';
    const { phase, machines = [], conditions, failureMessage } = live.status ?? {};
    if (!phase) return 'the controllers';
    if (phase !== 'Failed') say('phase', phase);
    for (const { name, phase: state, ipAddress, message } of machines)
      say(name, `  ${name}${ipAddress ? ` (${ipAddress})` : ''}: ${state}${message ? `, ${message}` : ''}`);
    if (phase === 'Failed') throw new ButlerError(failureMessage ?? 'the bootstrap has failed');
    if (phase === 'InstallingAddons' && talosEntry(run.store.state, 'kubeconfig')) return undefined;
    const awaited = conditions?.find(({ type }) => type === 'Ready')?.message;
    // In the other phases, the machines' lines say the same.
    if (phase === 'BootstrappingCluster' && awaited) say('awaited', `  ${awaited}`);
    return `${phase}${awaited ? ` (${awaited})` : ''}`;
  });
}

/** When it returns, or throws, no controller is at work and the state has all that they wrote. */
export async function build(run: Run, { wasPaused }: { readonly wasPaused: boolean }): Promise<void> {
  const { store, temporary, deadline, config, env } = run;
  await temporary.start(deadline);
  run.notify(`Working in ${temporary.description}. To look: ${kubectlFor(temporary)} get cb,mr`);
  const recorder = new Recorder(
    store,
    ({ kind, metadata }) => kind === SECRET.kind && metadata.name === CREDENTIALS.name,
  );
  const plain = await KubeClient.load(temporary.kubeconfig);
  // A controller acts only on what it has written, so nothing exists at the provider that the state does not know.
  const client = await KubeClient.load({ ...temporary.kubeconfig, afterWrite: (answer) => recorder.record(answer) });
  try {
    await layFoundation(plain, deadline);
    await provide(plain, run);
    await copyInto(plain, store.state.objects);
    await recorder.record(...(await recordedIn(plain)));
    await declare(client, run, wasPaused);

    const shared = { client, log: controllerLog(run), registry: new Registry(), pollSeconds: deadline.pollMs / 1000 };
    const controllers = [
      new MachineController({ ...shared, type: config.provider.spec.type }),
      bootstrapController({ ...shared, env, bootstraps: config.bootstrap.metadata.name }),
    ];
    const stop = new AbortController();
    const tasks = [runControllers(controllers, shared, stop.signal), follow(plain, run, recorder, stop.signal)];
    await Promise.allSettled(tasks.map((task) => task.finally(() => stop.abort())));
    await Promise.all(tasks);
    await recorder.record(...(await recordedIn(plain)));
  } finally {
    plain.close();
    client.close();
  }
}
