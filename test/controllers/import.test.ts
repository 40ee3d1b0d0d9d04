import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, harvesterProvider, resource } from '../support/fleet.js';
import { followFleet } from '../support/followed-fleet.js';
import { all, classyCluster, goTenant, kubeadmCluster, releaseInto } from '../support/running-clusters.js';
import { clusterApiBinaries, describeControllers, eventually } from '../support/lab/index.js';
import { fluxBinaries, startApiServer, startClusterApiWebhooks } from '../support/lab/index.js';

const KINDS =
  `clusters.cluster.x-k8s.io,machinedeployments,machinesets,machines,kubeadmcontrolplanes,stewardcontrolplanes,
  kubeadmconfigtemplates,kubevirtclusters,kubevirtmachinetemplates`.replace(/\s/g, '');
const NONE = { machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 };
const namespaceNamed = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

describeControllers(
  'importing, under real Flux and Cluster API',
  [...fluxBinaries, 'helm-controller', ...clusterApiBinaries],
  () => {
    let management, tenant, followed, capi;
    const fleet = new Scratch();
    const sync = (failing?: Record<string, string>) => followed.sync(filesIn(fleet.cwd), failing);

    /** Not their generations, which a write through the conversion webhook raises even where the spec stays. */
    const stateOf = async (namespace: string) =>
      (await management.list(KINDS, namespace)).map(
        ({ kind, metadata, spec }) =>
          `${kind} ${metadata.name} ${metadata.uid} ${metadata.deletionTimestamp ?? ''} ${JSON.stringify(spec)}`,
      );
    const machinesIn = async (namespace: string) =>
      (await management.list('machines', namespace)).map(({ metadata }) => metadata.uid);
    const expectMachines = (namespace: string, count: number) =>
      eventually(async () => expect(await machinesIn(namespace)).toHaveLength(count), { logs: capi.logs });
    const labelsOf = async (name: string, namespace = name) =>
      (await management.get('clusters.cluster.x-k8s.io', name, namespace)).metadata.labels ?? {};

    /** No provider runs, so its control plane never becomes ready, and the workers must not wait for it. */
    function hasty(objects: any) {
      const annotations = { 'machineset.cluster.x-k8s.io/skip-preflight-checks': 'All' };
      if (objects.pool) objects.pool.metadata.annotations = annotations;
      else objects.cluster.spec.topology.workers.machineDeployments[0].metadata = { annotations };
      return all(objects);
    }

    /** Gives its state once it is at rest. */
    async function atRest(namespace: string) {
      await expectMachines(namespace, 2);
      let last: string[] = [];
      const look = async () => expect(last).toEqual((last = await stateOf(namespace)));
      await eventually(look, { interval: 3000 });
      return last;
    }

    async function run(objects: any[], how = ['apply']) {
      const { namespace } = objects[0].metadata;
      const input = [namespaceNamed(namespace), ...objects].map((each) => JSON.stringify(each)).join('\n');
      await management.kubectlOrThrow([...how, '--filename=-'], { input });
      return atRest(namespace);
    }

    async function expectToComeIn(name: string, before: string[], flags = '--team web', namespace = name) {
      const plan = await fleet.land(`butlerctl cluster import ${name} ${flags}`.trim());
      expect(plan.totals).toMatchObject(NONE);
      await sync();
      expect(await labelsOf(name, namespace)).toMatchObject({ 'butler.butlerlabs.dev/cluster': name });
      expect(await stateOf(namespace)).toEqual(before);
    }

    beforeAll(async () => {
      [management, tenant] = await Promise.all([
        startApiServer({ crds: ['cluster-api', 'capi-steward', 'capi-kubevirt'], controllerManager: true }),
        startApiServer(),
      ]);
      [followed, capi] = await Promise.all([
        followFleet(management),
        startClusterApiWebhooks(management, { reconcile: true, convert: true, topology: true }),
      ]);
      const config = resource('ButlerConfig', 'butler', { chartRepositories: [followed.chartsUrl] });
      await fleet.startFleet({
        'fleet/platform/lab.yaml': [harvesterProvider(), resource('Team', 'web', {})],
        'fleet/platform/config.yaml': config,
      });
      fleet.env.KUBECONFIG = management.kubeconfig;
      await followed.start(filesIn(fleet.cwd));
    });

    afterAll(async () => {
      await Promise.all([followed, capi, management, tenant].map((each) => each?.stop()));
      fleet.remove();
    });

    it('keeps a new cluster of the same name from a running one, where no command asked the management cluster', async () => {
      const before = await run(hasty(kubeadmCluster('old', { namespace: 'old', api: 'v1beta1' })));
      fleet.write({ 'fleet/clusters/old.yaml': cluster('old', {}, { namespace: 'old' }) });
      await fleet.push();
      await sync({ 'old/old': "Cluster old is not Butler's yet" });
      expect(await stateOf('old')).toEqual(before);

      await fleet.land('butlerctl cluster release old');
      await followed.push(filesIn(fleet.cwd));
      await followed.flux.reconcile();
      await fleet.ok('butlerctl cluster release old');
      expect(await stateOf('old')).toEqual(before);
    });

    it('imports a cluster that was applied as v1beta1, and then scales it', async () => {
      await expectToComeIn('old', await stateOf('old'));
      const before = await machinesIn('old');
      await fleet.land('butlerctl cluster scale old --workers 3');
      await sync();
      await expectMachines('old', 3);
      expect(await machinesIn('old')).toEqual(expect.arrayContaining(before));
    });

    it('releases it with no mark left, and imports it again', async () => {
      const before = await stateOf('old');
      await fleet.land('butlerctl cluster release old');
      await sync({ 'old/old': 'not found' });
      await fleet.ok('butlerctl cluster release old');
      await eventually(async () => {
        const left = await management.list(`${KINDS},butler,kustomizations,roles,rolebindings,serviceaccounts`, 'old');
        const marked = left.filter(
          ({ apiVersion, metadata }) =>
            metadata.namespace && /butler|fluxcd/.test(JSON.stringify([apiVersion, metadata])),
        );
        expect(marked.map(({ kind, metadata }) => `${kind} ${JSON.stringify(metadata)}`)).toEqual([]);
      });
      expect(await stateOf('old')).toEqual(before);
      await expectToComeIn('old', before);
    });

    it('imports from manifests in v1beta1, unless they differ from what runs', async () => {
      const objects = kubeadmCluster('filed', { namespace: 'filed', api: 'v1beta1' });
      const before = await run(hasty(objects), ['apply', '--server-side']);
      const file = join(fleet.folder, 'filed.yaml');
      objects.pool.spec.replicas = 7;
      fleet.write({ '../filed.yaml': all(objects) });
      expect((await fleet.attempt(`butlerctl cluster import filed -f ${file}`)).stderr).toContain(
        'would change spec.replicas of MachineDeployment filed-md-0',
      );
      objects.pool.spec.replicas = 2;
      fleet.write({ '../filed.yaml': all(objects) });
      await expectToComeIn('filed', before, `-f ${file}`);
    });

    it('applies nothing of a cluster that has changed since its import was proposed', async () => {
      await run(hasty(kubeadmCluster('late', { namespace: 'late' })));
      await fleet.land('butlerctl cluster import late');
      await management.kubectlOrThrow(['scale', 'machinedeployment', 'late-md-0', '--namespace=late', '--replicas=3']);
      await expectMachines('late', 3);
      const before = await machinesIn('late');
      await sync({ 'late/late': 'differs from what was imported' });
      expect(await machinesIn('late')).toEqual(before);
      expect(await labelsOf('late')).toEqual({ cni: 'calico' });

      await fleet.land('butlerctl cluster release late');
      await followed.push(filesIn(fleet.cwd));
      await followed.flux.reconcile();
      await fleet.ok('butlerctl cluster release late');
      await expectToComeIn('late', await stateOf('late'));
    });

    it('takes a cluster from another Kustomization, by the steps that it gives', async () => {
      const objects = hasty(kubeadmCluster('fluxed', { namespace: 'fluxed' }));
      async function inOldSource(contents: object[]) {
        followed.mirror.write({ 'theirs/all.yaml': [namespaceNamed('fluxed'), ...contents] });
        await sync();
      }
      await inOldSource(objects);
      const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
      await management.apply({
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name: 'theirs', namespace: 'flux-system' },
        spec: { sourceRef, path: './theirs', prune: true, interval: '1h' },
      });
      const before = await atRest('fluxed');
      const { stdout, stderr } = await fleet.ok('butlerctl cluster import fluxed --dry-run');
      const [, key, value] = /Kustomization flux-system\/theirs[^]*?annotation (\S+): (\w+)/.exec(stdout + stderr)!;
      for (const { metadata } of objects) metadata.annotations = { ...metadata.annotations, [key]: value };
      await inOldSource(objects);
      await inOldSource([]);
      await expectToComeIn('fluxed', before);
    });

    it('takes over a HelmRelease with no reinstall, and leaves it installed at a release', async () => {
      const before = await run(hasty(kubeadmCluster('helmed', { namespace: 'helmed' })));
      const metadata = { name: 'helmed-kubeconfig', namespace: 'helmed' };
      await tenant.apply(namespaceNamed('helmed'));
      await management.apply([
        { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { value: tenant.kubeconfigText } },
        ...releaseInto('helmed', followed.chartsUrl, {}, 'helmed'),
      ]);
      await followed.flux.ready('helmrelease', 'own-probe', 'helmed');
      const installed = async () => ({
        uid: (await tenant.get('configmap', 'probe')).metadata.uid,
        first: (await tenant.get('secret', 'sh.helm.release.v1.default-own-probe.v1', 'helmed')).metadata.uid,
      });
      const asInstalled = await installed();

      const { pullRequest } = await fleet.json('butlerctl cluster import helmed --team web --helm-release own-probe');
      const inIt = (line: string) => management.kubectlOrThrow(['--namespace=helmed', ...line.split(' ')]);
      await inIt('patch helmrelease own-probe --type=merge -p {"spec":{"suspend":true}}');
      await inIt('delete helmrelease own-probe');
      await fleet.ok(`butlerctl pr merge ${pullRequest.id}`);
      fleet.git('pull', '--quiet', '--ff-only');
      await sync();
      await followed.flux.ready('helmrelease', 'helmed-default-own-probe', 'helmed');
      expect([await installed(), await stateOf('helmed')]).toEqual([asInstalled, before]);

      await fleet.land('butlerctl cluster release helmed');
      await sync({ 'helmed/helmed': 'not found' });
      await fleet.ok('butlerctl cluster release helmed');
      await eventually(async () => expect(await management.list('helmreleases', 'helmed')).toEqual([]));
      expect(await installed()).toEqual(asInstalled);
    });

    it('imports a cluster of a ClusterClass, and scales it through its topology', async () => {
      await expectToComeIn('classy', await run(hasty(classyCluster('classy', 'classy'))));
      const before = await machinesIn('classy');
      expect((await fleet.land('butlerctl cluster scale classy --workers 3')).totals).toMatchObject({
        ...NONE,
        machinesAdded: 1,
      });
      await sync();
      await expectMachines('classy', 3);
      expect(await machinesIn('classy')).toEqual(expect.arrayContaining(before));
    });

    it('imports a tenant of Go Butler for its team, and deletes it only by a tombstone', async () => {
      const namespace = 'gone-1a2b3c4d';
      const before = await run(hasty(goTenant('gone')), ['create', '--field-manager=manager']);
      await expectToComeIn('gone', before, '', namespace);
      expect(await fleet.json('butlerctl cluster get gone')).toMatchObject({ team: 'web' });
      await expect(
        management.kubectlOrThrow(['delete', 'clusters.cluster.x-k8s.io', 'gone', '-n', namespace, '--dry-run=server']),
      ).rejects.toThrow('has no tombstone');
      expect((await fleet.land('butlerctl cluster delete gone --yes')).totals).toMatchObject({ machinesRemoved: 2 });
      await sync();
      await expectMachines(namespace, 0);
    });
  },
);
