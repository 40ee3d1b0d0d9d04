// A fleet that trusts a console. It imports no vitest, so the benchmark can use it.
import { generateKeyPairSync } from 'node:crypto';
import { initFleet, type InitRequest } from '../../../gitops/init/init.js';
import { publicKeyOf } from '../../../gitops/gate/signature.js';
import { WorkingTree } from '../../../gitops/working-tree.js';
import { Workspace } from '../../../gitops/workspace.js';
import { cluster, type FleetFiles, harvesterProvider, resource, toText } from '../fleet.js';

export const FLEET = 'prod';
export const CONSOLE_LOGIN = 'console';
export const emailOf = (name: string) => `${name}@lab.example`;

export function newSigningKey() {
  const { privateKey: key } = generateKeyPairSync('ed25519');
  return { key, pem: key.export({ type: 'pkcs8', format: 'pem' }).toString(), publicKey: publicKeyOf(key) };
}

export const person = (name: string, spec = {}) => resource('User', name, { email: emailOf(name), ...spec });

const members = (roles: Record<string, string>) =>
  Object.entries(roles).map(([name, role]) => ({ name: emailOf(name), role }));

export const clusterOf = (namespace: string, name: string, firstAddress: number, spec = {}) =>
  cluster(
    name,
    {
      providerConfigRef: { name: 'lab' },
      networking: { loadBalancerPool: { start: `192.0.2.${firstAddress}`, end: `192.0.2.${firstAddress + 7}` } },
      ...spec,
    },
    { namespace },
  );

/** Alice runs the platform. In `payments`, Olga operates and Vic looks on. Sam is an admin of `search`. */
export const consoleFleet = (publicKey: string, settings = {}, userSpec = {}): FleetFiles => ({
  'fleet/platform/config.yaml': resource('ButlerConfig', 'butler', {
    defaultProviderConfigRef: { name: 'lab' },
    managementCluster: { endpoint: 'https://butler.example.com:6443' },
    console: { forgeLogin: CONSOLE_LOGIN, signingKeys: [publicKey], ...settings },
  }),
  'fleet/platform/providers.yaml': [
    harvesterProvider({ network: { poolRefs: [{ name: 'lab' }] } }),
    resource('NetworkPool', 'lab', { cidr: '192.0.2.0/24' }),
  ],
  'fleet/platform/users.yaml': [
    person('alice', { forgeLogin: 'alice', isPlatformAdmin: true, ...userSpec }),
    ...['olga', 'vic', 'sam'].map((name) => person(name, userSpec)),
  ],
  'fleet/platform/teams.yaml': [
    resource('Team', 'payments', {
      displayName: 'Payments',
      access: {
        users: members({ olga: 'operator', vic: 'viewer' }),
        groups: [{ name: 'payments-devs', role: 'operator' }],
      },
      resourceLimits: { maxClusters: 10, maxTotalNodes: 30 },
    }),
    resource('Team', 'search', { displayName: 'Search', access: { users: members({ sam: 'admin' }) } }),
  ],
  'fleet/teams/payments/shop.yaml': clusterOf('payments', 'shop', 16),
  'fleet/teams/search/index.yaml': clusterOf('search', 'index', 24),
});

export const gitEnvironment = (name: string) => ({
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: name,
  GIT_AUTHOR_EMAIL: emailOf(name),
});

/** Runs `init` as Alice over these files, and gives her checkout. */
export async function foundIn(folder: string, files: FleetFiles, request: Partial<InitRequest>, env = {}) {
  await new WorkingTree(folder).write(new Map(Object.entries(files).map(([path, each]) => [path, toText(each)])));
  const environment = { cwd: folder, env: { ...gitEnvironment('alice'), ...env }, notify() {} };
  await initFleet({ folder, name: FLEET, toolSource: 'https://example.com/{version}.tgz', ...request }, environment);
  return new Workspace(folder, environment);
}
