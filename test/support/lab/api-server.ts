import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { issueLoopbackCertificate } from './certificates.js';
import { installCrds, installFluxManifests } from './crds.js';
import { labProgram } from './install.js';
import { kubectlFor } from './kubectl.js';
import { upstreamCrds } from './locations.js';
import { freeAddress, freePort } from './ports.js';
import { probe } from './probe.js';
import { type Sandbox, startInSandbox } from './sandbox.js';

export type ApiServer = Awaited<ReturnType<typeof startApiServer>>;

export interface ApiServerOptions {
  /** Folders of BUTLER_UPSTREAM_CRDS, or absolute paths of other CRD files or folders. */
  crds?: string[];
  /** Install Flux's CRDs, namespace and roles. */
  flux?: boolean;
  /** Run garbage collection, namespace deletion, role aggregation, quotas and service accounts. */
  controllerManager?: boolean;
  /** How long its certificates last. @default 7 */
  certificateDays?: number;
  /** More flags for kube-apiserver. */
  flags?: string[];
}

const controllers = [
  'clusterrole-aggregation',
  'garbagecollector',
  'namespace',
  'resourcequota',
  'serviceaccount',
  'serviceaccount-token',
  'validatingadmissionpolicy-status-controller',
];

/** A real etcd and kube-apiserver on loopback, with an administrator's kubeconfig. */
export function startApiServer({
  crds = [],
  flux,
  controllerManager,
  certificateDays,
  flags = [],
}: ApiServerOptions = {}) {
  return startInSandbox('api-server', async (sandbox) => {
    const [etcdUrl, ca, port] = await Promise.all([
      startEtcd(sandbox),
      issueLoopbackCertificate(sandbox, { days: certificateDays }),
      freePort(),
    ]);
    const url = `https://127.0.0.1:${port}`;
    const token = randomUUID();
    const kubeconfigText = adminKubeconfig(url, ca, token);
    const kubeconfig = sandbox.write('kubeconfig', kubeconfigText);
    const cluster = kubectlFor({ ...sandbox.env, KUBECONFIG: kubeconfig });
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    sandbox.write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    sandbox.write('tokens.csv', `${token},admin,admin,system:masters\n`);

    const get = (path: string) => probe(url + path, { ca, headers: { authorization: `Bearer ${token}` } });
    const launch = async () => {
      const daemon = sandbox.spawn(labProgram('kube-apiserver'), [...apiServerFlags(port, etcdUrl), ...flags]);
      await daemon.ready(() => Promise.all([get('/readyz'), get('/api/v1/namespaces/default')]));
      return daemon;
    };
    let server = await launch();

    const crdPaths = crds.map((folder) => resolve(upstreamCrds, folder));
    if (crdPaths.length > 0) await installCrds(cluster, crdPaths);
    if (flux) await installFluxManifests(cluster);
    // Started last, because the garbage collector looks for new kinds only every 30 seconds.
    if (controllerManager) {
      await spawnControllerManager(sandbox).ready(() => get('/api/v1/namespaces/default/serviceaccounts/default'));
    }

    return {
      ...cluster,
      url,
      ca,
      token,
      kubeconfig,
      kubeconfigText,
      etcdUrl,
      /** Kills kube-apiserver and starts it again, with the same address and data. */
      async restart() {
        await server.stop();
        server = await launch();
      },
    };
  });
}

async function startEtcd(sandbox: Sandbox) {
  const clients = `http://${await freeAddress()}`;
  const peers = `http://${await freeAddress()}`;
  const etcd = sandbox.spawn(labProgram('etcd'), [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    '--experimental-watch-progress-notify-interval=5s',
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  await etcd.ready(() => probe(`${clients}/health`));
  return clients;
}

function apiServerFlags(port: number, etcdUrl: string) {
  return [
    `--etcd-servers=${etcdUrl}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--allow-privileged',
    '--enable-priority-and-fairness=false',
    '--authorization-mode=RBAC',
    '--token-auth-file=tokens.csv',
    '--client-ca-file=ca.crt',
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
    `--service-account-issuer=https://127.0.0.1:${port}`,
    '--service-account-key-file=service-accounts.key',
    '--service-account-signing-key-file=service-accounts.key',
  ];
}

function spawnControllerManager(sandbox: Sandbox) {
  return sandbox.spawn(labProgram('kube-controller-manager'), [
    `--controllers=${controllers.join(',')}`,
    '--kubeconfig=kubeconfig',
    '--leader-elect=false',
    '--secure-port=0',
    '--root-ca-file=ca.crt',
    '--service-account-private-key-file=service-accounts.key',
    '--flex-volume-plugin-dir=volume-plugins',
  ]);
}

function adminKubeconfig(server: string, ca: string, token: string) {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'lab', cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'admin' } }],
    'current-context': 'lab',
  });
}
