// What the commands that write to a cluster directly have in common.
import type { KubeClient } from '../kube/index.js';
import { ButlerError } from '../lib/errors.js';
import type { Context } from './command.js';

/** By the flags, KUBECONFIG, then ~/.kube/config. It need not be any fleet's yet. */
export async function clusterNamedBy(command: {
  kubeconfig?: string;
  kubeContext?: string;
  context: Context;
}): Promise<KubeClient> {
  const { KubeClient, kubeconfigPath } = await import('../kube/index.js');
  return KubeClient.load({ path: kubeconfigPath(command.kubeconfig, command.context), context: command.kubeContext });
}

/** A refusal by the API server is no bug of ours. */
export async function asAdministrator<T>(work: () => Promise<T>): Promise<T> {
  const { KubeError } = await import('../kube/index.js');
  return work().catch((error) => {
    if (!(error instanceof KubeError)) throw error;
    const help = "check that --kubeconfig and --context give you an administrator's rights, and run it again";
    throw new ButlerError(error.message, help);
  });
}
