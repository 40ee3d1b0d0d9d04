import { describe, expect, it } from 'vitest';
import { snapshotOf, judge, withBase } from '../support/change.js';
import { definition, env, fleetWith, inEnv, platformAddon, tenantAddon } from '../support/addons.js';
import { resource, synth } from '../support/fleet.js';
import { installed } from '../support/installation.js';

const SLOTS = { longhorn: 'storage', cilium: 'cni', 'cert-manager': 'certManager', traefik: 'ingress' };
const pinned = (addon, version, ...more) =>
  fleetWith(inEnv('dev', { addons: { [SLOTS[addon]]: { version } } }), ...more);
const messages = async (before, after) => (await judge(before, after)).errors.map(({ message }) => message);

const [SKIPS, GOES_DOWN] = ['one minor version at a time', 'cannot be downgraded'];

it.each([
  ['longhorn', '1.9.2', '1.11.3', SKIPS],
  ['longhorn', '1.11.3', '1.9.0', GOES_DOWN],
  ['longhorn', '1.11.3', '1.11.2', GOES_DOWN],
  ['longhorn', '1.11.3', '1.11.3-rc1', GOES_DOWN],
  ['longhorn', '1.11.3', '2.1.0', SKIPS],
  ['longhorn', '1.9.2', '1.10.0', undefined],
  ['longhorn', '1.11.0', 'v1.11.3', undefined],
  ['longhorn', '1.11.3', '2.0.1', undefined],
  ['cilium', '1.17.4', '1.19.6', SKIPS],
  ['cilium', '1.19.6', '1.17.4', SKIPS],
  ['cilium', '1.19.6', '1.18.2', undefined],
  ['cert-manager', 'v1.17.2', '1.19.6', SKIPS],
  ['cert-manager', 'v1.19.6', 'v1.17.2', SKIPS],
  ['cert-manager', 'v1.19.6', 'v1.18.2', undefined],
  ['traefik', '41.3.0', '37.0.0', undefined],
])('%s from %s to %s is refused: %s', async (addon, from, to, why) => {
  expect(await messages(pinned(addon, from), pinned(addon, to))).toEqual(why ? [expect.stringContaining(why)] : []);
});

describe('a skipped minor version of Longhorn is refused, at the place that sets it,', () => {
  const dev = inEnv('dev');
  const longhorn = (version, more = {}, name = 'longhorn') =>
    platformAddon(name, { addon: 'longhorn', version, ...more });
  const central = (version, paused?) => resource('ManagementAddon', 'longhorn', { addon: 'longhorn', version, paused });
  const ownChart = (version) => [
    inEnv('dev', { addons: { storage: { enabled: false } } }),
    tenantAddon('dev', {
      helm: { repository: 'https://charts.longhorn.io', chart: 'longhorn', releaseName: 'disks' },
      version,
    }),
  ];
  const byEnv = [
    longhorn('1.9.2', { clusterSelector: env('dev') }),
    longhorn('1.11.3', { clusterSelector: env('prod') }, 'new'),
  ];
  const [TEAMS, PLATFORMS] = ['fleet/teams/web/clusters.yaml', 'fleet/platform/platform.yaml'];
  const paths: Record<string, [(version: string, isAfter: boolean) => object[], string]> = {
    'a TenantAddon': [(version) => [dev, tenantAddon('dev', { addon: 'longhorn', version })], TEAMS],
    'a PlatformAddon': [(version) => [dev, longhorn(version)], PLATFORMS],
    'removing a PlatformAddon': [(version, isAfter) => (isAfter ? [dev] : [dev, longhorn(version)]), TEAMS],
    'a label': [(_, isAfter) => [inEnv('dev', {}, isAfter ? 'prod' : 'dev'), ...byEnv], PLATFORMS],
    'a minimum': [(version) => [inEnv('dev', { minAddonVersions: { longhorn: version } }), longhorn('1.9.2')], TEAMS],
    'an entry that replaces the built-in one': [
      (defaultVersion) => [dev, definition('longhorn', { defaultVersion })],
      TEAMS,
    ],
    "a team's own copy of the chart": [ownChart, TEAMS],
    'a ManagementAddon': [(version) => [central(version)], PLATFORMS],
  };

  it.each(Object.keys(paths))('through %s', async (path) => {
    const [documents, file] = paths[path];
    const { errors } = await judge(fleetWith(...documents('1.9.2', false)), fleetWith(...documents('1.11.3', true)));
    expect(errors).toMatchObject([{ file, message: expect.stringContaining('so 1.9.2 cannot go to 1.11.3') }]);
  });

  it('through the installation', async () => {
    const [before, after] = ['1.9.2', '1.11.3'].map((version) => installed({ longhorn: { version } }));
    expect(await messages(before, after)).toEqual([expect.stringContaining('1.11.3 in the management cluster')]);
  });

  it("through another tool's catalog, with the same intent", async () => {
    const [before, after] = [fleetWith(dev), fleetWith(dev)];
    withBase(before, snapshotOf({ ...synth(pinned('longhorn', '1.9.2')).files, ...before }));
    expect(await messages(before, after)).toEqual([expect.stringContaining(SKIPS)]);
  });

  it('or would be, in steps that are merged while it is paused', async () => {
    const paused = fleetWith(central('1.9.2', true));
    expect(await messages(paused, fleetWith(central('1.10.0', true)))).toEqual([expect.stringContaining('paused')]);
    expect(await messages(paused, fleetWith(central('1.10.0')))).toEqual([]);
  });

  it('once for all the clusters that it moves, but for deleted ones', async () => {
    const all = [dev, inEnv('prod'), inEnv('gone', { state: 'Deleted' })];
    const { refusals } = await judge(fleetWith(...all, longhorn('1.9.2')), fleetWith(...all, longhorn('1.11.3')));
    expect(refusals).toEqual([
      'longhorn moves one minor version at a time, so 1.9.2 cannot go to 1.11.3 in web/dev, web/prod: go to 1.10.x first, and let it finish',
    ]);
  });
});

describe('an AddonDefinition', () => {
  it('gives its chart rules', async () => {
    const at = (version) =>
      fleetWith(
        inEnv('dev'),
        definition('agent', { upgrades: { downgrades: false } }),
        tenantAddon('dev', { addon: 'agent', version }),
      );
    expect(await messages(at('2026.01.5'), at('2026.01.4'))).toEqual([expect.stringContaining(GOES_DOWN)]);
    expect(await messages(at('1.0.0'), at('1.5.0'))).toEqual([]);
  });

  it('lifts the built-in rules if it says so', async () => {
    const free = definition('longhorn', { upgrades: {} });
    expect(await messages(pinned('longhorn', '1.11.3', free), pinned('longhorn', '1.9.0', free))).toEqual([]);
  });
});

it('lets a platform admin allow the way back from a version that never ran, and no other', async () => {
  const addonUpgradeExceptions = [{ addon: 'longhorn', from: '1.11.30', to: 'v1.11.3' }];
  const config = resource('ButlerConfig', 'butler', { addonUpgradeExceptions });
  const mistyped = pinned('longhorn', '1.11.30', config);
  expect(await messages(mistyped, pinned('longhorn', '1.11.3', config))).toEqual([]);
  expect(await messages(mistyped, pinned('longhorn', '1.11.2', config))).toEqual([expect.stringContaining(GOES_DOWN)]);
});
