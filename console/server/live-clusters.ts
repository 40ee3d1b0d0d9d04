// Every TenantCluster of the management cluster, from one watch that all pages share.
import { EventEmitter } from 'node:events';
import { failedWith, type KubeClient } from '../../kube/index.js';
import { TENANT_CLUSTER, type Absence } from '../../kube/live/cluster-state.js';
import { Cache } from '../../controllers/runtime/cache.js';
import type { Logger } from '../../controllers/runtime/log.js';
import type { LiveTenantCluster } from '../../kube/observed.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { LiveList } from '../../gitops/operations/live-objects.js';
import { liveListOf } from '../../management/maintenance/scheduled.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { repeat } from '../../lib/node/retry.js';
import type { ClusterName, LiveConnection } from '../api.js';
import { Results } from './results.js';

export interface LiveOptions {
  /** Fails unless the cluster is this fleet's. */
  readonly reach: () => Promise<KubeClient>;
  /** Watched one by one, by somebody who may not watch them all at once. */
  readonly namespaces: () => Iterable<string>;
  readonly retrySeconds: number;
  readonly log: Logger;
}

const EVERY_NAMESPACE = '';
const TICK_MS = 250;
/** A watch that is being renewed is no outage. */
const GRACE_MS = 5000;
/** A watch of a server that hangs is only quiet, so the server is asked every so often. */
const PROBE = { everyMs: 5000, timeoutSeconds: 15 };

function slim({ apiVersion, kind, metadata, spec, status }: LiveTenantCluster): LiveTenantCluster {
  const { name, namespace, generation, creationTimestamp, labels } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, generation, creationTimestamp, labels }, spec, status };
}

export class LiveClusters extends EventEmitter<{ change: [] }> {
  connection: LiveConnection = { state: 'Connecting' };
  private reached?: KubeClient;
  private readonly lists = new Results<Awaited<ReturnType<LiveList>>>(5);
  /** By namespace. There is none for one that may not be read. */
  private readonly caches = new Map<string, Cache<LiveTenantCluster> | undefined>();

  constructor(private readonly options: LiveOptions) {
    super();
  }

  /** Absent unless it is connected. */
  get client(): KubeClient | undefined {
    return this.connection.state === 'Connected' ? this.reached : undefined;
  }

  readonly reach = (): Promise<KubeClient> =>
    this.client
      ? Promise.resolve(this.client)
      : Promise.reject(new ButlerError('the management cluster is out of reach', 'try again once it is back'));

  /** Whole lists, which everyone who asks within a few seconds shares. */
  readonly list: LiveList = (kind, selector) =>
    this.lists.of(`${kind.kind} ${selector}`, async () => liveListOf(await this.reach())(kind, selector));

  private cacheOf(namespace: string): Cache<LiveTenantCluster> | undefined {
    return this.client && (this.caches.get(EVERY_NAMESPACE) ?? this.caches.get(namespace));
  }

  /** What it means that `get` does not find a cluster there. */
  absenceIn(namespace: string): Absence {
    return this.cacheOf(namespace) ? 'Absent' : this.client ? 'Forbidden' : 'OutOfReach';
  }

  get(cluster: ClusterName): LiveTenantCluster | undefined {
    return this.cacheOf(cluster.namespace)?.get(qualifiedName(cluster));
  }

  all(): LiveTenantCluster[] {
    return this.client ? [...this.caches.values()].flatMap((cache) => cache?.all() ?? []) : [];
  }

  async run(signal: AbortSignal): Promise<void> {
    const { reach, retrySeconds } = this.options;
    await repeat(signal, async () => {
      const attempt = new AbortController();
      try {
        this.reached = await reach();
        await this.follow(this.reached, AbortSignal.any([signal, attempt.signal]));
      } catch (error) {
        if (!signal.aborted) this.report({ state: 'OutOfReach', message: messageOf(error) });
      }
      attempt.abort();
      this.caches.clear();
      return retrySeconds * 1000;
    });
  }

  private async follow(client: KubeClient, signal: AbortSignal): Promise<void> {
    let [syncedAt, probedAt] = [performance.now(), performance.now()];
    await this.watch(client, EVERY_NAMESPACE, signal);
    await repeat(signal, async () => {
      if (performance.now() - probedAt > PROBE.everyMs) {
        await client.request({ path: '/version', timeoutSeconds: PROBE.timeoutSeconds, signal });
        probedAt = performance.now();
      }
      for (const namespace of this.caches.get(EVERY_NAMESPACE) ? [] : this.options.namespaces())
        if (!this.caches.has(namespace)) await this.watch(client, namespace, signal);
      if ([...this.caches.values()].every((cache) => cache?.isSynced ?? true)) {
        syncedAt = performance.now();
        this.report({ state: 'Connected' });
      } else if (performance.now() - syncedAt > GRACE_MS && this.client)
        this.report({ state: 'OutOfReach', message: 'the management cluster has stopped answering' });
      return TICK_MS;
    });
  }

  private async watch(client: KubeClient, name: string, signal: AbortSignal): Promise<void> {
    const namespace = name || undefined;
    try {
      await client.pages(TENANT_CLUSTER, { namespace, pageSize: 1, signal }).next();
    } catch (error) {
      if (failedWith(error, 'Forbidden')) return void this.caches.set(name, undefined);
      if (!failedWith(error, 'NotServed')) throw error;
    }
    const cache = new Cache({ type: TENANT_CLUSTER, namespace, keep: slim });
    cache.onChange(() => this.emit('change'));
    this.caches.set(name, cache);
    void cache.run(client, this.options.log, signal);
  }

  private report(connection: LiveConnection): void {
    const { state, message } = connection;
    if (state === this.connection.state && message === this.connection.message) return;
    if (message) this.options.log.warn('no live state', { error: message });
    this.connection = connection;
    this.emit('change');
  }
}
