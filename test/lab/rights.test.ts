import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { deleteUser } from '../../gitops/operations/users.js';
import { operate } from '../support/change.js';
import { fixture, upgraded } from '../support/first-release.js';
import { objectsIn, synth } from '../support/fleet.js';
import { issueLoopbackCertificate } from '../support/lab/certificates.js';
import { crdsEstablished, describeLab, eventually, labProgram, output, startApiServer } from '../support/lab/index.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { email, grant, identityProvider, team, twoTeams, user, WEB } from '../support/rights.js';

/** Serves an issuer's discovery document and key, and signs whatever claims a test wants. */
async function startSigner(sandbox: Sandbox) {
  const ca = await issueLoopbackCertificate(sandbox);
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const tls = { key: readFileSync(sandbox.path('tls.key')), cert: readFileSync(sandbox.path('tls.crt')) };
  const server = createServer(tls, (_, response) => {
    const keys = [{ ...publicKey.export({ format: 'jwk' }), alg: 'RS256', use: 'sig' }];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ issuer: url, jwks_uri: `${url}/keys`, keys }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  function token(claims: object) {
    const payload = { iss: url, aud: 'butler', sub: 'someone', exp: 4e9, hd: 'example.com', ...claims };
    const signed = [{ alg: 'RS256' }, payload].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
    return [...signed, sign('sha256', Buffer.from(signed.join('.')), privateKey).toString('base64url')].join('.');
  }
  return { url, ca, token, server };
}

const PEOPLE = {
  platformAdmin: { email: email('root') },
  admin: { email: email('admin') },
  operator: { email: email('operator') },
  byGroup: { email: email('developer'), groups: ['developers'] },
  viewer: { email: email('viewer') },
  guest: { email: email('guest') },
  neighbour: { email: email('neighbour') },
  stranger: { email: email('stranger'), groups: ['system:masters'] },
  disabled: { email: email('gone'), groups: ['developers'] },
};
const MEMBERS = ['platformAdmin', 'admin', 'operator', 'byGroup', 'viewer'];
const PLATFORM = ['platformAdmin'];

const BUTLER = '/apis/butler.butlerlabs.dev/v1alpha1';
const CAPI = '/apis/cluster.x-k8s.io/v1beta2';
const HELM = '/apis/helm.toolkit.fluxcd.io/v2';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const CORE = '/api/v1';

/** A request, and all who may make it. */
const MANAGEMENT: [string, string[]][] = [
  [`GET ${CORE}/namespaces/butler-system/configmaps/butler-fleet`, [...MEMBERS, 'guest', 'neighbour', 'stranger']],
  [`GET ${BUTLER}/teams/web`, MEMBERS],
  [`GET ${BUTLER}/namespaces/web/tenantclusters`, MEMBERS],
  [`GET ${BUTLER}/namespaces/web/tenantclusters/shop`, [...MEMBERS, 'guest']],
  [`GET ${BUTLER}/namespaces/web/clusteraccesses`, MEMBERS],
  [`GET ${CAPI}/namespaces/web/machines`, MEMBERS],
  [`GET ${HELM}/namespaces/web/helmreleases`, MEMBERS],
  ['GET /apis/kustomize.toolkit.fluxcd.io/v1/namespaces/web/kustomizations/shop', MEMBERS],
  ['GET /apis/argoproj.io/v1alpha1/namespaces/argocd/applications/butler-cluster-web.shop', MEMBERS],
  [`GET ${CORE}/namespaces/web/events`, MEMBERS],
  [`GET ${CORE}/namespaces/web/secrets/shop-kubeconfig`, PLATFORM],
  [`GET ${CORE}/namespaces/web/secrets/shop-ca`, PLATFORM],
  [`GET ${CORE}/namespaces/web/secrets`, PLATFORM],
  [`GET ${CORE}/namespaces/web/configmaps`, PLATFORM],
  [`GET /apis/certificates.k8s.io/v1/certificatesigningrequests`, PLATFORM],
  [`GET ${CORE}/namespaces/web/pods`, PLATFORM],
  ['GET /apis/bootstrap.cluster.x-k8s.io/v1beta2/namespaces/web/kubeadmconfigs', PLATFORM],
  ['GET /apis/bootstrap.cluster.x-k8s.io/v1alpha3/namespaces/web/talosconfigs', PLATFORM],
  [`PATCH ${BUTLER}/namespaces/web/tenantclusters/shop`, PLATFORM],
  [`PATCH ${BUTLER}/teams/web`, PLATFORM],
  [`PATCH ${CORE}/namespaces/web/secrets/shop-kubeconfig`, PLATFORM],
  [`PATCH ${RBAC}/namespaces/web/rolebindings/butler.members`, PLATFORM],
  [`DELETE ${HELM}/namespaces/web/helmreleases/shop-access`, PLATFORM],
  [`POST ${CORE}/namespaces/web/serviceaccounts/butler-sync/token`, PLATFORM],
  [`GET ${BUTLER}/teams/data`, [...PLATFORM, 'neighbour']],
  [`GET ${BUTLER}/namespaces/data/tenantclusters`, [...PLATFORM, 'neighbour']],
  [`GET ${CORE}/namespaces/data/secrets/lake-kubeconfig`, PLATFORM],
  ['GET /apis/argoproj.io/v1alpha1/namespaces/argocd/applications', PLATFORM],
  [`GET ${BUTLER}/tenantclusters`, PLATFORM],
  [`GET ${BUTLER}/users`, PLATFORM],
  [`GET ${BUTLER}/namespaces/butler-system/providerconfigs`, PLATFORM],
  [`GET ${CORE}/namespaces/butler-system/secrets`, PLATFORM],
];

const ROLES = ['admin', 'operator', 'viewer'];

/** What kubectl asks of a tenant, and the roles that may. */
const TENANT: [string, string[]][] = [
  ['list nodes', ROLES],
  ['list pods', ROLES],
  ['list secrets', ['admin', 'operator']],
  ['patch serviceaccounts', ['admin', 'operator']],
  ['patch clusterrolebindings', ['admin']],
];

describeLab('rights, tried with each identity’s own token', () => {
  let sandbox, signer, management, tenant;

  function fleet({ web = WEB, settings = {} } = {}) {
    const issuer = identityProvider({ issuer: signer.url, hostedDomain: 'example.com', caBundle: signer.ca });
    const platform = [issuer, user('root', { isPlatformAdmin: true }), user('gone', { disabled: true })];
    const inWeb = [grant('guest', { user: email('guest') }), grant('gone', { user: email('gone'), role: 'admin' })];
    return synth({ ...twoTeams({ web, platform, inWeb }), 'butler.yaml': { name: 'lab', ...settings } });
  }

  async function rolesThatMay(line: string) {
    const ask = (role) => tenant.kubectl(['auth', 'can-i', ...line.split(' '), '--as=x', `--as-group=butler:${role}`]);
    const answers = await Promise.all(ROLES.map(ask));
    return ROLES.filter((_, index) => answers[index].status === 0);
  }

  async function statusOf({ url, ca }, claims, line: string) {
    const [method, path] = line.split(' ');
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${signer.token(claims)}`, 'content-type': type };
    const sent = request(`${url}${path}${method === 'GET' ? '' : '?dryRun=All'}`, { method, ca, headers });
    const [response] = await once(sent.end(['PATCH', 'POST'].includes(method) ? '{}' : undefined), 'response');
    const body = await text(response);
    if (response.statusCode > 299 && ![401, 403].includes(response.statusCode)) throw new Error(`${line}: ${body}`);
    return response.statusCode;
  }

  async function whoMay(server, line: string) {
    const statuses = await Promise.all(Object.values(PEOPLE).map((claims) => statusOf(server, claims, line)));
    return Object.keys(PEOPLE).filter((_, index) => statuses[index] < 300);
  }

  const under = ({ files }, ...folders: string[]) =>
    objectsIn(
      Object.fromEntries(
        Object.entries<string>(files).filter(([path]) => folders.some((each) => path.startsWith(`rendered/${each}`))),
      ),
    );

  /** As Flux does: a dry run first, and as the sync account, which must be allowed to hand these rights out. */
  async function applyCluster(rendered, namespace: string) {
    const objects = under(rendered, `clusters/${namespace}/`).filter(({ apiVersion }) => !/x-k8s/.test(apiVersion));
    const as = `system:serviceaccount:${namespace}:butler-sync`;
    await management.apply(objects, { as, dryRun: true });
    await management.apply(objects, { as });
  }

  /** As the Helm controller does: the rendered chart, with the rendered values. */
  async function installAccess(rendered) {
    mkdirSync(sandbox.path('chart/templates'), { recursive: true });
    for (const file of ['Chart.yaml', 'templates/objects.yaml'])
      sandbox.write(`chart/${file}`, rendered.files[`rendered/charts/objects/${file}`]);
    const { releaseName, targetNamespace } = rendered.get('HelmRelease', 'shop-access').spec;
    const values = sandbox.write('values.yaml', stringify(rendered.valuesOf('shop-access')));
    const args = ['upgrade', '--install', releaseName, sandbox.path('chart'), '-n', targetNamespace, '-f', values];
    await output(labProgram('helm'), args, { env: { ...sandbox.env, KUBECONFIG: tenant.kubeconfig } });
  }

  beforeAll(async () => {
    sandbox = new Sandbox('rights');
    signer = await startSigner(sandbox);
    const rendered = fleet();
    const authentication = rendered.get('ConfigMap', 'butler-authentication').data['config.yaml'];
    // The tenant starts as release 0.1.0 left a standalone control plane's machine, which trusted the issuer.
    for (const folder of ['machine', 'wanted']) mkdirSync(sandbox.path(folder));
    const atBoot = sandbox.write('machine/config.yaml', authentication);
    [management, tenant] = await Promise.all([
      startApiServer({
        flux: true,
        crds: [
          'cluster-api/cluster.x-k8s.io_clusters.yaml',
          'cluster-api/cluster.x-k8s.io_machines.yaml',
          'cluster-api/bootstrap.cluster.x-k8s.io_kubeadmconfigs.yaml',
          'capi-talos-bootstrap/bootstrap.cluster.x-k8s.io_talosconfigs.yaml',
          'argo-cd/argoproj.io_applications.yaml',
        ],
        flags: [`--authentication-config=${sandbox.write('authentication.yaml', authentication)}`],
      }),
      startApiServer({ controllerManager: true, flags: [`--authentication-config=${atBoot}`] }),
    ]);
    await installAccess(rendered);

    await management.apply(under(rendered, 'platform/base'));
    await crdsEstablished(management);
    const argo = fleet({ settings: { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' } });
    await management.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } },
      ...rendered.all('Namespace'),
      ...under(rendered, 'platform/config', 'platform/rights', 'namespaces/'),
      ...under(argo, 'namespaces/web/cluster-'),
      ...['web/shop-kubeconfig', 'web/shop-ca', 'web/shop-etcd', 'data/lake-kubeconfig']
        .map((path) => path.split('/'))
        .map(([namespace, name]) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace } })),
    ]);
    await Promise.all(['web', 'data'].map((namespace) => applyCluster(rendered, namespace)));
    // An API server fetches its issuer's keys, and loads policies, some seconds after it has started.
    await eventually(async () => expect(await whoMay(management, MANAGEMENT[1][0])).toEqual(MEMBERS));
    await eventually(async () => expect(await rolesThatMay(TENANT[3][0])).toEqual(TENANT[3][1]));
  });

  afterAll(async () => {
    signer?.server.close();
    await Promise.all([management?.stop(), tenant?.stop(), sandbox?.close()]);
  });

  it.each(MANAGEMENT)('in the management cluster, %s is for %j', async (line, allowed) => {
    expect(await whoMay(management, line)).toEqual(allowed);
  });

  it.each(TENANT)('in the tenant, %s is for %j', async (line, allowed) => {
    expect(await rolesThatMay(line)).toEqual(allowed);
  });

  it.each([{ hd: 'example.org' }, { aud: 'another-client' }, { email_verified: false }])(
    'refuses an admin’s token with %j',
    async (claims) => {
      expect(await statusOf(management, { ...PEOPLE.admin, ...claims }, 'GET /apis')).toBe(401);
    },
  );

  it('refuses a HelmRelease that would install into the management cluster, but for its own addons', async () => {
    const release = fleet().get('HelmRelease', 'shop-cilium');
    const local = (namespace) => ({
      ...release,
      metadata: { name: 'local', namespace },
      spec: { ...release.spec, kubeConfig: undefined },
    });
    for (const namespace of ['web', 'butler-tenants']) {
      await expect(management.apply(local(namespace), { dryRun: true })).rejects.toThrow('needs spec.kubeConfig');
    }
    expect(await management.apply(local('butler-system'), { dryRun: true })).toHaveLength(1);
    const sync = { as: 'system:serviceaccount:butler-system:butler-sync', groups: ['system:masters'], dryRun: true };
    await expect(management.apply(local('butler-system'), sync)).rejects.toThrow('needs spec.kubeConfig');
  });

  it('lets the sync account bind no ClusterRole, and write no Role, beyond its own rights', async () => {
    const rendered = fleet();
    const binding = rendered.get('RoleBinding', 'shop-guests');
    const roleRef = { ...binding.roleRef, kind: 'ClusterRole', name: 'cluster-admin' };
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['create'] }];
    const metadata = { name: 'more', namespace: 'web' };
    for (const object of [
      { ...binding, metadata, roleRef },
      { ...rendered.get('Role', 'shop-guests'), metadata, rules },
    ]) {
      const applied = management.apply(object, { as: 'system:serviceaccount:web:butler-sync', dryRun: true });
      await expect(applied).rejects.toThrow('not currently held');
    }
  });

  it('has a machine that release 0.1.0 made stop accepting tokens, once its fleet is upgraded', async () => {
    const answer = () => statusOf(tenant, { ...PEOPLE.admin, jti: randomUUID() }, 'GET /apis');
    await eventually(async () => expect(await answer()).toBe(200));
    const { objects } = synth((await upgraded(fixture('fleet-format-1'))).intent).valuesOf(
      'aws-kubeadm-authentication',
    );
    await tenant.apply(Object.values(objects));
    // As the kubelet does with a ConfigMap.
    sandbox.write('wanted/config.yaml', objects.file.data['config.yaml']);
    const [program, ...args] = objects.copier.spec.template.spec.containers[0].command;
    sandbox.spawn(program, args);
    await eventually(async () => expect(await answer()).toBe(401), { timeout: 180_000 });
  });

  it("lets the status controller read its clusters' kubeconfigs and CAs, and no other Secret", async () => {
    const mayGet = async (secret: string) => {
      const as = '--as=system:serviceaccount:butler-system:butler-controller';
      return (await management.kubectl(['get', 'secret', secret, '--namespace=web', as])).status === 0;
    };
    expect(await Promise.all(['shop-kubeconfig', 'shop-ca', 'shop-etcd'].map(mayGet))).toEqual([true, true, false]);
  });

  it('refuses the token of a deleted user, though their group keeps its role', async () => {
    const reads = (person) => statusOf(management, { ...person, jti: randomUUID() }, MANAGEMENT[2][0]);
    const trust = (rendered) =>
      sandbox.write('authentication.yaml', rendered.get('ConfigMap', 'butler-authentication').data['config.yaml']);
    const leaver = { ...PEOPLE.byGroup, email: 'Leaver@example.com' };
    expect(await reads(leaver)).toBe(200);
    const platform = [identityProvider({ issuer: signer.url, caBundle: signer.ca }), user('leaver')];
    trust(synth((await operate(twoTeams({ platform }), deleteUser('leaver'))).intent));
    await eventually(async () => expect(await reads(leaver)).toBe(401), { timeout: 180_000 });
    expect(await reads(PEOPLE.byGroup)).toBe(200);
    trust(fleet());
    await eventually(async () => expect(await reads(PEOPLE.disabled)).toBe(401), { timeout: 180_000 });
  });

  it('takes the namespace from its members when the last of them leaves the team', async () => {
    await management.apply(under(fleet({ web: team('web') }), 'namespaces/web/namespace'));
    await eventually(async () => expect(await whoMay(management, MANAGEMENT[2][0])).toEqual(PLATFORM));
  });
});
