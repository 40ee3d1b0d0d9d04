// etcd and kube-apiserver as plain processes, for a machine without a container engine.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { toYaml } from '../../../lib/yaml.js';
import { ButlerError } from '../../../lib/errors.js';
import { readIfThere, writePrivateFile } from '../../../lib/node/private-file.js';
import { endMarkedProcess, isOnPath, lastLines, markedProcess, startServer } from '../../../lib/node/processes.js';
import { answers, type Host, type TemporaryCluster } from './temporary-cluster.js';

const SERVERS = ['kube-apiserver', 'etcd'];

// Sockets in a private folder: on a port, any user of this machine could read the Secrets. etcd wants HOST:PORT for a name.
const CLIENTS = 'unix://clients:0';
const PEERS = 'unix://peers:0';
const ETCD_FLAGS = [
  '--data-dir=etcd',
  `--listen-client-urls=${CLIENTS}`,
  `--advertise-client-urls=${CLIENTS}`,
  `--listen-peer-urls=${PEERS}`,
  `--initial-advertise-peer-urls=${PEERS}`,
  `--initial-cluster=default=${PEERS}`,
];

const apiServerFlags = (port: number): string[] => [
  `--etcd-servers=${CLIENTS}`,
  `--secure-port=${port}`,
  '--bind-address=127.0.0.1',
  '--advertise-address=127.0.0.1',
  '--endpoint-reconciler-type=none',
  '--service-cluster-ip-range=10.96.0.0/24',
  '--cert-dir=certificates',
  '--anonymous-auth=false',
  '--authorization-mode=RBAC',
  '--token-auth-file=tokens.csv',
  '--service-account-issuer=https://127.0.0.1',
  '--service-account-key-file=service-accounts.key',
  '--service-account-signing-key-file=service-accounts.key',
];

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function localCluster({ folder, env }: Host): TemporaryCluster {
  const kubeconfig = { path: join(folder, 'kubeconfig') };
  const markFile = (server: string): string => join(folder, `${server}.pid`);
  const ended = (): string | undefined => SERVERS.findLast((server) => !markedProcess(markFile(server)));

  async function remove(): Promise<void> {
    for (const server of SERVERS) await endMarkedProcess(markFile(server));
    await rm(folder, { recursive: true, force: true });
  }

  async function launch(): Promise<void> {
    const [port, token] = [await freePort(), randomUUID()];
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const server = `https://127.0.0.1:${port}`;
    const files = {
      'service-accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
      'tokens.csv': `${token},butleradm,butleradm,system:masters\n`,
      kubeconfig: toYaml({
        apiVersion: 'v1',
        kind: 'Config',
        clusters: [{ name: 'temporary', cluster: { server, 'certificate-authority': 'certificates/apiserver.crt' } }],
        users: [{ name: 'butleradm', user: { token } }],
        contexts: [{ name: 'temporary', context: { cluster: 'temporary', user: 'butleradm' } }],
        'current-context': 'temporary',
      }),
    };
    for (const [name, text] of Object.entries(files)) await writePrivateFile(join(folder, name), text);
    await startServer('etcd', ETCD_FLAGS, folder, env);
    await startServer('kube-apiserver', apiServerFlags(port), folder, env);
  }

  return {
    description: 'a local etcd and kube-apiserver',
    kubeconfig,
    check() {
      const missing = SERVERS.filter((server) => !isOnPath(server, env)).join(' or ');
      const help = 'install etcd and kube-apiserver';
      return missing ? Promise.reject(new ButlerError(`there is no ${missing} on PATH`, help)) : Promise.resolve();
    },
    async start(deadline) {
      // Its data is not worth mending: all that matters is in the state.
      if (ended()) await remove().then(launch);
      await deadline.until(async () => {
        const server = ended();
        if (!server) return (await answers(kubeconfig)) ? undefined : 'the local kube-apiserver';
        const log = (await readIfThere(join(folder, `${server}.log`))) ?? '';
        if (!log.includes('address already in use'))
          throw new ButlerError(`${server} ended while starting: ${lastLines(log)}`);
        // Another program took the port between its choice and its use.
        await remove().then(launch);
        return 'a free port';
      });
    },
    remove,
  };
}
