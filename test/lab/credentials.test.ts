// A management cluster and two tenants, with the built signer and commands. The test plays the engine and Cluster API.
import { createPrivateKey } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { AS_ADMIN, FOR_CLUSTER, SIGNER } from '../../crds/credentials.js';
import { KubeClient } from '../../kube/index.js';
import { authorityIn, newKey, signCertificate } from '../../kube/signing/x509.js';
import { renderedAccount } from '../support/accounts.js';
import { Scratch } from '../support/cli.js';
import { endOf, expectAdminCertificate, expectConfined } from '../support/credentials.js';
import { expectNoLastingCredential, kubeconfigFor, kubectlOf, signIn, statusAt } from '../support/credentials.js';
import { whoami } from '../support/credentials.js';
import { cluster, filesIn, objectsIn, openHarvesterProvider, resource } from '../support/fleet.js';
import { crdsEstablished, describeLab, eventually, labProgram, output, startApiServer } from '../support/lab/index.js';
import { startIssuer } from '../support/lab/oidc.js';
import { Sandbox } from '../support/lab/sandbox.js';
import { loginOf } from '../support/running-command.js';
import { startController } from '../support/status-controller.js';

const SHOP_STATUS = '/apis/butler.butlerlabs.dev/v1alpha1/namespaces/web/tenantclusters/shop';
const FLEET_FILE = 'fleet/platform/people.yaml';
const address = (name: string) => `${name}@lab.example`;
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString().replace(/\.\d+/, '');

describeLab('credentials', () => {
  let sandbox: Sandbox, issuer, management, shop, lake, client: KubeClient, controller;
  /** With the management cluster's own kubeconfig. */
  let owner: Scratch;
  /** A platform admin; an operator of team web, by group; and someone who cannot read the repository. */
  const [root, olga, gus] = [new Scratch(), new Scratch(), new Scratch()];
  const authorities: Record<string, Record<string, string>> = {};
  let handedOver: string;

  async function startTenant(name: string, key: string, type: 'pkcs1' | 'sec1', controllerManager: boolean) {
    const args = `req -x509 -days 7 -subj /CN=kubernetes -newkey ${key} -noenc -keyout ${name}.key -out ${name}.crt`;
    // As Cluster API makes a CA: its name is a PrintableString, which a certificate must repeat byte for byte.
    const config = sandbox.write(`${name}.cnf`, '[req]\nstring_mask=nombstr\n');
    const more = ['-config', config, '-set_serial', '0', '-addext', 'basicConstraints=critical,CA:TRUE,pathlen:0'];
    await output(labProgram('openssl'), [...args.split(' '), ...more], { cwd: sandbox.folder });
    const pem = createPrivateKey(readFileSync(sandbox.path(`${name}.key`))).export({ type, format: 'pem' });
    authorities[name] = { 'tls.crt': readFileSync(sandbox.path(`${name}.crt`), 'base64'), 'tls.key': btoa(`${pem}`) };
    return startApiServer({ controllerManager, flags: [`--client-ca-file=${sandbox.path(`${name}.crt`)}`] });
  }

  const applied = new Set<string>();
  const rendered = (...folders: string[]) =>
    objectsIn(
      Object.fromEntries(
        Object.entries(filesIn(owner.cwd)).filter(([path]) =>
          folders.some((each) => path.includes(`rendered/${each}`)),
        ),
      ),
    );

  async function apply(objects: any[], as?: string) {
    const changed = objects.filter((each) => !applied.has(JSON.stringify(each)));
    if (changed.length > 0) await management.apply(changed, { as });
    for (const each of changed) applied.add(JSON.stringify(each));
  }

  /** A cluster's unit is applied as its namespace's sync account, which must be allowed to hand its rights out. */
  async function sync(files = {}) {
    owner.write(files);
    await owner.push();
    await apply(rendered('platform/config', 'platform/rights', 'namespaces/web/name', 'namespaces/data/name'));
    for (const namespace of ['web', 'data']) {
      const objects = rendered(`clusters/${namespace}/`).filter(({ apiVersion }) => !/x-k8s|fluxcd/.test(apiVersion));
      await apply(objects, `system:serviceaccount:${namespace}:butler-sync`);
    }
  }

  async function provision(name: string, namespace: string, tenant) {
    const ofUnit = rendered(`clusters/${namespace}/${name}/`);
    const capi = ofUnit.find(({ kind }) => kind === 'Cluster');
    const controlPlaneEndpoint = { host: '127.0.0.1', port: Number(new URL(tenant.url).port) };
    const secret = (part: string, data: object) => ({
      ...{ apiVersion: 'v1', kind: 'Secret', data },
      metadata: { name: `${name}-${part}`, namespace },
    });
    await management.apply([
      secret('ca', authorities[name]),
      secret('kubeconfig', { value: btoa(tenant.kubeconfigText) }),
      { ...capi, spec: { ...capi.spec, controlPlaneEndpoint } },
    ]);
    await client.patchStatus(capi, capi.metadata, { initialization: { controlPlaneInitialized: true } });
    const values = ofUnit.find(({ metadata }) => metadata.name.startsWith(`${name}-access-values`));
    await tenant.apply(Object.values(parse(values.data['values.yaml']).objects));
    const published = async () => (await management.get('tenantcluster', name, namespace)).status;
    await eventually(async () => expect(await published()).toHaveProperty('certificateAuthority'), controller);
  }

  const people = (more = {}) => [
    resource('User', 'root', { email: address('root'), isPlatformAdmin: true }),
    resource('User', 'olga', { email: address('olga'), ...more }),
  ];
  const grants = (expiresAt: string) => ({
    'fleet/teams/web/grants.yaml': resource('ClusterAccess', 'shop-gus', {
      clusterRef: { name: 'shop' },
      ...{ user: address('gus'), role: 'admin', expiresAt },
    }),
  });
  const forgetCertificates = ({ folder }: Scratch) =>
    rmSync(join(folder, '.butler/logins/fleet.certificates'), { recursive: true, force: true });

  /** Files a request by hand, as that user, and gives what became of it. */
  async function ask(as: string[], annotations: object, spec = {}) {
    const { key, request } = await newKey();
    const wanted = {
      ...{ apiVersion: 'certificates.k8s.io/v1', kind: 'CertificateSigningRequest' },
      metadata: { name: crypto.randomUUID(), annotations },
      spec: { signerName: SIGNER, request: btoa(request), usages: ['client auth'], ...spec },
    };
    await management.kubectlOrThrow(['create', '--filename=-', ...as], { input: JSON.stringify(wanted) });
    return eventually(async () => {
      const { certificate, conditions } = (await client.get<any>(wanted, wanted.metadata)).status;
      if (certificate) return { cert: atob(certificate), key };
      return conditions.find(({ type }) => type === 'Denied').reason;
    }, controller);
  }
  const readsStatus = () => statusAt(management, { token: loginOf(gus).idToken }, SHOP_STATUS);
  const AS_GUS = [`--as=oidc:${address('gus')}`];
  const AS_OLGA = [`--as=oidc:${address('olga')}`, '--as-group=oidc:developers'];

  beforeAll(async () => {
    sandbox = new Sandbox('credentials');
    issuer = await startIssuer();
    const oidc = { issuer: issuer.url, clientID: issuer.clientID, caBundle: issuer.ca };
    const networking = { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } };
    owner = await new Scratch().startFleet({
      'fleet/platform/config.yaml': [
        resource('Team', 'web', { access: { groups: [{ name: 'developers', role: 'operator' }] } }),
        resource('Team', 'data', {}),
        resource('IdentityProvider', 'gitea', { type: 'oidc', oidc }),
        openHarvesterProvider(),
      ],
      [FLEET_FILE]: people(),
      'fleet/teams/web/shop.yaml': cluster('shop'),
      'fleet/teams/data/lake.yaml': cluster('lake', { networking }, { namespace: 'data' }),
    });
    const trust = rendered('platform/rights').find(({ metadata }) => metadata.name === 'butler-authentication');
    [management, shop, lake] = await Promise.all([
      startApiServer({
        crds: ['cluster-api/cluster.x-k8s.io_clusters.yaml'],
        flags: [`--authentication-config=${sandbox.write('authentication.yaml', trust.data['config.yaml'])}`],
      }),
      // The kinds and formats of key that kubeadm and Steward write, and that Talos does.
      startTenant('shop', 'rsa:2048', 'pkcs1', true),
      startTenant('lake', 'ec -pkeyopt ec_paramgen_curve:P-256', 'sec1', false),
    ]);
    client = await KubeClient.load({ path: management.kubeconfig });
    await issuer.gitea.api('POST', '/orgs', { username: 'developers' }, await issuer.gitea.createUser('olga'));
    for (const name of ['root', 'gus']) await issuer.gitea.createUser(name);

    owner.env.KUBECONFIG = management.kubeconfig;
    await apply(rendered('platform/base'));
    await crdsEstablished(management);
    const managementCluster = { endpoint: management.url, certificateAuthority: management.ca };
    await sync({ 'fleet/platform/butler.yaml': resource('ButlerConfig', 'butler', { managementCluster }) });
    controller = startController(await renderedAccount(management, 'butler-controller'), '--check-kubeconfigs');
    await provision('shop', 'web', shop);
    await provision('lake', 'data', lake);
  });

  afterAll(async () => {
    for (const person of [owner, root, olga, gus]) person?.remove();
    await controller?.stop();
    await Promise.all([management, shop, lake, issuer].map((each) => each?.stop()));
    await sandbox?.close();
  });

  it('gives a platform admin, after one sign-in, credentials that no cluster can replay at another', async () => {
    await signIn(root, issuer, 'root', owner.remote);
    await eventually(async () => expect(await statusAt(management, { token: loginOf(root).idToken })).toBe(200));
    const admin = { person: root, name: 'root', role: 'admin', management };
    await expectConfined({ ...admin, kubeconfig: await kubeconfigFor(root, 'shop'), otherTenants: [lake] });
    await expectConfined({ ...admin, kubeconfig: await kubeconfigFor(root, 'lake'), otherTenants: [shop] });
  });

  it("gives a member their group's role, in their team's clusters only, and keeps the certificate to itself", async () => {
    await signIn(olga, issuer, 'olga', owner.remote);
    const kubeconfig = await kubeconfigFor(olga, 'shop');
    await expectConfined({ person: olga, name: 'olga', role: 'operator', kubeconfig, management });
    expect((await whoami(olga, kubeconfig)).groups).toContain('oidc:developers');
    expect((await kubectlOf(olga, kubeconfig).kubectl(['get', 'clusterrolebindings'])).stderr).toContain('Forbidden');
    expect(statSync(join(olga.folder, '.butler/logins/fleet.certificates/web.shop.json')).mode & 0o777).toBe(0o600);
    expect(await olga.attempt('butlerctl credential fleet --cluster data/lake')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('no certificate for data/lake: olga@lab.example has no role in it'),
    });
    await expectNoLastingCredential(olga, management, 'web', 'shop');
  });

  it('gives an operator an admin certificate in their name, for an hour by default and a day at most', async () => {
    const username = `oidc:${address('olga')}`;
    const credential = await expectAdminCertificate(olga, 'shop', { username, hours: 1 });
    for (const other of [management, lake]) expect(await statusAt(other, credential)).toBe(401);
    await expectAdminCertificate(olga, 'shop', { username, hours: 24, flags: ['--ttl=1d'] });
    expect((await olga.attempt('butlerctl cluster kubeconfig shop --admin --ttl 25h')).status).toBe(2);
    const asAdmin = { [FOR_CLUSTER]: 'web/shop', [AS_ADMIN]: 'true' };
    expect(await ask(AS_OLGA, asAdmin, { expirationSeconds: 86_401 })).toBe('TooLong');
    expect(await ask(AS_OLGA, { ...asAdmin, [FOR_CLUSTER]: 'data/lake' })).toBe('NotAnOperator');
  });

  it('takes nothing from a request but its key', async () => {
    const args = 'req -new -newkey rsa:2048 -noenc -keyout forged.key -subj /O=system:masters/O=butler:admin/CN=root';
    const more = ['-addext', 'basicConstraints=CA:TRUE', '-addext', 'subjectAltName=IP:127.0.0.1'];
    const request = btoa(await output(labProgram('openssl'), [...args.split(' '), ...more], { cwd: sandbox.folder }));
    const groups = ['oidc:"system:masters"', 'oidc:a,O=butler:admin', 'oidc:Zoë\\'];
    const { cert } = await ask(
      [...AS_OLGA, ...[...groups, 'butler:admin'].map((group) => `--as-group=${group}`)],
      { [FOR_CLUSTER]: 'web/shop' },
      { request, username: `oidc:${address('root')}`, expirationSeconds: 86_400, usages: ['server auth', 'cert sign'] },
    );
    expect(endOf({ cert }) - Date.now()).toBeLessThanOrEqual(300_000);
    const forged = parse(shop.kubeconfigText);
    forged.users[0].user = { 'client-certificate-data': btoa(cert), 'client-key': sandbox.path('forged.key') };
    expect(await whoami(olga, sandbox.write('forged', stringify(forged)))).toMatchObject({
      username: `oidc:${address('olga')}`,
      groups: ['oidc:developers', ...groups, 'butler:operator', 'system:authenticated'],
    });
    const text = await output(labProgram('openssl'), ['x509', '-noout', '-text'], { input: cert });
    expect(text).toContain('CA:FALSE');
    expect(text).not.toMatch(/Alternative Name|Server Authentication|Certificate Sign/);
  });

  it('signs for no other account or cluster, and lets people ask no other signer', async () => {
    const account = ['--as=system:serviceaccount:web:default'];
    expect(await ask(account, { [FOR_CLUSTER]: 'web/shop' })).toBe('NotAPerson');
    expect(await ask(AS_OLGA, { [FOR_CLUSTER]: 'web/gone' })).toBe('NoRole');
    expect(await ask(AS_OLGA, { [FOR_CLUSTER]: 'web/../data/lake' })).toBe('NoCluster');
    const signerName = 'kubernetes.io/kube-apiserver-client';
    for (const as of [AS_OLGA, account])
      await expect(ask(as, {}, { signerName })).rejects.toThrow(`you may ask only the signer ${SIGNER}`);
  });

  it('lets someone with one grant in with a kubeconfig alone', async () => {
    await sync(grants(inSeconds(8 * 3600)));
    handedOver = await kubeconfigFor(olga, 'shop');
    expect((await kubectlOf(gus, handedOver).kubectl(['get', 'namespaces'])).stderr).toContain('login --kubeconfig');
    await signIn(gus, issuer, 'gus', `--kubeconfig ${handedOver}`);
    await expectConfined({ person: gus, name: 'gus', role: 'admin', kubeconfig: handedOver, management });
    expect(existsSync(join(gus.folder, '.butler/fleets'))).toBe(false);
    const asAdmin = { [FOR_CLUSTER]: 'web/shop', [AS_ADMIN]: 'true' };
    expect(await ask(AS_GUS, asAdmin)).toBe('NotAnOperator');
    await eventually(async () => expect(await readsStatus()).toBe(200), controller);
    const { drift } = JSON.parse((await owner.attempt('butlerctl drift shop -o json')).stdout);
    expect(drift.filter(({ kind }) => kind === 'RoleBinding')).toEqual([]);
  });

  it('ends a certificate with its grant, and the rest of the grant then too, with no merge', async () => {
    const expiresAt = inSeconds(295);
    await sync(grants(expiresAt));
    expect(endOf(await ask(AS_GUS, { [FOR_CLUSTER]: 'web/shop' }))).toBe(Date.parse(expiresAt));

    const soon = inSeconds(8);
    await sync(grants(soon));
    await eventually(async () => expect(await readsStatus()).toBe(403), controller);
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(soon));
    await signIn(gus, issuer, 'gus', '--name fleet');
    expect((await kubectlOf(gus, handedOver).kubectl(['get', 'namespaces'])).stderr).toContain(
      `the grant of gus@lab.example ended at ${soon}`,
    );
  });

  it('is refused by the tenant once a certificate has ended', async () => {
    const { key, request } = await newKey();
    const until = async (seconds: number) => {
      const claims = { user: 'oidc:gus', groups: [], notAfter: new Date(inSeconds(seconds)) };
      return statusAt(shop, {
        key,
        cert: await signCertificate((await authorityIn(authorities.shop))!, request, claims),
      });
    };
    expect([await until(300), await until(-1)]).toEqual([200, 401]);
  });

  it('does not let a kubeconfig turn a sign-in to another management cluster, under any name', async () => {
    const server = { endpoint: management.url, certificateAuthority: management.ca };
    for (const [person, context, change] of [
      [gus, 'fleet', { endpoint: lake.url }],
      [gus, 'fleet', { certificateAuthority: lake.ca }],
      [root, 'other', { endpoint: lake.url }],
    ] as const) {
      const turned = parse(readFileSync(handedOver, 'utf8'));
      Object.assign(turned.users[0].user.extensions[0].extension.signIn, { context, server: { ...server, ...change } });
      const path = sandbox.write('turned', stringify(turned));
      expect(await person.attempt(`butlerctl login --kubeconfig ${path}`)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('your sign-in to fleet has another address or CA'),
      });
    }
  });

  it("gives no token to a kubeconfig that release 0.1.0 wrote, and replaces that one's entry", async () => {
    await olga.ok('butlerctl cluster kubeconfig shop --merge');
    const path = join(olga.folder, '.kube/config');
    const old = parse(readFileSync(path, 'utf8'));
    old.users[0].user.exec.args.pop();
    writeFileSync(path, stringify(old));
    const { status, stderr } = await kubectlOf(olga, path).kubectl(['get', 'namespaces']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('butlerctl cluster kubeconfig NAME --merge')]);
    await olga.ok('butlerctl cluster kubeconfig shop --merge');
    expect((await whoami(olga, path)).username).toBe(`oidc:${address('olga')}`);
  });

  it("signs nothing for a disabled user, though their group has a role and the API server's file is behind", async () => {
    owner.write({ [FLEET_FILE]: people({ disabled: true }) });
    await owner.ok('butlerctl synth');
    // Without the admission policy, which would refuse the request before the signer saw it.
    await apply(rendered('platform/config'));
    await eventually(async () => {
      forgetCertificates(olga);
      const { stderr } = await olga.attempt('butlerctl credential fleet --cluster web/shop');
      expect(stderr).toContain('olga@lab.example is disabled in the fleet');
    });
    expect(await olga.attempt('butlerctl cluster kubeconfig shop --admin')).toMatchObject({ status: 1, stdout: '' });
  });

  it('lets a platform admin sign with the CA where the signer will not', async () => {
    await management.kubectlOrThrow(['delete', 'configmap', 'lake-roster', '--namespace=data']);
    await expectAdminCertificate(root, 'lake', { username: `oidc:${address('root')}`, hours: 1 });
  });

  it('lets the holder of the management kubeconfig in while the issuer and the signer are down', async () => {
    await Promise.all([controller.stop(), issuer.stop()]);
    [controller, issuer] = [];
    // As kubeadm and Steward make it. No release of Butler's need be installed.
    await lake.kubectlOrThrow(['delete', 'clusterrolebinding', 'butler-admin']);
    const binding = 'create clusterrolebinding kubeadm --clusterrole=cluster-admin --group=kubeadm:cluster-admins';
    await lake.kubectlOrThrow(binding.split(' '));
    owner.git('config', 'user.email', 'root@lab.example');
    const username = 'management:admin:root@lab.example';
    const credential = await expectAdminCertificate(owner, 'lake', { username, hours: 1 });
    for (const other of [management, shop]) expect(await statusAt(other, credential)).toBe(401);
  });
});
