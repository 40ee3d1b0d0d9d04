import { describe, expect, it } from 'vitest';
import { matchesSelector } from '../../apps/addons/selector.js';
import { nextWave } from '../../gitops/rollout/rollout.js';
import { parseSelector } from '../../gitops/rollout/selector.js';
import { operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, load, resource, type FleetFiles } from '../support/fleet.js';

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

/** One run. `live` is the management cluster's objects by kind. */
async function run(files: FleetFiles, request = {}, live?: object) {
  let progress;
  const whole = {
    goal: { kubernetesVersion: NEW },
    selector: { matchLabels: { env: 'prod' } },
    waveSize: { clusters: 2 },
    ...request,
  };
  const reach = async () => live && (async ({ kind }) => new Map<string, any>(Object.entries(live[kind])));
  const result = await operate(
    files,
    nextWave(whole, reach, (each) => (progress = each)),
  );
  expect(result.refusals).toEqual([]);
  const waves = progress.waves.map(({ clusters }) => clusters.map(({ cluster }) => cluster.metadata.name).join());
  return { ...result, ...progress, waves, moved: result.plan.changes.map(({ name }) => name).join() };
}

const running = (status = {}, version = NEW) => ({
  metadata: { generation: 2 },
  spec: { controlPlane: { version } },
  status: { phase: 'Running', observedGeneration: 2, kubernetesVersion: NEW, ...status },
});

describe('a rollout', () => {
  it('goes canary first, a wave a run, and resumes from Git alone', async () => {
    let files = five;
    const runs: string[][] = [];
    for (let turn = 0; turn < 4; turn++) {
      const result = await run(files);
      expect(result.waves).toEqual(['a', 'b,c', 'd,e']);
      runs.push([result.state, result.moved, result.title]);
      files = result.intent;
    }
    expect(runs).toEqual([
      ['moving', 'a', 'Roll out Kubernetes v1.34.3, wave 1 of 3: web/a'],
      ['moving', 'b,c', 'Roll out Kubernetes v1.34.3, wave 2 of 3: 2 clusters'],
      ['moving', 'd,e', 'Roll out Kubernetes v1.34.3, wave 3 of 3: 2 clusters'],
      ['complete', '', expect.any(String)],
    ]);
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

  it('takes the canaries, exclusions and wave size that it is given', async () => {
    const request = { canaries: ['web/d', 'e'], excluded: ['a'], waveSize: { percent: 25 } };
    expect(await run(five, request)).toMatchObject({ waves: ['d,e', 'b', 'c'], moved: 'd,e' });
    await expect(run(five, { canaries: ['a'], excluded: ['a'] })).rejects.toThrow(
      'cannot be the canary: it is excluded',
    );
    await expect(run(five, { selector: { matchLabels: { env: 'prd' } } })).rejects.toThrow('no cluster matches');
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
  it.each([
    ['moving', 'b,c', running()],
    ['waiting', '', undefined],
    ['waiting', '', running({}, OLD)],
    ['waiting', '', running({ observedGeneration: 1 })],
    ['waiting', '', running({ kubernetesVersion: OLD })],
    ['waiting', '', running({ phase: 'Updating' })],
    ['halted', '', running({ phase: 'Failed' })],
  ])('depends on the canary: %s, moving "%s" (%#)', async (state, moved, canary) => {
    const { intent: files } = await run(five);
    const live = { TenantCluster: canary ? { 'web/a': canary } : {} };
    expect(await run(files, {}, live)).toMatchObject({ state, moved, isHealthChecked: true });
  });

  it('is held by a canary that fails late, until that is excluded', async () => {
    const { intent: files } = await run((await run(five)).intent);
    const live = { TenantCluster: { 'web/a': running({ phase: 'Failed' }), 'web/b': running(), 'web/c': running() } };
    expect(await run(files, {}, live)).toMatchObject({ state: 'halted', unhealthy: [{ cluster: 'web/a' }] });
    expect((await run(files, { excluded: ['a'] }, live)).moved).toBe('d,e');
  });

  it('goes ahead without a management cluster, and admits it', async () => {
    expect(await run((await run(five)).intent)).toMatchObject({ moved: 'b,c', isHealthChecked: false });
  });
});

describe('an addon', () => {
  const request = { goal: { addon: 'probe', version: '1.1.0' } };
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
    await expect(run(files, { goal: { addon: 'prob', version: '1.1.0' } })).rejects.toThrow('no addon named prob');
  });

  it('goes on from its canary when the version is given with a v that the chart does not have', async () => {
    const withV = { goal: { addon: 'probe', version: 'v1.1.0' } };
    const { intent } = await run(files, withV);
    const liveWith = (canary) => ({
      TenantCluster: { 'web/a': running({ kubernetesVersion: OLD }, OLD) },
      HelmRelease: { 'web/a-probe': canary },
    });
    expect((await run(intent, withV, liveWith(release('1.0.0', ['Ready', 'True'])))).state).toBe('waiting');
    expect((await run(intent, withV, liveWith(release('1.1.0', ['Ready', 'True'])))).state).toBe('moving');
  });

  it('takes a version that is numbered by date, and refuses one that is malformed', async () => {
    expect((await run(files, { goal: { addon: 'probe', version: '2026.01.5' } })).waves).toEqual(['a', 'ahead,b']);
    await expect(run(files, { goal: { addon: 'probe', version: '1.0.0-a..b' } })).rejects.toThrow(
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
    const live = {
      TenantCluster: { 'web/a': running({ phase, kubernetesVersion: OLD }, OLD) },
      HelmRelease: { 'web/a-probe': canary },
    };
    expect((await run((await run(files, request)).intent, request, live)).state).toBe(state);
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
