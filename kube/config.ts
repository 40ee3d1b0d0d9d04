import { placeOf, kubeconfigPath, parseKubeconfig, readKubeconfigs } from './kubeconfig-files.js';
import type { Entry, Kubeconfig } from './kubeconfig-files.js';
import { clusterOf, contextOf, userOf, type Cluster, type User } from './kubeconfig-schema.js';
import { KubeConfigError } from './errors.js';

/** With neither `path` nor `text`: $KUBECONFIG, then ~/.kube/config, then the pod's service account. */
export interface ConfigSource {
  /** One file, or several joined as in $KUBECONFIG. */
  readonly path?: string;
  readonly text?: string;
  /** @default the current context */
  readonly context?: string;
}

/** The one context of a kubeconfig that is used. */
export interface ClientConfig {
  readonly currentContext: string;
  /** With a scheme, and with no credentials, query or final slash. */
  readonly server: string;
  readonly cluster: Cluster;
  readonly user: User;
  /** Where the user is written. */
  readonly userEntry: Entry;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function ofPod(host: string, port = '443'): ClientConfig {
  const name = "of the pod's service account";
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const cluster = clusterOf({ name, body: { server, 'certificate-authority': `${SERVICE_ACCOUNT}/ca.crt` } });
  const userEntry = { name, body: { tokenFile: `${SERVICE_ACCOUNT}/token` } };
  return { currentContext: name, server, cluster, user: userOf(userEntry), userEntry };
}

function choose(config: Kubeconfig, place: string, currentContext?: string): ClientConfig {
  const contextEntry = currentContext && config.context.get(currentContext);
  if (!contextEntry) {
    throw new KubeConfigError(`${place} has no ${currentContext ? `context ${currentContext}` : 'current context'}`);
  }
  const names = contextOf(contextEntry);
  const clusterEntry = config.cluster.get(names.cluster);
  if (!clusterEntry) throw new KubeConfigError(`${place} has no cluster for context ${currentContext}`);
  const cluster = clusterOf(clusterEntry);
  // Without a scheme, kubectl speaks plain HTTP, whatever else the entry says.
  const written = cluster.server.includes('://') ? cluster.server : `http://${cluster.server}`;
  if (!/^https?:/i.test(written) || !URL.canParse(written)) {
    throw new KubeConfigError(`${place} has no server URL for context ${currentContext}`);
  }
  const server = written.replace(/(?<=:\/\/)[^/]*@|\/*([?#].*)?$/g, '');
  const userEntry = config.user.get(names.user) ?? { name: names.user, body: {} };
  return { currentContext, server, cluster: { ...cluster, server: written }, user: userOf(userEntry), userEntry };
}

/** Unlike kubectl, it never falls back on localhost:8080. */
export async function loadKubeConfig({ path, text, context }: ConfigSource): Promise<ClientConfig> {
  const { env } = process;
  if (!path && text !== undefined) {
    const config = parseKubeconfig(text);
    return choose(config, placeOf(), context || config.currentContext);
  }
  const list = kubeconfigPath(path, { cwd: process.cwd(), env });
  const config = await readKubeconfigs(list);
  const chosen = context || config?.currentContext;
  if (!path && !chosen && env.KUBERNETES_SERVICE_HOST)
    return ofPod(env.KUBERNETES_SERVICE_HOST, env.KUBERNETES_SERVICE_PORT);
  if (config) return choose(config, placeOf(list), chosen);
  throw new KubeConfigError(
    path || env.KUBECONFIG
      ? `cannot read ${placeOf(list)}: it does not exist`
      : `there is no kubeconfig: KUBECONFIG is not set, and ${list} does not exist`,
  );
}
