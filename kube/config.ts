import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { asError, KubeConfigError } from './errors.js';

/** With neither `path` nor `text`: $KUBECONFIG, then ~/.kube/config, then the pod's service account. */
export interface ConfigSource {
  /** One file, or several joined as in $KUBECONFIG. */
  readonly path?: string;
  readonly text?: string;
  /** @default the current context */
  readonly context?: string;
}

function located(source: ConfigSource): ConfigSource {
  if (source.path || source.text !== undefined) return source;
  const inHome = join(homedir(), '.kube', 'config');
  const path = process.env.KUBECONFIG || (existsSync(inHome) ? inHome : undefined);
  if (!path && !process.env.KUBERNETES_SERVICE_HOST) {
    throw new KubeConfigError(`there is no kubeconfig: KUBECONFIG is not set, and ${inHome} does not exist`);
  }
  return { ...source, path };
}

/** Unlike the library's own default, it never falls back on localhost:8080. */
export async function loadKubeConfig(source: ConfigSource): Promise<KubeConfig> {
  const { path, text, context } = located(source);
  const place = path ? `the kubeconfig ${path}` : text === undefined ? "the pod's service account" : 'the kubeconfig';
  // Not the library's index, so that the bundle can leave its generated API out.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  try {
    if (path) {
      const files = path.split(delimiter).filter((file) => existsSync(file));
      if (files.length === 0) throw new Error('it does not exist');
      // As in kubectl, the first file to name something wins. The library's own merge throws instead.
      for (const file of files) {
        const part = new KubeConfig();
        const bytes = readFileSync(file);
        // PowerShell's `>` writes UTF-16, which kubectl reads.
        part.loadFromString(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
        part.makePathsAbsolute(dirname(file));
        config.clusters.push(...part.clusters);
        config.users.push(...part.users);
        config.contexts.push(...part.contexts);
        config.currentContext ||= part.currentContext;
      }
    } else if (text !== undefined) config.loadFromString(text);
    else config.loadFromCluster();
  } catch (error) {
    // After its first line, a YAML error quotes the file, which holds credentials.
    throw new KubeConfigError(`cannot read ${place}: ${asError(error).message.split('\n')[0]}`);
  }
  if (context) config.setCurrentContext(context);
  const { currentContext } = config;
  const chosen = config.getContextObject(currentContext);
  if (!chosen) {
    throw new KubeConfigError(`${place} has no ${currentContext ? `context ${currentContext}` : 'current context'}`);
  }
  if (!URL.canParse(config.getCurrentCluster()?.server ?? '')) {
    throw new KubeConfigError(`${place} has no server URL for context ${currentContext}`);
  }
  // Without a user, the library would leave out the cluster's certificate authority too.
  if (!config.getCurrentUser()) config.users.push({ name: chosen.user });
  return config;
}
