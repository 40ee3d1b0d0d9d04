import { describe, expect, it } from 'vitest';
import { disableAddon, enableAddon } from '../../gitops/operations/addons.js';
import { installAddon, uninstallAddon } from '../../gitops/operations/platform-addons.js';
import { after, env, fleetWith, inEnv, platformAddon, tenantAddon, versionsOf } from '../support/addons.js';
import { load, resource } from '../support/fleet.js';
import * as rollouts from '../support/rollout.js';

const rollOut = (files, { addon: name, version }, clusterSelector?) =>
  rollouts.rollOut(files, { goal: { addon: { name, version } }, clusterSelector });
const upgrade = (version, addon = 'probe') => installAddon({ kind: 'PlatformAddon', addon, version });
const uninstall = uninstallAddon('PlatformAddon', 'probe');
const TO = { addon: 'probe', version: '1.1.0' };
const clusters = [inEnv('dev'), inEnv('prod')];
const everywhere = platformAddon('probe', { version: '1.0.0' });
const both = (version) => ({ dev: version, prod: version });

/** What decides versions in the teams' files. */
const pinsIn = (files) =>
  load(files).fleet.clusters.flatMap(({ source, addons }) => [
    ...Object.values(source.spec.minAddonVersions ?? {}).map(
      (version) => `${source.metadata.name} at least ${version}`,
    ),
    ...addons.map(({ metadata, spec }) => `${metadata.name} ${spec.version}`),
  ]);
const wantedIn = (files) =>
  load(files)
    .fleet.resources.all('PlatformAddon')
    .map(({ spec }) => spec.version);

describe("a finished rollout of a PlatformAddon's addon", () => {
  it('leaves the version with the PlatformAddon, whose upgrade and uninstall then reach every cluster', async () => {
    const { files, steps } = await rollOut(fleetWith(...clusters, everywhere), TO);
    expect(steps).toEqual(['dev', 'prod', 'dev,prod']);
    expect([pinsIn(files), wantedIn(files)]).toEqual([[], ['1.1.0']]);
    expect(versionsOf(await after(files, upgrade('1.2.0')))).toEqual(both('1.2.0'));
    expect(versionsOf(await after(files, uninstall))).toEqual({});
  });

  it("moves a team's own pin, which stays", async () => {
    const own = tenantAddon('prod', { version: '1.0.0' });
    const { files } = await rollOut(fleetWith(...clusters, everywhere, own), TO);
    expect(pinsIn(files)).toEqual(['prod-probe 1.1.0']);
    expect(versionsOf(await after(files, upgrade('1.2.0')))).toEqual({ dev: '1.2.0', prod: '1.1.0' });
    expect(versionsOf(await after(files, uninstall))).toEqual({ prod: '1.1.0' });
  });

  it("does not turn a team's values into a pin", async () => {
    const { files } = await rollOut(fleetWith(...clusters, everywhere, tenantAddon('prod', { values: { a: 1 } })), TO);
    expect(versionsOf(await after(files, upgrade('1.2.0')))).toEqual(both('1.2.0'));
  });

  it("gives the version to its environment's PlatformAddon alone", async () => {
    const ofDev = platformAddon('probe-dev', { clusterSelector: env('dev') });
    const { files } = await rollOut(fleetWith(...clusters, everywhere, ofDev), TO, env('dev'));
    expect([pinsIn(files), wantedIn(files)]).toEqual([[], ['1.0.0', '1.1.0']]);
  });

  it('moves the clusters that were pinned when they were created', async () => {
    const pinned = ['dev', 'prod'].map((name) => inEnv(name, { addons: { cni: { version: '1.19.6' } } }));
    const wanted = await after(fleetWith(...pinned), upgrade('1.19.7', 'cilium'));
    expect(versionsOf(wanted, 'cilium')).toEqual(both('1.19.6'));
    const { files } = await rollOut(wanted, { addon: 'cilium', version: '1.19.7' });
    expect([versionsOf(files, 'cilium'), pinsIn(files)]).toEqual([both('1.19.7'), []]);
  });
});

describe("a rollout to some of a PlatformAddon's clusters", () => {
  const partly = async () => (await rollOut(fleetWith(...clusters, everywhere), TO, env('dev'))).files;

  it('moves no other, and hands over once another has moved the rest', async () => {
    const files = await partly();
    expect(versionsOf(files)).toEqual({ dev: '1.1.0', prod: '1.0.0' });
    const rest = await rollOut(files, TO, env('prod'));
    expect([pinsIn(rest.files), wantedIn(rest.files)]).toEqual([[], ['1.1.0']]);
  });

  it.each([
    ['1.2.0', both('1.2.0'), []],
    ['1.0.5', { dev: '1.1.0', prod: '1.0.5' }, ['dev at least 1.1.0']],
    ['0.9.0', both('0.9.0'), []],
  ])('does not defeat its move to %s', async (version, versions, pins) => {
    const files = await after(await partly(), upgrade(version));
    expect([versionsOf(files), pinsIn(files)]).toEqual([versions, pins]);
  });

  it('does not defeat its uninstall, or an edit by hand', async () => {
    const files = await partly();
    const gone = await after(files, uninstall);
    expect([versionsOf(gone), pinsIn(gone)]).toEqual([{}, []]);
    const byHand = (...platform) => ({ ...fleetWith(...platform), [TEAM]: files[TEAM] });
    expect(versionsOf(byHand(platformAddon('probe', { version: '1.2.0' })))).toEqual(both('1.2.0'));
    expect(versionsOf(byHand())).toEqual({});
  });

  it("gives way to the team's own choice", async () => {
    const files = await after(await partly(), enableAddon({ name: 'dev' }, 'probe', { version: '1.0.1' }));
    expect(pinsIn(files)).toEqual(['dev-probe 1.0.1']);
  });
});
const TEAM = 'fleet/teams/web/clusters.yaml';

it('leaves nothing in the way where no PlatformAddon installs the addon yet', async () => {
  const { files } = await rollOut(fleetWith(inEnv('dev'), tenantAddon('dev')), TO);
  expect(versionsOf(files)).toEqual({ dev: '1.1.0' });
  expect(versionsOf(await after(files, upgrade('1.2.0')))).toEqual({ dev: '1.2.0' });
  expect(pinsIn(await after(files, disableAddon({ name: 'dev' }, 'probe')))).toEqual([]);
});

it('finishes where a TypeScript app defines the PlatformAddon', async () => {
  const { files } = await rollOut({ ...fleetWith(...clusters), 'fleet/generated/addons.yaml': everywhere }, TO);
  expect([versionsOf(files), wantedIn(files)]).toEqual([both('1.1.0'), ['1.0.0']]);
});

it("leaves out a cluster that the chart's rules keep from the version", async () => {
  const at = (name, version) => inEnv(name, { addons: { storage: { version } } });
  const { files, progress } = await rollOut(fleetWith(at('dev', '1.9.2'), at('prod', '1.10.1')), {
    addon: 'longhorn',
    version: '1.11.3',
  });
  expect(versionsOf(files, 'longhorn')).toEqual({ dev: '1.9.2', prod: '1.11.3' });
  expect(progress.blocked).toMatchObject([{ cluster: 'web/dev', reason: expect.stringContaining('1.10.x first') }]);
});

describe('the pins of a rollout by release 0.1.0', () => {
  const marked = (name, mark = '1.1.0 in wave 1') => {
    const { metadata, spec } = inEnv(name);
    const annotations = { 'rollout.butler.butlerlabs.dev/probe': mark };
    return resource('TenantCluster', name, spec, { ...metadata, annotations });
  };
  const pin = (name, more = {}) => tenantAddon(name, { version: '1.1.0', ...more });
  const left = fleetWith(everywhere, marked('dev'), pin('dev'), marked('prod', '1.1.0 in wave 2'), pin('prod'));

  it('go with the next upgrade, uninstall or rollout', async () => {
    const upgraded = await after(left, upgrade('1.2.0'));
    expect([versionsOf(upgraded), pinsIn(upgraded)]).toEqual([both('1.2.0'), []]);
    expect(versionsOf(await after(left, uninstall))).toEqual({});
    const { files } = await rollOut(left, { addon: 'probe', version: '1.2.0' });
    expect([versionsOf(files), pinsIn(files)]).toEqual([both('1.2.0'), []]);
  });

  it('take no cluster back when they go', async () => {
    expect(versionsOf(await after(left, upgrade('1.0.5')))).toEqual(both('1.1.0'));
  });

  it.each([
    ['has values', marked('dev'), pin('dev', { values: { a: 1 } })],
    ['has another version than the wave gave it', marked('dev', '1.0.5 in wave 1'), pin('dev')],
    ['is in a cluster that no wave moved', inEnv('dev'), pin('dev')],
  ])("are told from a team's TenantAddon that %s", async (_, cluster, own) => {
    expect(versionsOf(await after(fleetWith(everywhere, cluster, own), uninstall))).toEqual({ dev: '1.1.0' });
  });
});
