// The reads and writes that every step of an installation shares.
import type { Manifest } from '../../constructs/manifest.js';
import { failedWith, ignoring, SECRET, type KubeClient } from '../../kube/index.js';
import type { LiveObject, ObjectName, ResourceType } from '../../kube/index.js';
import { retry } from '../../lib/node/retry.js';

export const CONFIG_MAP: ResourceType = { apiVersion: 'v1', kind: 'ConfigMap' };
export const DEPLOYMENT: ResourceType = { apiVersion: 'apps/v1', kind: 'Deployment' };
export const CRD: ResourceType = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

export const FIELD_MANAGER = 'butleradm';

/** `undefined` for a kind that the cluster does not know, too. */
export const find = <T = LiveObject>(
  client: KubeClient,
  type: ResourceType,
  name: ObjectName,
): Promise<T | undefined> => client.get<T>(type, name).catch(ignoring('NotServed'));

/** A CRD is served a moment after it is stored. */
export async function apply<M extends Manifest>(client: KubeClient, object: M): Promise<void> {
  await retry(() => client.apply(object, { fieldManager: FIELD_MANAGER, force: true }), {
    retries: 120,
    intervalMs: 250,
    retryIf: (error) => failedWith(error, 'NotServed'),
  });
}

/** Leaves alone one that exists. */
export async function ensure<M extends Manifest>(client: KubeClient, object: M): Promise<void> {
  await client.create(object).catch(ignoring('Conflict'));
}

export const ensureNamespace = (client: KubeClient, name: string): Promise<void> =>
  ensure(client, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** Sets these entries, removes those that are `null`, and keeps all others. */
export async function mergeSecret(
  client: KubeClient,
  metadata: Manifest['metadata'],
  entries: Readonly<Record<string, string | null | undefined>>,
): Promise<void> {
  const data = Object.fromEntries(
    Object.entries(entries).map(([key, value]) => [key, value && Buffer.from(value).toString('base64')]),
  );
  await ensure(client, { ...SECRET, metadata });
  await client.patch(SECRET, metadata, { metadata, data });
}
