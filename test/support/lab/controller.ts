import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { ApiServer } from './api-server.js';
import { controllerFile } from './locations.js';
import { freeAddress } from './ports.js';
import { probe } from './probe.js';
import type { Sandbox } from './sandbox.js';

let deadEnd: Promise<string> | undefined;

/** Runs a binary of BUTLER_TEST_CONTROLLERS as the API server's administrator, and waits until it is ready. */
export async function startController(sandbox: Sandbox, apiServer: ApiServer, name: string, flags: string[], env = {}) {
  const health = await freeAddress();
  const proxy = await (deadEnd ??= startDeadEndProxy());
  const daemon = sandbox.spawn(controllerFile(name), [`--health-addr=${health}`, ...flags], {
    env: {
      KUBECONFIG: apiServer.kubeconfig,
      // The lab's etcd is too old for streaming lists.
      KUBE_FEATURE_WatchListClient: 'false',
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
      ...env,
    },
  });
  await daemon.ready(() => probe(`http://${health}/readyz`));
  return daemon;
}

// Manifests name real chart repositories and cluster endpoints. Go sends HTTP for any host but loopback to the proxy.
async function startDeadEndProxy() {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
