// What a team may not decide for itself: how large a machine is, and how many addresses it takes.
import { describe, expect, it } from 'vitest';
import { createCluster } from '../../../gitops/operations/create-cluster.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import { judge, operate } from '../../support/change.js';
import { cluster, errorsOf, harvesterProvider, load, resource } from '../../support/fleet.js';
import { installation } from '../../support/installation.js';
import * as aws from '../../support/providers/aws.js';
import * as proxmox from '../../support/providers/proxmox.js';
import { messagesOf, web } from './support.js';

const fleet = (clusters: object[], platform: object[], resourceLimits?: object) => ({
  'fleet/platform/platform.yaml': [web({ resourceLimits }), ...platform],
  'fleet/teams/web/clusters.yaml': clusters,
});
const refusals = async (before, after) => messagesOf(await judge(before, after));

describe('the size of a machine', () => {
  const HUGE = { name: 'm7i.48xlarge', cpu: 192, memory: '768Gi' };
  const stated = { instanceType: HUGE.name, cpu: 1, memory: '2Gi' };
  const withPool = (pool, instanceTypes?, controlPlane = {}) =>
    fleet(
      [cluster('shop', { networking: {}, controlPlane, machinePools: [{ name: 'default', replicas: 2, ...pool }] })],
      [{ ...aws.provider, spec: { ...aws.provider.spec, instanceTypes } }],
      { maxCPUCores: 32 },
    );
  const UNKNOWN = ['Butler does not know the size of m7i.48xlarge'];

  it("is not taken on a team's word, for a pool or a control plane", async () => {
    const { refusals: ofPool } = await judge(withPool({}), withPool({ ...stated, replicas: 12 }));
    expect(ofPool).toEqual([expect.stringContaining('spec.instanceTypes of ProviderConfig aws')]);
    const standalone = (size) => withPool({}, undefined, { type: 'standalone', ...size });
    expect(await refusals(standalone({}), standalone({ ...stated, cpu: 2, memory: '4Gi' }))).toEqual(UNKNOWN);
  });

  it.each([
    ['Butler', 'm7i.16xlarge', undefined, 128],
    ['Butler, whatever the platform says', 'm7i.16xlarge', [{ name: 'm7i.16xlarge', cpu: 1, memory: '2Gi' }], 128],
    ['the platform', HUGE.name, [HUGE], 384],
  ])('counts as it is known to %s', async (_, instanceType, listed, cpus) => {
    expect(await refusals(withPool({}, listed), withPool({ ...stated, instanceType }, listed))).toEqual([
      `cluster web/shop would take team web over its quota of CPUs: ${cpus}, where 32 is the limit`,
    ]);
  });

  it('is written down by a command once the platform has listed it', async () => {
    const listed = [{ name: 'g5.2xlarge', cpu: 8, memory: '32Gi' }];
    const change = await operate(withPool({}, listed), scaleCluster({ name: 'shop', instanceType: 'g5.2xlarge' }));
    expect(change.refusals).toEqual([]);
    expect(change.after.fleet.clusters[0].source.spec.machinePools).toMatchObject([{ cpu: 8, memory: '32Gi' }]);
  });

  it('may stay as a running pool states it, while that pool does not grow', async () => {
    const running = withPool(stated);
    expect(messagesOf(load(running), 'warning')).toEqual(UNKNOWN);
    expect(await refusals(running, withPool({ ...stated, replicas: 1, labels: { a: 'b' } }))).toEqual([]);
    expect(await refusals(running, withPool({ ...stated, replicas: 3 }))).toEqual(UNKNOWN);
    expect(await refusals(withPool({ ...stated, cpu: 8 }), running)).toEqual(UNKNOWN);
  });

  it('can be put right by the platform with no machine replaced, and not be withdrawn again', async () => {
    const { errors, plan } = await judge(withPool(stated), withPool(stated, [HUGE]));
    expect([errors, plan.totals.machinesReplaced]).toEqual([[], 0]);
    expect(await refusals(withPool(stated, [HUGE]), withPool(stated))).toEqual(UNKNOWN);
  });

  it('is listed once, and only for a cloud', () => {
    expect(errorsOf(withPool({}, [HUGE, HUGE]))).toMatchObject([{ message: expect.stringContaining('listed twice') }]);
    expect(errorsOf(fleet([], [harvesterProvider({ instanceTypes: [HUGE] })]))).toMatchObject([
      { message: 'harvester has no instance types' },
    ]);
  });
});

describe('addresses', () => {
  const pool = (cidr = '192.0.2.0/24', more = {}, name = 'lab') => resource('NetworkPool', name, { cidr, ...more });
  const range = (start: string, end: string) => ({ start, end });
  const shop = (end: string, start = '192.0.2.16', more = {}) =>
    cluster('shop', { networking: { loadBalancerPool: range(start, end) }, ...more });
  const LAB = [harvesterProvider(), pool()];
  const SMALL = shop('192.0.2.23');
  const growing = (to: object, platform: object[] = LAB, limits?: object) =>
    refusals(fleet([SMALL], platform, limits), fleet([to], platform, limits));
  const OUTSIDE = [expect.stringContaining('is not within NetworkPool lab (192.0.2.0/24)')];

  it('stay within the NetworkPool, whatever the team may hold', async () => {
    expect(await growing(shop('255.255.255.254'))).toEqual(OUTSIDE);
    expect(await growing(shop('192.0.3.4'), LAB, { maxAddresses: 1000 })).toEqual(OUTSIDE);
  });

  it("stay within the provider's own pools", async () => {
    const provider = harvesterProvider({ network: { poolRefs: [{ name: 'lab' }] } });
    const platform = [provider, pool(), pool('198.51.100.0/24', {}, 'other')];
    expect(await growing(shop('198.51.100.8', '198.51.100.1'), platform)).toEqual(OUTSIDE);
  });

  it.each([[LAB], [[harvesterProvider()]]])('are limited by default, with or without a pool (%#)', async (platform) => {
    expect(await growing(shop('192.0.2.47'), platform)).toEqual([]);
    expect(await growing(shop('192.0.2.48'), platform)).toEqual([
      '192.0.2.16-192.0.2.48 of cluster web/shop has 33 addresses, where 32 is the limit of team web for this range',
    ]);
  });

  it("are given as the platform's default asks, but not as a team's lbPoolSize does", async () => {
    const base = fleet(
      [],
      [harvesterProvider(), pool(undefined, { tenantAllocation: { defaults: { lbPoolPerTenant: 40 } } })],
    );
    const create = async (spec) =>
      messagesOf(await operate(base, createCluster({ name: 'blog', namespace: 'web', spec })));
    expect(await create({})).toEqual([]);
    expect(await create({ networking: { lbPoolSize: 200 } })).toEqual([
      expect.stringContaining('where 40 is the limit'),
    ]);
  });

  describe('of a pool that teams share', () => {
    const SHARED = [...LAB, resource('Team', 'data', {})];
    /** Each has 32 addresses, which is as many as one range may have. */
    const clusters = (count: number, more = {}) =>
      Array.from({ length: count }, (_, index) => {
        const loadBalancerPool = range(`192.0.2.${32 * index + 1}`, `192.0.2.${32 * index + 32}`);
        return cluster(`c${index}`, { providerConfigRef: { name: 'lab' }, networking: { loadBalancerPool }, ...more });
      });
    const adding = (count: number, platform: object[] = SHARED, limits?: object) =>
      refusals(fleet(clusters(count - 1), platform, limits), fleet(clusters(count), platform, limits));

    it('go at most half to one team, however many clusters it makes', async () => {
      expect(await adding(3)).toEqual([]);
      expect(await adding(4)).toEqual([
        'team web would hold 128 addresses of NetworkPool lab, which other teams use too, where 127 is its limit',
      ]);
      const dead = clusters(3, { state: 'Deleted' });
      expect(await refusals(fleet(dead, SHARED), fleet([...dead, clusters(4)[3]], SHARED))).toHaveLength(1);
    });

    it('are counted within what the pool hands out', async () => {
      const narrow = [harvesterProvider(), pool(undefined, { tenantAllocation: range('192.0.2.1', '192.0.2.100') })];
      expect(await adding(2, [...narrow, SHARED[2]])).toEqual([expect.stringContaining('where 50 is its limit')]);
    });

    it("may be more by the team's own limit, or if no other team can use the pool", async () => {
      const own = harvesterProvider({ scope: { type: 'team', teamRef: { name: 'web' } } });
      expect(await adding(5, SHARED, { maxAddresses: 160 })).toEqual([]);
      expect(await adding(5, [own, aws.provider, ...SHARED.slice(1)])).toEqual([]);
    });

    it('may move while the team has more than half', async () => {
      const moved = [...clusters(4), shop('192.0.2.208', '192.0.2.201')];
      const before = [...clusters(4), shop('192.0.2.200', '192.0.2.193')];
      expect(await refusals(fleet(before, SHARED), fleet(moved, SHARED))).toEqual([]);
    });
  });

  it("count together against a team's own limit, a tombstone's included", async () => {
    expect(await growing(shop('192.0.2.115'), LAB, { maxAddresses: 100 })).toEqual([]);
    const dead = shop('192.0.2.23', undefined, { state: 'Deleted' });
    const blog = cluster('blog', { networking: { loadBalancerPool: range('192.0.2.32', '192.0.2.39') } });
    const limited = [...LAB, resource('ButlerConfig', 'butler', { defaultTeamLimits: { maxTotalAddresses: 12 } })];
    expect(await refusals(fleet([dead], limited), fleet([dead, blog], limited))).toEqual([
      'cluster web/blog would take team web over its quota of addresses: 16, where 12 is the limit',
    ]);
  });

  it('of machines and of a control plane are held to the same', async () => {
    const platform = [proxmox.provider, pool('203.0.113.0/25')];
    const create = (address: string, end: string, replicas = 3) => {
      const spec = {
        controlPlane: { type: 'standalone', address },
        machinePools: [{ name: 'default', replicas }],
        networking: { nodeAddresses: range('203.0.113.32', end) },
      };
      return refusals(fleet([], platform), fleet([cluster('shop', spec)], platform));
    };
    expect(await create('203.0.113.9', '203.0.113.63')).toEqual([]);
    expect(await create('203.0.113.9', '203.0.113.120', 45)).toEqual([]);
    expect(await create('203.0.113.9', '203.0.113.120')).toEqual([expect.stringContaining('where 32 is the limit')]);
    expect(await create('203.0.113.9', '203.0.113.130', 60)).toEqual([expect.stringContaining('not within')]);
    expect(await create('203.0.113.200', '203.0.113.63')).toEqual([expect.stringContaining('not within')]);
    expect(await create('203.0.113.2', '203.0.113.63')).toEqual([expect.stringContaining('gateway or name server')]);
  });

  it("of the management cluster's load balancers go only to hosted control planes", async () => {
    const addresses = [range('192.0.2.1', '192.0.2.20'), range('198.51.100.1', '198.51.100.9')];
    const base = fleet([], [...LAB, installation({ metallb: { addresses } })]);
    const create = (spec) => operate(base, createCluster({ name: 'blog', namespace: 'web', spec }));
    const hosted = await create({ controlPlane: { address: '198.51.100.5' } });
    expect(hosted.refusals).toEqual([]);
    expect(hosted.after.fleet.clusters[0].cluster.spec.networking.loadBalancerPool?.start).toBe('192.0.2.21');
    expect(messagesOf(await create({ controlPlane: { address: '198.51.100.10' } }))).toEqual(OUTSIDE);
    expect(messagesOf(await create({ networking: SMALL.spec.networking }))).toEqual([
      expect.stringContaining('which the management cluster has'),
    ]);
  });

  it('that a cluster holds already may stay and shrink, but not grow', async () => {
    const old = (end: string, more = {}) => fleet([shop(end, '198.51.100.1', more)], LAB);
    const scaled = { machinePools: [{ name: 'default', replicas: 4 }] };
    expect(await refusals(old('198.51.100.200'), old('198.51.100.100', scaled))).toEqual([]);
    expect(await refusals(old('198.51.100.200'), old('198.51.100.201'))).toEqual(OUTSIDE);
  });

  it('keep their NetworkPool from being narrowed', async () => {
    const within = (cidr: string) => fleet([SMALL], [harvesterProvider(), pool(cidr)]);
    expect(await refusals(within('192.0.2.0/24'), within('192.0.2.0/27'))).toEqual([]);
    expect(await refusals(within('192.0.2.0/24'), within('192.0.2.0/28'))).toEqual([
      'NetworkPool lab would no longer cover 192.0.2.16-192.0.2.23 of cluster web/shop',
    ]);
  });
});
