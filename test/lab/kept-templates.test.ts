import { expect, it, onTestFinished } from 'vitest';
import { fixture, machineSpecs, upgraded, where } from '../support/first-release.js';
import { objectsIn } from '../support/fleet.js';
import { crdsEstablished, describeLab, startApiServer } from '../support/lab/index.js';
import { fixtures } from '../support/providers/index.js';

const clustersIn = (files) => objectsIn(where(files, (path) => /^rendered\/clusters\/.*\/cluster\.yaml$/.test(path)));
const keptIn = (objects) => objects.filter(({ kind }) => kind === 'TenantCluster').map(({ spec }) => spec.templates);

describeLab('an upgrade from the first release, on a real API server', () => {
  it('changes nothing that machines are made from, and stores kept templates whole', async () => {
    const stored = fixture('clusters-0.1.0');
    const { all } = await upgraded(stored);
    const planes = ['cluster-api', 'capi-steward', 'capi-talos-bootstrap', 'capi-talos-control-plane'];
    const server = await startApiServer({
      crds: [...planes, ...Object.values(fixtures).flatMap(({ crdFolders }) => crdFolders)],
    });
    onTestFinished(() => server.stop());
    await server.apply(objectsIn(all).filter(({ kind }) => ['Namespace', 'CustomResourceDefinition'].includes(kind)));
    await crdsEstablished(server);

    const before = await server.apply(clustersIn(stored));
    const after = await server.apply(clustersIn(all));
    expect(machineSpecs(after)).toEqual(machineSpecs(before));
    expect(JSON.stringify(keptIn(after))).toContain('{{ v1.local_hostname }}');
    expect(keptIn(after)).toEqual(keptIn(clustersIn(all)));
  });
});
