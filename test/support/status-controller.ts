// The built butler-controller beside a lab API server, holding only the rights that are rendered for it. The benchmark uses it too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';
import { renderedAccount } from './accounts.js';
import type { ApiServer } from './lab/api-server.js';
import { crdsEstablished } from './lab/crds.js';
import { eventually } from './lab/eventually.js';

const PROGRAM = fileURLToPath(new URL('../../dist/bin/butler-controller.js', import.meta.url));
const RBAC = 'rbac.authorization.k8s.io/v1';
const ACCOUNT = { name: 'butler-controller', namespace: 'butler-system' };

export const namespaceNamed = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** A role of the controller's, in one namespace or in all. */
export function grant(rules: readonly object[], namespace?: string) {
  const [kind, metadata] = [namespace ? 'Role' : 'ClusterRole', { name: ACCOUNT.name, namespace }];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind, name: metadata.name };
  return [
    { apiVersion: RBAC, kind, metadata, rules },
    { apiVersion: RBAC, kind: `${kind}Binding`, metadata, roleRef, subjects: [{ kind: 'ServiceAccount', ...ACCOUNT }] },
  ];
}

/** Installs Butler's CRDs and the controller's account, and gives the path of that account's kubeconfig. */
export async function prepareForController(server: ApiServer) {
  const kinds = ['TenantCluster', 'TenantAddon', 'ManagementAddon', 'Team', 'ButlerConfig'] as const;
  await server.apply(kinds.map(customResourceDefinition));
  await crdsEstablished(server);
  return renderedAccount(server, ACCOUNT.name);
}

export type StatusController = ReturnType<typeof startController>;

export function startController(kubeconfig: string, ...flags: string[]) {
  const args = [PROGRAM, `--kubeconfig=${kubeconfig}`, '--listen=127.0.0.1:0', ...flags];
  const child = spawn(process.execPath, args, { env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  const lines: string[] = [];
  createInterface(child.stderr).on('line', (line) => lines.push(line));
  const ended = once(child, 'close');
  process.once('exit', () => child.kill('SIGKILL'));
  const logs = () => lines.slice(-30).join('\n');

  async function get(path: string) {
    const { port } = await eventually(() => JSON.parse(lines[0]), { logs });
    const response = await fetch(`http://127.0.0.1:${port}${path}`);
    return { status: response.status, text: await response.text() };
  }
  return {
    pid: child.pid,
    logs,
    get,
    /** Throws if a line is not JSON. */
    entries: () => lines.map((line) => JSON.parse(line)),
    /** The sum of the series that begin so. */
    async metric(prefix: string) {
      const series = (await get('/metrics')).text.split('\n').filter((line) => line.startsWith(prefix));
      return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
    signal: (name: NodeJS.Signals) => child.kill(name),
    /** Gives its exit code. */
    async stop(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      return (await ended)[0];
    },
  };
}
