import { KubeClient, loadKubeConfig } from '../../../kube/index.js';
import type { DriverOptions } from '../driver.js';
import { finalError } from '../errors.js';

const REMEDY = "download the kubeconfig from Harvester's Support page, or run `kubectl config view --minify --flatten`";

/**
 * These would run a program or read a file of this host, such as the controller's own token. `proxy-url` is allowed:
 * it gets only what `server` would, and Cluster API's provider follows it too.
 */
const NOT_SELF_CONTAINED = [
  'exec',
  'auth-provider',
  'tokenFile',
  'client-certificate',
  'client-key',
  'certificate-authority',
] as const;

/** A client for the kubeconfig in a provider's Secret, if that holds all its credentials itself. */
export async function confinedClient(
  text = '',
  { insecure, timeoutSeconds, signal }: Partial<DriverOptions> = {},
): Promise<KubeClient> {
  const config = await loadKubeConfig({ text }).catch((error: Error) => {
    throw finalError('InvalidCredentials', error.message, REMEDY);
  });
  const used = { ...config.user, ...config.cluster };
  const field = NOT_SELF_CONTAINED.find((each) => used[each]);
  if (field)
    throw finalError('InvalidCredentials', `the kubeconfig uses ${field}, which is outside the Secret`, REMEDY);
  const cluster = { ...config.cluster, ...(insecure && { 'insecure-skip-tls-verify': true }) };
  return new KubeClient({ ...config, cluster }, { timeoutSeconds, signal });
}
