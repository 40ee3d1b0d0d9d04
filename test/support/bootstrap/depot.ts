// One loopback server for what a new cluster fetches: a made-up Cilium chart, and the front door of a Git server.
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { stringify } from 'yaml';
import { CURRENT_RELEASE } from '../../../apps/releases.js';
import { output } from '../lab/index.js';
import { Sandbox } from '../lab/sandbox.js';

export const GIT_TOKEN = 'token-of-the-cluster';

const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata:
  name: cilium-config
data:
  k8sServicePort: {{ .Values.k8sServicePort | quote }}
`;

/** `onChart` is awaited before the chart is sent. */
export async function startDepot(onChart: () => unknown = () => undefined) {
  const sandbox = new Sandbox('depot');
  const chart = { apiVersion: 'v2', name: 'cilium', version: CURRENT_RELEASE.components.cilium };
  mkdirSync(sandbox.path('cilium/templates'), { recursive: true });
  sandbox.write('cilium/Chart.yaml', stringify(chart));
  sandbox.write('cilium/templates/config.yaml', TEMPLATE);
  await output('tar', ['-czf', 'cilium.tgz', 'cilium'], { cwd: sandbox.folder });

  const server = createServer(async ({ url, headers }, response) => {
    if (url === '/index.yaml') {
      response.end(stringify({ apiVersion: 'v1', entries: { cilium: [{ ...chart, urls: ['cilium.tgz'] }] } }));
    } else if (url === '/cilium.tgz') {
      await onChart();
      response.end(readFileSync(sandbox.path('cilium.tgz')));
    } else if (!url?.startsWith('/fleet.git/')) response.writeHead(404).end();
    else if (headers.authorization === `Basic ${btoa(`git:${GIT_TOKEN}`)}`) response.end();
    else response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, gitUrl: `${url}/fleet.git`, stop: () => server.close().closeAllConnections() };
}
