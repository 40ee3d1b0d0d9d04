// Copies hosted control planes' keys from a snapshot into a running etcd, before any of them exists.
import type { KubeClient } from '../../kube/index.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { find } from '../install/cluster.js';
import { connectToDatastore, DATA_STORE, prefixOf, type DataStore, type Tenant } from './datastore.js';
import type { Etcd } from './etcd/client.js';
import type { KeyValue } from './etcd/messages.js';
import { lastingKeys } from './etcd/snapshot-file.js';
import { RUN_AGAIN, type Retrier } from './retrier.js';
import type { Spool } from './spool.js';

export interface DatastoreOutcome {
  readonly datastore: string;
  /** Clusters whose keys came from the snapshot. */
  readonly loaded: readonly string[];
  /** Clusters whose keys were there already. They are at least as new as the snapshot, and stay. */
  readonly kept: readonly string[];
}

export const trustAdvice = (datastore: string): string =>
  `restore its data by other means, then run this again with --trust-datastore ${datastore}`;

/** It exists while a tenant's keys are only partly there. No tenant's prefix covers it. */
const markOf = ({ prefix }: Tenant): string => `butler-restore${prefix}`;

/** A cluster's kube-system namespace is never made again, so its UID tells one cluster from another. */
const identityKey = (prefix: string): string => `${prefix}namespaces/kube-system`;
const uidIn = (value?: Buffer): string | undefined =>
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/.exec(value?.toString('latin1') ?? '')?.[0];

/** The prefixes that have keys in the snapshot, each with its cluster's identity if that is among them. */
export function prefixesIn(snapshot: Spool): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const { key, value } of lastingKeys(snapshot)) {
    const prefix = prefixOf(key);
    found.set(prefix, key.toString() === identityKey(prefix) ? uidIn(value) : found.get(prefix));
  }
  return found;
}

function* keysOf(snapshot: Spool, tenants: readonly Tenant[]): Generator<KeyValue> {
  const prefixes = new Set(tenants.map(({ prefix }) => prefix));
  for (const entry of lastingKeys(snapshot)) if (prefixes.has(prefixOf(entry.key))) yield entry;
}

async function fill(
  etcd: Etcd,
  datastore: string,
  tenants: readonly Tenant[],
  snapshot?: Spool,
): Promise<DatastoreOutcome> {
  const saved = snapshot ? prefixesIn(snapshot) : new Map<string, undefined>();
  const [toLoad, kept, lost]: [Tenant[], Tenant[], Tenant[]] = [[], [], []];
  for (const tenant of tenants) {
    const { cluster, prefix, needsData } = tenant;
    if (!(await etcd.get(markOf(tenant))) && (await etcd.hasKeysUnder(prefix))) {
      const identity = saved.get(prefix);
      if (identity && identity !== uidIn(await etcd.get(identityKey(prefix))))
        throw new ButlerError(
          `under ${prefix}, datastore ${datastore} holds the data of another cluster than the backup's ${cluster}`,
          `delete those keys to have the backup's loaded, or keep them with --trust-datastore ${datastore}`,
        );
      kept.push(tenant);
    } else if (saved.has(prefix)) toLoad.push(tenant);
    else if (needsData) lost.push(tenant);
  }
  const names = (some: readonly Tenant[]): string[] => some.map(({ cluster }) => cluster);
  if (lost.length > 0)
    throw new ButlerError(
      `neither the backup nor datastore ${datastore} has the data of ${names(lost).join(', ')}, which would start empty`,
      `${trustAdvice(datastore)}. No cluster is restored yet, and the sync has not started`,
    );
  await etcd.putAll(toLoad.map((tenant) => ({ key: Buffer.from(markOf(tenant)), value: Buffer.from('loading') })));
  if (snapshot) await etcd.putAll(keysOf(snapshot, toLoad));
  for (const tenant of toLoad) await etcd.delete(markOf(tenant));
  return { datastore, loaded: names(toLoad), kept: names(kept) };
}

export async function restoreDatastore(
  client: KubeClient,
  retrier: Retrier,
  { name, tenants, snapshot }: { name: string; tenants: readonly Tenant[]; snapshot?: Spool },
): Promise<DatastoreOutcome> {
  const connection = await retrier.waitFor(`datastore ${name}`, async () => {
    const store = await find<DataStore>(client, DATA_STORE, { name });
    if (!store) throw new Error('it does not exist yet');
    return connectToDatastore(client, store);
  });
  try {
    return await fill(connection.etcd, name, tenants, snapshot);
  } catch (error) {
    if (error instanceof ButlerError) throw error;
    throw new ButlerError(`cannot load datastore ${name}: ${messageOf(error)}`, RUN_AGAIN);
  } finally {
    connection.close();
  }
}
