import type { Workspace } from '../../gitops/workspace.js';
import { KubeClient, kubeconfigPath } from '../../kube/index.js';
import { asAdministrator } from '../administrator.js';
import { decrypterFor } from './keys.js';
import { withArchive } from './read-archive.js';
import { restore } from './restore.js';
import { planRestore, type RestoreOptions } from './restore-plan.js';
import { reportOf, type RestoreReport } from './restore-report.js';

export interface RestoreRequest extends RestoreOptions {
  /** The path of the backup. */
  readonly archive: string;
  /** The contents of key files that open it. The keys that the engine needs are in the archive. */
  readonly ageKeys: readonly string[];
  /** The empty cluster's. It need not be any fleet's yet. */
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly dryRun?: boolean;
  /** For each part of the platform. */
  readonly timeoutSeconds: number;
}

export function restoreFleet(workspace: Workspace, request: RestoreRequest): Promise<RestoreReport> {
  const { notify } = workspace.environment;
  const path = kubeconfigPath(request.kubeconfig, workspace.environment);
  return withArchive(request.archive, decrypterFor(request.ageKeys), (archive) =>
    asAdministrator(async () => {
      const client = await KubeClient.load({ path, context: request.context });
      const plan = await planRestore(client, workspace, archive, request);
      const planned = reportOf(plan, client.server);
      for (const warning of planned.warnings) notify(`warning: ${warning}`);
      if (request.dryRun) return planned;
      return reportOf(plan, client.server, await restore(client, plan, request));
    }),
  );
}
