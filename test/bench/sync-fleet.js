// The benchmark's fleet on Gitea, followed by the real Flux against a real API server.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import { KubeClient } from '../../dist/kube/index.js';
import { clonedFleet } from './clone.js';

const jiti = createJiti(import.meta.url);
const support = (name) => jiti.import(`../support/lab/${name}.ts`);
const { startApiServer } = await support('api-server');
const { eventually } = await support('eventually');
const { startFlux } = await support('flux');
const { readyOf } = await support('flux-progress');
const { startGitea } = await support('gitea');

export const UNIT = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };
export const POOL = { apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'MachineDeployment' };
const GENERATOR = { apiVersion: 'source.extensions.fluxcd.io/v1beta1', kind: 'ArtifactGenerator' };
const SOURCE = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' };
const QUIET_MS = 3000;
const PATIENCE_MS = 30 * 60_000;

export async function until(isDone, intervalMs = 50) {
  for (const started = performance.now(); !isDone(); await sleep(intervalMs))
    if (performance.now() - started > PATIENCE_MS) throw new Error(`gave up waiting for ${isDone}`);
}

/** The newest of each object, and when it came. Listing them again and again would cost more than what is measured. */
async function watchAll(client, type, signal) {
  const { resourceVersion } = await client.list(type);
  // The server refuses a watch until its cache of the kind is ready.
  await eventually(() => client.watch(type, { resourceVersion, timeoutSeconds: 1 }).next());
  const seen = new Map();
  async function follow() {
    for await (const { type: event, object } of client.watch(type, { resourceVersion, signal, timeoutSeconds: 7200 }))
      if (event !== 'BOOKMARK') seen.set(object.metadata.name, { ...object, at: performance.now() });
    throw new Error(`the watch of ${type.kind} ended`);
  }
  follow().catch((error) => signal.aborted || Promise.reject(error));
  return seen;
}

/** Gives `work` a fleet of so many clusters, once Flux has applied all of it. */
export async function withSyncedFleet(folder, count, work) {
  const { clone } = clonedFleet(folder, count);
  const [server, gitea] = await Promise.all([
    // Without this, Flux limits itself to 50 requests a second.
    startApiServer({
      crds: ['cluster-api', 'capi-steward', 'capi-kubevirt'],
      flags: ['--enable-priority-and-fairness'],
    }),
    startGitea(),
  ]);
  const flux = await startFlux(server, { asInstalled: true });
  const client = await KubeClient.load({ path: server.kubeconfig, timeoutSeconds: 120 });
  const stop = new AbortController();
  try {
    await gitea.createUser('platform');
    const { url, pushUrl } = await gitea.createRepository('platform', 'fleet');
    const push = () => execFileSync('git', ['push', pushUrl, 'main'], { cwd: clone, stdio: 'pipe' });
    const [units, generators, sources, pools] = await Promise.all(
      [UNIT, GENERATOR, SOURCE, POOL].map((type) => watchAll(client, type, stop.signal)),
    );

    /** Gives the time of Flux's last step. */
    async function idle() {
      const started = performance.now();
      const all = () => [...units.values(), ...generators.values()];
      const last = () => Math.max(...all().map(({ at }) => at));
      const isQuiet = () => performance.now() - Math.max(started, last()) > QUIET_MS;
      while (!(isQuiet() && units.size > count && all().every((each) => readyOf(each)?.status === 'True'))) {
        if (performance.now() - started > PATIENCE_MS) throw new Error(`Flux never came to rest\n${flux.logs()}`);
        await sleep(250);
      }
      return last();
    }

    /** As the Receiver does for a source. */
    async function request(type, metadata, token = String(Date.now())) {
      await client.patch(type, metadata, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': token } } });
    }
    const fetch = () => request(SOURCE, { name: 'flux-system', namespace: 'flux-system' });

    push();
    // Its own fetches would start a merge before the clock does.
    await flux.syncFrom({ url, path: './rendered/sync', interval: '1h' });
    await idle();
    return await work({
      clone,
      units,
      generators,
      sources,
      pools,
      push,
      fetch,
      request,
      idle,
      peakMegabytes: flux.peakMegabytes,
    });
  } finally {
    stop.abort();
    client.close();
    await Promise.all([flux, gitea, server].map((each) => each.stop()));
  }
}
