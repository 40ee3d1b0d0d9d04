import { application, appProject, ONLY_OWN_FOLDER, repoUrlOf } from '../../constructs/engines/argocd-objects.js';
import { ARGOCD_API, ARGOCD_NAMESPACE, LOCAL_SERVER } from '../../constructs/upstream/argocd.js';
import { SECRET, type KubeClient } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { apply, CONFIG_MAP, ensure, find, mergeSecret } from './cluster.js';
import { rootPath, type Installer } from './installer.js';

const ROOT = { apiVersion: ARGOCD_API, kind: 'Application' };
const ROOT_NAME = { name: 'butler', namespace: ARGOCD_NAMESPACE };
const ROOT_PROJECT = 'butler-root';

const REPOSITORY_SECRET = {
  name: 'butler-repository',
  namespace: ARGOCD_NAMESPACE,
  labels: { 'argocd.argoproj.io/secret-type': 'repository' },
};

interface RootStatus {
  readonly sync?: { readonly status?: string; readonly revision?: string };
  readonly conditions?: readonly { readonly type: string; readonly message?: string }[];
  readonly operationState?: { readonly message?: string };
}

/** These ConfigMaps serve every repository of that Argo CD, so the rest of them stays. */
async function editSetting(
  client: KubeClient,
  name: string,
  key: string,
  edit: (old: string) => string,
): Promise<void> {
  const metadata = { name, namespace: ARGOCD_NAMESPACE, labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  await ensure(client, { ...CONFIG_MAP, metadata });
  const old = (getAt(await client.get(CONFIG_MAP, metadata), ['data', key]) ?? '') as string;
  await client.patch(CONFIG_MAP, metadata, { data: { [key]: edit(old) } });
}

const RELEASE = 'v3.5.1';

export const argocd: Installer = {
  title: 'Argo CD',
  namespace: ARGOCD_NAMESPACE,
  oldestVersion: '3.2.0',
  release: RELEASE,
  manifestsUrl: `https://raw.githubusercontent.com/argoproj/argo-cd/${RELEASE}/manifests/install.yaml`,
  manifestsSha256: '795a3a972224da6a7f9d32c3e946445f062b60fb46028476715affeb688236e3',
  controller: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'argocd-application-controller' },
  root: { ...ROOT, ...ROOT_NAME },
  companions: ['argocd-repo-server'],
  versionOf: (imageVersion) => imageVersion,
  adapt: (objects) => [...objects],

  async followed(client) {
    const source = getAt(await find(client, ROOT, ROOT_NAME), ['spec', 'source']) as Record<string, string> | undefined;
    return source && { url: source.repoURL ?? '', branch: source.targetRevision, path: source.path };
  },

  async addSource(client, _settings, { url, address, token, username, sshKey, knownHosts, ca }) {
    if (knownHosts) {
      await editSetting(client, 'argocd-ssh-known-hosts-cm', 'ssh_known_hosts', (old) => {
        const lines = new Set(`${old}\n${knownHosts}`.split('\n').filter(Boolean));
        return `${[...lines].join('\n')}\n`;
      });
    }
    if (ca) await editSetting(client, 'argocd-tls-certs-cm', address.hostname, () => ca);
    if (!token && !sshKey) {
      if (await client.get(SECRET, REPOSITORY_SECRET)) await mergeSecret(client, REPOSITORY_SECRET, { url });
      return;
    }
    const entries = { username: username ?? null, password: token ?? null, sshPrivateKey: sshKey ?? null };
    await mergeSecret(client, REPOSITORY_SECRET, { type: 'git', url, ...entries });
  },

  async startSync(client, settings, { url }) {
    const repoURL = repoUrlOf({ ...settings, repositoryUrl: url });
    // Only Argo CD's API server makes the project `default`, and many lock that one down.
    const destinations = [{ server: LOCAL_SERVER, namespace: ARGOCD_NAMESPACE }];
    const description = "Butler's root, which makes the other Applications and projects";
    await apply(client, appProject(ROOT_PROJECT, { description, sourceRepos: [repoURL], destinations }));
    const source = { repoURL, targetRevision: settings.baseBranch, path: rootPath(settings) };
    // Argo CD removes it once it has compared the Application with Git afresh.
    const annotations = { 'argocd.argoproj.io/refresh': 'normal', ...ONLY_OWN_FOLDER };
    await apply(client, application({ name: ROOT_NAME.name, project: ROOT_PROJECT, source, annotations }));
  },

  async progress(client) {
    const root = await find(client, ROOT, ROOT_NAME);
    const { sync, conditions = [], operationState } = (root?.status ?? {}) as RootStatus;
    const isCurrent = !root?.metadata.annotations?.['argocd.argoproj.io/refresh'];
    if (isCurrent && sync?.status === 'Synced') return { revision: sync.revision };
    const said = conditions.find(({ type }) => type.endsWith('Error'))?.message ?? operationState?.message;
    return { waitingFor: `Application butler: ${(isCurrent && said) || 'Argo CD has not synced it yet'}` };
  },
};
