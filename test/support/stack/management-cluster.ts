// The cluster that a user already has before `butleradm install`: kubeadm's, with a pod network and a default StorageClass.
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { TRUSTING_NOBODY } from '../../../crds/authentication.js';
import { eventually } from '../lab/eventually.js';
import { labEnv } from '../lab/install.js';
import { kubectlFor } from '../lab/kubectl.js';
import type { Network } from './network.js';
import { run } from './run.js';
import { bootHost, configureNode, type TestHost } from './test-host.js';

export type ManagementCluster = Awaited<ReturnType<typeof startManagementCluster>>;

const VERSION = '1.34.3';
const TOKEN = 'butler.0123456789abcdef';

const PREPARE = `cloud-init status --wait >/dev/null\n${configureNode(VERSION)}`;

/** In a folder that the API server's pod mounts anyway. */
const AUTHENTICATION = '/etc/kubernetes/pki/authentication.yaml';

const KUBEADM_CONFIG = [
  {
    kind: 'InitConfiguration',
    bootstrapTokens: [{ token: TOKEN }],
    timeouts: { controlPlaneComponentHealthCheck: '4m0s' },
  },
  {
    kind: 'ClusterConfiguration',
    kubernetesVersion: `v${VERSION}`,
    networking: { podSubnet: '10.244.0.0/16' },
    apiServer: { extraArgs: [{ name: 'authentication-config', value: AUTHENTICATION }] },
  },
]
  .map((document) => stringify({ apiVersion: 'kubeadm.k8s.io/v1beta4', ...document }))
  .join('---\n');

/** By a rename, so that nothing reads half of it. */
const writeOn = (host: TestHost, path: string, text: string) =>
  host.shell(`mkdir -p ${dirname(path)}; echo ${btoa(text)} | base64 -d >${path}.next; mv ${path}.next ${path}`);

const STORAGE_CLASS = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'local', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'kubernetes.io/no-provisioner',
  volumeBindingMode: 'WaitForFirstConsumer',
};

/** One for each of etcd's members on every host, so that only Butler's own rules spread them. */
const volumesOn = ({ name }: TestHost) =>
  [0, 1, 2].map((index) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${name}-${index}` },
    spec: {
      storageClassName: 'local',
      capacity: { storage: '100Gi' },
      accessModes: ['ReadWriteOnce'],
      hostPath: { path: `/var/lib/volumes/${index}`, type: 'DirectoryOrCreate' },
      nodeAffinity: {
        required: {
          nodeSelectorTerms: [
            { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [name] }] },
          ],
        },
      },
    },
  }));

export async function startManagementCluster(network: Network, name: string) {
  const hosts: TestHost[] = [];
  for (const index of [1, 2, 3])
    hosts.push(await bootHost(network, { name: `${name}-${index}`, preparedFor: VERSION }));
  const [first, ...workers] = hosts;
  await Promise.all(
    hosts.map(async (host) => {
      await eventually(() => host.shell('test -e /run/cloud-init/status.json'));
      await host.shell(PREPARE);
    }),
  );
  await writeOn(first, AUTHENTICATION, TRUSTING_NOBODY);
  await writeOn(first, '/root/kubeadm.yaml', KUBEADM_CONFIG);
  await first.shell('kubeadm init --config /root/kubeadm.yaml');
  const join = `kubeadm join ${first.address}:6443 --token ${TOKEN} --discovery-token-unsafe-skip-ca-verification`;
  await Promise.all(workers.map((host) => host.shell(join)));

  const kubeconfig = `${run.folder}/${name}.kubeconfig`;
  writeFileSync(kubeconfig, await first.shell('cat /etc/kubernetes/admin.conf'), { mode: 0o600 });
  const cluster = kubectlFor({ PATH: labEnv.PATH, HOME: run.folder, KUBECONFIG: kubeconfig });
  await cluster.kubectlOrThrow(['taint', 'node', first.name, 'node-role.kubernetes.io/control-plane-']);
  await cluster.apply([STORAGE_CLASS, ...hosts.flatMap(volumesOn)]);
  await cluster.kubectlOrThrow(['wait', '--for=condition=Ready', 'nodes', '--all', '--timeout=5m']);

  return {
    ...cluster,
    kubeconfig,
    /** Gives its API server another authentication file, which it reloads within a minute. */
    trust: (file: string) => writeOn(first, AUTHENTICATION, file),
    /** A snapshot of its own etcd, for `backup --management-snapshot`. */
    async snapshot() {
      const keys = ['cacert=ca.crt', 'cert=server.crt', 'key=server.key'].map(
        (flag) => `--${flag.replace('=', '=/etc/kubernetes/pki/etcd/')}`,
      );
      const save = ['etcdctl', ...keys, 'snapshot', 'save', '/var/lib/etcd/snapshot.db'];
      await cluster.kubectlOrThrow(['--namespace=kube-system', 'exec', `etcd-${first.name}`, '--', ...save]);
      return first.path('var/lib/etcd/snapshot.db');
    },
    kill: () => Promise.all(hosts.map((host) => host.kill())),
  };
}
