// One real API server stands as the management cluster and as the tenant. The test plays the engine and Cluster API.
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { authenticationConfiguration } from '../../constructs/rights/authentication.js';
import { KubeClient } from '../../kube/index.js';
import { Scratch, scratch } from '../support/cli.js';
import { cluster, filesIn, harvesterProvider, objectsIn, resource } from '../support/fleet.js';
import {
  type ApiServer,
  crdsEstablished,
  describeLab,
  eventually,
  labProgram,
  output,
  startApiServer,
} from '../support/lab/index.js';
import { type Issuer, startIssuer } from '../support/lab/oidc.js';
import { expireLogin, loginOf, start } from '../support/running-command.js';

const BUTLER = 'butler.butlerlabs.dev/v1alpha1';
const CAPI = 'cluster.x-k8s.io/v1beta2';
const SHOP = { name: 'shop', namespace: 'web' };
/** Only those in use: the API server works through each at its start and its restart. */
const CRDS = [
  ...['clusters', 'machinedeployments', 'machinehealthchecks', 'machines'].map(
    (plural) => `cluster-api/cluster.x-k8s.io_${plural}.yaml`,
  ),
  'cluster-api/bootstrap.cluster.x-k8s.io_kubeadmconfigtemplates.yaml',
  ...['clusters', 'machinetemplates'].map(
    (plural) => `capi-kubevirt/infrastructure.cluster.x-k8s.io_kubevirt${plural}.yaml`,
  ),
  'capi-steward',
];

describeLab('the live view', () => {
  let issuer: Issuer;
  let server: ApiServer;
  let client: KubeClient;
  /** A platform admin with the cluster's kubeconfig; an operator of team web, by group; and its viewer. */
  let admin: Scratch;
  const [olga, vera] = [new Scratch(), new Scratch()];

  const apply = (object) => client.apply<any>(object, { fieldManager: 'engine', force: true });
  const rendered = () => objectsIn(filesIn(admin.cwd));
  const kubectl = (user: Scratch, ...args: string[]) =>
    output(labProgram('kubectl'), args, { env: user.env, cwd: user.cwd });

  /** Only what has changed, since applying the CRDs again would take seconds. */
  const applied = new Set<string>();
  async function sync(only: (object) => boolean = () => true) {
    admin.git('pull', '--quiet', '--ff-only');
    for (const object of rendered().filter(only)) {
      if (!applied.has(JSON.stringify(object))) await apply(object);
      applied.add(JSON.stringify(object));
    }
  }

  /** Writes a status for the object's present generation. */
  async function report(apiVersion: string, kind: string, name: string, status, ...conditions: string[][]) {
    const [type, place] = [
      { apiVersion, kind },
      { name, namespace: 'web' },
    ];
    const observedGeneration = (await client.get(type, place))!.metadata.generation;
    const stamp = { reason: 'Lab', lastTransitionTime: '2020-01-01T00:00:00Z', observedGeneration };
    const all = conditions.map(([type, status, message = '']) => ({ type, status, message, ...stamp }));
    await client.patchStatus(type, place, { ...status, observedGeneration, conditions: all });
  }

  const reportRunning = (workers: number) =>
    report(
      BUTLER,
      'TenantCluster',
      'shop',
      {
        phase: 'Running',
        controlPlaneEndpoint: server.url,
        certificateAuthority: server.ca,
        workerNodesReady: workers,
        workerNodesDesired: workers,
      },
      ['Ready', 'True', 'All is well'],
    );

  /** As the control plane's provider issues it. */
  async function issueAdminKubeconfig(days: number) {
    const args = `req -x509 -days ${days} -subj /CN=shop-admin -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout k -out c`;
    await output(labProgram('openssl'), args.split(' '), { cwd: admin.folder });
    const [certificate, key] = ['c', 'k'].map((name) => readFileSync(join(admin.folder, name), 'base64'));
    const config = parse(server.kubeconfigText);
    config.users[0].user = {
      'client-certificate-data': certificate,
      'client-key-data': key,
      exec: { command: 'never' },
    };
    await apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { ...SHOP, name: 'shop-kubeconfig' },
      data: { value: btoa(stringify(config)) },
    });
  }

  async function signIn(user: Scratch, name: string) {
    user.write({ browser: '#!/bin/sh\necho "$1" > "$HOME/page"\n' });
    await output('chmod', ['+x', join(user.folder, 'browser')]);
    const login = start(user, `login ${admin.remote}`, {
      BROWSER: join(user.folder, 'browser'),
    });
    const page = await eventually(() => user.read('page').match(/.+(?=\n)/)![0], { logs: () => login.result.stderr });
    await fetch(await issuer.approve(page, name));
    return login.ended;
  }

  beforeAll(async () => {
    issuer = await startIssuer();
    const trusted = { url: issuer.url, clientID: issuer.clientID, emailClaim: 'email', groupsClaim: 'groups' };
    const caBundle = readFileSync(issuer.caFile, 'utf8');
    const authentication = join(dirname(issuer.caFile), 'authentication.json');
    writeFileSync(authentication, JSON.stringify(authenticationConfiguration({ ...trusted, caBundle }, [])));
    const flags = [`--authentication-config=${authentication}`];
    server = await startApiServer({ crds: CRDS, flux: true, flags });
    client = await KubeClient.load({ path: server.kubeconfig });
    const token = await issuer.gitea.createUser('olga');
    await issuer.gitea.api('POST', '/orgs', { username: 'developers' }, token);
    await issuer.gitea.createUser('vera');

    const access = {
      users: [{ name: 'vera@lab.example', role: 'viewer' }],
      groups: [{ name: 'developers', role: 'operator' }],
    };
    admin = await new Scratch().startFleet({
      'fleet/platform/config.yaml': [
        resource('Team', 'web', { access }),
        resource('Team', 'data', {}),
        resource('User', 'olga', { email: 'olga@lab.example', groups: ['developers'] }),
        harvesterProvider(),
        resource('IdentityProvider', 'gitea', {
          type: 'oidc',
          oidc: { issuer: issuer.url, clientID: issuer.clientID, caBundle },
        }),
        resource('ButlerConfig', 'butler', {
          managementCluster: { endpoint: server.url, certificateAuthority: server.ca },
        }),
      ],
      'fleet/teams/web/shop.yaml': cluster('shop'),
      'fleet/teams/data/lake.yaml': cluster(
        'lake',
        { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } },
        { namespace: 'data' },
      ),
    });
    admin.env.KUBECONFIG = server.kubeconfig;
    await sync(({ kind }) => kind === 'CustomResourceDefinition' || kind === 'Namespace');
    await crdsEstablished(server);
    await sync();
    await reportRunning(3);
  });

  afterAll(async () => {
    for (const user of [admin, olga, vera]) user?.remove();
    await Promise.all([server?.stop(), issuer?.stop()]);
  });

  it("gives a developer with only the repository's URL a credential that the API server accepts, also once renewed", async () => {
    const { status, stdout, stderr } = await signIn(olga, 'olga');
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('warning') });
    const kubeconfig = `--kubeconfig=${/KUBECONFIG=(.+)/.exec(stdout)![1]}`;
    const whoami = async () =>
      JSON.parse(await kubectl(olga, kubeconfig, 'auth', 'whoami', '-o', 'json')).status.userInfo;
    const expected = { username: 'oidc:olga@lab.example', groups: expect.arrayContaining(['oidc:developers']) };
    expect(await whoami()).toMatchObject(expected);
    expireLogin(olga);
    expect(await whoami()).toMatchObject(expected);
    expect(Date.parse(loginOf(olga).expiresAt)).toBeGreaterThan(Date.now());
  });

  it('lists who has access, and through what', async () => {
    const { stdout } = await admin.ok('butlerctl access list shop --local');
    expect(stdout).toMatch(
      /group +developers +operator +team[^]*vera@lab.example +viewer +team|vera@lab.example +viewer +team[^]*group +developers +operator +team/,
    );
  });

  it('finds the real issuer usable', async () => {
    expect((await admin.json('butleradm idp validate gitea')).checks.map(({ state }) => state)).toEqual(
      Array(4).fill('ok'),
    );
  });

  it("shows a member their team's live state, and of another team only what Git says", async () => {
    expect(await olga.json('butlerctl cluster list')).toMatchObject([
      { name: 'lake', state: 'Active', live: { state: 'Forbidden' } },
      { name: 'shop', state: 'Active', version: 'v1.34.3', live: { phase: 'Running', isReady: true, workersReady: 3 } },
    ]);
    const { stdout, stderr } = await olga.ok('butlerctl drift');
    expect([stdout, stderr]).toEqual([
      expect.stringMatching(/^No drift in \d+/),
      expect.stringContaining('you may not read'),
    ]);
  });

  it('shows a viewer, who can read no Secret, the certificates that anyone is shown', async () => {
    await issueAdminKubeconfig(365);
    await signIn(vera, 'vera');
    const certificates = await vera.json('butlerctl cluster certs shop');
    expect(certificates.map(({ subject }) => subject).sort()).toEqual(['butler-lab-ca', 'butler-lab-tls']);
  });

  it("warns a platform admin that Cluster API's kubeconfig has ten days left", async () => {
    await issueAdminKubeconfig(10);
    const certs = await admin.ok('butlerctl cluster certs shop');
    expect([certs.stdout, certs.stderr]).toEqual([
      expect.stringMatching(/shop-kubeconfig +shop-admin .* 9 +Warning/),
      expect.stringMatching(/warning: the certificate of shop-admin in .* has 9 days left/),
    ]);
    // Nothing in the fleet is a copy that could fall behind.
    const releases = rendered().filter(({ kind, metadata }) => kind === 'HelmRelease' && metadata.namespace === 'web');
    expect(new Set(releases.map(({ spec }) => spec.kubeConfig.secretRef.name))).toEqual(new Set(['shop-kubeconfig']));
  });

  it("lists a cluster's machines, events and conditions, and not its neighbour's", async () => {
    for (const [clusterName, name] of [
      ['shop', 'shop-default-x7'],
      ['shopping', 'shopping-default-k2'],
    ]) {
      const labels = {
        'cluster.x-k8s.io/cluster-name': clusterName,
        'cluster.x-k8s.io/deployment-name': `${clusterName}-default`,
      };
      const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'KubevirtMachine', name };
      const spec = { clusterName, version: 'v1.34.3', bootstrap: { dataSecretName: name }, infrastructureRef };
      await apply({ apiVersion: CAPI, kind: 'Machine', metadata: { name, namespace: 'web', labels }, spec });
      await report(CAPI, 'Machine', name, { phase: 'Running' }, ['Ready', 'True']);
      await apply({
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { name, namespace: 'web' },
        involvedObject: { kind: 'Machine', name, namespace: 'web' },
        reason: 'Booted',
      });
    }
    expect((await vera.ok('butlerctl cluster nodes shop')).stdout).toMatch(
      /^NAME.*\nshop-default-x7 +default +Running +true +v1.34.3.*\n$/,
    );
    expect(await vera.json('butlerctl cluster events shop')).toMatchObject([
      { object: 'Machine/shop-default-x7', reason: 'Booted' },
    ]);
    expect((await vera.ok('butlerctl cluster conditions shop')).stdout).toMatch(/Ready +True +Lab +\d+d +All is well/);
    expect(await vera.attempt('butlerctl cluster nodes lake')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/forbidden.*\n.*ask an admin/),
    });
  });

  it("waits through review, merge and sync, and does not take the last change's Running for this one's", async () => {
    const watch = start(vera, 'cluster watch shop');
    olga.git('config', '--global', 'user.email', 'olga@lab.example');
    olga.git('config', '--global', 'user.name', 'Olga');
    const scale = start(olga, 'cluster scale shop --workers 5 --wait');
    await watch.says(/Running +3\/3 workers/);
    await scale.says(/Waiting for review/);
    await admin.ok(`butlerctl pr merge ${await scale.says(/butler\/fleet\/[\w-]+/)}`);
    await scale.says(/Merged as \w+\n.*Waiting for the sync: TenantCluster web\/shop/);
    expect((await admin.ok('butlerctl cluster list')).stdout).toMatch(/shop +web +Active +Running \(behind Git\)/);

    await sync(({ kind }) => kind === 'TenantCluster');
    await scale.says(/MachineDeployment web\/shop-default differs from Git in spec.replicas/);
    await sync(({ kind }) => kind === 'MachineDeployment');
    await scale.says(/No controller has reported on TenantCluster/);
    await report(CAPI, 'MachineDeployment', 'shop-default', {});
    await report(BUTLER, 'TenantCluster', 'shop', { phase: 'Updating' }, [
      'Ready',
      'False',
      'Two machines are booting',
    ]);
    await scale.says(/Updating: Two machines are booting/);
    await server.restart();
    await eventually(() => reportRunning(5));
    expect(await scale.ended).toMatchObject({ status: 0, stderr: expect.stringMatching(/web\/shop: Running\n$/) });
    await watch.says(/Updating.*\n(.*\n)*.*Running +5\/5 workers/);
  });

  it('stops waiting when the proposal is closed, when time is up, and when the change fails', async () => {
    const closed = start(admin, 'cluster scale shop --workers 6 --wait');
    await closed.says(/Waiting for review/);
    await admin.ok(`butlerctl pr close ${await closed.says(/butler\/fleet\/[\w-]+/)}`);
    expect(await closed.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('was closed') });

    const late = await admin.attempt('butlerctl cluster scale shop --workers 6 --wait --timeout 1s');
    expect(late).toMatchObject({ status: 1, stderr: expect.stringMatching(/gave up after 1s.*Waiting for review/) });

    await admin.ok(`butlerctl pr merge ${/butler\/fleet\/[\w-]+/.exec(late.stdout)}`);
    await sync(({ kind }) => kind === 'TenantCluster' || kind === 'MachineDeployment');
    await report(BUTLER, 'TenantCluster', 'shop', { phase: 'Failed' }, ['Ready', 'False', 'The datastore is full']);
    expect(await admin.attempt('butlerctl cluster scale shop --workers 6 --wait')).toMatchObject({
      status: 1,
      stdout: 'Nothing to change.\n',
      stderr: expect.stringContaining('web/shop: Failed: The datastore is full'),
    });
  });

  it('reports what people changed, added and removed, but not defaults or what controllers own', async () => {
    await sync();
    const patch = (manager: string, kind: string, name: string, body: object) =>
      server.kubectlOrThrow([
        'patch',
        kind,
        name,
        '-n',
        'web',
        '--type=merge',
        `--field-manager=${manager}`,
        '-p',
        JSON.stringify(body),
      ]);
    await patch('manager', 'cluster.cluster.x-k8s.io', 'shop', {
      metadata: { labels: { owned: 'yes' } },
      spec: { controlPlaneEndpoint: { host: 'shop.example', port: 6443 } },
    });
    await patch('helm-controller', 'helmrelease', 'shop-cilium', {
      spec: { interval: rendered().find(({ metadata }) => metadata.name === 'shop-cilium').spec.interval + '0s' },
    });
    expect((await admin.ok('butlerctl drift')).stderr).toBe('');

    const values = rendered().find(({ kind, metadata }) => kind === 'ConfigMap' && metadata.namespace === 'web');
    await server.kubectlOrThrow(['delete', 'configmap', values.metadata.name, '-n', 'web']);
    await patch('kubectl-edit', 'machinedeployment', 'shop-default', { spec: { replicas: 9, paused: true } });
    await patch('kubectl-edit', 'helmrelease', 'shop-cilium', { spec: { values: { password: 'hunter2' } } });
    await apply(
      resource('TenantAddon', 'shop-extra', { clusterRef: { name: 'shop' }, addon: 'velero' }, { namespace: 'web' }),
    );
    const { status, stdout } = await admin.attempt('butlerctl drift shop -o json');
    expect(status).toBe(1);
    expect(stdout).not.toContain('hunter2');
    expect(JSON.parse(stdout).drift).toMatchObject([
      { kind: 'ConfigMap', state: 'Missing' },
      { kind: 'HelmRelease', fields: [{ field: 'spec.values.password', live: '(hidden)' }] },
      {
        kind: 'MachineDeployment',
        fields: [
          { field: 'spec.paused', live: true },
          { field: 'spec.replicas', git: 6, live: 9 },
        ],
      },
      { kind: 'TenantAddon', name: 'shop-extra', state: 'NotInGit' },
    ]);

    await apply(resource('ButlerInstallation', 'butler', { version: '0.2.0' }));
    const whole = JSON.parse((await admin.attempt('butlerctl drift -o json')).stdout);
    expect(whole.drift).toContainEqual(expect.objectContaining({ kind: 'ButlerInstallation', state: 'NotInGit' }));
  });

  it('shows a cluster that was applied by hand, and proposes it with its grants', async () => {
    const manifests = [
      cluster('blog', { networking: { loadBalancerPool: { start: '192.0.2.48', end: '192.0.2.55' } } }),
      resource(
        'ClusterAccess',
        'blog-sam',
        { clusterRef: { name: 'blog' }, user: 'sam@lab.example', role: 'viewer' },
        { namespace: 'web' },
      ),
    ];
    await server.kubectlOrThrow(['apply', '-f', '-'], {
      input: manifests.map((each) => JSON.stringify(each)).join('\n'),
    });
    expect((await vera.ok('butlerctl cluster get blog')).stdout).toContain('butlerctl cluster adopt blog -n web');
    const { changes } = await admin.land('butlerctl cluster adopt blog');
    expect(changes).toContainEqual(expect.objectContaining({ name: 'blog', action: 'create' }));
    const intent = admin.read('fleet/teams/web/blog.yaml');
    expect(intent).toMatch(/replicas: 3[^]*user: sam@lab.example/);
    expect(intent).not.toMatch(/uid|managedFields|last-applied/);
  });

  it("refuses another fleet's cluster, and still lists what Git has when none answers", async () => {
    const identity = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'butler-fleet', namespace: 'butler-system' },
    };
    await apply({ ...identity, data: { name: 'staging' } });
    expect(await admin.attempt('butlerctl cluster kubeconfig shop --admin')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('manages the fleet staging, not fleet'),
    });

    const silent = createServer(() => undefined);
    await new Promise<void>((resolve) => silent.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void silent.close());
    const stranger = scratch();
    const unrelated = parse(server.kubeconfigText);
    unrelated.clusters[0].cluster.server = `https://127.0.0.1:${(silent.address() as any).port}`;
    stranger.write({ '.kube/config': unrelated });
    const list = () => stranger.ok(`butlerctl cluster list --repo ${admin.cwd}`);
    expect(await list()).toMatchObject({
      stdout: expect.stringMatching(/shop +web +Active +Unknown/),
      stderr: expect.stringMatching(/the management cluster is out of reach: .* no answer in 2 s/),
    });

    unrelated.users[0].user = {
      exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'touch', args: ['ran'] },
    };
    stranger.write({ '.kube/config': unrelated });
    expect((await list()).stderr).toContain('its plugin was not run');
    expect(() => stranger.read('ran')).toThrow('ENOENT');
  });
});
