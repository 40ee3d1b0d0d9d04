import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { beforeAll, expect, it } from 'vitest';
import { KubeClient } from '../../kube/index.js';
import { identityOf, APPLIED_KINDS } from '../../crds/kinds.js';
import { startFleet } from '../support/cli.js';
import { cluster, filesIn, objectsIn, PROJECT } from '../support/fleet.js';
import {
  type ApiServer,
  crdsEstablished,
  describeLab,
  labProgram,
  output,
  startApiServer,
} from '../support/lab/index.js';
import { canonicalManifests, goButlerFile, sampleFleet } from '../support/manifests.js';

const ROOT = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name: 'flux-system', namespace: 'flux-system' },
  spec: {
    interval: '10m',
    path: './rendered/sync',
    prune: true,
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
  },
};
const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

describeLab('a merged fleet on a real API server', () => {
  let api: ApiServer;
  beforeAll(async () => {
    api = await startApiServer({ flux: true, crds: ['cluster-api', 'capi-kubevirt', 'capi-steward'] });
    await api.apply(
      Object.entries(filesIn(join(PROJECT, 'crds/generated'))).flatMap(([name, text]) =>
        name.endsWith('.yaml') ? loadAll(text) : [],
      ) as object[],
    );
    await crdsEstablished(api);
    await api.apply(['butler-system', 'media', 'team-a', 'web'].map(namespace));
  });

  it('our CRDs are structural, and accept the sample manifests as written', async () => {
    const ours = (await api.list('crd')).filter(({ spec }) => spec.group === 'butler.butlerlabs.dev');
    expect(ours.map(({ spec }) => spec.names.kind).sort()).toEqual(APPLIED_KINDS.toSorted());
    expect(ours.flatMap(({ status }) => status.conditions).filter(({ status }) => status !== 'True')).toEqual([]);
    const accepted = await api.apply(canonicalManifests(), { dryRun: true });
    expect(accepted.map(({ spec }) => spec)).toEqual(canonicalManifests().map(({ spec }) => spec));
    await expect(api.apply(cluster('typo', { machinePool: [] }))).rejects.toThrow('machinePool');
  });

  it('our client applies a CRD that is too large for a client-side apply', async () => {
    const schema = { openAPIV3Schema: { type: 'object', description: 'x'.repeat(300_000) } };
    const large = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'larges.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { kind: 'Large', plural: 'larges' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    };
    expect((await api.kubectl(['apply', '--filename=-'], { input: JSON.stringify(large) })).stderr).toContain('262144');
    const client = await KubeClient.load({ path: api.kubeconfig });
    expect(await client.apply(large, { fieldManager: 'butler' })).toMatchObject({
      metadata: { managedFields: [{ operation: 'Apply' }] },
    });
  });

  it('our CRDs hold immutable fields, keep status apart, and print useful columns', async () => {
    await api.apply(cluster('fixed', { networking: { podCIDR: '10.1.0.0/16' }, state: 'Deleted' }));
    await expect(
      api.apply(cluster('fixed', { networking: { podCIDR: '10.2.0.0/16' }, state: 'Deleted' })),
    ).rejects.toThrow('is immutable');
    await expect(api.apply(cluster('fixed', { networking: { podCIDR: '10.1.0.0/16' } }))).rejects.toThrow(
      'Deleted is final',
    );
    await api.kubectlOrThrow([
      'patch',
      'tc',
      'fixed',
      '-n',
      'web',
      '--subresource=status',
      '--type=merge',
      '-p',
      '{"status":{"phase":"Deleting"}}',
    ]);
    expect((await api.get('tc', 'fixed', 'web')).metadata.generation).toBe(1);
    expect(await api.kubectlOrThrow(['get', 'tc', '-n', 'web'])).toMatch(
      /PHASE.*VERSION.*\nfixed +Deleting .*v1\.34\.3/,
    );
  });

  it('Flux reaches every object of a merged fleet exactly once, and each is accepted', async () => {
    const fleet = await startFleet(sampleFleet());
    fleet.write({
      '../root.yaml': ROOT,
      '../a.yaml': goButlerFile('cluster.yaml'),
      '../b.yaml': goButlerFile('cluster-with-addons.yaml'),
    });
    await fleet.land('butlerctl apply -f ../a.yaml -f ../b.yaml');
    await fleet.land(
      'butlerctl cluster create blog --team media --pool batch,min=0,max=3 --lb-pool 192.0.2.32-192.0.2.39',
    );

    // An artifact keeps the repository's paths, so the checkout can stand in for each.
    const units = [ROOT, ...objectsIn(filesIn(fleet.cwd)).filter(({ kind }) => kind === 'Kustomization')];
    const sources = new Set(
      units.map(({ spec: { sourceRef } }) => `${sourceRef.kind}/flux-system/${sourceRef.name}=.`),
    );
    const source = `--local-sources=${[...sources].join()}`;
    const args = [
      'build',
      'kustomization',
      'flux-system',
      '--path=rendered/sync',
      '--kustomization-file=../root.yaml',
      '--dry-run',
      '--recursive',
      source,
    ];
    const built = loadAll(await output(labProgram('flux'), args, { cwd: fleet.cwd, env: fleet.env })).filter(
      Boolean,
    ) as any[];
    expect(built.map(identityOf).sort()).toEqual(objectsIn(filesIn(fleet.cwd)).map(identityOf).sort());
    expect(built.filter(({ kind }) => kind === 'Cluster')).toHaveLength(4);

    await api.apply(built.filter(({ kind }) => kind === 'Namespace'));
    expect(await api.apply(built)).toHaveLength(built.length);
  });
});
