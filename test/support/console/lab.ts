// The built butler-console with only the rights that a fleet renders for it, beside a real API server, and Gitea as forge and issuer.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { KubeClient } from '../../../kube/index.js';
import { CONSOLE, CONSOLE_SIGN_OUTS } from '../../../crds/console.js';
import { customResourceDefinition } from '../../../crds/custom-resource-definition.js';
import { DEFAULT_SETTINGS } from '../../../crds/fleet-settings.js';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { findPullRequest } from '../../../gitops/proposals/find.js';
import { mergePullRequest } from '../../../gitops/proposals/merge.js';
import { renderedAccount } from '../accounts.js';
import { type FleetFiles, PROJECT, resource, synth } from '../fleet.js';
import { installation, ONLY_PROGRAMS } from '../installation.js';
import { type ApiServerOptions, startApiServer } from '../lab/api-server.js';
import { crdsEstablished } from '../lab/crds.js';
import { startIssuer } from '../lab/oidc.js';
import { freePort } from '../lab/ports.js';
import { probe } from '../lab/probe.js';
import { Sandbox } from '../lab/sandbox.js';
import { namespaceNamed } from '../status-controller.js';
import { ConsoleClient } from './client.js';
import { CONSOLE_LOGIN, consoleFleet, FLEET, foundIn, newSigningKey } from './fleet.js';

export type ConsoleLab = Awaited<ReturnType<typeof startConsoleLab>>;

export interface ConsoleLabOptions {
  /** Over those of `consoleFleet`. */
  readonly files?: FleetFiles;
  /** Beside Butler's own and Cluster API's Machines. */
  readonly apiServer?: ApiServerOptions;
  /** Each poll runs Git here and in Gitea, so quicker ones make a busy machine slower still. */
  readonly pollSeconds?: number;
}

const KINDS = ['TenantCluster', 'ManagementAddon', 'ButlerInstallation'] as const;

export const secretOf = (name: string, stringData: object, namespace = CONSOLE.namespace) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
});

/** Gitea has the users alice, olga, vic and sam, all with `gitea.password`. Its pages are behind a private CA. */
export async function startConsoleLab({ files = {}, apiServer = {}, pollSeconds = 3 }: ConsoleLabOptions = {}) {
  const sandbox = new Sandbox('console');
  const crds = apiServer.crds ?? ['cluster-api/cluster.x-k8s.io_machines.yaml'];
  const [api, issuer, port] = await Promise.all([startApiServer({ ...apiServer, crds }), startIssuer(), freePort()]);
  const { gitea } = issuer;
  const url = `http://127.0.0.1:${port}`;

  const [adminToken, token] = [await gitea.createUser('alice'), await gitea.createUser(CONSOLE_LOGIN)];
  for (const username of ['olga', 'vic', 'sam']) {
    const user = { username, email: `${username}@lab.example`, password: gitea.password, must_change_password: false };
    await gitea.api('POST', '/admin/users', user);
  }
  const repository = await gitea.createRepository('alice', 'fleet', { isPrivate: true });
  gitea.skipPushChecks('alice', 'fleet');
  await gitea.api('PUT', `/repos/alice/fleet/collaborators/${CONSOLE_LOGIN}`, { permission: 'write' });
  const application = { name: 'Butler', redirect_uris: [`${url}/auth/callback`], confidential_client: true };
  const { client_id, client_secret } = (await gitea.api('POST', '/user/applications/oauth2', application)).body;

  const signing = newSigningKey();
  const oidc = { issuer: issuer.url, clientID: client_id, caBundle: issuer.ca, clientSecretRef: { name: 'gitea' } };
  const intent = {
    ...consoleFleet(signing.publicKey, { readsKubeconfigs: true }),
    'fleet/platform/sso.yaml': resource('IdentityProvider', 'gitea', { type: 'oidc', displayName: 'Gitea', oidc }),
    ...files,
  };
  mkdirSync(sandbox.path('fleet'));
  const origin = { forge: 'gitea', remote: repository.pushUrl } as const;
  const workspace = await foundIn(sandbox.path('fleet'), intent, origin, { GITEA_TOKEN: adminToken });

  const installed = {
    ...Object.fromEntries(Object.entries(intent).filter(([path]) => path.startsWith('fleet/platform/'))),
    'butler.yaml': { ...DEFAULT_SETTINGS, name: FLEET },
    'fleet/platform/installation.yaml': files['fleet/platform/installation.yaml'] ?? installation(ONLY_PROGRAMS),
  };
  const { objects, all } = synth(installed);
  const kubeconfig = await renderedAccount(api, CONSOLE.name, installed);
  await api.apply([
    ...KINDS.map(customResourceDefinition),
    ...all('Team').map(({ metadata }) => namespaceNamed(metadata.name)),
    ...objects.filter(({ metadata }) => ['butler-fleet', CONSOLE_SIGN_OUTS.name].includes(metadata.name)),
    secretOf('gitea', { 'client-secret': client_secret }),
    secretOf(CONSOLE.name, { 'signing-key': signing.pem, 'repository-url': repository.url, 'forge-token': token }),
  ]);
  await crdsEstablished(api);
  const kube = await KubeClient.load({ text: api.kubeconfigText });

  /** Gives its own address. Every replica believes itself to be at `url`. */
  async function startReplica(listenOn?: number) {
    const address = `127.0.0.1:${listenOn ?? (await freePort())}`;
    const flags = [
      `--listen=${address}`,
      `--url=${url}`,
      `--kubeconfig=${kubeconfig}`,
      `--poll-seconds=${pollSeconds}`,
    ];
    const daemon = sandbox.spawn(process.execPath, [join(PROJECT, 'dist/cli/bin/butler-console.js'), ...flags]);
    await daemon.ready(() => probe(`http://${address}/readyz`));
    return `http://${address}`;
  }
  await startReplica(port);
  const sessions = new Map<string, ConsoleClient>();

  /** Plays the engine: applies a merged folder's objects of these kinds, and gives them. */
  async function syncFolder(folder: string, kinds: string[]) {
    const { base } = await workspace.connect();
    const rendered = await base.read(await base.list(folder));
    const objects: any[] = [...rendered.values()].flatMap((bytes) => loadAll(bytes.toString()));
    const applied: any[] = [];
    for (const object of objects.filter(({ kind }) => kinds.includes(kind)))
      applied.push(await kube.apply(object, { fieldManager: 'lab', force: true }));
    return applied;
  }

  return {
    url,
    api,
    /** The API server's administrator. */
    kube,
    gitea,
    issuer,
    repository,
    /** Alice's checkout. */
    workspace,
    logs: sandbox.logs,
    startReplica,

    /** Each person has one session, until they sign out. */
    async signIn(name: string) {
      const client = sessions.get(name) ?? new ConsoleClient(url);
      if (!(await client.ok('/api/session')).user)
        await client.signInWith('gitea', (page) => issuer.approve(page, name));
      return sessions.set(name, client).get(name)!;
    },

    /** The gate as CI runs it: its exit code, and whom it judged. */
    async gate(pr: string) {
      const { head } = (await gitea.api('GET', `/repos/alice/fleet/pulls/${pr}`)).body;
      await workspace.connect();
      let author;
      const print = async (review) => {
        author = review.author;
        return review.diagnostics.length;
      };
      return {
        status: await runGate(workspace, { base: 'origin/main', head: head.sha, pr }, { args: [], print }),
        author,
      };
    },

    /** `butlerctl pr merge` by Alice, gate included. */
    async merge(id: string) {
      const connection = await workspace.connect();
      return mergePullRequest(connection, await findPullRequest(connection, id));
    },

    syncFolder,
    sync: (namespace: string, name: string, kinds = ['TenantCluster', 'Role', 'RoleBinding']) =>
      syncFolder(`rendered/clusters/${namespace}/${name}`, kinds),

    /** Plays the status controller. */
    async report(namespace: string, name: string, status: object) {
      const type = resource('TenantCluster', name, {});
      const { generation } = (await kube.get(type, { namespace, name }))!.metadata;
      await kube.patchStatus(type, { namespace, name }, { observedGeneration: generation, ...status });
    },

    async stop() {
      await sandbox.close();
      await Promise.all([api.stop(), issuer.stop()]);
    },
  };
}
