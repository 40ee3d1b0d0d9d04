import { afterAll, beforeAll, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { runShards } from '../../management/install/flux-shards.js';
import { argumentsOf } from '../../management/install/workloads.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import { followFleet } from '../support/followed-fleet.js';
import { installation } from '../support/installation.js';
import { readyOf } from '../support/lab/flux-progress.js';
import { READS_ARTIFACTS } from '../support/lab/flux.js';
import { describeControllers, eventually, fluxBinaries, startApiServer } from '../support/lab/index.js';
import { readingWholeRepository } from '../support/whole-repository.js';

const off = { enabled: false };
const addons = { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off };
const theirs = { external: true };
const NO_PARTS = { certManager: theirs, ingress: off, steward: theirs, clusterApi: theirs, controller: off };
const RUNNING =
  'tenantclusters,clusters.cluster.x-k8s.io,machinedeployments,stewardcontrolplanes,kubevirtmachinetemplates';
const KEPT = `${RUNNING},helmreleases,kustomizations,rolebindings,serviceaccounts,configmaps`;

describeControllers('units with artifacts of their own', [...fluxBinaries, 'helm-controller'], () => {
  let management, tenant, followed, flux;

  /** The pool of `shop` is a release of our chart of plain objects. The probe stands in for MetalLB's chart too. */
  // Flux ignores paths that end in `.zip`, which must not hide the cluster of that name.
  function fleet({ shop = 1, zip = 1, syncShards = undefined as number | undefined } = {}) {
    const chart = { repository: followed.chartsUrl, name: 'probe', defaultVersion: '1.0.0' };
    const small = (name, replicas, spec = {}) =>
      cluster(name, { addons, networking: {}, machinePools: [{ name: 'default', replicas }], ...spec });
    const withPool = { addons: { ...addons, loadBalancer: {} }, networking: cluster('shop').spec.networking };
    const probe = resource('TenantAddon', 'shop-probe', { clusterRef: { name: 'shop' }, addon: 'probe' });
    const platform = [
      harvesterProvider(),
      resource('AddonDefinition', 'probe', { chart, defaults: { namespace: 'probe' } }),
      resource('AddonDefinition', 'metallb', { chart, defaults: { namespace: 'metallb-system' } }),
      installation({ ...NO_PARTS, syncShards }),
    ];
    return synth(fleetOf([small('shop', shop, withPool), small('zip', zip), probe], platform)).files;
  }

  const marksOf = async (kinds: string, field: string, server = management) =>
    Object.fromEntries(
      (await server.list(kinds)).map(({ kind, metadata }) => [
        `${kind} ${metadata.namespace}/${metadata.name}`,
        metadata.deletionTimestamp ?? metadata[field],
      ]),
    );
  const replicasOf = async (name: string) =>
    (await management.get('machinedeployment', `${name}-default`, 'web')).spec.replicas;

  beforeAll(async () => {
    [management, tenant] = await Promise.all([
      startApiServer({ crds: ['cluster-api', 'capi-steward', 'capi-kubevirt'] }),
      startApiServer({ crds: ['metallb'] }),
    ]);
    followed = await followFleet(management, { watcher: false });
    ({ flux } = followed);
    const kubeconfig = { name: 'shop-kubeconfig', namespace: 'web' };
    await management.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'web' } },
      { apiVersion: 'v1', kind: 'Secret', metadata: kubeconfig, stringData: { value: tenant.kubeconfigText } },
    ]);
    await followed.start(readingWholeRepository(fleet()));
    for (const name of ['shop-probe', 'shop-metallb-pool']) await flux.ready('helmrelease', name, 'web');
  });

  afterAll(() => Promise.all([followed, management, tenant].map((each) => each?.stop())));

  it('take over a running fleet with nothing pruned, even if that is merged before source-watcher runs', async () => {
    const state = async () => ({
      kept: await marksOf(KEPT, 'uid'),
      unchanged: await marksOf(RUNNING.replace('tenantclusters,', ''), 'generation'),
      inTenant: await marksOf('namespaces,configmaps,ipaddresspools', 'uid', tenant),
    });
    const before = await state();
    expect(Object.keys(before.inTenant)).toContain('IPAddressPool metallb-system/default-pool');
    expect(await management.get('helmchart', 'web-shop-metallb-pool', 'flux-system')).toBeDefined();

    followed.push(fleet());
    await flux.reconcile();
    await eventually(async () => {
      const unit = await management.get('kustomization', 'namespace-web', 'flux-system');
      expect(readyOf(unit)?.message).toContain('ExternalArtifact feature gate is disabled');
    }, flux);
    expect(await state()).toEqual(before);

    await Promise.all([
      flux.runWithStorage('source-watcher'),
      ...['kustomize-controller', 'helm-controller'].map((name) => flux.run(name, READS_ARTIFACTS)),
    ]);
    await followed.settle(await flux.reconcile());
    expect((await management.get('kustomization', 'shop', 'web')).spec.sourceRef.kind).toBe('ExternalArtifact');
    const { spec, status } = await flux.ready('helmrelease', 'shop-metallb-pool', 'web');
    expect(spec.chartRef.name).toBe('butler-objects-chart');
    // An uninstall would have ended its history.
    expect(status.history.map(({ version }) => version)).toEqual([2, 1]);
    expect(await management.get('helmchart', 'web-shop-metallb-pool', 'flux-system')).toBeUndefined();
    expect(await state()).toEqual(before);
  });

  it('leave every other cluster and the platform alone when one cluster changes', async () => {
    // A new revision is what wakes a unit or a release.
    const revisions = async (): Promise<string[]> =>
      (await management.list('externalartifacts')).map(
        ({ metadata, status }) => `${metadata.name} ${status.artifact.revision}`,
      );
    const before = await revisions();
    await followed.sync(fleet({ zip: 2 }));
    expect(await replicasOf('zip')).toBe(2);
    const changed = (await revisions()).filter((each) => !before.includes(each));
    expect(changed.map((each) => each.split(' ')[0])).toEqual(['butler-cluster-web.zip-files', 'butler-namespace-web']);
    expect(before.join()).toMatch(/butler-cluster-web.shop-files .*butler-objects-chart .*butler-platform /);
  });

  it("go on when another cluster's folder is lost, and source-watcher's storage with it", async () => {
    const before = await marksOf(KEPT, 'uid');
    await flux.runWithStorage('source-watcher');
    const files = Object.entries<string>(fleet({ shop: 2 })).filter(([path]) => !path.includes('/web/zip/'));
    await followed.sync(Object.fromEntries(files), { 'web/zip': 'not found' });
    expect([await replicasOf('shop'), await replicasOf('zip')]).toEqual([2, 2]);
    expect(await marksOf(KEPT, 'uid')).toEqual(before);
  });

  it('are served by the main controllers until their shard runs, and then by it alone', async () => {
    await followed.sync(fleet({ syncShards: 1 }));
    const before = await marksOf(KEPT, 'uid');
    expect(await replicasOf('shop')).toBe(1);

    const client = await KubeClient.load({ path: management.kubeconfig });
    await runShards(client, 1).finally(() => client.close());
    async function restart(name: string) {
      const args = argumentsOf(await management.get('deployment', name, 'flux-system'));
      await flux.run(name, ...args.filter((flag) => /^--(watch-label-selector|feature-gates)=/.test(flag)));
    }
    await Promise.all(['kustomize-controller', 'helm-controller'].map(restart));
    followed.push(fleet({ shop: 3, syncShards: 1 }));
    const commit = await flux.reconcile();
    await eventually(async () => {
      const { status } = await flux.ready('kustomization', 'namespace-web');
      expect(status.lastAppliedOriginRevision).toContain(commit);
    });
    expect(await replicasOf('shop')).toBe(1);

    await Promise.all(['kustomize-controller-shard1', 'helm-controller-shard1'].map(restart));
    await followed.settle(commit);
    expect(await replicasOf('shop')).toBe(3);
    await eventually(() => expect(flux.running.get('helm-controller-shard1').logs(500)).toContain('shop-probe'));
    expect(flux.running.get('helm-controller').logs(500)).not.toContain('shop-probe');
    expect(await marksOf(KEPT, 'uid')).toEqual(before);
  });
});
