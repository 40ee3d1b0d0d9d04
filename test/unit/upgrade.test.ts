import { describe, expect, it } from 'vitest';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { UPGRADED_FROM } from '../../gitops/releases/installation.js';
import { lostFields } from '../../gitops/releases/lost-fields.js';
import { readReleaseFile } from '../../gitops/releases/release-file.js';
import { rollBack } from '../../gitops/upgrade/rollback.js';
import { upgradeButler } from '../../gitops/upgrade/upgrade.js';
import { judge, merged, operate, snapshotOf } from '../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, resource, toText } from '../support/fleet.js';
import { IMAGE, installation } from '../support/installation.js';
import { fixtures } from '../support/providers/index.js';
import { NEXT, NOW, release, teamCrd } from '../support/releases.js';

const SETTINGS = `tool:\n  version: ${TOOL_VERSION}\n`;
const FILE = 'fleet/platform/installation.yaml';
const rest = { ...fleetOf([cluster('shop')], [harvesterProvider()]), 'butler.yaml': SETTINGS };

function fleetWith(spec = {}, from?: string) {
  const { metadata, ...written } = installation({ bootstrap: {}, console: {}, domain: 'example.com', ...spec });
  const annotations = from && { [UPGRADED_FROM]: from };
  return { ...rest, [FILE]: { ...written, metadata: { ...metadata, annotations } } };
}

const start = fleetWith();
const upgrade = (files, request = {}) =>
  operate(
    files,
    upgradeButler({ toolSources: {}, repository: async () => merged(files), liveChecks: async () => [], ...request }),
  );
const rollback = (files) => operate(files, rollBack({ definitionsAt: async () => undefined }));
const specOf = ({ after }) => after.fleet.installation.spec;
const versionsOf = ({ after }) =>
  Object.fromEntries(after.fleet.installation.components.map(({ name, version }) => [name, version]));
const refusals = async (before, after) => (await judge(before, after)).errors.map(({ message }) => message);

describe('upgrade', () => {
  it('pins a release, moves every component to it, and touches no tenant', async () => {
    const target = release({ components: { traefik: '90.0.0' } });
    const change = await upgrade(start, { release: target });
    expect(change.errors).toEqual([]);
    expect(specOf(change)).toMatchObject({ version: NEXT, releases: [target] });
    expect(versionsOf(change)).toMatchObject({ crds: NEXT, 'butler-controller': NEXT, traefik: '90.0.0' });
    expect([...change.files.values()].join()).toContain(`${IMAGE}:${NEXT}`);
    expect(change.plan.totals).toEqual({ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0 });
    expect([...change.files.keys()].filter((path) => path.includes('/clusters/'))).toEqual([]);
    expect(change.notes).toContain(`${NEXT} brings no CRDs, so those of this tool, ${TOOL_VERSION}, are used.`);
    expect((await upgrade(change.intent, { release: target })).rendered.size).toBe(0);
  });

  it.each([
    [release({ version: '0.0.1' }), `the fleet is at ${NOW}, so 0.0.1 would be a downgrade`],
    [release({ version: NOW, components: { traefik: '90.0.0' } }), `has another release ${NOW} already`],
    [release({ components: { 'cluster-api': 'v1.0.0' } }), 'would downgrade cluster-api from'],
    [
      release({ kubernetes: { ...CURRENT_RELEASE.kubernetes, tenants: { min: '1.35', max: '1.37' } } }),
      'web/shop runs v1.34.3',
    ],
    ['77.0.0', 'there is no release 77.0.0'],
  ])('refuses a release that does not fit: %#', async (target, message) => {
    await expect(upgrade(start, { release: target })).rejects.toThrow(message);
  });

  it.each([
    [{}, { metallb: { external: true }, ingress: { serviceType: 'NodePort' } }],
    [
      { ingress: { serviceType: 'LoadBalancer' } },
      { metallb: { external: true }, ingress: { serviceType: 'LoadBalancer' } },
    ],
    [{ metallb: { addresses: [{ start: '192.0.2.200', end: '192.0.2.209' }] } }, { metallb: { values: {} } }],
  ])('states where the first release assumed that load balancers get addresses: %j', async (spec, stated) => {
    const own = resource('ClusterBootstrap', 'main', {
      provider: 'aws',
      cluster: { name: 'main', topology: 'single-node' },
    });
    const platform = [harvesterProvider(), fixtures.aws.provider, own, installation({ version: '0.1.0', ...spec })];
    const clusters = [cluster('shop', { providerConfigRef: { name: 'lab' } })];
    const files = { ...fleetOf(clusters, platform), 'butler.yaml': 'tool:\n  version: 0.1.0\n' };
    expect(errorsOf(files)).toEqual([]);
    const change = await upgrade(files, { release: '0.1.0' });
    expect(change.refusals).toEqual([]);
    expect(specOf(change)).toMatchObject(stated);
    expect(change.changed.filter((path) => /helmrelease_|\/clusters\//.test(path))).toEqual([]);
  });

  it('takes along a cluster at the newest Kubernetes that the first release accepted', async () => {
    const controlPlane = { type: 'standalone', version: 'v1.36.0', address: '192.0.2.9' };
    const files = { ...fleetOf([cluster('shop', { controlPlane })], [harvesterProvider()]), 'butler.yaml': SETTINGS };
    const change = await upgrade({ ...files, [FILE]: installation({ version: '0.1.0' }) });
    expect(specOf(change).version).toBe(CURRENT_RELEASE.version);
  });

  it('says to fill a mirror first', async () => {
    const reminder = expect.stringContaining('`butleradm images --local`');
    const request = { release: release() };
    const mirrored = { 'butler.yaml': SETTINGS, [FILE]: installation({ imageMirror: 'mirror.example.com' }) };
    expect((await upgrade(mirrored, request)).notes).toContainEqual(reminder);
    expect((await upgrade(start, request)).notes).not.toContainEqual(reminder);
  });

  it('moves the tool alone where an app declares the installation', async () => {
    const files = {
      'butler.yaml': 'tool:\n  version: 0.1.0\n',
      'fleet/generated/butler.yaml': installation({ version: '0.1.0' }),
    };
    const { after, refusals } = await upgrade(files, { release: '0.1.0' });
    expect(refusals).toEqual([]);
    expect(after.fleet.intent.settings.tool?.version).toBe(TOOL_VERSION);
  });

  it('refuses CRDs that would lose a stored field', async () => {
    const crds = [teamCrd((fields) => delete fields.description)];
    const { errors } = await upgrade(start, { release: release({ crds }) });
    expect(errors.map(({ message }) => message)).toEqual([
      'the new CRDs would lose stored fields: Team.spec.description',
    ]);
  });

  it('points into a faulty release file', () => {
    const read = () => readReleaseFile('next.yaml', toText(release({ version: 'v2' })) as string);
    expect(read).toThrow(
      expect.objectContaining({ diagnostics: [expect.objectContaining({ file: 'next.yaml', line: 2 })] }),
    );
    expect(() => readReleaseFile('next.yaml', '')).toThrow(
      expect.objectContaining({ diagnostics: [expect.objectContaining({ message: 'the file is empty' })] }),
    );
  });

  it.each([
    ['git+https://example.com/b.git#v{version}', undefined, 'git+https://example.com/b.git#v{version}'],
    [
      'git+https://example.com/b.git#abc123',
      'git+ssh://git@other/b.git#def456',
      'git+https://example.com/b.git#def456',
    ],
    ['git+https://example.com/b.git#abc123', undefined, 'git+https://example.com/b.git#semver:{version}'],
  ])('moves the tool from the source %s', async (source, own, expected) => {
    const files = { 'butler.yaml': `# Ours.\ntool:\n  version: 0.0.1\n  source: ${source}\n` };
    const { after, intent } = await upgrade(files, { toolSources: { own } });
    expect(after.fleet.intent.settings.tool).toEqual({ version: TOOL_VERSION, source: expected });
    expect(intent['butler.yaml']).toMatch(/^# Ours\.\n/);
  });

  it('asks for a source in place of a tarball of the old tool, and refreshes the CI files', async () => {
    const files = { 'butler.yaml': 'forge: gitea\ntool:\n  version: 0.0.1\n  source: https://example.com/old.tgz\n' };
    await expect(upgrade(files)).rejects.toThrow('would still install Butler 0.0.1');
    const repository = async () => snapshotOf({ '.butler/install.sh': 'old' });
    const change = await upgrade(files, { toolSources: { chosen: 'https://example.com/{version}.tgz' }, repository });
    expect(change.files.get('.butler/install.sh')).toContain('npm install');
    expect([...change.files.keys()]).toContainEqual(expect.stringMatching(/^\.gitea\/workflows\//));
  });
});

describe('rollback', () => {
  const crds = [teamCrd((fields) => (fields.costCentre = { type: 'string' }))];
  const target = release({ crds, components: { traefik: '90.0.0', 'cluster-api': 'v90.0.0' } });

  it('goes back in reverse order, each step passing the gate, and says what stays', async () => {
    let change = await upgrade(start, { release: target });
    const steps: any[] = [];
    for (; (change = await rollback(change.intent)).files.size > 0;) steps.push(change);

    expect(steps.flatMap(({ errors }) => errors)).toEqual([]);
    const programs = steps.map((step) =>
      Object.entries(versionsOf(step)).filter(([name]) => name.startsWith('butler-')),
    );
    const back = programs.map((all) => all.filter(([, version]) => version === NOW).map(([name]) => name));
    const reversed = programs[0].map(([name]) => name).toReversed();
    expect(back).toEqual([
      ...reversed.map((_, index) => reversed.slice(0, index + 1).toReversed()),
      reversed.toReversed(),
    ]);
    expect(steps.at(-1).title).toBe(`Roll the charts back to ${NOW} (step ${steps.length} of ${steps.length})`);
    expect(versionsOf(steps.at(-2)).traefik).toBe('90.0.0');
    expect(versionsOf(change)).toMatchObject({
      crds: NEXT,
      'cluster-api': 'v90.0.0',
      traefik: CURRENT_RELEASE.components.traefik,
    });
    expect(steps[0].notes).toEqual(
      expect.arrayContaining([
        `The CRDs stay at ${NEXT}: going back would drop what is stored in Team.spec.costCentre.`,
        'cluster-api stays at v90.0.0: Cluster API providers cannot be downgraded.',
      ]),
    );

    const again = await upgrade(change.intent, { release: NEXT });
    expect(again.errors).toEqual([]);
    expect(specOf(again).pins).toBeUndefined();
    expect(new Set(Object.values(versionsOf(again)))).not.toContain(NOW);
  });

  it('takes the CRDs back too where no field is lost', async () => {
    const pins = { controller: NOW, bootstrap: NOW, providers: NOW, console: NOW };
    const change = await rollback(fleetWith({ version: NEXT, releases: [release()], pins }, NOW));
    expect(change.errors).toEqual([]);
    expect(versionsOf(change).crds).toBe(NOW);
    expect(change.intent[FILE]).not.toMatch(/annotations|pins/);
  });
});

describe('the gate', () => {
  const releases = [release(), release({ version: '0.0.1' })];
  const upgraded = (spec = {}, from = NOW) => fleetWith({ version: NEXT, releases, ...spec }, from);
  const base = upgraded();

  it.each([
    [upgraded({ version: '0.0.1' }), `Butler cannot be downgraded from ${NEXT} to 0.0.1`],
    [upgraded({ pins: { console: '0.0.1' } }), `console cannot be downgraded from ${NEXT} to 0.0.1`],
    [upgraded({ version: NOW }), `must be back at ${NOW} first, in a pull request of its own`],
    [upgraded({}, '0.0.1'), 'the last upgrade was not from 0.0.1'],
  ])('refuses a downgrade by hand: %#', async (after, message) => {
    expect(await refusals(base, after)).toEqual([expect.stringContaining(message)]);
  });

  it('refuses a revert that would drop a field, even with the installation gone', async () => {
    const crds = [teamCrd((fields) => (fields.costCentre = { type: 'string' }))];
    const before = upgraded({ releases: [release({ crds })] });
    expect(await refusals(before, rest)).toContain('the new CRDs would lose stored fields: Team.spec.costCentre');
  });
});

describe('a change of schema', () => {
  const text = { type: 'string' };
  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const holding = (properties) => ({ type: 'object', properties });

  it.each([
    [holding({ a: text }), holding({ a: text, b: text }), []],
    [holding({ a: text }), anything, []],
    [holding({ a: text }), { type: 'object', additionalProperties: text }, []],
    [{ type: 'integer' }, { type: 'number' }, []],
    [text, { type: 'integer' }, ['x']],
    [anything, holding({ a: text }), ['x.*']],
    [{ type: 'object', additionalProperties: text }, holding({ a: text }), ['x.*']],
    [{ type: 'array', items: holding({ a: text }) }, { type: 'array', items: holding({}) }, ['x[].a']],
  ])('loses only what the new one cannot hold: %#', (before, after, lost) => {
    const [old, now] = [before, after].map((schema) => teamCrd((fields) => (fields.x = schema)));
    expect(lostFields(old, now)).toEqual(lost.map((path) => `Team.spec.${path}`));
  });

  it('loses a version that goes', () => {
    const [old, now] = [teamCrd(() => 0), teamCrd(() => 0)];
    now.spec.versions[0].name = 'v1';
    expect(lostFields(old, now)).toEqual(['Team (version v1alpha1)']);
  });
});
