import { describe, expect, it } from 'vitest';
import { deleteCluster, setProtection } from '../../gitops/operations/delete-cluster.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, resource, synth } from '../support/fleet.js';
import * as nutanix from '../support/providers/nutanix.js';
import { combinations, fleetOn } from '../support/providers/index.js';

const SHOP = { name: 'shop' };
const PROTECTED = { deletionProtection: true };
const DELETED = { state: 'Deleted' };
const shop = (spec = {}) => fleetOf([cluster('shop', spec)]);
const containing = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
const identity = ({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`;
const isExempt = ({ metadata }) => metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled';

describe('cluster delete', () => {
  it("plans the loss of every machine, and touches only the cluster's files", async () => {
    const { plan, changed, refusals } = await operate(shop(), deleteCluster(SHOP));
    expect(refusals).toEqual([]);
    expect(plan).toMatchObject({ rating: 'destructive', totals: { machinesRemoved: 3 } });
    expect(changed.filter((path) => !path.includes('shop'))).toEqual(['fleet/teams/web/clusters.yaml']);
  });

  it('has nothing to change the second time', async () => {
    expect((await operate(shop(DELETED), deleteCluster(SHOP))).changed).toEqual([]);
  });

  it('cannot be taken back, nor can its tombstone be protected', async () => {
    expect((await judge(shop(DELETED), shop())).refusals).toEqual(containing('has been deleted, which is final'));
    await expect(operate(shop(DELETED), setProtection(SHOP, true))).rejects.toThrow('has been deleted');
  });

  it.each(combinations)('on %s with %s prunes nothing that the teardown needs', (provider, plane) => {
    const [living, tombstone] = [{}, DELETED].map((spec) => synth(fleetOn(provider, plane, spec)));
    const kept = new Set(tombstone.objects.map(identity));
    const pruned = living.objects.filter((each) => !kept.has(identity(each)) && !isExempt(each));
    const { controlPlaneRef, infrastructureRef } = living.get('Cluster').spec;
    const needed = [controlPlaneRef.kind, infrastructureRef.kind, 'Secret', 'Namespace', 'HelmRelease'];
    expect(pruned.map(({ kind }) => kind)).toContain('Cluster');
    expect(pruned.filter(({ kind }) => needed.includes(kind) || kind.endsWith('Identity'))).toEqual([]);
    expect(tombstone.all('HelmRelease').filter(({ spec }) => !spec.suspend)).toEqual([]);
  });

  it('is refused together with the removal of an addon, which would not be suspended first', async () => {
    const addon = resource('TenantAddon', 'metrics', { clusterRef: SHOP, addon: 'metrics-server' });
    const { refusals } = await judge(fleetOf([cluster('shop'), addon]), shop(DELETED));
    expect(refusals).toEqual(containing('deleted together with metrics-server'));
  });
});

describe('protection', () => {
  it('refuses deletion, and still shows the plan', async () => {
    const { intent } = await operate(shop(), setProtection(SHOP, true));
    const { refusals, plan } = await operate(intent, deleteCluster(SHOP));
    expect(refusals).toEqual(containing('merge `butlerctl cluster unprotect shop -n web` first'));
    expect(plan.rating).toBe('destructive');
  });

  it('cannot be lifted by the change that deletes, but can by one before', async () => {
    expect((await judge(shop(PROTECTED), shop(DELETED))).refusals).toEqual(containing('is protected from deletion'));
    const lifted = await operate(shop(PROTECTED), setProtection(SHOP, false));
    expect(lifted).toMatchObject({ refusals: [], plan: { rating: 'safe' } });
    expect((await operate(lifted.intent, deleteCluster(SHOP))).refusals).toEqual([]);
  });

  it('blocks nothing else', async () => {
    const scaled = await operate(shop(PROTECTED), scaleCluster({ ...SHOP, replicas: 1 }));
    expect(scaled).toMatchObject({ refusals: [], plan: { totals: { machinesRemoved: 2 } } });
  });

  it('has nothing to change where it is as asked', async () => {
    expect((await operate(shop(PROTECTED), setProtection(SHOP, true))).changed).toEqual([]);
    expect((await operate(shop({ deletionProtection: false }), setProtection(SHOP, false))).changed).toEqual([]);
  });
});

describe('a cluster that leaves Git without a tombstone', () => {
  const renamedTeam = {
    'fleet/platform/platform.yaml': [resource('Team', 'store', {}), harvesterProvider()],
    'fleet/teams/store/clusters.yaml': cluster('shop', PROTECTED, { namespace: 'store' }),
  };

  it('is refused, with the command that deletes it', async () => {
    expect((await judge(shop(), fleetOf([]))).refusals).toEqual(containing('`butlerctl cluster delete shop -n web`'));
  });

  it.each([
    ['web/store', fleetOf([cluster('store', PROTECTED)])],
    ['store/shop', renamedTeam],
  ])('is planned as destroy and create when renamed to %s, and refused', async (name, after) => {
    const { plan, refusals } = await judge(shop(PROTECTED), after);
    expect(refusals).toEqual(containing(`as to ${name}, would destroy and create`));
    expect(plan.changes.filter(({ kind }) => kind === 'TenantCluster')).toMatchObject([
      { namespace: 'web', name: 'shop', action: 'delete', rating: 'destructive' },
      { action: 'create' },
    ]);
  });
});

describe('what a cluster or tombstone still uses', () => {
  const team = resource('Team', 'web', {});
  const pool = (name, cidr) => resource('NetworkPool', name, { cidr });
  const fleet = (platform: object[], ...clusters: object[]) => ({
    'fleet/platform/platform.yaml': platform,
    'fleet/clusters/all.yaml': clusters,
  });

  it('cannot lose its team, though the cluster would be valid without one', async () => {
    const { refusals } = await judge(shop(), fleet([harvesterProvider()], cluster('shop')));
    expect(refusals).toEqual([
      'Team web is removed, but 1 cluster still uses it (web/shop): put it back; first merge `butlerctl cluster delete shop -n web`, then `butleradm sweep`',
    ]);
  });

  it('cannot lose its provider, though the tombstone would fall back on another', async () => {
    const on = (name) => fleetOf([cluster('shop', DELETED)], [harvesterProvider({}, name)]);
    expect((await judge(on('lab'), on('other'))).refusals).toEqual([
      'ProviderConfig butler-system/lab is removed, but 1 tombstone still uses it (web/shop): put it back; first merge `butleradm sweep`',
    ]);
  });

  it('keeps the team until its last tombstone has gone in a change of its own', async () => {
    const without = fleet([harvesterProvider()]);
    expect((await judge(shop(DELETED), without)).refusals).toEqual(containing('Team web is removed'));
    expect((await judge(shop(DELETED), fleet([team, harvesterProvider()]))).refusals).toEqual([]);
    expect((await judge(fleet([team, harvesterProvider()]), without)).refusals).toEqual([]);
  });

  it('cannot lose the pool of its addresses, unless another takes them over', async () => {
    const using = (...pools) => fleetOf([cluster('shop')], [harvesterProvider(), ...pools]);
    const [own, spare] = [pool('own', '192.0.2.0/24'), pool('spare', '198.51.100.0/24')];
    expect((await judge(using(own), using())).refusals).toEqual(containing('NetworkPool butler-system/own is removed'));
    expect((await judge(using(own, spare), using(own))).refusals).toEqual([]);
    expect((await judge(using(own), using(pool('renamed', '192.0.2.0/24')))).refusals).toEqual([]);
  });

  describe('in a Secret', () => {
    const recipient = (letter) => `age1${letter.repeat(58)}`;
    const keys = (letter) => ({ secrets: { ageRecipients: [recipient(letter)] } });
    const CIPHERTEXT = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
    const sealed = (name, letter) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name },
      data: { kubeconfig: CIPHERTEXT },
      sops: { mac: CIPHERTEXT, age: [{ recipient: recipient(letter), enc: 'key' }] },
    });
    const keyed = (platform: object[], team: object[]) => ({
      'fleet/platform/all.yaml': [
        resource('ButlerConfig', 'butler', keys('p')),
        resource('Team', 'web', keys('w')),
        ...platform,
      ],
      'fleet/teams/web/all.yaml': team,
    });
    const providerWith = (name) =>
      resource('ProviderConfig', 'lab', {
        ...nutanix.provider.spec,
        nutanix: { ...nutanix.provider.spec.nutanix, credentialsRef: { name } },
      });
    const refusalsOf = async (before, after) => (await judge(before, after)).refusals;

    it("cannot lose its provider's credentials, and only a living cluster can change to others", async () => {
      const removed = containing('Secret butler-system/old is removed');
      for (const spec of [{}, DELETED]) {
        const team = [cluster('shop', spec)];
        const before = keyed([providerWith('old'), sealed('old', 'p')], team);
        expect(await refusalsOf(before, keyed([providerWith('old')], team))).toEqual(removed);
        const rotated = keyed([providerWith('new'), sealed('new', 'p')], team);
        expect(await refusalsOf(before, rotated)).toEqual(spec === DELETED ? removed : []);
      }
    });

    it("cannot lose an addon's values, unless the addon goes too", async () => {
      const addon = resource('TenantAddon', 'metrics', {
        clusterRef: SHOP,
        addon: 'metrics-server',
        valuesFrom: [{ name: 'login' }],
      });
      const having = (...more) => keyed([harvesterProvider()], [cluster('shop'), ...more]);
      const before = having(addon, sealed('login', 'w'));
      expect(await refusalsOf(before, having(addon))).toEqual(containing('Secret web/login is removed'));
      expect(await refusalsOf(before, having())).toEqual([]);
    });
  });

  it('cannot lose its datastore, which the engine never prunes either', async () => {
    const store = (name) => ({ apiVersion: 'steward.butlerlabs.dev/v1alpha1', kind: 'DataStore', metadata: { name } });
    const having = (...names) => ({ ...shop(), 'fleet/generated/stores.yaml': names.map(store) });
    const both = having('default', 'spare');
    expect((await judge(both, having('spare'))).refusals).toEqual(containing('DataStore default is removed'));
    expect((await judge(both, having('default'))).refusals).toEqual([]);
    expect(synth(both).all('DataStore').map(isExempt)).toEqual([true, true]);
  });
});
