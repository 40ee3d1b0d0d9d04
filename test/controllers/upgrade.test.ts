import { expect, it } from 'vitest';
import { fixture, intentIn, upgraded, where } from '../support/first-release.js';
import { objectsIn, synth } from '../support/fleet.js';
import { clusterApiBinaries, describeControllers, eventually } from '../support/lab/index.js';
import { startApiServer, startClusterApiWebhooks } from '../support/lab/index.js';
import { fixtures } from '../support/providers/index.js';

const ofClusterApi = (objects: any[]) => objects.filter(({ apiVersion }) => apiVersion.includes('cluster.x-k8s.io/'));
const clustersIn = (files) => ofClusterApi(objectsIn(where(files, (path) => path.startsWith('rendered/clusters/'))));

describeControllers('an upgrade from the first release, under Cluster API', clusterApiBinaries, () => {
  it("starts a rollout in no pool, where today's own templates would start some", async () => {
    const stored = fixture('clusters-0.1.0');
    const { all } = await upgraded(stored);
    const planes = ['cluster-api', 'capi-steward', 'capi-talos-bootstrap', 'capi-talos-control-plane'];
    const server = await startApiServer({
      crds: [...planes, ...Object.values(fixtures).flatMap(({ crdFolders }) => crdFolders)],
    });
    await server.apply(objectsIn(all).filter(({ kind }) => kind === 'Namespace'));
    const { logs } = await startClusterApiWebhooks(server, { reconcile: true });

    // A rollout starts with a new MachineSet.
    async function machineSetsAfter(objects: any[]) {
      await server.apply(objects);
      return eventually(
        async () => {
          const pools = await server.list('machinedeployments');
          for (const { metadata, status } of pools) expect(status.observedGeneration).toBe(metadata.generation);
          const sets = await server.list('machinesets');
          expect(new Set(sets.map(({ metadata }) => metadata.ownerReferences[0].uid)).size).toBe(pools.length);
          return sets.map(({ metadata }) => metadata.name);
        },
        { logs, interval: 2000, timeout: 180_000 },
      );
    }

    const before = await machineSetsAfter(clustersIn(stored));
    expect(before.length).toBeGreaterThanOrEqual(12);
    expect(await machineSetsAfter(clustersIn(all))).toEqual(before);

    const own = ofClusterApi(synth(intentIn(stored)).objects).filter(
      ({ kind, metadata }) => /Template$|Deployment$/.test(kind) && metadata.name.startsWith('aws-hosted-'),
    );
    expect((await machineSetsAfter(own)).length).toBeGreaterThan(before.length);
  });
});
