import { describe, expect, it } from 'vitest';
import { limitsOf, quotaStatusOf, usageOf } from '../../../crds/usage.js';
import { reviewIntent } from '../../../gitops/gate/check.js';
import { describeAmount } from '../../../gitops/plan/quota.js';
import { createCluster } from '../../../gitops/operations/create-cluster.js';
import { sectionsOf } from '../../../gitops/plan/describe.js';
import { prepareChange } from '../../../gitops/proposals/prepare.js';
import { errorsOf, harvesterProvider, load, resource, synth } from '../../support/fleet.js';
import { judge, merged, snapshotOf } from '../../support/change.js';
import { clusterOf, data, edited, FLEET, messagesOf, SHOP, TEAMS, web } from './support.js';

const BLOG = 'fleet/teams/web/blog.yaml';
const LAB = 'fleet/platform/lab.yaml';
const CONFIG = 'fleet/platform/config.yaml';
const limited = (resourceLimits, more = {}) => edited(FLEET, { [TEAMS]: [web({ resourceLimits }), data()], ...more });
const pool = (fields) => ({ machinePools: [{ name: 'default', ...fields }] });
const shop = (spec) => ({ [SHOP]: clusterOf('shop', spec) });
const workers = (replicas) => shop(pool({ replicas }));
const blog = (spec = {}) => ({ [BLOG]: clusterOf('blog', spec) });
const addon = (spec) => ({
  'fleet/teams/web/addon.yaml': resource('TenantAddon', 'extra', { clusterRef: { name: 'shop' }, ...spec }),
});
const refusals = async (before, edits) => messagesOf(await judge(before, edited(before, edits)));

describe('usage', () => {
  const machine = { cpu: 2, memory: '4Gi', disk: '20Gi' };

  it("counts an autoscaler's maximum and a standalone control plane's machines, but no tombstone", () => {
    const usage = usageOf([
      { controlPlane: { type: 'hosted', replicas: 2 }, ...pool({ ...machine, autoscaling: { min: 0, max: 5 } }) },
      {
        controlPlane: { type: 'standalone', replicas: 3, address: '192.0.2.9', ...machine },
        ...pool({ ...machine, replicas: 2 }),
      },
      { state: 'Deleted', ...pool({ ...machine, replicas: 50 }) },
    ]);
    expect(usage).toEqual({
      clusters: 2,
      nodesPerCluster: 5,
      nodes: 7,
      cpu: 20,
      memory: 40960,
      storage: 204800,
      addresses: 1,
    });
  });

  it('is the same from rendered TenantClusters as from intent', () => {
    const rendered = synth(FLEET).all('TenantCluster');
    expect(usageOf(rendered.map(({ spec }) => spec))).toMatchObject({ nodes: 3, cpu: 12, memory: 24 * 1024 });
  });

  it.each([
    [7, 'OK'],
    [8, 'Warning'],
    [10, 'Warning'],
    [11, 'Exceeded'],
  ])('of %i nodes in 10 is %s', (replicas, status) => {
    const limits = limitsOf({ resourceLimits: { maxTotalNodes: 10 } });
    expect(quotaStatusOf(usageOf([pool({ replicas })]), limits)).toBe(status);
  });
});

describe('limits', () => {
  // Each is reached by four workers of 4 CPUs, 8Gi and 50Gi.
  it.each([
    [{ maxNodesPerCluster: 4 }, 'nodes in one cluster: 5, where 4'],
    [{ maxTotalNodes: 4 }, 'nodes: 5, where 4'],
    [{ maxCPUCores: '16' }, 'CPUs: 20, where 16'],
    [{ maxMemory: '32Gi' }, 'memory: 40Gi, where 32Gi'],
    [{ maxStorage: '200Gi' }, 'storage: 250Gi, where 200Gi'],
  ])('%o can be reached but not passed', async (limits, excess) => {
    expect(await refusals(limited(limits), workers(4))).toEqual([]);
    expect(await refusals(limited(limits), shop(pool({ autoscaling: { min: 1, max: 5 } })))).toEqual([
      `cluster web/shop would take team web over its quota of ${excess} is the limit`,
    ]);
  });

  it('point at the cluster that is one too many, and a deleted one makes room', async () => {
    const full = limited({ maxClusters: 1 });
    expect((await judge(full, edited(full, blog()))).diagnostics).toMatchObject([{ severity: 'error', file: BLOG }]);
    expect(await refusals(full, { ...blog(), ...shop({ state: 'Deleted' }) })).toEqual([]);
  });

  it("fall back one by one on the platform's, and zero is a limit", async () => {
    const defaultTeamLimits = { maxClusters: 0, maxTotalCPU: 12 };
    const config = { [CONFIG]: resource('ButlerConfig', 'butler', { defaultTeamLimits }) };
    expect(await refusals(limited({ maxClusters: 5 }, config), blog())).toEqual([expect.stringContaining('CPUs: 24')]);
    expect(await refusals(limited({ maxCPUCores: 99 }, config), blog())).toEqual([
      expect.stringContaining('clusters: 2, where 0'),
    ]);
  });

  it("of a provider count one team's clusters on that provider", async () => {
    const providers = [
      harvesterProvider({ limits: { maxClustersPerTeam: 1, maxNodesPerTeam: 3 } }, 'default'),
      harvesterProvider({}, 'spare'),
    ];
    const before = edited(FLEET, { [LAB]: providers });
    expect((await refusals(before, blog())).join()).toMatch(
      /clusters on provider default: 2.*nodes on provider default: 6/,
    );
    const elsewhere = blog({ providerConfigRef: { name: 'spare' } });
    const neighbour = { 'fleet/teams/data/lake.yaml': clusterOf('lakes', {}, { namespace: 'data' }) };
    expect(await refusals(before, { ...elsewhere, ...neighbour })).toEqual([]);
  });
});

describe('a team over its quota', () => {
  const over = limited({ maxTotalNodes: 2 }, workers(5));

  it('is a warning to validation, and to the admin who lowers the limit', async () => {
    const warning = 'team web is over its quota of nodes: 5, where 2 is the limit';
    expect(load(over).diagnostics).toMatchObject([{ severity: 'warning', file: TEAMS, message: warning }]);
    const { diagnostics } = await judge(limited({ maxTotalNodes: 9 }, workers(5)), over);
    expect(diagnostics).toMatchObject([{ severity: 'warning', message: warning }]);
  });

  it('can shrink and change what is not exceeded, but not grow', async () => {
    expect(await refusals(over, workers(4))).toEqual([]);
    expect(await refusals(over, shop(pool({ replicas: 5, cpu: 8 })))).toEqual([]);
    expect(await refusals(over, workers(6))).toHaveLength(1);
  });

  it("is not even mentioned in another team's change", async () => {
    const after = edited(over, { 'fleet/teams/data/lake.yaml': clusterOf('lakes', {}, { namespace: 'data' }) });
    expect((await judge(over, after)).diagnostics).toEqual([]);
  });

  it('cannot hide a second oversized cluster behind the first', async () => {
    expect(await refusals(limited({ maxNodesPerCluster: 2 }, workers(9)), blog())).toEqual([
      expect.stringContaining('web/blog'),
    ]);
  });

  it('does not block mending a base whose faults hide its clusters', async () => {
    const broken = snapshotOf({ ...edited(over, { [LAB]: null }), ...synth(over).files });
    expect(messagesOf(await reviewIntent(snapshotOf(over), broken))).toEqual([]);
  });
});

describe('allowed and denied lists', () => {
  const chart = (releaseName) => ({
    version: '1.0.0',
    helm: { repository: 'https://charts.example.com', chart: 'miner', releaseName },
  });

  it.each([
    [{ allowedKubernetesVersions: ['v1.33'] }, blog(), 'Kubernetes v1.34.3'],
    [{ allowedKubernetesVersions: ['v1.3', 'v1.34.30'] }, blog(), 'Kubernetes v1.34.3'],
    [{ allowedKubernetesVersions: ['v1.34.3'] }, shop({ controlPlane: { version: 'v1.34.4' } }), 'Kubernetes v1.34.4'],
    [{ allowedProviders: ['aws'] }, blog(), 'provider lab'],
    [{ allowedAddons: ['prometheus'] }, addon({ addon: 'grafana' }), 'addon grafana'],
    [{ allowedAddons: ['grafana'], deniedAddons: ['grafana'] }, addon({ addon: 'grafana' }), 'addon grafana'],
    [{ allowedAddons: ['grafana'] }, addon(chart('grafana')), 'its own chart miner'],
    [{ deniedAddons: ['miner'] }, addon(chart('harmless')), 'its own chart miner'],
    [
      { deniedAddons: ['flux'] },
      shop({ addons: { gitops: { repository: { url: 'https://example.com/a.git' } } } }),
      'addon flux',
    ],
  ])('%j refuses a new use', async (lists, edits, what) => {
    const { diagnostics } = await judge(limited(lists), limited(lists, edits));
    expect(diagnostics.filter(({ message }) => message.includes(`not allowed ${what}`))).toMatchObject([
      { severity: 'error' },
    ]);
  });

  it.each([
    [{ allowedKubernetesVersions: ['1.34'], allowedProviders: ['harvester'] }, blog()],
    [{ allowedKubernetesVersions: ['1.34.x'], allowedProviders: ['lab'] }, blog()],
    [{ allowedAddons: [] }, addon({ addon: 'grafana' })],
    [{ allowedAddons: ['grafana'] }, addon({ addon: 'cilium', values: { debug: { enabled: true } } })],
    [{ allowedKubernetesVersions: ['v1.35'], allowedProviders: ['aws'] }, workers(4)],
  ])('%j admits what it lists, and what was in use before', async (lists, edits) => {
    expect(await refusals(limited(lists), edits)).toEqual([]);
  });

  it('point out entries that can match nothing', () => {
    expect(errorsOf(limited({ allowedKubernetesVersions: ['latest'] }))[0].help).toContain('v1.34');
    expect(load(limited({ allowedProviders: ['lab', 'harvestr'] })).diagnostics).toMatchObject([
      { help: 'did you mean harvester?' },
    ]);
  });
});

describe('the plan', () => {
  it('shows quota before and after for the teams whose usage changes, and still groups like changes', async () => {
    const before = limited({ maxTotalNodes: 7 }, blog());
    const { plan } = await judge(before, edited(before, { ...workers(4), ...blog(pool({ replicas: 4 })) }));
    const { quotas } = plan as any;
    expect(quotas.map(({ team, amounts }) => [team, ...amounts.map(describeAmount)])).toEqual([
      ['web', 'nodes: 6 → 8 of 7, over the limit', 'CPUs: 24 → 32', 'memory: 48Gi → 64Gi', 'storage: 300Gi → 400Gi'],
    ]);
    expect(sectionsOf(plan)[0].heading).toBe('update 2 clusters');
  });
});

describe('team defaults', () => {
  const clusterDefaults = {
    kubernetesVersion: 'v1.33.5',
    workerCount: 2,
    workerCPU: 6,
    workerMemoryGi: 12,
    workerDiskGi: 80,
  };
  const team = (more = {}, resourceLimits = {}) =>
    edited(FLEET, {
      [TEAMS]: web({
        clusterDefaults: { ...clusterDefaults, ...more },
        resourceLimits,
        providerConfigRef: { name: 'spare' },
      }),
      [LAB]: [harvesterProvider(), harvesterProvider({}, 'spare')],
      [CONFIG]: resource('ButlerConfig', 'butler', { clusterDefaults: { kubernetesVersion: 'v1.34.1' } }),
      [SHOP]: null,
    });
  const expected = {
    providerConfigRef: { name: 'spare' },
    controlPlane: { version: 'v1.33.5' },
    machinePools: [{ replicas: 2, cpu: 6, memory: '12Gi', disk: '80Gi' }],
  };
  const create = (files) => prepareChange(merged(files), createCluster({ name: 'blog', namespace: 'web', spec: {} }));

  it("fill in what a cluster leaves out, over the platform's", () => {
    const bare = blog({ controlPlane: undefined, machinePools: undefined });
    expect(synth(edited(team(), bare)).get('TenantCluster').spec).toMatchObject(expected);
  });

  it('are written into a new cluster, with the default addons', async () => {
    const { after } = await create(team({ defaultAddons: ['grafana'] }));
    expect(after.fleet.clusters).toMatchObject([
      { source: { spec: expected }, addons: [{ spec: { addon: 'grafana' } }] },
    ]);
  });

  it('count against the quota when a command uses them', async () => {
    expect(messagesOf(await create(team({}, { maxCPUCores: 11 })))).toEqual([expect.stringContaining('CPUs: 12')]);
  });
});
