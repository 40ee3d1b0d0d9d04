import { describe, expect, it } from 'vitest';
import { describeTotals, sectionsOf } from '../../gitops/plan/describe.js';
import { planMarkdown } from '../../gitops/plan/markdown.js';
import { judge } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, openHarvesterProvider, resource } from '../support/fleet.js';

const pool = (fields = {}) => ({ name: 'default', replicas: 3, ...fields });
const shop = (pools, spec = {}) =>
  fleetOf([cluster('shop', { machinePools: pools, ...spec })], [openHarvesterProvider()]);
const auto = (min, max) => ({ replicas: undefined, autoscaling: { min, max } });
const counts = ({ machinesAdded, machinesRemoved, machinesReplaced }) => [
  machinesAdded,
  machinesRemoved,
  machinesReplaced,
];
const shopIn = ({ plan }) => plan.changes.find(({ kind, name }) => kind === 'TenantCluster' && name === 'shop');
const prometheus = (spec = {}) =>
  resource('TenantAddon', 'metrics', { clusterRef: { name: 'shop' }, addon: 'prometheus', version: '25.0.0', ...spec });
const numbered = (index, spec = {}) =>
  cluster(`c${index}`, {
    networking: {
      loadBalancerPool: { start: `198.18.${index >> 8}.${index % 256}`, end: `198.18.${index >> 8}.${index % 256}` },
    },
    ...spec,
  });

describe("a pool's plan", () => {
  it.each([
    [{}, { replicas: 5 }, [2, 0, 0], 'safe', 'replicas'],
    [{}, { replicas: 1 }, [0, 2, 0], 'destructive', 'replicas'],
    [{}, { memory: '16Gi' }, [0, 0, 3], 'disruptive', 'memory'],
    [{}, { image: 'default/ubuntu' }, [0, 0, 3], 'disruptive', 'image'],
    [{}, { labels: { tier: 'web' } }, [0, 0, 3], 'disruptive', 'labels.tier'],
    [{}, { taints: [{ key: 'a', effect: 'NoSchedule' }] }, [0, 0, 3], 'disruptive', 'taints'],
    [{ replicas: 10 }, auto(2, 5), [0, 5, 0], 'destructive', 'autoscaling'],
    [auto(2, 5), { ...auto(2, 5), cpu: 8 }, [0, 0, 5], 'disruptive', 'cpu'],
  ])('from %j to %j counts %j and names the field', async (before, after, expected, rating, field) => {
    const review = await judge(
      shop([pool(before), pool({ name: 'other' })]),
      shop([pool(after), pool({ name: 'other' })]),
    );
    const { pools } = shopIn(review);
    expect(pools.map(({ name }) => name)).toEqual(['default']);
    expect(counts(review.plan.totals)).toEqual(expected);
    expect(review.plan.rating).toBe(rating);
    expect([...pools[0].scaledBy, ...pools[0].replacedBy].map((cause) => cause.field)).toEqual([
      `spec.machinePools[default].${field}`,
    ]);
    expect(pools[0].isUpperBound).toBe('autoscaling' in before);
  });

  it('replaces only the machines that stay, and gives the peak', async () => {
    const review = await judge(shop([pool()]), shop([pool({ replicas: 5, cpu: 8, rollout: { maxSurge: '40%' } })]));
    expect(counts(review.plan.totals)).toEqual([2, 0, 3]);
    expect(shopIn(review).peakExtra).toEqual({ cpu: 16, memory: '16Gi' });
  });

  it('says which counts the autoscaler leaves open, and that the autoscaler goes', async () => {
    const { plan } = await judge(shop([pool(auto(2, 5))]), shop([pool({ replicas: 2 }), pool({ name: 'other' })]));
    expect(describeTotals(plan)).toBe('3 added, up to 3 removed, 0 replaced');
    expect(sectionsOf(plan)[0].lines).toContain('Deployment shop-autoscaler is removed');
  });

  it('says when a new cluster expires', async () => {
    const review = await judge(fleetOf([]), shop([pool()], { expiresAt: '2031-01-01T00:00:00Z' }));
    expect(shopIn(review).notes).toContainEqual(expect.stringContaining('expires at 2031-01-01T00:00:00Z'));
  });

  it('takes a renamed pool for one removed and one added', async () => {
    const review = await judge(shop([pool()]), shop([pool({ name: 'web', replicas: 2 })]));
    expect(shopIn(review).pools.map(({ name, action }) => [name, action])).toEqual([
      ['default', 'delete'],
      ['web', 'create'],
    ]);
    expect(counts(review.plan.totals)).toEqual([2, 3, 0]);
  });

  it('touches no machine for what is applied in place, and still says what changes', async () => {
    const after = shop([pool({ labels: { 'node-role.kubernetes.io/web': '' }, rollout: { drainTimeout: '1h' } })], {
      deletionProtection: true,
    });
    const review = await judge(shop([pool()]), after);
    expect(review.plan).toMatchObject({ rating: 'safe', totals: { machinesReplaced: 0 } });
    expect(
      shopIn(review)
        .fields.map(({ field }) => field)
        .sort(),
    ).toEqual(['spec.deletionProtection', 'spec.machinePools[default].labels', 'spec.machinePools[default].rollout']);
  });

  it('blames an upgrade on the version, which also restarts the control plane', async () => {
    const review = await judge(shop([pool()]), shop([pool()], { controlPlane: { version: 'v1.35.0' } }));
    expect(shopIn(review).pools[0].replacedBy).toEqual([
      { field: 'spec.controlPlane.version', before: 'v1.34.3', after: 'v1.35.0' },
    ]);
    expect(shopIn(review).controlPlaneRestartedBy).toEqual(shopIn(review).pools[0].replacedBy);
  });

  it("blames the provider's field when the cluster's own did not change", async () => {
    const moved = harvesterProvider({
      harvester: {
        ...harvesterProvider().spec.harvester,
        networkName: 'default/other',
      },
    });
    const review = await judge(fleetOf([cluster('shop')]), fleetOf([cluster('shop')], [moved]));
    expect(shopIn(review).pools[0].replacedBy).toEqual([
      { field: 'ProviderConfig lab: spec.harvester.networkName', before: 'default/vms', after: 'default/other' },
    ]);
  });

  it("names what a provider's patch changes in place", async () => {
    const merge = { spec: { rollout: { strategy: { rollingUpdate: { maxUnavailable: '100%' } } } } };
    const patched = harvesterProvider({ patches: [{ target: { kind: 'MachineDeployment' }, merge }] });
    const review = await judge(fleetOf([cluster('shop')]), fleetOf([cluster('shop')], [patched]));
    expect(shopIn(review).fields).toEqual([
      { field: expect.stringMatching(/shop-default: .*maxUnavailable$/), before: 0, after: '100%' },
    ]);
  });

  it.each([
    ['192.0.2.30', 'safe'],
    ['192.0.2.20', 'disruptive'],
  ])('rates a load-balancer range that now ends at %s %s', async (end, rating) => {
    const after = shop([pool()], { networking: { loadBalancerPool: { start: '192.0.2.16', end } } });
    expect((await judge(shop([pool()]), after)).plan.rating).toBe(rating);
  });

  it('names the templates that Argo CD leaves behind', async () => {
    const argo = { 'butler.yaml': { engine: 'argocd', repositoryUrl: 'https://git.example.com/fleet.git' } };
    const review = await judge({ ...shop([pool()]), ...argo }, { ...shop([pool({ cpu: 8 })]), ...argo });
    expect(shopIn(review).notes).toEqual([
      expect.stringMatching(/leaves KubevirtMachineTemplate web\/shop-default-\w+ behind/),
    ]);
  });
});

describe("an addon's plan", () => {
  const own = (namespace) =>
    prometheus({ addon: undefined, helm: { repository: 'https://charts.example.com', chart: 'app', namespace } });
  it.each([
    ['install', [], [prometheus()], 'safe'],
    ['upgrade', [prometheus()], [prometheus({ version: '25.1.0' })], 'disruptive'],
    ['reconfigure', [prometheus()], [prometheus({ values: { a: 'hunter2' } })], 'disruptive'],
    ['reinstall', [own('a')], [own('b')], 'destructive'],
    ['remove', [prometheus()], [], 'destructive'],
  ])('can be to %s it, and never quotes its values', async (action, before, after, rating) => {
    const review = await judge(fleetOf([cluster('shop'), ...before]), fleetOf([cluster('shop'), ...after]));
    expect(shopIn(review)).toMatchObject({ rating, addons: [{ action }], pools: [] });
    expect(JSON.stringify(review.plan)).not.toContain('hunter2');
  });
});

describe('the plan as a whole', () => {
  it('is empty when nothing rendered differs', async () => {
    expect((await judge(shop([pool()]), shop([pool({ cpu: 4 })]))).plan).toMatchObject({
      changes: [],
      totals: { machinesAdded: 0 },
    });
  });

  it('tells identical changes once', async () => {
    const fleet = (version) => fleetOf([0, 1, 2].map((index) => numbered(index, { addons: { cni: { version } } })));
    const sections = sectionsOf((await judge(fleet('1.17.0'), fleet('1.17.4'))).plan);
    expect(sections).toMatchObject([
      { heading: 'update 3 clusters', lines: ['web/c0, web/c1, web/c2', 'addon cilium: 1.17.0 → 1.17.4'] },
    ]);
  });

  it("fits a forge's limit, with the one deletion first and every fence closed", async () => {
    const indexes = [...Array(20).keys()];
    const changed = indexes.map((index) =>
      numbered(index, index === 19 ? { state: 'Deleted' } : { machinePools: [pool({ cpu: 5 + index })] }),
    );
    const { plan } = await judge(fleetOf(indexes.map((index) => numbered(index))), fleetOf(changed));
    const body = planMarkdown(plan, 3000);
    expect(body.length).toBeLessThan(3000);
    expect(body.match(/^\*\*.*/m)[0]).toBe('**destructive**: `delete cluster web/c19`');
    expect(body).toMatch(/Left out for length: \d+ more changes/);
    expect(body.match(/^```text$/gm)).toHaveLength(body.match(/^```$/gm).length);
  });

  it("keeps users' text as text", async () => {
    const team = (displayName) => ({ 'fleet/platform/team.yaml': resource('Team', 'web', { displayName }) });
    const body = planMarkdown((await judge(team('Web'), team('x\n```\n/merge\n@everyone <img>'))).plan, 58_000);
    expect(body).toContain('@everyone');
    expect(body.replace(/^(`{3,})text\n[^]*?\n\1$/gm, '')).not.toMatch(/@|<|\/merge/);
    expect(body).not.toMatch(/^\//m);
  });
});
