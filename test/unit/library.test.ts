import { App, Chart } from 'cdk8s';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import * as library from '../../constructs/index.js';
import { KINDS } from '../../crds/kinds.js';
import { cluster, fleetOf, harvesterProvider, synth } from '../support/fleet.js';
import { fixtures } from '../support/providers/index.js';

const { ClusterApiResources, NetworkPool, Team, TenantAddon, TenantCluster } = library;

function synthYaml(build: (chart: Chart) => unknown): any[] {
  const app = new App();
  build(new Chart(app, 'app', { namespace: 'web' }));
  return loadAll(app.synthYaml());
}

it('exports a construct for each kind that people declare, the expansion, and nothing else', () => {
  const expected = [
    ...KINDS.filter((kind) => !['MachineRequest', 'ClusterProfileRevision', 'Rollout'].includes(kind)),
    'ClusterApiResources',
  ];
  expect(Object.keys(library).sort()).toEqual(expected.sort());
});

describe('intent constructs', () => {
  it("take their name from the id, and the chart's namespace only if they are a team's", () => {
    const objects = synthYaml((chart) => {
      new Team(chart, 'web', { spec: {} });
      new NetworkPool(chart, 'lab', { spec: { cidr: '192.0.2.0/24' } });
      new TenantCluster(chart, 'shop', { spec: {} });
      new TenantCluster(chart, 'id', { metadata: { name: 'blog', namespace: 'news' }, spec: {} });
    });
    expect(objects.map(({ metadata }) => metadata)).toEqual([
      { name: 'web' },
      { name: 'lab', namespace: 'butler-system' },
      { name: 'shop', namespace: 'web' },
      { name: 'blog', namespace: 'news' },
    ]);
  });

  it('keep null Helm values and annotations for a sync engine', () => {
    const annotations = { 'argocd.argoproj.io/sync-wave': '2' };
    const spec = { clusterRef: { name: 'shop' }, addon: 'loki', values: { probe: null } };
    const [addon] = synthYaml((chart) => new TenantAddon(chart, 'logs', { metadata: { annotations }, spec }));
    expect(addon).toMatchObject({ kind: 'TenantAddon', metadata: { annotations }, spec });
  });

  it.each([
    [{ spec: { machinePools: [{ name: 'a', memory: '8GB' }] } }, /memory cannot be "8GB": give a binary unit/],
    [{ spec: { machinePool: [] } }, /did you mean machinePools\?/],
    [{ controlPlane: {} }, /unknown field controlPlane/],
    [{ metadata: { name: 'Shop' }, spec: {} }, /cannot be "Shop": use lower-case/],
  ])('refuse %j with the bad value and the fix', (props: any, expected) => {
    expect(() => synthYaml((chart) => new TenantCluster(chart, 'shop', props))).toThrow(expected);
  });
});

describe('ClusterApiResources', () => {
  const expand = (spec, provider: any = harvesterProvider()) =>
    synthYaml((chart) => new ClusterApiResources(chart, 'shop', { spec, provider }));

  it('gives the same objects as a fleet does', () => {
    const shop = cluster('shop', { networking: {} });
    const objects = expand(shop.spec);
    expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Cluster', 'MachineDeployment']));
    const fleet = synth(fleetOf([shop]));
    for (const { kind, metadata, spec } of objects) expect(spec).toEqual(fleet.get(kind, metadata.name).spec);
  });

  it("adds a provider's identity once, and refuses two providers of one name", () => {
    const aws: any = fixtures.aws.provider;
    const azure: any = fixtures.azure.provider;
    const twice = (first, second) =>
      synthYaml((chart) =>
        [first, second].map((provider, n) => new ClusterApiResources(chart, `c${n}`, { spec: {}, provider })),
      );
    expect(twice(aws, aws).filter(({ kind }) => kind.endsWith('Identity'))).toHaveLength(1);
    const other = structuredClone(azure);
    other.spec.azure.clientID = other.spec.azure.tenantID;
    expect(() => twice(azure, other)).toThrow('give each provider its own name');
  });

  it.each([
    [{ controlPlane: { type: 'standalone', replicas: 2, address: '192.0.2.9' } }, undefined, 'use 1 or 3'],
    [{ deletionProtection: true }, undefined, 'has an effect only in a fleet'],
    [{ addons: { ingress: { values: {} } } }, undefined, 'spec.addons.ingress has an effect only in a fleet'],
    [{}, harvesterProvider({ limits: { maxNodesPerTeam: 3 } }), 'spec.limits has an effect only in a fleet'],
    [{}, { spec: { type: 'aws' } }, 'spec.aws is missing'],
  ])('refuses %j on %j', (spec, provider, expected) => {
    expect(() => expand(spec, provider)).toThrow(expected);
  });
});
