import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import { neededSecrets } from '../../apps/secrets/needed.js';
import { KubeError, type KubeClient, type LiveObject } from '../../kube/index.js';
import { isBeingRestored, recordBackup } from '../../kube/live/recovery-records.js';
import { timestampOf } from '../../kube/conditions.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { reasonOf } from '../../lib/node/file-errors.js';
import { INSTALLERS } from '../install/installers.js';
import { datastoreSnapshot, MANAGEMENT_SNAPSHOT, type MissingSnapshot } from './archive-format.js';
import { collectObjects } from './collect.js';
import { connectToDatastore, dataStoresIn, tenantsByDatastore, type Tenant } from './datastore.js';
import { checkSnapshot } from './etcd/snapshot-file.js';
import { encrypterFor } from './keys.js';
import { talosSnapshot } from './management-snapshot.js';
import { prefixesIn } from './restore-datastore.js';
import { Spool } from './spool.js';
import { alreadyThere, writeArchive, type WrittenArchive } from './write-archive.js';

export interface BackupOptions {
  /** A new file, or a folder to make one in. */
  readonly to: string;
  /** @default the platform's */
  readonly recipients?: readonly string[];
  readonly talosconfig?: string;
  /** The path of a snapshot that was taken by other means. */
  readonly managementSnapshot?: string;
  readonly allowIncomplete?: boolean;
  readonly env: NodeJS.ProcessEnv;
  readonly notify: (message: string) => void;
}

async function destinationOf(to: string, fleet: string, takenAt: Date): Promise<string> {
  const name = `${fleet}-${timestampOf(takenAt).replace(/[-:]/g, '')}.tar.gz.age`;
  const path = (await stat(to).catch(() => undefined))?.isDirectory() || to.endsWith('/') ? join(to, name) : to;
  if (await stat(path).catch(() => undefined)) throw alreadyThere(path);
  await access(`${dirname(path)}/`, constants.W_OK).catch((error) => {
    throw new ButlerError(`cannot write in ${dirname(path)}: ${reasonOf(error)}`, 'name a folder of yours with --to');
  });
  return path;
}

async function snapshotOfDatastore(client: KubeClient, objects: readonly LiveObject[], name: string): Promise<Spool> {
  const store = dataStoresIn(objects).find(({ metadata }) => metadata.name === name);
  if (!store) throw new Error('there is no such DataStore');
  const connection = await connectToDatastore(client, store);
  try {
    return await Spool.of(connection.etcd.snapshot());
  } finally {
    connection.close();
  }
}

async function sound(snapshot: Spool): Promise<Spool> {
  try {
    await checkSnapshot(snapshot);
    return snapshot;
  } catch (error) {
    await snapshot.close();
    throw error;
  }
}

function requireTenants(snapshot: Spool, tenants: readonly Tenant[]): void {
  const prefixes = prefixesIn(snapshot);
  const absent = tenants.filter(({ needsData, prefix }) => needsData && !prefixes.has(prefix));
  if (absent.length > 0) throw new Error(`it has no data of ${absent.map(({ cluster }) => cluster).join(', ')}`);
}

export async function backUp(
  client: KubeClient,
  fleet: Fleet,
  options: BackupOptions,
): Promise<WrittenArchive & { path: string }> {
  const { notify, env, talosconfig, managementSnapshot } = options;
  const { settings } = fleet.intent;
  const takenAt = new Date();
  const encrypter = encrypterFor(options.recipients ?? fleet.config.secrets?.ageRecipients ?? []);
  const path = await destinationOf(options.to, settings.name, takenAt);
  if (managementSnapshot) {
    await access(managementSnapshot, constants.R_OK).catch((error) => {
      throw new ButlerError(`cannot read ${managementSnapshot}: ${reasonOf(error)}`, 'check --management-snapshot');
    });
  }
  if (await isBeingRestored(client))
    throw new ButlerError(`${client.server} is partly restored from a backup`, 'run `butleradm restore` again first');

  const followed = await INSTALLERS[settings.engine].followed(client);
  // Objects come first, so that every Machine in the archive has its Node in the snapshots.
  const { objects, types } = await collectObjects(client, neededSecrets(fleet));
  notify(`Read ${objects.length} objects.`);

  const snapshots = new Map<string, Spool>();
  const missing: MissingSnapshot[] = [];
  async function take(name: string, source: () => Promise<Spool>, tenants?: readonly Tenant[]): Promise<void> {
    notify(`Taking the snapshot ${name}.`);
    try {
      const snapshot = await sound(await source());
      // It is kept even if it lacks one tenant, since it has all the others.
      snapshots.set(name, snapshot);
      if (tenants) requireTenants(snapshot, tenants);
    } catch (error) {
      const reason = messageOf(error);
      if (!options.allowIncomplete)
        throw new ButlerError(
          `no backup was written, for want of the snapshot ${name}: ${reason}`,
          'mend that, or pass --allow-incomplete for an archive that is marked as lacking it',
        );
      missing.push({ snapshot: name, reason });
    }
  }

  try {
    const cluster = fleet.resources.all('ClusterBootstrap')[0]?.spec.cluster.name;
    await take(MANAGEMENT_SNAPSHOT, () =>
      managementSnapshot
        ? Spool.ofFile(managementSnapshot)
        : talosSnapshot(client, objects, { env, talosconfig, cluster }),
    );
    for (const [name, tenants] of tenantsByDatastore(objects))
      await take(datastoreSnapshot(name), () => snapshotOfDatastore(client, objects, name), tenants);

    const gitUrl = followed && withoutCredentials(followed.url);
    const contents = { fleet: settings.name, takenAt, gitUrl, types, objects, snapshots, missing };
    const { manifest, sha256 } = await writeArchive(path, contents, encrypter);
    const record = {
      takenAt: manifest.takenAt,
      file: basename(path),
      sha256,
      missing: missing.map((each) => each.snapshot),
    };
    await recordBackup(client, record).catch((error) => {
      if (!(error instanceof KubeError)) throw error;
      notify(`warning: the backup is written, but \`upgrade\` and \`status\` will not know of it: ${error.message}`);
    });
    return { path, manifest, sha256 };
  } finally {
    await Promise.all([...snapshots.values()].map((each) => each.close()));
  }
}
