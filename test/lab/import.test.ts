import { afterAll, beforeAll, expect, it } from 'vitest';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf, objectsIn, synth } from '../support/fleet.js';
import { makeManagementCluster } from '../support/importing.js';
import { all, kubeadmCluster } from '../support/running-clusters.js';
import { type ApiServer, describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { schemalessCrd } from '../support/lab/crds.js';

const FLUX = 'kustomize.toolkit.fluxcd.io/v1';
const ENGINES = {
  Flux: 'system:serviceaccount:capi:butler-sync',
  'Argo CD': 'system:serviceaccount:argocd:argocd-application-controller',
};
const ofClusterApi = (objects: any[]) => objects.filter(({ apiVersion }) => apiVersion.includes('cluster.x-k8s.io/'));

describeLab('running clusters that Butler did not make', () => {
  let server: ApiServer;
  const fleet = new Scratch();
  const applyAs = (as: string, objects: object | object[]) =>
    server.apply(objects, { as, groups: ['system:masters'], dryRun: true });
  const rendered = () => ofClusterApi(objectsIn(filesIn(fleet.cwd)));

  beforeAll(async () => {
    [server] = await Promise.all([
      startApiServer({ crds: ['cluster-api', 'capi-kubevirt'] }),
      fleet.startFleet(fleetOf([])),
    ]);
    fleet.env.KUBECONFIG = server.kubeconfig;
    await makeManagementCluster(server, filesIn(fleet.cwd));
    const paused = kubeadmCluster('paused');
    paused.cluster.spec.paused = true;
    await server.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'capi' } },
      ...all(kubeadmCluster('old'), paused, kubeadmCluster('mine', { namespace: 'web' })),
    ]);
  });
  afterAll(async () => {
    await server?.stop();
    fleet.remove();
  });

  it('are not taken over by create or adopt, which point to import', async () => {
    for (const line of ['create mine -n web --lb-pool 192.0.2.16', 'adopt mine']) {
      const { status, stderr } = await fleet.attempt(`butlerctl cluster ${line}`);
      expect([status, stderr]).toEqual([1, expect.stringContaining('butlerctl cluster import')]);
    }
    expect(fleet.branches()).toEqual(['main']);
  });

  it.each(Object.entries(ENGINES))('are kept from %s, where a new cluster has their name', async (_, account) => {
    const spec = { controlPlane: { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' } };
    const { get } = synth({ ...fleetOf([]), 'fleet/clusters/old.yaml': cluster('old', spec, { namespace: 'capi' }) });
    for (const kind of ['Cluster', 'KubevirtCluster'])
      await eventually(() => expect(applyAs(account, get(kind))).rejects.toThrow('neither made nor imported'));
    await eventually(() =>
      expect(applyAs(account, get('MachineDeployment'))).rejects.toThrow('gets no new MachineDeployment'),
    );
  });

  it("stay open to their own Argo CD Application, which has the engine's account", async () => {
    const { pool } = kubeadmCluster('old');
    pool.spec.replicas = 4;
    expect(await applyAs(ENGINES['Argo CD'], pool)).toMatchObject([{ spec: { replicas: 4 } }]);
  });

  it('are not imported from manifests that differ from them, or that nothing runs', async () => {
    const stale = kubeadmCluster('old');
    stale.controlPlane.spec.replicas = 1;
    fleet.write({ '../given.yaml': all(stale, kubeadmCluster('ghost')) });
    const { status, stdout } = await fleet.attempt('butlerctl cluster import -f ../given.yaml -o json');
    expect([status, JSON.parse(stdout).imports.map(({ reason }) => reason)]).toEqual([
      1,
      [
        expect.stringContaining('would create it'),
        'applying it would change spec.replicas of KubeadmControlPlane old-cp',
      ],
    ]);
    expect(fleet.branches()).toEqual(['main']);
  });

  it('are not imported from manifests that lack one of their pools', async () => {
    fleet.write({ '../given.yaml': all({ ...kubeadmCluster('old'), pool: [] }).flat() });
    expect((await fleet.attempt('butlerctl cluster import old -f ../given.yaml')).stderr).toContain(
      'it runs with MachineDeployment old-md-0, which the manifests do not give it',
    );
  });

  it("do not have another's Kustomization overwritten, nor does a new cluster", async () => {
    const theirs = ['mine', 'next'].map((name) => ({
      ...{ apiVersion: FLUX, kind: 'Kustomization', metadata: { name, namespace: 'web' } },
      spec: { path: './theirs' },
    }));
    await server.apply(schemalessCrd(FLUX, 'Kustomization'));
    await eventually(() => server.apply(theirs));
    for (const line of ['import mine', 'create next -n web --lb-pool 192.0.2.16'])
      expect((await fleet.attempt(`butlerctl cluster ${line}`)).stderr).toMatch(/Kustomization web\/\w+ exists/);
  });

  it('come in together, with a table of those that could not', async () => {
    const { status, stdout } = await fleet.attempt('butlerctl cluster import -n capi --team web');
    expect(status).toBe(1);
    expect(stdout).toMatch(/capi\/old +comes in +web[^]*capi\/paused +refused .*is paused/);
    await fleet.ok('butlerctl pr merge');
    fleet.git('pull', '--quiet', '--ff-only');
    expect(rendered()).toHaveLength(7);
    expect(await fleet.json('butlerctl cluster list --team web')).toMatchObject([{ name: 'old', namespace: 'capi' }]);
  });

  it.each(Object.entries(ENGINES))('are then applied by %s, but only as they are', async (_, account) => {
    expect(await applyAs(account, rendered())).toHaveLength(7);
    const [pool, own] = ['MachineDeployment', 'Cluster'].map((wanted) =>
      rendered().find(({ kind }) => kind === wanted),
    );
    pool.spec.replicas = 1;
    await expect(applyAs(account, pool)).rejects.toThrow('differs from what was imported');
    own.metadata.name = 'lost';
    await expect(applyAs(account, own)).rejects.toThrow('is imported, but is not here');
  });

  it('leave by a release, which is still shown and merged as one when the base has moved', async () => {
    const { pullRequest } = await fleet.json('butlerctl cluster release old');
    await fleet.land('butleradm team create other');
    expect(await fleet.json(`butlerctl pr show ${pullRequest.id}`)).toMatchObject({ rating: 'disruptive' });
    expect(await fleet.json(`butlerctl pr merge ${pullRequest.id}`)).toMatchObject({ status: 'merged' });
  });
});
