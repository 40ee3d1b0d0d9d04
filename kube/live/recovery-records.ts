// What `backup` and `restore` note in the management cluster, for other commands to read.
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { CONFIG_MAP, type KubeClient, type ObjectName, type StringMap } from '../index.js';

const BACKUP = { name: 'butler-backup', namespace: SYSTEM_NAMESPACE };
/** In a namespace that an empty cluster has, so that it can be a restore's first write. */
const RESTORE = { name: 'butler-restore', namespace: 'kube-system' };

export interface BackupRecord {
  readonly takenAt: string;
  /** The archive's file name, without its folder. */
  readonly file: string;
  readonly sha256: string;
  /** The snapshots that it lacks. It is complete only if there are none. */
  readonly missing: readonly string[];
  /** When the last complete backup was taken: this one, an earlier one, or none. */
  readonly lastCompleteAt?: string;
}

export interface RestoreRecord {
  /** The archive's id. */
  readonly archive: string;
  /** The first step that has not ended, or `done`. */
  readonly step: string;
}

const read = async (client: KubeClient, name: ObjectName): Promise<StringMap | undefined> =>
  (await client.get<{ data?: StringMap }>(CONFIG_MAP, name))?.data;

async function write(client: KubeClient, metadata: ObjectName, data: object): Promise<void> {
  const record = { ...CONFIG_MAP, metadata, data: { format: '1', ...data } };
  await client.apply(record, { fieldManager: 'butler', force: true });
}

export async function lastBackup(client: KubeClient): Promise<BackupRecord | undefined> {
  const { takenAt, file = '', sha256 = '', missing, lastCompleteAt } = (await read(client, BACKUP)) ?? {};
  return takenAt ? { takenAt, file, sha256, missing: missing ? missing.split(' ') : [], lastCompleteAt } : undefined;
}

export async function recordBackup(client: KubeClient, backup: Omit<BackupRecord, 'lastCompleteAt'>): Promise<void> {
  const lastCompleteAt = backup.missing.length === 0 ? backup.takenAt : (await lastBackup(client))?.lastCompleteAt;
  await write(client, BACKUP, { ...backup, missing: backup.missing.join(' '), lastCompleteAt });
}

export async function lastRestore(client: KubeClient): Promise<RestoreRecord | undefined> {
  const { archive, step = '' } = (await read(client, RESTORE)) ?? {};
  return archive ? { archive, step } : undefined;
}

export const recordRestore = (client: KubeClient, record: RestoreRecord): Promise<void> =>
  write(client, RESTORE, record);

/** While it is, nothing but `restore` may start the sync: it would build every cluster a second time. */
export const isBeingRestored = async (client: KubeClient): Promise<boolean> =>
  ((await lastRestore(client))?.step ?? 'done') !== 'done';
