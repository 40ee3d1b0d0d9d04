import { describe, expect, it } from 'vitest';
import { formatWindow, isOpen, nextOpening } from '../../apps/rollouts/windows.js';
import { closedWindows } from '../../gitops/gate/waves.js';
import { scaleClustersWhere } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { judge, operate } from '../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource } from '../support/fleet.js';
import { NOW, rollOut, turn } from '../support/rollout.js';

const [OLD, NEW] = ['v1.33.5', 'v1.34.3'];
const image = (name: string) => ({ name, kubernetesVersion: /v[\d.]+/.exec(name)?.[0] });
const [B1, B2, NEXT] = ['rocky-v1.33.5-b1', 'rocky-v1.33.5-b2', 'rocky-v1.34.3-b1'];
const pool = (more = {}) => ({ name: 'default', replicas: 2, image: B1, ...more });
const on = (name: string, spec = {}, labels?: object) =>
  cluster(name, { controlPlane: { version: OLD }, networking: {}, machinePools: [pool()], ...spec }, { labels });
/** One that leaves StorageClasses to be looked up, so that an image in use can leave its list. */
function provider(images: object[]) {
  const { spec, ...rest } = harvesterProvider();
  return { ...rest, spec: { ...spec, harvester: { ...spec.harvester, storageClassName: undefined }, images } };
}
const fleet = (clusters: object[], images = [B2, B1, NEXT], ...platform: object[]) =>
  fleetOf(clusters, [provider(images.map(image)), ...platform]);
const poolsIn = (files, field: string) =>
  load(files).fleet.clusters.map(({ cluster }) => cluster.spec.machinePools.map((each) => each[field]).join());
const LATEST = { goal: { image: 'latest' } };

describe.each([
  ['is no longer listed', fleet([on('a'), on('b')], [B2, NEXT])],
  [
    'is marked as withdrawn',
    fleetOf([on('a'), on('b')], [provider([{ ...image(B1), withdrawn: true }, image(B2), image(NEXT)])]),
  ],
])('an image that %s', (_, withdrawn) => {
  it("gives way to the new version's in an upgrade", async () => {
    const { intent } = await operate(withdrawn, upgradeCluster({ name: 'a' }, NEW));
    expect(poolsIn(intent, 'image')).toEqual([NEXT, B1]);
    await expect(operate(fleet([on('a')], [B2]), upgradeCluster({ name: 'a' }, NEW))).rejects.toThrow(
      `${B1} is withdrawn`,
    );
  });

  it('is reported with its clusters to whoever withdraws it, until they have moved', async () => {
    const warning = {
      severity: 'warning',
      message: `image ${B1} is withdrawn, but is in use in 2 clusters: web/a, web/b`,
    };
    expect((await judge(fleet([on('a'), on('b')]), withdrawn)).diagnostics).toContainEqual(
      expect.objectContaining(warning),
    );
    const { files } = await rollOut(withdrawn, LATEST);
    expect(load(files).diagnostics).not.toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('withdrawn') }),
    );
  });
});

describe('a rollout of an image', () => {
  const [G1, G2] = ['rocky-gpu-v1.33.5-b1', 'rocky-gpu-v1.33.5-b2'];
  const mixed = fleet(
    [
      on('a', { machinePools: [pool(), pool({ name: 'gpu', image: G1 })] }),
      on('b', { controlPlane: { version: NEW }, machinePools: [pool({ image: NEXT })] }),
    ],
    [B2, G2, NEXT],
  );

  it.each([
    ['latest', `${B2},${G2}`],
    [B2, `${B2},${G1}`],
    [G2, `${B1},${G2}`],
  ])('gives each pool its own kind of %s, and leaves other versions alone', async (name, expected) => {
    expect(poolsIn((await rollOut(mixed, { goal: { image: name } })).files, 'image')).toEqual([expected, NEXT]);
  });

  it('gives an image that goes beside another to no cluster that lacks it', async () => {
    const clusters = [on('a', { machinePools: [pool(), pool({ name: 'gpu', image: G1 })] }), on('b')];
    const wavesOf = async (some: object[]) => (await turn(fleet(some, [B2, G2]), { goal: { image: G2 } })).waves;
    expect([await wavesOf(clusters), await wavesOf(clusters.slice(1))]).toEqual([['a'], ['b']]);
  });

  it('refuses one that no provider lists, and one that would undo another rollout', async () => {
    await expect(turn(mixed, { goal: { image: 'rocky-v1.33.5-b3' } })).rejects.toThrow('no ProviderConfig offers');
    const { intent } = await turn(fleet([on('a'), on('b')]), { goal: { image: B2 } });
    await expect(turn(intent, { goal: { image: B1 } })).rejects.toThrow('gives the same clusters another value');
    await expect(turn(intent, { goal: { set: { 'machinePools.default.image': B1 } } })).rejects.toThrow(
      'another value',
    );
  });

  it('starts again with its canary when a later image is listed', async () => {
    const { intent } = await turn(fleet([on('a'), on('b')]), LATEST);
    const PLATFORM = 'fleet/platform/platform.yaml';
    const mended = { ...intent, [PLATFORM]: fleet([], ['rocky-v1.33.5-b3', B1])[PLATFORM] };
    const again = await turn(mended, LATEST);
    expect([again.waves, poolsIn(again.intent, 'image')]).toEqual([
      ['a', 'b'],
      ['rocky-v1.33.5-b3', B1],
    ]);
  });
});

describe('a rollout of a setting', () => {
  const files = fleet([
    on('a', { machinePools: [pool(), pool({ name: 'batch' })] }),
    on('b', { machinePools: undefined }),
  ]);
  const setting = (set: object) => rollOut(files, { goal: { set } });

  it('reaches one pool or all, and knows a value in any spelling', async () => {
    expect(poolsIn((await setting({ 'machinePools.*.memory': '16384Mi' })).files, 'memory')).toEqual([
      '16Gi,16Gi',
      '16Gi',
    ]);
    expect((await setting({ 'machinePools.batch.cpu': 8 })).steps).toEqual(['a', '']);
    expect((await setting({ 'machinePools.*.memory': '8192Mi' })).steps).toEqual([]);
  });

  it('replaces a list as a whole, and a fixed size with autoscaling', async () => {
    const { files: moved } = await setting({
      timeServers: ['a.example.com'],
      'machinePools.default.autoscaling': { min: 1, max: 4 },
    });
    const { spec } = load(moved).fleet.clusters[0].cluster;
    expect([spec.timeServers, spec.machinePools[0].replicas, spec.machinePools[0].autoscaling]).toEqual([
      ['a.example.com'],
      undefined,
      { min: 1, max: 4 },
    ]);
  });

  it.each([
    [{ 'machinePools.*.memroy': '1Gi' }, 'has no field'],
    [{ state: 'Deleted' }, 'belongs to one cluster'],
    [{ controlPlane: { version: NEW } }, 'needs new images too'],
    [{ 'timeServers.0': 'a' }, 'is a list'],
    [{ 'addons.storage': null }, 'whole section'],
  ])('refuses %j', async (set, message) => {
    await expect(setting(set)).rejects.toThrow(message);
  });

  it('names the clusters that a value does not suit', async () => {
    expect((await setting({ 'machinePools.*.memory': 'lots' })).progress).toMatchObject({
      state: 'incomplete',
      blocked: { length: 2 },
    });
  });
});

describe('stages', () => {
  const inEnv = (name: string, env: string, spec = {}) => on(name, spec, { env });
  const three = fleet(
    ['prod', 'staging', 'dev'].flatMap((env, at) => [1, 2, 3].map((each) => inEnv(`${'abc'[at]}${each}`, env))),
  );
  const order = (...values: string[]) => ({ ...LATEST, order: { label: 'env', values } });

  it('run in the order given, each with a canary, and those not listed last', async () => {
    const { waves, progress } = await turn(three, { ...order('staging', 'prod'), canaries: ['a3'] });
    expect(waves).toEqual(['b1', 'b2,b3', 'a3', 'a1,a2', 'c1', 'c2,c3']);
    expect(progress.waves.map(({ isCanary }) => isCanary)).toEqual([true, false, true, false, true, false]);
    expect((await rollOut(three, order('dev', 'staging', 'prod'))).steps).toEqual([
      'c1',
      'c2,c3',
      'b1',
      'b2,b3',
      'a1',
      'a2,a3',
      '',
    ]);
  });

  it('refuse a value that no cluster has, which would put its clusters after production', async () => {
    await expect(turn(three, order('dev', 'stagin', 'prod'))).rejects.toThrow('no cluster has the label env=stagin');
  });

  it.each([
    [inEnv('a', 'prod'), inEnv('z', 'blue')],
    [on('a', {}, { 'example.com/tier': 'Production' }), on('z')],
    [on('a-prod'), on('z')],
    [on('a-prod'), on('z-pre-prod')],
    [inEnv('a-test', 'prd'), inEnv('z-prod', 'dev')],
    [on('a', { deletionProtection: true }), on('z')],
    [on('a', { machinePools: [pool({ replicas: 9 })] }), on('z')],
  ])('never begin with production for its name (%#)', async (production, other) => {
    expect((await turn(fleet([production, other]), LATEST)).moved).toBe(other.metadata.name);
  });
});

describe('a maintenance window', () => {
  const nights = { days: ['Sun'], start: '23:00', duration: '3h', timeZone: 'Europe/Berlin' } as any;

  it.each([
    ['2027-01-03T21:59:59Z', false],
    ['2027-01-03T22:00:00Z', true],
    ['2027-01-04T00:59:00Z', true],
    ['2027-01-04T01:00:00Z', false],
    ['2027-07-04T21:00:00Z', true],
    ['2027-07-05T21:00:00Z', false],
  ])('goes by the local clock, past the end of the week: %s', (time, expected) => {
    expect(isOpen(nights, Date.parse(time))).toBe(expected);
  });

  it('holds a disruptive wave until it opens, and no other', async () => {
    const files = fleet([on('a', { maintenanceWindow: nights })]);
    const wave = await turn(files, LATEST);
    expect(closedWindows(wave, NOW)).toMatchObject([
      { severity: 'error', help: expect.stringContaining('at 2027-01-10 22:00 UTC') },
    ]);
    expect(closedWindows(wave, nextOpening(nights, NOW))).toEqual([]);
    const others = [
      await turn(files, { ...LATEST, ignoreWindows: true }),
      await turn(files, { goal: { set: { 'machinePools.*.replicas': 3 } } }),
      await operate(files, upgradeCluster({ name: 'a' }, NEW)),
    ];
    expect(others.flatMap((each) => closedWindows(each, NOW))).toEqual([]);
  });

  it('is shared by all clusters of a wave', async () => {
    const windows = [undefined, nights, undefined, nights, { ...nights, days: ['Sat'] }];
    const { waves, progress } = await turn(
      fleet(windows.map((maintenanceWindow, at) => on('abcde'[at], { maintenanceWindow }))),
      LATEST,
    );
    expect([waves, progress.waves[1].window]).toEqual([['a', 'b,d', 'c', 'e'], formatWindow(nights)]);
  });

  it('needs a real time zone', () => {
    const files = fleet([on('a', { maintenanceWindow: { ...nights, timeZone: 'Berlin' } })]);
    expect(errorsOf(files)).toMatchObject([{ message: 'there is no time zone Berlin' }]);
  });
});

describe("a platform admin's word", () => {
  const many = (count: number, memory?: string) =>
    [...Array(count).keys()].map((at) => on(`c${at}`, { machinePools: [pool({ memory })] }));
  const people = [
    resource('ButlerConfig', 'butler', {}),
    resource('User', 'root', { email: 'root@example.com', forgeLogin: 'root', isPlatformAdmin: true }),
    resource('User', 'oli', { email: 'oli@example.com', forgeLogin: 'oli' }),
  ];
  const staffed = (clusters: object[]) => {
    const files: any = fleet(clusters, undefined, ...people);
    const access = { users: [{ name: 'oli@example.com', role: 'operator' }] };
    const platform = files['fleet/platform/platform.yaml'].map((each) =>
      each.kind === 'Team' ? { ...each, spec: { access } } : each,
    );
    return { ...files, 'fleet/platform/platform.yaml': platform };
  };
  const [root, oli] = [{ login: 'root' }, { login: 'oli' }];
  const AT_ONCE = [expect.stringContaining('4 clusters at once')];

  it('is needed to replace machines in more than three clusters, by hand or by command', async () => {
    expect((await judge(staffed(many(3)), staffed(many(3, '16Gi')), oli)).refusals).toEqual([]);
    expect((await judge(staffed(many(4)), staffed(many(4, '16Gi')), root)).refusals).toEqual(AT_ONCE);
    const renamed = many(4).map(({ metadata }) => on(metadata.name, { machinePools: [pool({ name: 'workers' })] }));
    expect((await judge(staffed(many(4)), staffed(renamed), root)).refusals).toEqual(AT_ONCE);
    const scaling = async (request, options) =>
      (await operate(staffed(many(4)), scaleClustersWhere({}, request), options)).refusals;
    expect(await scaling({ replicas: 3 }, { author: oli })).toEqual([]);
    expect(await scaling({ memory: '16Gi' }, { author: root })).toEqual(AT_ONCE);
    expect(await scaling({ memory: '16Gi' }, { author: root, replaceMachines: true })).toEqual([]);
    expect(await scaling({ memory: '16Gi' }, { author: oli, replaceMachines: true })).toEqual([
      expect.stringContaining('ButlerConfig'),
    ]);
  });

  it('is needed for large waves, and holds for the whole rollout', async () => {
    const files = fleet(many(5));
    expect((await rollOut(files, LATEST)).steps).toEqual(['c0', 'c1,c2,c3', 'c4', '']);
    expect((await turn((await turn(files, { ...LATEST, waveSize: 4 })).intent, LATEST)).refusals).toEqual(AT_ONCE);
    const { intent } = await turn(files, { ...LATEST, replaceMachines: true });
    expect((await rollOut(intent, LATEST)).steps).toEqual(['c1,c2,c3,c4', '']);
  });

  it("is not needed for a team's own rollout, which can hold nothing that the team could not do", async () => {
    const files = staffed(many(2));
    const refusalsOf = async (request) => (await turn(files, request, { author: oli })).refusals;
    expect(await refusalsOf({ ...LATEST, namespace: 'web' })).toEqual([]);
    expect(await refusalsOf(LATEST)).toEqual([expect.stringContaining('Rollout')]);
    const written = (spec) => ({ ...files, 'fleet/teams/web/rollout.yaml': resource('Rollout', 'later', spec) });
    const switchingOff = written({ goal: { set: { addons: { storage: { enabled: false } } } } });
    expect((await judge(files, switchingOff, oli)).refusals).toEqual([
      expect.stringContaining('set addons.storage.enabled'),
    ]);
    expect(errorsOf(written({ ...LATEST, replaceMachines: true }))).toMatchObject([
      { message: expect.stringContaining('word') },
    ]);
  });
});
