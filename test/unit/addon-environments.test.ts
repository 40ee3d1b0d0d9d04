import { describe, expect, it } from 'vitest';
import { listPlatformAddons } from '../../gitops/listings.js';
import { enableAddonWhere } from '../../gitops/operations/addons.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { installAddon, promoteAddon, uninstallAddon } from '../../gitops/operations/platform-addons.js';
import { parseSelector } from '../../gitops/rollout/selector.js';
import { after, env, fleetWith, inEnv, platformAddon, tenantAddon, versionsOf } from '../support/addons.js';
import { operate } from '../support/change.js';
import { load, resource, synth } from '../support/fleet.js';

const install = (clusterSelector, more = {}) =>
  installAddon({ kind: 'PlatformAddon', addon: 'probe', clusterSelector, ...more });
const promote = (from = 'dev', to = 'prod') => promoteAddon('probe', { from, to });
const clusters = [inEnv('dev'), inEnv('prod')];
const bare = fleetWith(...clusters);
const listOf = (files) => listPlatformAddons(load(files).fleet);
const namesIn = (files) => listOf(files).map(({ name }) => name);
const valuesIn = (files) => ['dev-probe', 'prod-probe'].map(synth(files).valuesOf);

describe('installing an addon for one environment and then another', () => {
  const [forDev, forProd] = [
    install(env('dev'), { values: { dev: 1 } }),
    install(env('prod'), { values: { prod: 1 } }),
  ];

  it('gives it to both, each with its own values', async () => {
    const files = await after(bare, forDev, forProd);
    expect(valuesIn(files)).toEqual([{ dev: 1 }, { prod: 1 }]);
    expect(namesIn(files)).toEqual(['probe-dev', 'probe-prod']);
  });

  it('does so where the first has the bare name of the addon', async () => {
    const first = platformAddon('probe', { clusterSelector: env('dev'), values: { dev: 1 } });
    expect(valuesIn(await after(fleetWith(...clusters, first), forProd))).toEqual([{ dev: 1 }, { prod: 1 }]);
  });

  it('makes two proposals that share neither a branch nor a file', async () => {
    const [dev, prod] = [await operate(bare, forDev), await operate(bare, forProd)];
    expect(dev.topic).not.toEqual(prod.topic);
    expect(dev.changed.filter((path) => prod.changed.includes(path))).toEqual([]);
  });

  it('changes the one that has the selector, however that is written', async () => {
    const files = await after(bare, forDev, forProd, install(parseSelector('env in (dev)'), { values: { more: 2 } }));
    expect(valuesIn(files)).toEqual([{ dev: 1, more: 2 }, { prod: 1 }]);
  });

  it('uninstalls it from one, and does not guess which', async () => {
    const files = await after(bare, forDev, forProd);
    const without = await after(files, uninstallAddon('PlatformAddon', 'probe', env('dev')));
    expect(versionsOf(without)).toEqual({ prod: '1.0.0' });
    const choices = { help: 'name one: probe-dev (env=dev), probe-prod (env=prod)' };
    for (const vague of [
      uninstallAddon('PlatformAddon', 'probe'),
      uninstallAddon('PlatformAddon', 'probe', env('qa')),
      install(undefined, { version: '1.1.0' }),
    ])
      await expect(operate(files, vague)).rejects.toMatchObject(choices);
  });

  it('gives one another selector by its name, which must be that of the same addon', async () => {
    const files = await after(bare, install(env('dev'), { name: 'early' }), install(env('prod'), { name: 'early' }));
    expect(versionsOf(files)).toEqual({ prod: '1.0.0' });
    await expect(operate(files, install(undefined, { addon: 'grafana', name: 'early' }))).rejects.toThrow(
      'PlatformAddon early installs probe, not grafana',
    );
  });

  it("layers it over the whole fleet's, whose version it keeps", async () => {
    const files = await after(bare, install(undefined, { version: '2.0.0', values: { dev: 0, all: 1 } }), forDev);
    expect(versionsOf(files)).toEqual({ dev: '2.0.0', prod: '2.0.0' });
    expect(valuesIn(files)[0]).toEqual({ dev: 1, all: 1 });
  });

  it('brings what the addon depends on to each', async () => {
    const files = await after(bare, ...['dev', 'prod'].map((name) => install(env(name), { addon: 'istio' })));
    expect(Object.keys(versionsOf(files, 'istio-base'))).toEqual(['dev', 'prod']);
  });

  it('finds a name for every selector', async () => {
    const selectors = ['env=dev', 'tier=dev', 'env!=dev', 'example.com/gpu=true', '!frozen', 'env in (qa,dev)'];
    const files = await after(bare, ...selectors.map((text) => install(parseSelector(text))));
    const names = ['dev', 'tier-dev', 'not-dev', 'gpu', 'not-frozen', 'dev-qa'];
    expect(namesIn(files).sort()).toEqual(names.map((name) => `probe-${name}`).sort());
  });
});

describe('promoting', () => {
  const secret = (name) => [{ name }];
  const dev = { clusterSelector: env('dev'), version: '1.1.0', values: { dev: 1 }, valuesFrom: secret('dev') };
  const prod = { clusterSelector: env('prod'), version: '1.0.0', values: { prod: 1 }, valuesFrom: secret('prod') };
  const both = [platformAddon('probe-dev', dev), platformAddon('live', prod)];

  it.each([
    ['dev', 'prod'],
    ['probe-dev', 'live'],
    ['env=dev', 'env=prod'],
  ])('from %s to %s carries the version and nothing else', async (from, to) => {
    const { intent, plan } = await operate(fleetWith(...clusters, ...both), promote(from, to));
    expect(load(intent).fleet.resources.get('PlatformAddon', 'live')!.spec).toEqual({
      ...prod,
      addon: 'probe',
      version: '1.1.0',
    });
    expect(plan.changes.flatMap(({ addons }) => addons)).toMatchObject([{ after: '1.1.0', fields: [] }]);
    expect((await operate(intent, promote(from, to))).changed).toEqual([]);
  });

  it.each([
    ['probe has no PlatformAddon for staging', promote('dev', 'staging'), []],
    ['both mean PlatformAddon live', promote('prod', 'live'), []],
    ['later than the 1.0.0 of live', promote('prod', 'dev'), []],
    ['no cluster of PlatformAddon probe-dev has probe 1.1.0', promote(), [tenantAddon('dev', { version: '1.0.0' })]],
  ])('is refused: %s', async (message, operation, more) => {
    await expect(operate(fleetWith(...clusters, ...both, ...more), operation)).rejects.toThrow(message);
  });

  it('names the rollout for clusters that have a pin', async () => {
    const files = fleetWith(...clusters, ...both, tenantAddon('prod', { version: '1.0.0' }));
    expect((await operate(files, promote())).nextSteps).toMatchObject([
      { command: 'butleradm rollout -l env=prod --addon probe --version 1.1.0' },
    ]);
  });
});

describe("a PlatformAddon's version", () => {
  const pinned = inEnv('dev', { addons: { cni: { version: '1.19.6' } } });
  const cilium = install(undefined, { addon: 'cilium', version: '1.19.7' });
  const rollout = 'butleradm rollout --all --addon cilium --version 1.19.7';

  it('is not claimed for clusters that have a pin, and comes with the rollout that moves them', async () => {
    const others = [
      inEnv('prod'),
      inEnv('gone', { state: 'Deleted' }),
      inEnv('off', { addons: { cni: { enabled: false } } }),
    ];
    const { intent, notes, nextSteps } = await operate(fleetWith(pinned, ...others), cilium);
    expect(notes).toEqual([expect.stringContaining('cilium stays at 1.19.6 in 1 cluster (web/dev)')]);
    expect(nextSteps).toMatchObject([{ command: rollout }]);
    const versions = [
      { version: '1.19.6', clusters: ['web/dev'] },
      { version: '1.19.7', clusters: ['web/prod'] },
    ];
    expect(listOf(intent)).toMatchObject([{ clusters: 2, versions, rollout }]);
  });

  it('is rolled out around the clusters that a later one holds back', () => {
    const files = fleetWith(
      ...[...clusters, tenantAddon('dev', { version: '1.0.0' })],
      platformAddon('probe', { version: '2.0.0' }),
      platformAddon('probe-prod', { version: '1.0.0', clusterSelector: env('prod') }),
    );
    expect(listOf(files).map((each) => each.rollout)).toEqual([
      'butleradm rollout --all --addon probe --version 2.0.0 --exclude web/prod',
      undefined,
    ]);
  });

  it('is what a new cluster gets', async () => {
    const team = resource('Team', 'data', { clusterDefaults: { defaultAddons: ['probe'] } });
    const create = createCluster({ name: 'new', namespace: 'data', spec: {} });
    const files = await after(fleetWith(team), cilium, install(undefined, { version: '1.1.0' }), create);
    expect([versionsOf(files, 'cilium'), versionsOf(files)]).toEqual([{ new: '1.19.7' }, { new: '1.1.0' }]);
  });
});

describe('enabling an addon by label', () => {
  const files = fleetWith(
    ...[inEnv('dev'), inEnv('dev2', {}, 'dev'), inEnv('gone', { state: 'Deleted' }, 'dev'), inEnv('prod')],
    tenantAddon('dev2', { version: '0.9.0', values: { own: 1 } }),
  );

  it('installs or configures it in each living cluster that matches', async () => {
    const { intent, clusters } = await operate(
      files,
      enableAddonWhere(env('dev'), 'web', 'probe', { values: { a: 1 } }),
    );
    expect(clusters).toEqual(['web/dev', 'web/dev2']);
    expect(versionsOf(intent)).toEqual({ dev: '1.0.0', dev2: '0.9.0' });
    expect(['dev-probe', 'dev2-probe'].map(synth(intent).valuesOf)).toEqual([{ a: 1 }, { a: 1, own: 1 }]);
  });

  it.each([
    ['qa', undefined],
    ['dev', 'data'],
  ])('is an error if none has env=%s in namespace %s', async (name, namespace) => {
    await expect(operate(files, enableAddonWhere(env(name), namespace, 'probe', {}))).rejects.toThrow('no cluster');
  });
});
