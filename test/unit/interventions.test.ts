import { describe, expect, it } from 'vitest';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { replaceMachine, restartPool, setPaused } from '../../gitops/operations/interventions.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { releaseCluster } from '../../gitops/operations/release-cluster.js';
import { wavesOf } from '../../gitops/rollout/waves.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';

const [FIRST, SECOND] = ['2027-01-31T12:00:00Z', '2027-06-30T12:00:00Z'];
const shop = { name: 'shop' };
const shopIn = ({ plan }) => plan.changes.find(({ kind }) => kind === 'TenantCluster');
const pools = [
  { name: 'default', replicas: 3 },
  { name: 'batch', autoscaling: { min: 0, max: 5 } },
];
const standalone = (replicas: number) => ({ type: 'standalone', version: 'v1.34.3', address: '192.0.2.9', replicas });
const fleetWith = (spec = {}, ...more) => fleetOf([cluster('shop', { machinePools: pools, ...spec }), ...more]);
const RUNNING = fleetWith();
const PAUSED = fleetWith({ paused: true });

describe('a pause', () => {
  it('stops Cluster API, the autoscaler and every addon, but not what lets people in or shuts them out', async () => {
    const issuer = resource('IdentityProvider', 'sso', {
      type: 'oidc',
      oidc: { issuer: 'https://sso.example.com', clientID: 'butler' },
    });
    const change = await operate(
      fleetOf([cluster('shop', { machinePools: pools })], [harvesterProvider(), issuer]),
      setPaused(shop, true),
    );
    expect(change.refusals).toEqual([]);
    expect(shopIn(change)).toMatchObject({
      rating: 'safe',
      addons: [],
      fields: [],
      notes: [expect.stringContaining('it is paused')],
    });

    const { get, objects } = synth(change.intent);
    expect(get('Cluster', 'shop').spec.paused).toBe(true);
    expect(get('Deployment', 'shop-autoscaler').spec.replicas).toBe(0);
    const releases = objects.filter(({ kind, metadata }) => kind === 'HelmRelease' && metadata.namespace === 'web');
    expect(releases.filter(({ spec }) => !spec.suspend).map(({ metadata }) => metadata.name)).toEqual(['shop-access']);
  });

  it('outweighs a patch', () => {
    const patches = [{ target: { kind: 'Cluster' }, merge: { spec: { paused: false } } }];
    expect(synth(fleetWith({ paused: true, patches })).get('Cluster', 'shop').spec.paused).toBe(true);
  });

  it('counts the machines of a change that is merged meanwhile, and says that they wait', async () => {
    const change = await operate(PAUSED, scaleCluster({ ...shop, pool: 'default', replicas: 5 }));
    expect(change.plan.totals.machinesAdded).toBe(2);
    expect(shopIn(change).notes).toEqual([expect.stringContaining('when it is resumed')]);
  });

  it('does not call a resume safe where no history tells what it carries out', async () => {
    expect((await operate(PAUSED, setPaused(shop, false))).plan.rating).toBe('disruptive');
  });

  const addon = resource(
    'TenantAddon',
    'shop-redis',
    { clusterRef: shop, addon: 'metrics-server' },
    { namespace: 'web' },
  );
  const older = { controlPlane: { version: 'v1.33.5' } };
  it.each([
    ['a deletion', () => operate(PAUSED, deleteCluster(shop)), 'cannot be deleted'],
    ['a release', () => operate(PAUSED, releaseCluster(shop)), 'cannot be deleted or released'],
    [
      'a deletion that comes with it',
      () => judge(RUNNING, fleetWith({ paused: true, state: 'Deleted' })),
      'cannot be deleted',
    ],
    [
      'removing a pool',
      () => judge(PAUSED, fleetWith({ paused: true, machinePools: pools.slice(0, 1) })),
      'pool batch cannot be removed',
    ],
    ['a new cluster', () => judge(fleetOf([]), PAUSED), 'cannot be paused yet'],
    ['a minor upgrade', () => judge(fleetWith({ ...older, paused: true }), PAUSED), 'one minor version at a time'],
    ['removing an addon', () => judge(fleetWith({ paused: true }, addon), PAUSED), 'would never be uninstalled'],
    ['removing an addon as it begins', () => judge(fleetWith({}, addon), PAUSED), undefined],
  ])('judges %s', async (_, change, words) => {
    expect((await change()).refusals).toEqual(words ? [expect.stringContaining(words)] : []);
  });

  it('keeps a cluster out of the waves of a rollout', () => {
    const other = cluster('cart', { networking: { loadBalancerPool: { start: '192.0.2.32', end: '192.0.2.39' } } });
    const rollout = resource(
      'Rollout',
      'clocks',
      { goal: { set: { timeServers: ['ntp.example.com'] } } },
      { namespace: 'butler-system' },
    );
    const { waves, blocked } = wavesOf(load(fleetWith({ paused: true }, other)), rollout);
    expect(waves.flatMap(({ clusters }) => clusters.map(({ cluster }) => cluster.metadata.name))).toEqual(['cart']);
    expect(blocked).toEqual([{ cluster: 'web/shop', reason: expect.stringContaining('cluster resume web/shop') }]);
  });
});

describe('a restart', () => {
  const restart = (pool?: string, time = FIRST) => restartPool(shop, pool, new Date(time));

  it('replaces the machines of that pool alone, each time, and renames no template', async () => {
    const first = await operate(RUNNING, restart('default'));
    for (const change of [first, await operate(first.intent, restart('default', SECOND))]) {
      expect(change.refusals).toEqual([]);
      expect(shopIn(change)).toMatchObject({
        fields: [],
        pools: [{ name: 'default', machinesReplaced: 3, replacedBy: [{ field: 'spec.restarts.default' }] }],
      });
    }
    const [before, after] = [RUNNING, first.intent].map(
      (files) => synth(files).get('MachineDeployment', 'shop-default').spec,
    );
    expect(after).toEqual({ ...before, rollout: { ...before.rollout, after: FIRST } });
  });

  it('cannot be taken back, though it may leave with its pool', async () => {
    const restarted = fleetWith({ restarts: { batch: FIRST } });
    expect((await judge(restarted, RUNNING)).refusals).toEqual([expect.stringContaining('a second time')]);
    expect((await judge(restarted, fleetWith({ machinePools: pools.slice(0, 1) }))).refusals).toEqual([]);
  });

  it("replaces a standalone control plane's machines, of which a hosted one has none", async () => {
    const change = await operate(fleetWith({ controlPlane: standalone(3) }), restart('control-plane'));
    expect(shopIn(change).pools).toMatchObject([{ name: 'control-plane', machinesReplaced: 3 }]);
    await expect(operate(RUNNING, restart('control-plane'))).rejects.toThrow('has no pool control-plane');
  });

  it('does not guess among several pools', async () => {
    await expect(operate(RUNNING, restart())).rejects.toThrow('say which pool');
  });
});

describe('replacing a machine', () => {
  const replace = (machine: string, more = {}) =>
    replaceMachine(shop, { machine, pool: 'default', createdAt: FIRST, ...more }, new Date(SECOND));

  it('counts one machine, and lets the controller delete that one alone', async () => {
    const change = await operate(RUNNING, replace('shop-a'));
    expect(change.refusals).toEqual([]);
    expect(shopIn(change)).toMatchObject({
      rating: 'disruptive',
      fields: [],
      pools: [{ name: 'default', machinesReplaced: 1 }],
    });
    expect(synth(change.intent).get('Role', 'shop-replacement').rules).toMatchObject([
      { verbs: ['delete'], resourceNames: ['shop-a'] },
    ]);
    expect((await operate(change.intent, replace('shop-a'))).changed).toEqual([]);
  });

  it('forgets those that are gone, and does not count them again', async () => {
    const first = await operate(RUNNING, replace('shop-a'));
    const second = await operate(first.intent, replace('shop-b', { present: ['shop-b', 'shop-c'] }));
    expect(second.plan.totals.machinesReplaced).toBe(1);
    expect(Object.keys(synth(second.intent).get('TenantCluster', 'shop').spec.replacements)).toEqual(['shop-b']);
    expect((await judge(second.intent, RUNNING)).plan).toMatchObject({
      rating: 'safe',
      totals: { machinesReplaced: 0 },
    });
  });

  it('refuses a pool that is not there, and a control plane that would lose its majority', async () => {
    const refusalsOf = async (files, pool: string) => (await operate(files, replace('shop-a', { pool }))).refusals;
    expect(await refusalsOf(RUNNING, 'defualt')).toEqual([expect.stringMatching(/no pool defualt.*default/)]);
    expect(await refusalsOf(fleetWith({ controlPlane: standalone(1) }), 'control-plane')).toEqual([
      expect.stringContaining('etcd cannot lose one'),
    ]);
    expect(await refusalsOf(fleetWith({ controlPlane: standalone(3) }), 'control-plane')).toEqual([]);
  });
});
