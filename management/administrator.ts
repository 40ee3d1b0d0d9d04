import { KubeError } from '../kube/index.js';
import { ButlerError } from '../lib/errors.js';

/** A refusal by the API server is no bug of ours. */
export function asAdministrator<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error) => {
    if (!(error instanceof KubeError)) throw error;
    const help = "check that --kubeconfig and --context give you an administrator's rights, and run it again";
    throw new ButlerError(error.message, help);
  });
}
