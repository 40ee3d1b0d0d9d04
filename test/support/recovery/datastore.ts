// A real etcd that only a port forward reaches, as Steward's is. The API server is real; its kubelet is a stand-in.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { WebSocketServer } from 'ws';
import type { KubeClient } from '../../../kube/index.js';
import { issueLoopbackCertificate } from '../lab/certificates.js';
import { eventually, freePort, labProgram, output } from '../lab/index.js';
import { Sandbox } from '../lab/sandbox.js';

const namespace = 'steward-system';
const HOST = `etcd-0.etcd.${namespace}.svc.cluster.local`;

export type Datastore = Awaited<ReturnType<typeof startDatastore>>;

/** Answers `/portForward/NAMESPACE/POD` as a container runtime does, for the one pod that it knows. */
async function startKubelet(tls: object, etcdPort: number) {
  const server = createServer(tls);
  new WebSocketServer({ server }).on('connection', (remote, { url }) => {
    const port = Buffer.from(Uint16Array.of(2379).buffer);
    const send = (channel: number, bytes: Buffer) => remote.send(Buffer.concat([Buffer.of(channel), bytes]));
    for (const channel of [0, 1]) send(channel, port);
    if (url !== `/portForward/${namespace}/etcd-0?port=2379`) return send(1, Buffer.from('connection refused'));
    const socket = connect(etcdPort, '127.0.0.1').setNoDelay();
    socket.on('data', (bytes) => send(0, bytes)).on('error', () => {});
    socket.on('close', () => remote.close());
    remote.on('message', (message: Buffer) => socket.write(message.subarray(1))).on('close', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.unref();
}

export async function startDatastore() {
  const sandbox = new Sandbox('datastore');
  const inSandbox = { cwd: sandbox.folder, env: sandbox.env };
  const [port, peerPort] = await Promise.all([freePort(), freePort(), issueLoopbackCertificate(sandbox)]);
  // Without loopback's names, so that only a client that checks the endpoint's own name gets in.
  const request = `req -x509 -days 7 -subj /CN=etcd -key tls.key -CA ca.crt -CAkey ca.key -out etcd.crt`;
  await output(labProgram('openssl'), [...request.split(' '), '-addext', `subjectAltName=DNS:${HOST}`], inSandbox);
  const [secure, plain, peers] = [
    `https://127.0.0.1:${port}`,
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${peerPort}`,
  ];
  sandbox.spawn(labProgram('etcd'), [
    ...['--data-dir=data', '--unsafe-no-fsync', '--enable-grpc-gateway=false'],
    ...[`--listen-client-urls=${secure},${plain}`, `--advertise-client-urls=${secure}`],
    ...[`--listen-peer-urls=${peers}`, `--initial-advertise-peer-urls=${peers}`, `--initial-cluster=default=${peers}`],
    ...['--cert-file=etcd.crt', '--key-file=tls.key', '--trusted-ca-file=ca.crt', '--client-cert-auth'],
  ]);
  const etcdctl = (args: string[], input?: string) =>
    output(labProgram('etcdctl'), [`--endpoints=${plain}`, ...args], { ...inSandbox, input });
  await eventually(() => etcdctl(['get', 'health']), { logs: sandbox.logs });
  const read = (name: string) => readFileSync(sandbox.path(name));
  const kubelet = await startKubelet({ cert: read('tls.crt'), key: read('tls.key') }, port);

  return {
    etcdctl,
    /** For an API server of the test's own. */
    url: plain,
    /** By etcd's own client. */
    async contents(): Promise<Record<string, string>> {
      const { kvs = [] } = JSON.parse(await etcdctl(['get', '', '--prefix', '--write-out=json']));
      return Object.fromEntries(kvs.map(({ key, value = '' }) => [atob(key), atob(value)]));
    },
    async snapshot() {
      await etcdctl(['snapshot', 'save', 'snapshot.db']);
      return read('snapshot.db');
    },

    /** What Steward's chart makes. Of the two endpoints, only the second has a pod. */
    async installIn(client: KubeClient) {
      const apply = (apiVersion: string, kind: string, metadata: object, rest = {}) =>
        eventually(() => client.apply({ apiVersion, kind, metadata, ...rest } as any, { fieldManager: 'helm' }));
      const entry = (keyPath: string) => ({ secretReference: { name: 'etcd-certs', namespace, keyPath } });
      const data = Object.fromEntries(
        ['ca.crt', 'tls.crt', 'tls.key'].map((name) => [name, read(name).toString('base64')]),
      );
      await apply('v1', 'Namespace', { name: namespace });
      await apply('v1', 'ServiceAccount', { name: 'default', namespace });
      await apply('v1', 'Secret', { name: 'etcd-certs', namespace }, { data });
      await apply('v1', 'Node', { name: 'worker' });
      await client.patchStatus(
        { apiVersion: 'v1', kind: 'Node' },
        { name: 'worker' },
        {
          addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
          daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as any).port } },
        },
      );
      await apply(
        'v1',
        'Pod',
        { name: 'etcd-0', namespace },
        { spec: { nodeName: 'worker', containers: [{ name: 'etcd', image: 'etcd' }] } },
      );
      await apply(
        'v1',
        'Service',
        { name: 'etcd', namespace },
        { spec: { clusterIP: 'None', ports: [{ name: 'client', port: 2379 }] } },
      );
      await apply(
        'discovery.k8s.io/v1',
        'EndpointSlice',
        { name: 'etcd', namespace, labels: { 'kubernetes.io/service-name': 'etcd' } },
        {
          addressType: 'IPv4',
          endpoints: [{ addresses: ['192.0.2.9'], hostname: 'etcd-0', targetRef: { kind: 'Pod', name: 'etcd-0' } }],
        },
      );
      await apply(
        'steward.butlerlabs.dev/v1alpha1',
        'DataStore',
        { name: 'default', labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
        {
          spec: {
            driver: 'etcd',
            endpoints: [`${HOST.replace('-0', '-1')}:2379`, `${HOST}:2379`],
            tlsConfig: {
              certificateAuthority: { certificate: entry('ca.crt'), privateKey: entry('ca.key') },
              clientCertificate: { certificate: entry('tls.crt'), privateKey: entry('tls.key') },
            },
          },
        },
      );
    },
  };
}
