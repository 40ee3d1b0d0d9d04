import { describe, expect, it } from 'vitest';
import { expectationsOf } from '../../../management/live/expectations.js';
import { departures } from '../../../kube/live/compare.js';
import { progressOf } from '../../../kube/live/readiness.js';
import { getAt, withValue } from '../../../lib/data.js';
import { snapshotOf } from '../../support/change.js';
import { cluster, fleetOf, resource, synth } from '../../support/fleet.js';

/** A change to team web's documents, and a management cluster that the test moves along. */
async function change(from: object[], to: object[]) {
  const [before, after] = [synth(fleetOf(from)), synth(fleetOf(to))];
  const paths = Object.keys({ ...before.files, ...after.files }).filter(
    (path) => before.files[path] !== after.files[path],
  );
  const expectation = (await expectationsOf(snapshotOf(before.files), snapshotOf(after.files), paths)).get('web/shop')!;
  const live = new Map<string, any>();
  const keyOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
  function sync({ objects }) {
    for (const object of objects) {
      const old = live.get(keyOf(object));
      const generation =
        (old?.metadata.generation ?? 0) + Number(JSON.stringify(old?.spec) !== JSON.stringify(object.spec));
      live.set(keyOf(object), { ...object, metadata: { ...object.metadata, generation }, status: old?.status });
    }
  }
  function report(key: string, phase: string | undefined, conditions: Record<string, string>) {
    const object = live.get(key);
    const all = Object.entries(conditions).map(([type, status]) => ({ type, status, message: 'because' }));
    object.status = { phase, observedGeneration: object.metadata.generation, conditions: all };
  }
  sync(before);
  for (const key of live.keys()) report(key, 'Running', { Ready: 'True' });
  const client: any = { get: async ({ kind }, metadata) => live.get(keyOf({ kind, metadata })) };
  return { live, report, sync: () => sync(after), progress: () => progressOf(client, expectation) };
}

const addon = (replicas: number) =>
  resource(
    'TenantAddon',
    'shop-metrics-server',
    { clusterRef: { name: 'shop' }, addon: 'metrics-server', values: { replicas } },
    { namespace: 'web' },
  );

describe("a change's readiness", () => {
  it("does not hold the failure of an addon's last values against the next", async () => {
    const { report, sync, progress } = await change([cluster('shop'), addon(1)], [cluster('shop'), addon(2)]);
    report('HelmRelease/shop-metrics-server', undefined, { Ready: 'False', Stalled: 'True' });
    expect((await progress()).stage).toBe('syncing');
    sync();
    report('TenantCluster/shop', 'Running', { Ready: 'True' });
    report('TenantAddon/shop-metrics-server', 'Failed', { Ready: 'False' });
    expect((await progress()).stage).toBe('working');
    report('HelmRelease/shop-metrics-server', undefined, { Ready: 'False', Stalled: 'True' });
    expect((await progress()).stage).toBe('failed');
    report('HelmRelease/shop-metrics-server', undefined, { Ready: 'True' });
    report('TenantAddon/shop-metrics-server', 'Installed', { Ready: 'True' });
    expect((await progress()).stage).toBe('ready');
  });

  it('sees that a field which the change removes is still there', async () => {
    const { report, sync, progress } = await change([cluster('shop', { deletionProtection: true })], [cluster('shop')]);
    expect((await progress()).stage).toBe('syncing');
    sync();
    report('TenantCluster/shop', 'Running', { Ready: 'True' });
    expect((await progress()).stage).toBe('ready');
    report('TenantCluster/shop', 'Running', { Ready: 'True', Stuck: 'True' });
    expect(await progress()).toEqual({ stage: 'ready', message: 'Running, but stuck: because' });
  });

  it("waits for a deleted cluster to be gone, and gives the engine's reason meanwhile", async () => {
    const { live, report, sync, progress } = await change([cluster('shop')], [cluster('shop', { state: 'Deleted' })]);
    sync();
    report('Kustomization/shop', undefined, { Ready: 'False' });
    expect((await progress()).message).toMatch(/Cluster web\/shop is still there. Kustomization shop says: because/);
    for (const key of live.keys()) if (/^(Cluster|MachineDeployment|RoleBinding)\//.test(key)) live.delete(key);
    report('TenantCluster/shop', 'Deleting', { Ready: 'False', Deleted: 'False' });
    expect((await progress()).stage).toBe('working');
    report('TenantCluster/shop', 'Deleting', { Ready: 'False', Deleted: 'True' });
    expect(await progress()).toEqual({ stage: 'ready', message: 'Deleted' });
  });
});

describe('comparing a manifest with its live object', () => {
  const object = (fields: object): any => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, ...fields });
  const wanted = object({
    spec: { limits: { cpu: '1000m', memory: '8192Mi' }, version: '1.10', paused: false, args: ['a', 'b'] },
  });

  it.each([
    ['limits.cpu', '1', false],
    ['limits.memory', '8Gi', false],
    ['limits.memory', '8G', true],
    ['version', '1.1', true],
    ['paused', undefined, false],
    ['paused', true, true],
    ['args', ['b', 'a'], true],
    ['args', ['a', 'b', 'c'], true],
    ['defaulted', 'x', false],
  ])('%s as %j is drift: %s', (field, value, isDrift) => {
    expect(departures(wanted, withValue(wanted, ['spec', ...field.split('.')], value)).length > 0).toBe(isDrift);
  });

  it('matches keyed items in any order, and blames only those that a person added', () => {
    const owning = (manager: string, name: string) => ({
      manager,
      fieldsV1: { 'f:spec': { 'f:containers': { [`k:{"name":"${name}"}`]: { '.': {} } } } },
    });
    const live = object({ spec: { containers: [{ name: 'proxy' }, { name: 'debug' }, { name: 'app', image: 'v1' }] } });
    live.metadata.managedFields = [
      owning('engine', 'app'),
      owning('injector', 'proxy'),
      owning('kubectl-edit', 'debug'),
    ];
    const found = departures(object({ spec: { containers: [{ name: 'app', image: 'v1' }] } }), live);
    expect(found.map(({ after }) => getAt(after, ['name']))).toEqual(['debug']);
  });

  it('compares a Secret by its keys, and passes on no value of it', () => {
    const secret = (fields: object) => object({ kind: 'Secret', ...fields });
    const found = departures(
      secret({ stringData: { user: 'ENC[a]', token: 'ENC[b]' }, sops: {} }),
      secret({ data: { user: 'aHVudGVyMg==' } }),
    );
    expect(found).toEqual([{ path: ['data', 'token'], before: {}, after: undefined }]);
  });
});
