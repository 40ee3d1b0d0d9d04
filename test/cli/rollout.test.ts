import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { startFleet } from '../support/cli.js';
import { cluster, fleetOf, harvesterProvider, resource } from '../support/fleet.js';
import { eventually } from '../support/lab/index.js';

const [OLD, NEW] = ['v1.33.5', 'v1.34.3'];
const images = ['k33-b2', 'k33-b1', 'k34-b1'].map((name) => ({ name, kubernetesVersion: name < 'k34' ? OLD : NEW }));
const platform = [harvesterProvider({ images }), resource('NetworkPool', 'lab', { cidr: '192.0.2.0/24' })];
const inEnv = (name: string, env: string, spec = {}) =>
  cluster(
    name,
    { networking: {}, controlPlane: { version: OLD }, machinePools: [{ name: 'default', image: 'k33-b1' }], ...spec },
    { labels: { env } },
  );
const BLIND = '--allow-unknown-health';

/** Merges each pull request of a rollout until it is complete. */
async function rollOut(user, line: string) {
  while ((await user.json(`${line} ${BLIND}`)).state === 'moving') await user.ok('butlerctl pr merge');
  user.git('pull', '--quiet', '--ff-only');
}

it('makes clusters from a profile, and rolls an edit out with a pause, to its end', async () => {
  const user = await startFleet(fleetOf([], platform));
  await user.land('butlerctl profile create standard --platform --workers 2 --k8s-version', OLD);
  for (const [name, env] of [
    ['a', 'prod'],
    ['b', 'dev'],
  ])
    await user.land(`butlerctl cluster create ${name} --team web --profile standard --label env=${env}`);
  expect(user.read('fleet/teams/web/a.yaml').trimEnd().split('\n').length).toBeLessThan(18);
  expect((await user.land('butlerctl profile update standard --memory 16Gi')).changes).toEqual([]);
  expect((await user.ok('butlerctl cluster list -l env=prod')).stdout).toMatch(/^NAME.*\n.* standard \(behind\).*\n$/);
  expect((await user.ok('butlerctl cluster get a')).stdout).toMatch(/machinePools.default.replicas +2 +profile/);

  await user.ok('butleradm rollout --profile standard --order env=dev,prod');
  expect((await user.ok('butleradm rollout status')).stdout).toMatch(
    /1 \(canary\) +env=dev +proposed .* web\/b\n2 \(canary\) +env=prod +later/,
  );
  await user.ok('butlerctl pr merge');
  expect(await user.attempt('butleradm rollout continue')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(BLIND),
  });
  expect(user.branches()).toEqual(['main']);

  const state = async () => (await user.json(`butleradm rollout continue ${BLIND}`))[0]?.state;
  expect(await state()).toBe('moving');
  await user.ok('butleradm rollout pause');
  expect([await state(), await user.json('butlerctl pr list')]).toMatchObject([
    'paused',
    [{ title: expect.stringContaining('Pause') }],
  ]);
  await user.ok('butlerctl pr merge');
  expect(await state()).toBe('paused');
  await user.land('butleradm rollout resume');

  const driven = user.ok(`butleradm rollout continue --wait ${BLIND}`);
  for (const title of ['wave 2 of 2', 'Finish'])
    await eventually(async () => {
      expect((await user.json('butlerctl pr list'))[0].title).toContain(title);
      await user.ok('butlerctl pr merge');
    });
  expect((await driven).stdout).toMatch(/is complete\.\n$/);
  expect((await user.ok('butleradm rollout status')).stdout).toBe('No rollout is under way.\n');
  expect(await user.json('butlerctl cluster list')).toMatchObject(
    Array(2).fill({ spec: { machinePools: [{ memory: '16Gi' }] } }),
  );
});

it('soaks from the merge, and stops waiting when it is aborted', async () => {
  const user = await startFleet(fleetOf([inEnv('a', 'dev'), inEnv('b', 'prod')], platform));
  const line = `butleradm rollout --all --image latest --soak 24h ${BLIND}`;
  await user.ok(line);
  await user.ok('butlerctl pr merge');
  const { state, soaksUntil } = await user.json(line);
  expect([state, Math.round((Date.parse(soaksUntil) - Date.now()) / 3_600_000)]).toEqual(['soaking', 24]);
  expect(await user.attempt(`${line} --wait --timeout 1s`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('gave up after 1s'),
  });
  await user.land('butleradm rollout abort image');
  expect(await user.json('butleradm rollout status')).toEqual([]);
  expect((await user.json('butlerctl cluster list')).map(({ spec }) => spec.machinePools[0].image)).toEqual([
    'k33-b2',
    'k33-b1',
  ]);
});

it('proposes a wave for review ahead of its window, and merges it only inside', async () => {
  const start = new Date(Date.now() + 6 * 3_600_000).toISOString().slice(11, 16);
  const user = await startFleet(
    fleetOf([inEnv('a', 'prod', { maintenanceWindow: { start, duration: '1h' } })], platform),
  );
  const line = 'butleradm rollout --all --set machinePools.*.memory=16Gi';
  expect((await user.ok(line)).stderr).toContain('outside the maintenance window');
  expect(await user.attempt('butlerctl pr merge')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${start} UTC`),
  });
  await user.ok(`${line} --ignore-windows`);
  await user.ok('butlerctl pr merge');
});

it('scales clusters by label', async () => {
  const user = await startFleet(fleetOf([inEnv('a', 'dev'), inEnv('b', 'prod'), inEnv('c', 'dev')], platform));
  const { title, changes } = await user.json('butlerctl cluster scale -l env=dev --workers 4 --dry-run');
  expect([title, changes.map(({ name }) => name)]).toEqual(['Scale 2 clusters with env=dev to 4 workers', ['a', 'c']]);
  for (const which of ['', ' a -l env=dev'])
    expect((await user.attempt(`butlerctl cluster scale --workers 4${which}`)).status).toBe(2);
});

describe('the clusters of a TypeScript app', () => {
  const [APP, OUTPUT, PLATFORM] = ['platform/edge.ts', 'generated/edge.yaml', 'platform/platform.yaml'].map(
    (path) => `fleet/${path}`,
  );
  const app = (spec: string) => `import { TenantCluster } from 'butler-gitops';
import { App, Chart } from 'cdk8s';
const app = new App();
const chart = new Chart(app, 'edge', { namespace: 'web' });
for (const name of ['north', 'south']) new TenantCluster(chart, name, { spec: ${spec} });
app.synth();
`;
  const specsOf = async (user) => (await user.json('butlerctl cluster list --local')).map(({ spec }) => spec);

  it('get addresses and pinned defaults, and are moved by waves until the app says otherwise', async () => {
    const user = await startFleet({ ...fleetOf([], platform), [APP]: app(`{ controlPlane: { version: '${OLD}' } }`) });
    const first = await specsOf(user);
    expect(new Set(first.map(({ networking }) => networking.loadBalancerPool.start)).size).toBe(2);
    user.write({
      [PLATFORM]: fleetOf(
        [],
        [harvesterProvider({ images: [{ ...images[0], name: 'k33-b3' }, ...images] }), platform[1]],
      )[PLATFORM],
    });
    user.edit(APP, "['north',", "['east', 'north',");
    await user.push();
    const [east, ...others] = await specsOf(user);
    expect([east.machinePools[0].image, others]).toEqual(['k33-b3', first]);

    await rollOut(user, `butleradm rollout --all --kubernetes-version ${NEW}`);
    await rollOut(user, 'butleradm rollout --all --set machinePools.*.memory=16Gi');
    expect((await user.ok('butlerctl synth --check')).stderr).toContain('a command has changed controlPlane.version');
    const moved = { controlPlane: { version: NEW }, machinePools: [{ image: 'k34-b1', memory: '16Gi' }] };
    expect(await specsOf(user)).toMatchObject(Array(3).fill(moved));

    user.edit(APP, `'${OLD}' }`, `'${NEW}' }, machinePools: [{ name: 'default', memory: '32Gi' }]`);
    expect((await user.ok('butlerctl synth')).stderr).not.toContain('a command has changed');
    expect(await specsOf(user)).toMatchObject(
      Array(3).fill({ ...moved, machinePools: [{ image: 'k34-b1', memory: '32Gi' }] }),
    );
  });

  it('take the image of a version that the app gives them', async () => {
    const user = await startFleet({ ...fleetOf([], platform), [APP]: app(`{ controlPlane: { version: '${OLD}' } }`) });
    user.edit(APP, OLD, NEW);
    await user.ok('butlerctl synth');
    expect(await specsOf(user)).toMatchObject(Array(2).fill({ machinePools: [{ image: 'k34-b1' }] }));
    await user.ok('butlerctl synth --check');
  });

  it('follow a profile only in waves', async () => {
    const profile = resource('ClusterProfile', 'standard', { controlPlane: { version: OLD } });
    const user = await startFleet({
      ...fleetOf([], [...platform, profile]),
      [APP]: app("{ profile: { name: 'standard' } }"),
    });
    await user.ok('butlerctl synth --check');
    await user.land('butlerctl profile update standard --memory 16Gi --k8s-version', NEW);
    await user.ok('butlerctl synth --check');
    expect(await specsOf(user)).toMatchObject(Array(2).fill({ machinePools: [{ image: 'k33-b2', memory: '8Gi' }] }));
    await rollOut(user, 'butleradm rollout --profile standard');
    await user.ok('butlerctl synth --check');
    expect(await specsOf(user)).toMatchObject(Array(2).fill({ machinePools: [{ image: 'k34-b1', memory: '16Gi' }] }));
  });

  it("pass the check with the first release's output, and are pinned as they run by the next synthesis", async () => {
    const user = await startFleet({ ...fleetOf([], platform), [APP]: app(`{ controlPlane: { version: '${OLD}' } }`) });
    const bare = (name: string) =>
      `---\napiVersion: butler.butlerlabs.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: ${name}\n  namespace: web\nspec:\n  controlPlane:\n    version: ${OLD}\n`;
    user.write({ [OUTPUT]: user.read(OUTPUT).split('---')[0] + bare('north') + bare('south') });
    await user.ok('butlerctl cluster create other --team web --local');
    await user.ok('butlerctl synth --check');
    user.git('add', '--all');
    user.git('commit', '--message=As the first release left it');
    await user.ok('butlerctl synth');
    expect(await user.json('butlerctl plan --base HEAD')).toMatchObject({
      rating: 'safe',
      totals: { machinesReplaced: 0 },
    });
    expect(parseAllDocuments(user.read(OUTPUT))[0].toJS().spec.machinePools).toMatchObject([{ image: 'k33-b2' }]);
  });
});
