import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { runStatusController } from '../../controllers/status/index.js';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, harvesterProvider, resource, synth } from '../support/fleet.js';
import { followFleet } from '../support/followed-fleet.js';
import {
  clusterApiBinaries,
  describeControllers,
  eventually,
  fluxBinaries,
  startApiServer,
  startClusterApiWebhooks,
} from '../support/lab/index.js';

type Files = Record<string, string>;

const CLUSTER = 'clusters.cluster.x-k8s.io';
const NEEDED_FOR_TEARDOWN = ['stewardcontrolplanes', 'kubevirtclusters'];
const GUARDED = ['tenantclusters', CLUSTER, 'machinedeployments', ...NEEDED_FOR_TEARDOWN];
const UNGUARDED = ['kubevirtmachinetemplates', 'helmreleases'];

const off = { enabled: false };
const addons = { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off };
const small = (name, namespace) => [
  cluster(name, { addons, networking: {}, machinePools: [{ name: 'default', replicas: 1 }] }, { namespace }),
  resource('TenantAddon', `${name}-probe`, { clusterRef: { name }, addon: 'probe' }, { namespace }),
];

const without = (files: Files, pattern: RegExp) =>
  Object.fromEntries(Object.entries(files).filter(([path]) => !pattern.test(path)));

const binaries = [...fluxBinaries, 'helm-controller', ...clusterApiBinaries];

describeControllers('deletion, through the real Flux and Cluster API controllers', binaries, () => {
  let management, tenant, followed, flux, sync, capi, client: KubeClient, reporting;
  const fleet = new Scratch();
  const stop = new AbortController();
  const merged = () => filesIn(fleet.cwd);
  const intent = () => without(merged(), /^(?!fleet\/|butler\.yaml)/);

  /** What there is of these kinds, and is not being deleted. */
  const alive = async (kinds: string[], namespace = 'web') =>
    (await management.list(kinds.join(), namespace))
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid}`);

  beforeAll(async () => {
    [management, tenant] = await Promise.all([
      startApiServer({ crds: ['cluster-api', 'capi-steward', 'capi-kubevirt'], controllerManager: true }),
      startApiServer(),
    ]);
    followed = await followFleet(management);
    ({ flux, sync } = followed);
    const chart = { repository: followed.chartsUrl, name: 'probe', defaultVersion: '1.0.0' };
    [capi, client] = await Promise.all([
      startClusterApiWebhooks(management, { reconcile: true }),
      KubeClient.load({ path: management.kubeconfig }),
      fleet.startFleet({
        'fleet/platform/lab.yaml': [harvesterProvider(), resource('AddonDefinition', 'probe', { chart })],
        'fleet/platform/web.yaml': resource('Team', 'web', {}),
        'fleet/teams/web/shop.yaml': small('shop', 'web'),
        'fleet/clusters/demo.yaml': small('demo', 'trial'),
      }),
    ]);

    // A control plane's provider would write this Secret.
    const kubeconfig = { name: 'shop-kubeconfig', namespace: 'web' };
    await management.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } },
      { apiVersion: 'v1', kind: 'Secret', metadata: kubeconfig, stringData: { value: tenant.kubeconfigText } },
    ]);
    await followed.start(merged());
    await flux.ready('helmrelease', 'shop-probe', 'web');
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    reporting = runStatusController({ client, log, listen: { host: '127.0.0.1', port: 0 } }, stop.signal);
  });

  afterAll(async () => {
    stop.abort();
    await reporting;
    client?.close();
    await Promise.all([followed, capi, management, tenant].map((each) => each?.stop()));
    fleet.remove();
  });

  describe('a cluster outlives', () => {
    async function expectToOutlive(accident: Files, failing = {}, kinds = [...GUARDED, ...UNGUARDED]) {
      const before = await alive(kinds);
      expect(new Set(before.map((each) => each.split(' ')[0])).size).toBe(kinds.length);
      await sync(accident, failing);
      expect(await alive(kinds)).toEqual(before);
    }

    it('the loss of its folder', async () => {
      await expectToOutlive(without(merged(), /^rendered\/clusters\/web\//), { 'web/shop': 'not found' });
    });

    it('the removal of every platform layer', async () => {
      await expectToOutlive(without(merged(), /^rendered\/(platform\/|sync\/platform-)/));
      expect(await management.get('kustomization', 'platform-base', 'flux-system')).toBeUndefined();
    });

    it('the renaming of its team', async () => {
      const renamed = {
        ...without(intent(), /\bweb\b/),
        'fleet/platform/store.yaml': resource('Team', 'store', {}),
        'fleet/teams/store/shop.yaml': small('shop', 'store'),
      };
      await expectToOutlive(synth(renamed).files, { 'web/shop': 'not found' });
      expect(await management.get('kustomization', 'namespace-web', 'flux-system')).toBeUndefined();
      await sync(merged(), { 'store/shop': 'not found' });
      await management.kubectlOrThrow(['delete', 'kustomization', 'shop', '--namespace=store']);
    });

    it('the revert of its creation', async () => {
      await expectToOutlive(synth(without(intent(), /teams\/web\/shop/)).files);
      expect(await management.get('kustomization', 'shop', 'web')).toBeUndefined();
      await expectToOutlive(merged());
    });

    it('the loss of the file that holds it, which only admission stops', async () => {
      const accident = without(merged(), /^rendered\/clusters\/web\/shop\/cluster\.yaml/);
      await expectToOutlive(accident, { 'web/shop': 'cluster shop has no tombstone' }, GUARDED);
      await expectToOutlive(merged(), {}, GUARDED);
    });
  });

  const kubeconfigFlag = () => `--kubeconfig=${management.kubeconfig}`;

  it("holds a rollout's second wave until Flux has upgraded the canary, and then for the cluster's own health", async () => {
    const rollout = `butleradm rollout --all --addon probe --version 1.1.0 --canary shop ${kubeconfigFlag()}`;
    await fleet.ok(rollout);
    await fleet.ok('butlerctl pr merge');
    fleet.git('pull', '--ff-only');
    const waitingFor = (reason) => ({
      state: 'waiting',
      unhealthy: [{ cluster: 'web/shop', reason: expect.stringMatching(reason) }],
    });
    expect(await fleet.json(rollout)).toMatchObject(waitingFor('has not applied the change'));

    await sync(merged());
    await flux.ready('helmrelease', 'shop-probe', 'web');
    // No machine ever boots here.
    expect(await fleet.json(rollout)).toMatchObject(waitingFor('its phase is'));
  });

  describe('a tombstone', () => {
    const pool = { apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'MachineDeployment' };
    const POOL = { name: 'shop-default', namespace: 'web' };
    const SLOW_MACHINES = 'lab.example/slow-machines';
    const finalizers = async () => (await management.get('machinedeployment', POOL.name, 'web')).metadata.finalizers;

    /** When, in the API server's one order of writes, an object of this kind first passed the test. */
    async function firstVersion(apiVersion: string, kind: string, since: string, test: (object: any) => boolean) {
      for await (const { object } of client.watch(
        { apiVersion, kind },
        { namespace: 'web', resourceVersion: since, timeoutSeconds: 30 },
      ))
        if (test(object)) return Number(object.metadata.resourceVersion);
      throw new Error(`no ${kind} did`);
    }

    it('suspends the releases, then deletes the Cluster and nothing that it needs, with the tenant down', async () => {
      await tenant.stop();
      await client.patch(pool, POOL, { metadata: { finalizers: [...(await finalizers()), SLOW_MACHINES] } });
      const needed = await alive([...NEEDED_FOR_TEARDOWN, 'secrets']);
      const { resourceVersion } = await client.list(pool);

      await fleet.land('butlerctl cluster delete shop --yes');
      await fleet.land('butlerctl cluster delete demo --yes');
      await sync(merged());
      const [suspended, deleted] = await Promise.all([
        firstVersion('helm.toolkit.fluxcd.io/v2', 'HelmRelease', resourceVersion, ({ spec }) => spec.suspend),
        firstVersion(pool.apiVersion, 'Cluster', resourceVersion, ({ metadata }) => metadata.deletionTimestamp),
      ]);
      expect(suspended).toBeLessThan(deleted);
      await eventually(async () => expect(await finalizers()).toEqual([SLOW_MACHINES]), { logs: capi.logs });
      expect(await alive([...NEEDED_FOR_TEARDOWN, 'secrets'])).toEqual(needed);
    });

    it('is not swept while a machine is left', async () => {
      expect((await fleet.json('butleradm sweep --dry-run', kubeconfigFlag())).skipped).toContainEqual(
        expect.objectContaining({ name: 'shop', reason: 'it is still being deleted' }),
      );
    });

    it('leaves nothing once it is swept, even as the last of its namespace', async () => {
      await client.patch(pool, POOL, { metadata: { finalizers: null } });
      for (const [name, namespace] of Object.entries({ shop: 'web', demo: 'trial' })) {
        const wait = [
          'wait',
          `tenantcluster/${name}`,
          `--namespace=${namespace}`,
          '--for=condition=Deleted',
          '--timeout=120s',
        ];
        await management.kubectlOrThrow(wait);
      }
      const { proposals } = await fleet.json('butleradm sweep', kubeconfigFlag());
      expect(proposals).toMatchObject([{ title: 'Remove 2 tombstones' }]);
      await fleet.ok('butlerctl pr merge');
      fleet.git('pull', '--ff-only');
      await sync(merged());

      const served = await management.kubectlOrThrow([
        'api-resources',
        '--namespaced',
        '--verbs=list',
        '--output=name',
      ]);
      const kinds = served.split('\n').filter((kind) => kind && !kind.startsWith('events'));
      const left = async () =>
        (await management.list(kinds.join()))
          .map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`)
          .filter((name) => /(web|trial)[/-](shop|demo)/.test(name));
      await eventually(async () => expect(await left()).toEqual(['Secret web/shop-kubeconfig']), {
        interval: 2000,
        logs: flux.logs,
      });
    });

    it('then frees its name', async () => {
      await sync(
        synth({
          ...intent(),
          'fleet/teams/web/shop.yaml': small('shop', 'web'),
          'fleet/clusters/demo.yaml': small('demo', 'trial'),
        }).files,
      );
      for (const namespace of ['web', 'trial']) expect(await alive(GUARDED, namespace)).toHaveLength(GUARDED.length);
    });
  });
});
