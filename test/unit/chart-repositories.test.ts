import { describe, expect, it } from 'vitest';
import { judge } from '../support/change.js';
import { fixture, upgraded } from '../support/first-release.js';
import { cluster, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';

const chartFrom = (repository: string, name = 'app', clusterName = 'shop') =>
  resource(
    'TenantAddon',
    name,
    { clusterRef: { name: clusterName }, helm: { repository, chart: name }, version: '1.0.0' },
    { namespace: 'web' },
  );
const listing = (...chartRepositories: string[]) => resource('ButlerConfig', 'butler', { chartRepositories });

function fleetWith(addons: object[], ...platform: object[]) {
  const people = [
    resource('Team', 'web', { access: { users: [{ name: 'bob@example.com', role: 'admin' }] } }),
    resource('User', 'ada', { email: 'ada@example.com', forgeLogin: 'ada', isPlatformAdmin: true }),
    resource('User', 'bob', { email: 'bob@example.com', forgeLogin: 'bob' }),
  ];
  return {
    ...fleetOf([cluster('shop'), ...addons]),
    'fleet/platform/platform.yaml': [...people, harvesterProvider(), ...platform],
  };
}
const errorsFor = (url: string, ...platform: object[]) =>
  load(fleetWith([chartFrom(url)], ...platform)).diagnostics.filter(({ severity }) => severity === 'error');

describe('by default', () => {
  it.each([
    ...['127.0.0.1:8080', '[::1]', '2130706433', '0x7f.1', '127.1', '0.0.0.0', 'localhost', 'app.localhost.'],
    ...['169.254.7.7', '[fe80::1]', '[::ffff:10.0.0.1]', '10.96.0.1', '192.168.1.1', 'charts.corp.internal'],
    ...['charts', 'kubernetes.default', 'steward-etcd.steward-system', 'charts.web.svc', 'a.web.SVC.k8s.example'],
    ...['charts.web.svc.cluster.local', 'ghcr.io\\.local', 'ghcr.io%2e.local', '①②⑦.0.0.1'],
  ])('refuses a repository at %s', (host) => {
    for (const scheme of ['https', 'oci'])
      expect(errorsFor(`${scheme}://${host}/charts`)).toMatchObject([
        { file: 'fleet/teams/web/clusters.yaml', help: expect.stringContaining('spec.chartRepositories') },
      ]);
  });

  it('refuses a public name without TLS, which any address could answer for', () => {
    expect(errorsFor('http://charts.example.com')).toHaveLength(1);
  });

  it("takes an internal repository that the platform's catalog has", () => {
    const repository = 'http://charts.tools.svc';
    const chart = { repository, name: 'agent', defaultVersion: '1.0.0' };
    expect(errorsFor(repository, resource('AddonDefinition', 'agent', { chart }))).toEqual([]);
  });

  it('lets a member use a public registry, but leaves a server that the team may control to a platform admin', async () => {
    const refusals = async (login: string, before: object[], added: object) =>
      (await judge(fleetWith(before), fleetWith([...before, added]), { login })).refusals;
    const own = chartFrom('https://charts.example.com');
    expect(await refusals('bob', [], chartFrom('oci://ghcr.io/acme/charts'))).toEqual([]);
    expect(await refusals('bob', [], chartFrom('oci://ghcr.io.example.com/charts'))).toHaveLength(1);
    expect(await refusals('bob', [], own)).toEqual([expect.stringContaining('the platform has not allowed charts')]);
    expect(await refusals('ada', [], own)).toEqual([]);
    expect(await refusals('bob', [own], chartFrom('https://charts.example.com', 'second'))).toEqual([]);
  });
});

it.each([
  ['http://10.0.0.5:8080/charts', true],
  ['http://10.0.0.5:8080/charts/web/', true],
  ['http://10.0.0.5:8080/charts-old', false],
  ['http://10.0.0.5:8080/charts/../admin', false],
  ['http://10.0.0.5:8080/charts/%2e%2e/admin', false],
  ['oci://registry.example.com/web', true],
  ['oci://registry.example.com:5000/web', false],
  ['oci://ghcr.io/acme', false],
])("takes only what is within the platform's list: %s", (url, isAllowed) => {
  const list = listing('http://10.0.0.5:8080/charts/', 'oci://registry.example.com');
  expect(errorsFor(url, list)).toHaveLength(isAllowed ? 0 : 1);
});

it("refuses a chart's name that Flux would follow out of an allowed folder", () => {
  const url = 'oci://registry.example.com/teams';
  const helm = { repository: url, chart: '../platform/app', releaseName: 'app' };
  const addon = resource('TenantAddon', 'app', { clusterRef: { name: 'shop' }, helm, version: '1.0.0' });
  expect(load(fleetWith([addon], listing(url))).diagnostics).toContainEqual(
    expect.objectContaining({ severity: 'error', message: `the chart's name leads out of ${url}` }),
  );
});

it("does not let Helm follow the schema of a team's chart", () => {
  const skipping = synth(fleetWith([chartFrom('oci://ghcr.io/acme')]))
    .all('HelmRelease')
    .filter(({ spec }) => spec.install.disableSchemaValidation && spec.upgrade.disableSchemaValidation);
  expect(skipping.map(({ metadata }) => metadata.name)).toEqual(['shop-app']);
});

it('opens a fleet of the first release with an internal repository, and lists it in the upgrade', async () => {
  const stored = fixture('fleet-format-1');
  const { name } = load(stored).fleet.clusters.find(({ team }) => team?.metadata.name === 'web')!.cluster.metadata;
  const url = 'http://charts.tools.svc';
  const { intent, refusals, plan } = await upgraded({
    ...stored,
    'fleet/teams/web/own.yaml': JSON.stringify(chartFrom(url, 'app', name)),
  });
  expect([refusals, plan.totals.machinesReplaced]).toEqual([[], 0]);
  expect(load(intent).fleet.config.chartRepositories).toEqual(expect.arrayContaining([url, 'oci://ghcr.io']));
  expect(load((await upgraded(stored)).intent).fleet.config.chartRepositories).toBeUndefined();
});
