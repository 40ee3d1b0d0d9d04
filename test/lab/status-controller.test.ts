// Real: the API server, every CRD, RBAC and the built controller. The test writes Cluster API's and Flux's status.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { butlerType, CAPI_CLUSTER, EVENT, KubeClient, LEASE } from '../../kube/index.js';
import { kubeconfigCheckRule } from '../../crds/status-controller.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { installCrds, installFluxManifests } from '../support/lab/crds.js';
import { type ApiServer, describeLab, eventually, labProgram, output } from '../support/lab/index.js';
import { startApiServer, upstreamCrds } from '../support/lab/index.js';
import { grant, namespaceNamed, prepareForController, startController } from '../support/status-controller.js';
import { appliedByFlux, condition, healthyStatus } from '../support/upstream-status.js';

const TENANT_CLUSTER = butlerType('TenantCluster');
const OUR_LEASE = { namespace: 'butler-system', name: 'butler-controller' };
const WATCHED = /^(Tenant(Cluster|Addon)|ManagementAddon|Cluster|MachineDeployment|HelmRelease|\w+ControlPlane)$/;
const inWeb = (name) => ({ namespace: 'web', name });
const conditionOf = (status, type) => status.conditions.find((each) => each.type === type);

function rendered(name, spec = {}, ...more) {
  const images = [{ name: 'default/talos', talosVersion: 'v1.12.6' }, { name: 'default/rocky-9' }];
  const platform = [harvesterProvider({ images }), ...more.filter(({ kind }) => kind === 'ManagementAddon')];
  const files = fleetOf([cluster(name, spec), ...more.filter(({ kind }) => kind === 'TenantAddon')], platform);
  const objects = synth(files).objects.filter(({ kind }) => WATCHED.test(kind));
  return objects.map(appliedByFlux);
}

describeLab('butler-controller', () => {
  let server: ApiServer;
  let admin: KubeClient;
  let kubeconfig: string;
  const controllers: ReturnType<typeof startController>[] = [];
  const leader = () => controllers.at(-1);
  const logs = () => controllers.map((each) => each.logs()).join('\n---\n');

  function start(...flags) {
    controllers.push(startController(kubeconfig, '--lease-duration=9s', ...flags));
    return leader();
  }
  const apply = (objects): Promise<any[]> =>
    Promise.all(objects.map((object) => admin.apply(object, { fieldManager: 'test', force: true })));
  const setStatus = (object, status) =>
    admin.patchStatus(object, { ...object.metadata, resourceVersion: undefined }, status);
  const makeHealthy = (objects) =>
    Promise.all(objects.filter(healthyStatus).map((each) => setStatus(each, healthyStatus(each))));
  const read = (kind, name): Promise<any> =>
    admin.get(butlerType(kind), kind.startsWith('Tenant') ? inWeb(name) : { name });
  const expectStatus = (name, expected, kind = 'TenantCluster') =>
    eventually(
      async () => {
        const { status } = await read(kind, name);
        expect(status).toMatchObject(expected);
        return status;
      },
      { logs },
    );
  const having = (type, more) => ({ conditions: expect.arrayContaining([expect.objectContaining({ type, ...more })]) });
  const expectLeading = (controller) =>
    eventually(
      async () => {
        expect(await controller.metric('butler_leader')).toBe(1);
        expect((await controller.get('/readyz')).status).toBe(200);
      },
      { logs },
    );

  /** Any write, even one that is later undone, changes this. */
  async function versions() {
    const types = [...(['TenantCluster', 'TenantAddon', 'ManagementAddon', 'Team'] as const).map(butlerType), EVENT];
    const objects = (await Promise.all(types.map((type) => admin.list<any>(type)))).flatMap(({ items }) => items);
    const ours = objects.filter(({ kind, source }) => kind !== 'Event' || source.component === 'butler-controller');
    return Object.fromEntries(ours.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata.resourceVersion]));
  }

  /** Waits until the controller has been through every cluster since the count was `before`, and has nothing left. */
  const expectPassOverAll = (controller, before = 0) =>
    eventually(
      async () => {
        const count = (await admin.list(TENANT_CLUSTER)).items.length;
        expect(await controller.metric('butler_reconciles_total{controller="cluster"')).toBeGreaterThanOrEqual(
          before + count,
        );
        expect(await controller.metric('butler_queue_depth')).toBe(0);
      },
      { logs },
    );

  const prometheus = resource(
    'TenantAddon',
    'shop-prometheus',
    { clusterRef: { name: 'shop' }, addon: 'prometheus' },
    { namespace: 'web' },
  );
  const shop = (spec = {}) =>
    rendered('shop', spec, prometheus, resource('ManagementAddon', 'metrics', { addon: 'metrics-server' }));

  beforeAll(async () => {
    server = await startApiServer();
    admin = await KubeClient.load({ path: server.kubeconfig });
    kubeconfig = await prepareForController(server);
    await apply([namespaceNamed('web'), resource('Team', 'web', { access: { users: [{ name: 'a@example.com' }] } })]);
    start();
  });
  afterAll(() => Promise.all(controllers.map((each) => each.stop())));

  it('says that a cluster applied by hand is not in Git, before Cluster API is installed', async () => {
    await apply([resource('TenantCluster', 'manual', {}, { namespace: 'web' })]);
    const status = await expectStatus('manual', { phase: 'Pending', reason: 'NotInGit' });
    expect(conditionOf(status, 'InGit').message).toContain('butlerctl cluster adopt manual -n web');
  });

  it('does not take a missing CRD as proof that a Cluster is gone', async () => {
    await apply([resource('TenantCluster', 'old', { state: 'Deleted' }, { namespace: 'web' })]);
    await expectStatus('old', { reason: 'Unconfirmed', ...having('Deleted', { status: 'False' }) });
  });

  it('follows a cluster to Running through CRDs that are installed later', async () => {
    const kinds = ['clusters', 'machinedeployments', 'machinesets', 'machines'].map(
      (each) => `cluster.x-k8s.io_${each}`,
    );
    const files = [...kinds, 'controlplane.cluster.x-k8s.io_kubeadmcontrolplanes'].map(
      (each) => `cluster-api/${each}.yaml`,
    );
    await installCrds(
      server,
      [...files, 'capi-steward', 'capi-talos-control-plane'].map((each) => join(upstreamCrds, each)),
    );
    await installFluxManifests(server);

    const objects = await apply(shop());
    const ofKind = (pattern) => objects.filter(({ kind }) => pattern.test(kind));
    await expectStatus('shop', { phase: 'Pending', workerNodesDesired: 3 });
    await expectStatus('shop-prometheus', { phase: 'Pending' }, 'TenantAddon');
    const message = 'network default/vms not found';
    await setStatus(ofKind(/^Cluster$/)[0], { conditions: [condition('InfrastructureReady', 'False', { message })] });
    await expectStatus('shop', {
      phase: 'Provisioning',
      ...having('Ready', { message: expect.stringContaining(message) }),
    });

    await admin.patch(CAPI_CLUSTER, inWeb('shop'), {
      spec: { controlPlaneEndpoint: { host: '192.0.2.5', port: 6443 } },
    });
    await makeHealthy([await admin.get(CAPI_CLUSTER, inWeb('shop')), ...ofKind(/ControlPlane|Deployment/)]);
    await expectStatus('shop', { phase: 'Installing' });
    await makeHealthy(ofKind(/HelmRelease/));
    await expectStatus('shop', {
      phase: 'Running',
      controlPlaneEndpoint: 'https://192.0.2.5:6443',
      workerNodesReady: 3,
    });
    await expectStatus('shop-prometheus', { phase: 'Installed', installedVersion: expect.any(String) }, 'TenantAddon');
    await expectStatus('metrics', { phase: 'Installed' }, 'ManagementAddon');
  });

  it('makes kubectl get and describe tell the story', async () => {
    const table = await server.kubectlOrThrow(['get', 'tenantcluster', '-A']);
    expect(table).toMatch(/web +shop +Running +Available +v1.34.3 +lab +3 +3 +https:\/\/192.0.2.5:6443/);
    expect(table).toMatch(/web +manual +Pending +NotInGit/);
    await eventually(async () => {
      const described = await server.kubectlOrThrow(['describe', 'tenantcluster', 'shop', '-n', 'web']);
      expect(described).toMatch(
        /Normal +Provisioning .*default\/vms not found\n.*Normal +Installing .*\n[^]*Normal +Running/,
      );
    });
  });

  it.each(['kubeadm', 'talos'])('reads a standalone %s control plane', async (bootstrap) => {
    await makeHealthy(
      await apply(rendered(bootstrap, { bootstrap, controlPlane: { type: 'standalone', address: '192.0.2.9' } })),
    );
    await expectStatus(bootstrap, { phase: 'Running', reason: 'Available', kubernetesVersion: 'v1.34.3' });
  });

  it("counts a team's usage against the platform's limits", async () => {
    const resourceUsage = { nodes: 9, cpu: 48, memory: '96Gi', storage: '750Gi' };
    await expectStatus('web', { clusterCount: 4, memberCount: 1, quotaStatus: 'OK', resourceUsage }, 'Team');
    await apply([resource('ButlerConfig', 'butler', { defaultTeamLimits: { maxTotalCPU: 40 } })]);
    await expectStatus(
      'web',
      { quotaStatus: 'Exceeded', ...having('WithinQuota', { message: 'cpu: 48 of 40' }) },
      'Team',
    );
  });

  it('is not Running at a new generation until the machines are', async () => {
    const [tenantCluster, ...rest] = shop({ machinePools: [{ name: 'default', replicas: 3, cpu: 8 }] }).sort(
      (a, b) => Number(b.kind === 'TenantCluster') - Number(a.kind === 'TenantCluster'),
    );
    await apply([tenantCluster]);
    expect(await expectStatus('shop', { observedGeneration: 2 })).toMatchObject({
      phase: 'Updating',
      reason: 'NotApplied',
    });
    const objects = await apply(rest);
    await expectStatus('shop', { phase: 'Updating', reason: 'NotObserved' });
    await makeHealthy(objects);
    const status = await expectStatus('shop', {
      phase: 'Running',
      ...having('Ready', { status: 'True', observedGeneration: 2 }),
    });
    expect(conditionOf(status, 'Reconciling')).toBeUndefined();
  });

  it('says Deleted of a tombstone only once its Cluster is gone', async () => {
    await admin.patch(CAPI_CLUSTER, inWeb('talos'), { metadata: { finalizers: ['cluster.cluster.x-k8s.io'] } });
    await admin.patch(TENANT_CLUSTER, inWeb('talos'), { spec: { state: 'Deleted' } });
    await expectStatus('talos', {
      phase: 'Deleting',
      reason: 'WaitingForPrune',
      ...having('Deleted', { status: 'False' }),
    });
    await admin.delete(CAPI_CLUSTER, inWeb('talos'));
    await expectStatus('talos', { reason: 'Deleting', ...having('Deleted', { status: 'False' }) });
    await admin.patch(CAPI_CLUSTER, inWeb('talos'), { metadata: { finalizers: null } });
    await expectStatus('talos', having('Deleted', { status: 'True', observedGeneration: 2 }));
    await expectStatus('old', having('Deleted', { status: 'True', observedGeneration: 1 }));
    await expectStatus('web', { clusterCount: 3 }, 'Team');
  });

  it('writes nothing at rest', async () => {
    await expectPassOverAll(leader());
    // The API server counts patches that change nothing too.
    const patches = async () =>
      (await server.kubectlOrThrow(['get', '--raw=/metrics']))
        .split('\n')
        .filter(
          (line) =>
            /^apiserver_request_total.*group="butler.*verb="PATCH"/.test(line) && line.includes('subresource="status"'),
        );
    const [before, patchesBefore] = [await versions(), await patches()];
    expect(patchesBefore).not.toEqual([]);
    const passes = await leader().metric('butler_reconciles_total{controller="cluster"');
    const { items } = await admin.list(TENANT_CLUSTER);
    for (const { metadata } of items)
      await admin.patch(TENANT_CLUSTER, metadata, { metadata: { labels: { nudged: 'yes' } } });
    await expectPassOverAll(leader(), passes);
    expect(await patches()).toEqual(patchesBefore);
    expect(Object.keys(await versions())).toEqual(Object.keys(before));
  });

  it('survives a restart of the API server without a write, and then follows changes again', async () => {
    const before = await versions();
    const restarted = server.restart();
    await eventually(async () => expect((await leader().get('/readyz')).status).toBe(503), { interval: 50 });
    expect((await leader().get('/healthz')).status).toBe(200);
    await restarted;
    await expectLeading(leader());
    expect(await versions()).toEqual(before);

    const [controlPlane] = shop().filter(({ kind }) => kind === 'StewardControlPlane');
    await setStatus(controlPlane, { ready: false });
    await expectStatus('shop', { phase: 'Running', reason: 'ControlPlaneUnavailable' });
    await setStatus(controlPlane, { ready: true });
    await expectStatus('shop', { phase: 'Running', reason: 'Available' });
    await eventually(async () => expect(Object.keys(await versions())).toHaveLength(Object.keys(before).length + 2));
  });

  it('hands over to a standby when the leader hangs, and the old leader stands down', async () => {
    const [first, second] = [leader(), start()];
    await eventually(async () => expect((await second.get('/readyz')).status).toBe(200), { logs });
    expect(await second.metric('butler_reconciles_total')).toBe(0);
    const before = await versions();
    first.signal('SIGSTOP');
    // Nobody renews it now, so it may as well run out soon.
    await admin.patch(LEASE, OUR_LEASE, { spec: { leaseDurationSeconds: 1 } });
    await expectLeading(second);
    await expectPassOverAll(second);
    first.signal('SIGCONT');
    await eventually(async () => expect(await first.metric('butler_leader')).toBe(0));
    expect(await versions()).toEqual(before);
    expect(await first.stop('SIGTERM')).toBe(0);
  });

  it('gives up its lease on SIGTERM, having logged only JSON and been refused nothing', async () => {
    expect(await leader().metric('butler_clusters{phase="Running"}')).toBe(2);
    expect(await leader().stop('SIGTERM')).toBe(0);
    const lease = await admin.get<any>(LEASE, OUR_LEASE);
    expect(lease.spec.holderIdentity).toBe('');
    expect(leader().entries().at(-1)).toMatchObject({ level: 'info', message: 'stopped' });
    expect(JSON.stringify(leader().entries())).not.toContain('forbidden');
  });

  it('derives no phase while one of its caches cannot sync', async () => {
    const role = await server.get('clusterrole', 'butler-controller');
    await apply(grant(role.rules.filter(({ resources }) => !resources.includes('helmreleases'))));
    const before = await versions();
    start();
    await eventually(
      async () => {
        expect((await leader().get('/readyz')).text).toBe('not synced: HelmRelease\n');
        expect(await leader().metric('butler_reconciles_total{controller="team"')).toBeGreaterThan(0);
      },
      { logs },
    );
    expect(await leader().metric('butler_reconciles_total{controller="cluster"')).toBe(0);
    await apply(grant(role.rules));
    await expectPassOverAll(leader());
    expect(await versions()).toEqual(before);
    await leader().stop('SIGTERM');
  });

  it('warns of a kubeconfig with ten days left, where it may read that Secret', async () => {
    const request = 'req -x509 -days 10 -subj /CN=admin -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout -';
    const pem = await output(labProgram('openssl'), request.split(' '));
    const [key, certificate] = pem.split(/(?=-----BEGIN CERT)/).map((each) => btoa(each));
    const value = JSON.stringify({
      clusters: [{ cluster: { 'certificate-authority-data': btoa(pem) } }],
      users: [{ user: { 'client-certificate-data': certificate, 'client-key-data': key } }],
    });
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: inWeb('shop-kubeconfig'), stringData: { value } };
    await apply([secret, ...grant([kubeconfigCheckRule(['shop'])], 'web')]);
    start('--check-kubeconfigs');
    await expectStatus('shop', {
      phase: 'Running',
      certificateAuthority: atob(certificate).trimEnd() + '\n',
      ...having('KubeconfigValid', { status: 'False', reason: 'KubeconfigExpiresSoon' }),
    });
    await expectStatus('kubeadm', {
      phase: 'Running',
      ...having('KubeconfigValid', { status: 'Unknown', reason: 'Forbidden' }),
    });
    await eventually(async () => {
      const { items } = await admin.list(EVENT, { namespace: 'web', fieldSelector: 'reason=KubeconfigExpiresSoon' });
      expect(items).toMatchObject([{ type: 'Warning', involvedObject: { name: 'shop' } }]);
    });
    expect(await leader().metric('butler_cluster_conditions{type="KubeconfigValid",status="False"}')).toBe(1);
  });

  it('finds the full datastore of a cluster that looks well, by one restart of its scheduler', async () => {
    const tenant = await startApiServer();
    const inEtcd = async (path: string, body = {}): Promise<any> =>
      (await fetch(`${tenant.etcdUrl}/v3/maintenance/${path}`, { method: 'POST', body: JSON.stringify(body) })).json();
    const alarm = { memberID: (await inEtcd('status')).header.member_id, alarm: 'NOSPACE' };
    await inEtcd('alarm', { ...alarm, action: 'ACTIVATE' });
    const metadata = { ...inWeb('shop-a'), labels: { 'steward.butlerlabs.dev/name': 'shop' } };
    const container = { name: 'kube-scheduler', image: 'none' };
    await apply([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: inWeb('default') },
      {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: inWeb('shop-kubeconfig'),
        stringData: { value: tenant.kubeconfigText },
      },
    ]);
    const [pod] = await apply([{ apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [container] } }]);
    await setStatus(pod, {
      containerStatuses: [{ ...container, imageID: '', ready: true, restartCount: 1, state: { running: {} } }],
    });
    await expectStatus('shop', having('Stuck', { reason: 'DatastoreFull' }));

    await inEtcd('alarm', { ...alarm, action: 'DEACTIVATE' });
    await eventually(
      async () => expect(conditionOf((await read('TenantCluster', 'shop')).status, 'Stuck')).toBeUndefined(),
      { logs },
    );
  });
});
