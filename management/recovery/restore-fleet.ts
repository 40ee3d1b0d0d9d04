import { DEFAULT_DATASTORE } from '../../apps/installation/steward-etcd.js';
import type { Workspace } from '../../gitops/workspace.js';
import { KubeClient, kubeconfigPath } from '../../kube/index.js';
import { ButlerError } from '../../lib/errors.js';
import { asAdministrator } from '../administrator.js';
import { datastoreSnapshot } from './archive-format.js';
import { tenantsByDatastore } from './datastore.js';
import { decrypterFor } from './keys.js';
import { withArchive, withSnapshot, type Archive } from './read-archive.js';
import { restore } from './restore.js';
import { prefixesIn } from './restore-datastore.js';
import { planRestore, type RestoreOptions } from './restore-plan.js';
import { reportOf, type RestoreReport } from './restore-report.js';
import type { Spool } from './spool.js';

export interface RestoreRequest extends RestoreOptions {
  /** The path of the backup. */
  readonly archive: string;
  /** The path of a scheduled snapshot of Steward's etcd. @default the archive's own */
  readonly snapshot?: string;
  readonly ageKeys: readonly string[];
  /** The empty cluster's. It need not be any fleet's yet. */
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly dryRun?: boolean;
  /** For each part of the platform. */
  readonly timeoutSeconds: number;
}

/** The archive's keys and certificates must be those of the clusters whose data the snapshot has. */
function withNewerData(archive: Archive, snapshot: Spool): Archive {
  const name = datastoreSnapshot(DEFAULT_DATASTORE);
  const tenants = tenantsByDatastore(archive.objects).get(DEFAULT_DATASTORE);
  if (!tenants)
    throw new ButlerError(`no cluster in the backup uses the datastore ${DEFAULT_DATASTORE}`, 'leave out --snapshot');
  const own = archive.snapshots.get(name);
  const [archived, newer] = [own && prefixesIn(own), prefixesIn(snapshot)];
  const strangers = tenants.filter(({ prefix, needsData }) => {
    const identity = archived?.get(prefix);
    return (needsData && !newer.has(prefix)) || (identity && identity !== newer.get(prefix));
  });
  if (strangers.length > 0) {
    throw new ButlerError(
      `the snapshot lacks the data of the backup's ${strangers.map(({ cluster }) => cluster).join(', ')}`,
      'use a snapshot that was taken while those clusters ran, or leave out --snapshot',
    );
  }
  return { ...archive, snapshots: new Map([...archive.snapshots, [name, snapshot]]) };
}

export function restoreFleet(workspace: Workspace, request: RestoreRequest): Promise<RestoreReport> {
  const { notify } = workspace.environment;
  const path = kubeconfigPath(request.kubeconfig, workspace.environment);
  const decrypter = decrypterFor(request.ageKeys);
  const restoreFrom = (archive: Archive): Promise<RestoreReport> =>
    asAdministrator(async () => {
      const client = await KubeClient.load({ path, context: request.context });
      const plan = await planRestore(client, workspace, archive, request);
      const planned = reportOf(plan, client.server);
      for (const warning of planned.warnings) notify(`warning: ${warning}`);
      if (request.dryRun) return planned;
      return reportOf(plan, client.server, await restore(client, plan, request));
    });
  return withArchive(request.archive, decrypter, (archive) =>
    request.snapshot === undefined
      ? restoreFrom(archive)
      : withSnapshot(request.snapshot, decrypter, (snapshot) => restoreFrom(withNewerData(archive, snapshot))),
  );
}
