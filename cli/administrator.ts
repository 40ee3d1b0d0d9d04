// What the commands that write to a cluster directly have in common.
import { delimiter, join, resolve } from 'node:path';
import type { KubeClient } from '../kube/index.js';
import { ButlerError } from '../lib/errors.js';
import type { Context } from './command.js';

/** By the flags, KUBECONFIG, then ~/.kube/config. It need not be any fleet's yet. */
export async function clusterNamedBy(command: {
  kubeconfig?: string;
  kubeContext?: string;
  context: Context;
}): Promise<KubeClient> {
  const [{ KubeClient }, { homeOf }] = await Promise.all([
    import('../kube/index.js'),
    import('../gitops/user-config.js'),
  ]);
  const { cwd, env } = command.context;
  const paths = (command.kubeconfig ?? (env.KUBECONFIG || join(homeOf(env), '.kube', 'config'))).split(delimiter);
  const path = paths.flatMap((each) => (each ? [resolve(cwd, each)] : [])).join(delimiter);
  return KubeClient.load({ path: path || cwd, context: command.kubeContext });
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
