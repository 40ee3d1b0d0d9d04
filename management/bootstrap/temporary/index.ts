import { join } from 'node:path';
import { KubeError } from '../../../kube/index.js';
import { ButlerError } from '../../../lib/errors.js';
import type { Environment } from '../../../gitops/workspace.js';
import type { StateStore } from '../state.js';
import { existingCluster } from './existing.js';
import { kindCluster } from './kind.js';
import { localCluster } from './local.js';
import type { Host, TemporaryChoice, TemporaryCluster } from './temporary-cluster.js';

export function temporaryCluster(choice: TemporaryChoice, host: Host): TemporaryCluster {
  if (choice.type === 'existing') return existingCluster(host, choice.kubeconfig, choice.context);
  return { kind: kindCluster, local: localCluster }[choice.type](host);
}

/** KIND, or local servers where that cannot run. */
export async function defaultChoice(host: Host): Promise<TemporaryChoice> {
  const reasons: string[] = [];
  for (const choice of [{ type: 'kind' }, { type: 'local' }] as const) {
    try {
      await temporaryCluster(choice, host).check();
      return choice;
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      reasons.push(error.message);
    }
  }
  throw new ButlerError(
    `no temporary cluster can run: ${reasons.join('; ')}`,
    'install KIND with Docker or Podman, or etcd and kube-apiserver, or lend a cluster with --kubeconfig',
  );
}

export const hostOf = (id: string, stateFolder: string, env: NodeJS.ProcessEnv): Host => ({
  id,
  folder: join(stateFolder, 'temporary'),
  env,
});

/** One that cannot be removed is no failure of the work that it was for, so the user is told, and that is all. */
export async function removeTemporaryCluster(store: StateStore, { env, notify }: Environment): Promise<void> {
  const { id, temporaryCluster: choice } = store.state;
  if (!choice) return;
  const cluster = temporaryCluster(choice, hostOf(id, store.folder, env));
  try {
    await cluster.remove();
    await store.save({ temporaryCluster: undefined });
  } catch (error) {
    if (!(error instanceof ButlerError || error instanceof KubeError)) throw error;
    notify(`warning: ${cluster.description} was not cleaned up, and may hold credentials: ${error.message}`);
  }
}
