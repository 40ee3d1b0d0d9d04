import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { patchableKinds } from '../../constructs/patches/patch-rules.js';
import { PROVIDER_TYPES } from '../../crds/provider-config.js';
import { errorsOf, fleetOf, synth } from '../support/fleet.js';
import { installation } from '../support/installation.js';
import { crdsEstablished, describeLab, startApiServer, type ApiServer } from '../support/lab/index.js';
import { clusterOn, combinations, fixtures, fleetOn, planeNames, providerNames } from '../support/providers/index.js';
import { danglingReferences } from '../support/references.js';

const engines = { flux: {}, argocd: { engine: 'argocd', repositoryUrl: 'https://git.example.com/acme/fleet.git' } };
const rendered = (name, plane, engine) =>
  synth({ ...fleetOn(name, plane), 'butler.yaml': { engine, ...engines[engine] } });

describeLab('every provider, control plane and engine', () => {
  let server: ApiServer;
  const accepted = new Set<string>();

  beforeAll(async () => {
    const planes = ['cluster-api', 'capi-steward', 'capi-talos-bootstrap', 'capi-talos-control-plane'];
    const crds = [...planes, 'argo-cd', ...Object.values(fixtures).flatMap(({ crdFolders }) => crdFolders)];
    server = await startApiServer({ crds, flux: true });
    await server.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } });
    const { all } = rendered('harvester', 'hosted', 'flux');
    await server.apply([...all('Namespace'), ...all('CustomResourceDefinition')]);
    await crdsEstablished(server);
  });
  afterAll(() => server?.stop());

  it.each(combinations)(
    '%s with %s is accepted under both engines, and its references resolve',
    async (name, plane) => {
      const fleets = Object.keys(engines).map((engine) => rendered(name, plane, engine));
      for (const { files, objects } of fleets) expect(danglingReferences(files, objects)).toEqual([]);

      const texts = new Set(fleets.flatMap(({ objects }) => objects.map((object) => JSON.stringify(object))));
      const unseen = [...texts].filter((text) => !accepted.has(text));
      const answers = await server.apply(unseen.join('\n'), { dryRun: true });
      expect(answers).toHaveLength(unseen.length);
      expect(answers.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['Cluster', 'Kustomization', 'Application']),
      );
      for (const text of unseen) accepted.add(text);
    },
  );

  it.each(['ingress', 'kubeadm', 'talos'] as const)('%s is accepted with an imageMirror', async (plane) => {
    const { provider } = fixtures.proxmox;
    const platform = [provider, installation({ imageMirror: 'mirror.example.com:5000/hub' })];
    const { objects } = synth(fleetOf([clusterOn('proxmox', plane)], platform));
    const ofCluster = objects.filter(({ metadata }) => metadata.namespace === 'web');
    expect(JSON.stringify(await server.apply(ofCluster, { dryRun: true }))).toContain('mirror.example.com:5000/v2/hub');
  });

  it('would notice a field that the server does not know', async () => {
    const plane = rendered('harvester', 'talos', 'flux').get('TalosControlPlane');
    const misspelt = { ...plane, spec: { ...plane.spec, replica: 3 } };
    await expect(server.apply(misspelt, { dryRun: true })).rejects.toThrow('replica');
  });
});

describe('the matrix', () => {
  it('has every provider', () => {
    expect(providerNames).toEqual(PROVIDER_TYPES);
  });

  it.each([
    ['flux', ['Cluster', 'TalosControlPlane', 'AWSCluster', 'AWSMachineTemplate', 'TalosConfigTemplate', 'ConfigMap']],
    ['flux', ['AWSClusterStaticIdentity', 'HelmRepository', 'HelmRelease', 'ServiceAccount', 'Role', 'ClusterRole']],
    ['argocd', ['AppProject', 'GitRepository']],
  ])('would notice under %s that one of %j is missing', (engine, kinds) => {
    const { files, objects } = rendered('aws', 'talos', engine);
    for (const kind of kinds) {
      const isLost = (object) =>
        object.kind === kind && (kind !== 'HelmRelease' || /cilium/.test(object.metadata.name));
      const rest = objects.filter((object) => !isLost(object));
      expect(danglingReferences(files, rest)).toContainEqual(expect.stringContaining(`needs ${kind} `));
    }
    expect(danglingReferences({}, objects)).toContainEqual(expect.stringContaining('rendered/clusters/web/aws-talos'));
  });

  it.each(providerNames)('has on %s exactly the kinds that its patches may name', (name) => {
    const isPatchable = ({ apiVersion, kind, metadata }) =>
      metadata.namespace === 'web' && (apiVersion.includes('cluster.x-k8s.io') || /^(Ingress|Deployment)$/.test(kind));
    const objects = combinations
      .filter(([provider]) => provider === name)
      .flatMap(([, plane]) => synth(fleetOn(name, plane)).objects.filter(isPatchable));
    expect(new Set(objects.map(({ kind }) => kind))).toEqual(new Set(patchableKinds(fixtures[name].provider).keys()));
  });

  const leftOut = providerNames
    .flatMap((name) => planeNames.map((plane) => [name, plane] as const))
    .filter(([name, plane]) => !combinations.some((each) => each[0] === name && each[1] === plane));

  it.each(leftOut)('refuses %s with %s, giving the reason and the alternatives', (name, plane) => {
    expect(errorsOf(fleetOn(name, plane))).toMatchObject([
      {
        message: expect.stringMatching(`cannot be hosted on ${name}: .+`),
        help: 'set controlPlane.type to standalone, or choose another provider',
      },
    ]);
  });

  it.each(providerNames)('refuses Talos workers under a hosted control plane on %s', (name) => {
    expect(errorsOf(fleetOn(name, 'hosted', { bootstrap: 'talos' }))).toContainEqual(
      expect.objectContaining({
        message: expect.stringContaining('Talos workers cannot join a hosted control plane: '),
        help: 'use kubeadm workers, or set controlPlane.type to standalone',
      }),
    );
  });
});
