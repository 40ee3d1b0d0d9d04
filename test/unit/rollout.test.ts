import { describe, expect, it } from 'vitest';
import { matchesSelector } from '../../apps/addons/selector.js';
import { exportClusters } from '../../gitops/export.js';
import { steer } from '../../gitops/rollout/rollout.js';
import { parseSelector } from '../../gitops/rollout/selector.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, load, resource, type FleetFiles } from '../support/fleet.js';
import { hoursAgo, liveCluster, NOW, turn } from '../support/rollout.js';

const [OLD, NEW] = ['v1.33.5', 'v1.34.3'];
const images = [
  { name: 'k33', kubernetesVersion: OLD },
  { name: 'k34', kubernetesVersion: NEW },
];
const prod = (name, version = OLD, spec = {}, env = 'prod') =>
  cluster(name, { controlPlane: { version }, networking: {}, ...spec }, { labels: { env } });
const probe = resource('AddonDefinition', 'probe', {
  chart: {
    repository: 'https://charts.example.com',
    name: 'probe',
    defaultVersion: '1.0.0',
    kubernetesRanges: [{ version: '1.0.0', range: '<1.34.0' }],
  },
});
const fleet = (documents: object[], ...platform: object[]) =>
  fleetOf(documents, [harvesterProvider({ images }), probe, ...platform]);
const five = fleet([...'edcba'].map((name) => prod(name)));

async function run(files: FleetFiles, request = {}, live?: object, around = {}) {
  const usual = { goal: { kubernetesVersion: NEW }, clusterSelector: { matchLabels: { env: 'prod' } }, waveSize: 2 };
  const result = await turn(files, { ...usual, ...request }, { live, ...around });
  expect(result.refusals).toEqual([]);
  return result;
}

describe('a rollout', () => {
  it('goes canary first, a wave a run, and resumes from Git alone', async () => {
    let files = five;
    const runs: string[][] = [];
    for (let left = 5; left > 0; left--) {
      const result = await run(files);
      expect(result.waves).toEqual(left > 1 ? ['a', 'b,c', 'd,e'] : []);
      runs.push([result.state, result.moved, result.title]);
      files = result.intent;
    }
    expect(runs).toEqual([
      ['moving', 'a', 'Roll out Kubernetes v1.34.3, wave 1 of 3: web/a'],
      ['moving', 'b,c', 'Roll out Kubernetes v1.34.3, wave 2 of 3: 2 clusters'],
      ['moving', 'd,e', 'Roll out Kubernetes v1.34.3, wave 3 of 3: 2 clusters'],
      ['moving', '', 'Finish the rollout of Kubernetes v1.34.3'],
      ['complete', '', expect.any(String)],
    ]);
    expect(Object.keys(files)).toEqual(Object.keys(five));
    const specs = load(files).fleet.clusters.map(({ cluster }) => cluster.spec);
    expect(specs).toMatchObject(Array(5).fill({ controlPlane: { version: NEW }, machinePools: [{ image: 'k34' }] }));
  });

  it('takes no cluster that merely has the version for its canary, nor any that is not selected or deleted', async () => {
    const others = [prod('dev', OLD, {}, 'dev'), prod('dead', OLD, { state: 'Deleted' })];
    const result = await run(fleet([prod('a', NEW), prod('b'), prod('c'), ...others]));
    expect(result).toMatchObject({
      waves: ['b', 'c'],
      unaffected: [{ cluster: 'web/a', reason: `it has ${NEW} already` }],
    });
  });

  it('takes no copy of a moved cluster for a canary', async () => {
    const { intent } = await run(fleet([prod('dev', OLD, {}, 'dev'), prod('b'), prod('c')]), {
      clusterSelector: undefined,
    });
    const [[copy]] = exportClusters(load(intent), { name: 'dev' }, 'a');
    const files = {
      ...intent,
      'fleet/teams/web/a.yaml': { ...copy, metadata: { ...copy.metadata, labels: { env: 'prod' } } },
    };
    await expect(run(files)).rejects.toThrow('is taking the same change to some of these clusters');
    expect(await run(files, { clusterSelector: undefined })).toMatchObject({ waves: ['dev', 'b', 'c'], moved: 'b' });
  });

  it('keeps the options of an earlier run, unless they are given again', async () => {
    const { intent } = await run(five, { excluded: ['e'], waveSize: 1 });
    expect((await run(intent, { waveSize: undefined })).waves).toEqual(['a', 'b', 'c', 'd']);
    expect((await run(intent, { waveSize: 3, excluded: ['b'] })).waves).toEqual(['a', 'c,d']);
  });

  it('takes the canaries, exclusions and wave size that it is given', async () => {
    const request = { canaries: ['web/d', 'e'], excluded: ['a'], waveSize: '25%' };
    expect(await run(five, request)).toMatchObject({ waves: ['d,e', 'b', 'c'], moved: 'd,e' });
    await expect(run(five, { canaries: ['a'], excluded: ['a'] })).rejects.toThrow(
      'cannot be the canary: it is excluded',
    );
    await expect(run(five, { clusterSelector: { matchLabels: { env: 'prd' } } })).rejects.toThrow('no cluster matches');
  });

  it('names each cluster that cannot move, moves the others, and does not call that complete', async () => {
    const elsewhere = harvesterProvider({ images: [...images.slice(0, 1)] }, 'elsewhere');
    const on = (name) => ({ providerConfigRef: { name } });
    const forProbed = resource('PlatformAddon', 'probe', {
      addon: 'probe',
      clusterSelector: { matchLabels: { probed: 'yes' } },
    });
    const files = {
      ...fleet(
        [
          prod('ancient', 'v1.32.9', on('lab')),
          prod('imageless', OLD, on('elsewhere')),
          { ...prod('probed', OLD, on('lab')), metadata: { name: 'probed', labels: { env: 'prod', probed: 'yes' } } },
          prod('well', OLD, on('lab')),
        ],
        elsewhere,
        forProbed,
      ),
      'fleet/generated/apps.yaml': prod('made', OLD, on('lab')),
    };
    const first = await run(files);
    expect(first.moved).toBe('well');
    expect(first.blocked).toEqual([
      { cluster: 'web/ancient', reason: expect.stringContaining('one minor version at a time') },
      { cluster: 'web/imageless', reason: expect.stringContaining(`no image for Kubernetes ${NEW}`) },
      { cluster: 'web/made', reason: expect.stringContaining('is defined by a TypeScript app') },
      { cluster: 'web/probed', reason: expect.stringContaining('probe 1.0.0 needs Kubernetes <1.34.0') },
    ]);
    expect(await run(first.intent)).toMatchObject({ state: 'incomplete', moved: '' });
  });
});

describe('the next wave', () => {
  const afterCanary = async () => (await run(five)).intent;
  const withCanary = (canary?: object) => ({ TenantCluster: canary ? { 'web/a': canary } : {} });
  const notReady = (hours: number) => ({ status: 'False', lastTransitionTime: hoursAgo(hours) });

  it.each([
    ['moving', 'b,c', {}, {}],
    ['waiting', '', { observedGeneration: 1 }, {}],
    ['waiting', '', { kubernetesVersion: OLD }, {}],
    ['waiting', '', {}, notReady(0)],
    ['waiting', '', { phase: 'Updating' }, notReady(1.9)],
    ['halted', '', { phase: 'Updating' }, notReady(2.1)],
    ['halted', '', { phase: 'Failed' }, notReady(0)],
  ])('depends on the canary: %s, moving "%s" (%#)', async (state, moved, status, ready) => {
    const files = await afterCanary();
    expect(await run(files, {}, withCanary(liveCluster(files, 'a', status, ready)))).toMatchObject({ state, moved });
  });

  it('waits for a canary that is missing, or healthy only with its earlier spec', async () => {
    for (const canary of [undefined, liveCluster(five, 'a')])
      expect((await run(await afterCanary(), {}, withCanary(canary))).state).toBe('waiting');
  });

  it('is held by a canary that fails late, until that is excluded', async () => {
    const { intent: files } = await run(await afterCanary());
    const [a, b, c] = [liveCluster(files, 'a', { phase: 'Failed' }), liveCluster(files, 'b'), liveCluster(files, 'c')];
    const live = { TenantCluster: { 'web/a': a, 'web/b': b, 'web/c': c } };
    expect(await run(files, {}, live)).toMatchObject({ state: 'halted', unhealthy: [{ cluster: 'web/a' }] });
    expect((await run(files, { excluded: ['a'] }, live)).moved).toBe('d,e');
  });

  it('does not open while health is unknown, unless it is told to', async () => {
    const blind = async (allowUnknownHealth: boolean) =>
      run(await afterCanary(), {}, undefined, { allowUnknownHealth });
    expect(await blind(false)).toMatchObject({ state: 'unknown', changed: [] });
    expect(await blind(true)).toMatchObject({ moved: 'b,c', healthUnknown: expect.stringContaining('credentials') });
  });

  it.each([
    ['moving', 30, 30, 25],
    ['soaking', 30, 30, 23],
    ['soaking', 30, 23, 30],
    ['soaking', 23, 30, 30],
  ])(
    'is %s with a soak of a day: merged %ih ago, applied %ih ago, ready for %ih',
    async (state, merged, applied, ready) => {
      const files = await afterCanary();
      const canary = liveCluster(files, 'a', {}, { lastTransitionTime: hoursAgo(ready) });
      Object.assign(canary.metadata, {
        managedFields: [{ time: hoursAgo(applied) }, { time: hoursAgo(0), subresource: 'status' }],
      });
      const result = await run(files, { soak: '24h' }, withCanary(canary), {
        mergedAt: async () => Date.parse(hoursAgo(merged)),
      });
      expect([result.state, result.soaksUntil]).toEqual([state, state === 'soaking' ? NOW + 3_600_000 : undefined]);
    },
  );

  it('neither opens nor merges while the rollout is paused', async () => {
    const first = await run(five);
    const place = first.rollout.metadata;
    const paused = (await operate(first.intent, steer('pause', place))).intent;
    expect(await run(paused)).toMatchObject({ state: 'paused', changed: [] });
    expect(await run(first.intent, {}, undefined, { isHeld: async () => true })).toMatchObject({ state: 'paused' });
    const stale = (await operate((await run(first.intent)).intent, steer('pause', place))).intent;
    expect((await judge(paused, stale)).refusals).toEqual([expect.stringContaining('is paused')]);
    expect((await run((await operate(paused, steer('resume', place))).intent)).moved).toBe('b,c');
  });
});

describe('an addon', () => {
  const request = { goal: { addon: { name: 'probe', version: '1.1.0' } } };
  const of = (name, spec) => resource('TenantAddon', `${name}-probe`, { clusterRef: { name }, ...spec });
  const files = fleet([
    ...[prod('a'), of('a', { addon: 'probe', version: '1.0.0' }), prod('b'), of('b', { addon: 'probe' })],
    ...[prod('ahead'), of('ahead', { addon: 'probe', version: '2.0.0' }), prod('bare')],
    ...[prod('own'), of('own', { helm: { repository: 'https://own.example.com', chart: 'probe' }, version: '0.1.0' })],
  ]);
  const release = (version, ...conditions: [string, string, number?][]) => ({
    metadata: { generation: 2 },
    spec: { chart: { spec: { version } } },
    status: {
      conditions: conditions.map(([type, status, observedGeneration = 2]) => ({ type, status, observedGeneration })),
    },
  });

  it('moves where it is installed, replacing no machine, and is neither installed nor downgraded elsewhere', async () => {
    const { waves, unaffected, plan } = await run(files, request);
    expect(waves).toEqual(['a', 'b']);
    expect(unaffected.map(({ cluster }) => cluster)).toEqual(['web/ahead', 'web/bare', 'web/own']);
    expect(plan.changes).toMatchObject([{ pools: [], addons: [{ name: 'probe', before: '1.0.0', after: '1.1.0' }] }]);
    await expect(run(files, { goal: { addon: { name: 'prob', version: '1.1.0' } } })).rejects.toThrow(
      'no addon named prob',
    );
  });

  it('goes on from its canary when the version is given with a v that the chart does not have', async () => {
    const withV = { goal: { addon: { name: 'probe', version: 'v1.1.0' } } };
    const { intent } = await run(files, withV);
    const liveWith = (canary) => ({
      TenantCluster: { 'web/a': liveCluster(intent, 'a') },
      HelmRelease: { 'web/a-probe': canary },
    });
    expect((await run(intent, withV, liveWith(release('1.0.0', ['Ready', 'True'])))).state).toBe('waiting');
    expect((await run(intent, withV, liveWith(release('1.1.0', ['Ready', 'True'])))).state).toBe('moving');
  });

  it('takes a version that is numbered by date, and refuses one that is malformed', async () => {
    expect((await run(files, { goal: { addon: { name: 'probe', version: '2026.01.5' } } })).waves).toEqual([
      'a',
      'ahead,b',
    ]);
    await expect(run(files, { goal: { addon: { name: 'probe', version: '1.0.0-a..b' } } })).rejects.toThrow(
      'not a chart version',
    );
  });

  it.each([
    ['moving', release('1.1.0', ['Ready', 'True']), 'Running'],
    ['waiting', release('1.0.0', ['Ready', 'True']), 'Running'],
    ['waiting', release('1.1.0', ['Ready', 'True', 1]), 'Running'],
    ['halted', release('1.1.0', ['Ready', 'False'], ['Released', 'False']), 'Running'],
    ['halted', release('1.1.0', ['Ready', 'True']), 'Failed'],
  ])("depends on the canary's release and cluster: %s (%#)", async (state, canary, phase) => {
    const { intent } = await run(files, request);
    const live = {
      TenantCluster: { 'web/a': liveCluster(intent, 'a', { phase }) },
      HelmRelease: { 'web/a-probe': canary },
    };
    expect((await run(intent, request, live)).state).toBe(state);
  });
});

describe('a selector', () => {
  it.each([
    ['env=prod,region==eu', true],
    ['env!=prod', false],
    ['region in (us, eu),!frozen', true],
    ['region notin (eu)', false],
    ['frozen', false],
  ])('%s matches a production cluster in Europe: %s', (text, matches) => {
    expect(matchesSelector(parseSelector(text)!, { env: 'prod', region: 'eu' })).toBe(matches);
  });

  it.each(['', 'env=prod,', 'env prod', 'env in ()', '=prod'])(
    '%j is refused rather than selecting everything',
    (text) => {
      expect(parseSelector(text)).toBeUndefined();
    },
  );
});
