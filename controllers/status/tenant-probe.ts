// Asks a cluster that is in trouble for what only its own API server knows. It changes nothing there.
import { isDeepStrictEqual } from 'node:util';
import { load } from 'js-yaml';
import { ApiError, KubeClient, POD, SECRET, type ObjectName } from '../../kube/index.js';
import type { LivePod, TenantReport } from '../../kube/observed.js';
import { getAt } from '../../lib/data.js';
import { orElse } from '../../lib/errors.js';
import { keyOf } from '../runtime/cache.js';
import { slimPod } from './caches.js';

export const PROBE_INTERVAL_MS = 30_000;
const TIMEOUT_SECONDS = 10;

/** Only data is taken over: a kubeconfig can also name files to read, and programs to run. */
function clientFor(secret: unknown): Promise<KubeClient> {
  // A parser's error would quote the Secret.
  const kubeconfig = orElse(() => load(Buffer.from(String(getAt(secret, ['data', 'value'])), 'base64').toString()), {});
  const pick = (part: string, ...fields: string[]): Record<string, string> =>
    Object.fromEntries(
      fields.flatMap((field) => {
        const value = getAt(kubeconfig, [`${part}s`, 0, part, field]);
        return typeof value === 'string' ? [[field, value]] : [];
      }),
    );
  const cluster = pick('cluster', 'server', 'certificate-authority-data', 'tls-server-name');
  const user = pick('user', 'client-certificate-data', 'client-key-data', 'token');
  const name = 'tenant';
  const text = JSON.stringify({
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
  return KubeClient.load({ text, context: name, timeoutSeconds: TIMEOUT_SECONDS });
}

/** etcd checks its quota before it looks whether the object exists, so this write fails one way or the other. */
function whyNoSpace(tenant: KubeClient, signal: AbortSignal): Promise<string | undefined> {
  return tenant.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system' } }, { signal }).then(
    () => undefined,
    (error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      return /database space exceeded/.test(error.message) ? error.message : undefined;
    },
  );
}

export class TenantProbe {
  private readonly known = new Map<string, { report?: TenantReport; dueAt: number }>();
  /** The restarts of each control plane's containers, as they were when the cluster last answered. */
  private readonly explained = new Map<string, number>();
  /** Hears of each cluster whose report has changed. */
  onChange: (key: string) => void = () => undefined;

  constructor(private readonly client: KubeClient) {}

  reportOf(key: string): TenantReport | undefined {
    return this.known.get(key)?.report;
  }

  /** A scheduler that cannot renew its lease ends once. Nothing else shows that a datastore has filled up. */
  hasNewRestarts(key: string, restarts: number): boolean {
    return restarts > 0 && restarts !== this.explained.get(key);
  }

  /** For a cluster that is well again. */
  dropReport(key: string): void {
    this.known.delete(key);
  }

  forget(key: string): void {
    this.dropReport(key);
    this.explained.delete(key);
  }

  /** In the background, since a cluster that does not answer must not hold up the others' status. */
  refresh(cluster: ObjectName, namespaces: readonly string[], restarts: number, signal: AbortSignal): void {
    const key = keyOf(cluster);
    const entry = this.known.get(key) ?? { dueAt: 0 };
    if (entry.dueAt > Date.now()) return;
    this.known.set(key, entry);
    entry.dueAt = Infinity;
    void this.ask(cluster, namespaces, signal)
      // Cluster API reports a cluster that is out of reach.
      .catch(() => undefined)
      .then((report) => {
        if (report) this.explained.set(key, restarts);
        const isNews = !isDeepStrictEqual(report, entry.report);
        Object.assign(entry, { report, dueAt: Date.now() + PROBE_INTERVAL_MS / 2 });
        if (isNews) this.onChange(key);
      });
  }

  private async ask(
    { namespace, name }: ObjectName,
    namespaces: readonly string[],
    signal: AbortSignal,
  ): Promise<TenantReport> {
    const tenant = await clientFor(
      await this.client.get(SECRET, { namespace, name: `${name}-kubeconfig` }, { signal }),
    );
    try {
      const noSpace = await whyNoSpace(tenant, signal);
      const lists = await Promise.all(
        namespaces.map((each) =>
          tenant.list<LivePod>(POD, { namespace: each, fieldSelector: 'status.phase=Pending', signal }),
        ),
      );
      return { noSpace, pendingPods: lists.flatMap(({ items }) => items.map(slimPod)) };
    } finally {
      tenant.close();
    }
  }
}
