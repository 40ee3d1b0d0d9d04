import { describe, expect, it } from 'vitest';
import { exportClusters } from '../../gitops/export.js';
import { attachProfile, detachProfile } from '../../gitops/operations/attach-profile.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { addPool, removePool, scaleCluster } from '../../gitops/operations/pools.js';
import { createProfile, deleteProfile, updateProfile } from '../../gitops/operations/profiles.js';
import { originsOf } from '../../gitops/profile-use.js';
import { after } from '../support/addons.js';
import { judge, operate } from '../support/change.js';
import { cluster, errorsOf, fleetOf, harvesterProvider, load, resource, synth } from '../support/fleet.js';
import { rollOut, turn } from '../support/rollout.js';

const [OLD, NEW] = ['v1.33.5', 'v1.34.3'];
const images = ['k33-b2', 'k33-b1', 'k34-b1'].map((name) => ({ name, kubernetesVersion: name < 'k34' ? OLD : NEW }));
const platform = [harvesterProvider({ images }), resource('NetworkPool', 'lab', { cidr: '192.0.2.0/24' })];
const STANDARD = { name: 'standard' };
const edits = (fields: object) => Object.entries(fields).map(([name, value]) => [name.split('.'), value]) as any;
const update = (fields: object) => updateProfile(STANDARD, edits(fields));
const create = (name: string, more = {}) =>
  createCluster({ name, namespace: 'web', spec: { profile: STANDARD }, ...more });
const GOAL = { goal: { profile: 'standard' } };

const standard = {
  'controlPlane.version': OLD,
  'machinePools.default': { replicas: 2, memory: '16Gi' },
  'addons.cni.values': { hubble: { enabled: true } },
};
let made;
const twoClusters = () =>
  (made ??= after(
    fleetOf([], platform),
    createProfile(STANDARD, edits(standard)),
    create('a'),
    create('b', { workers: { replicas: 5 } }),
  ));

const specsIn = (files) => load(files).fleet.clusters.map(({ cluster }) => cluster.spec);
const poolsIn = (files, ...fields: string[]) =>
  specsIn(files).map(({ machinePools }) =>
    machinePools.map((pool) => fields.map((field) => pool[field]).join(' ')).join(),
  );

describe('a cluster on a profile', () => {
  it('is under 18 lines, has its addresses, and says where each value comes from', async () => {
    const files = await twoClusters();
    expect(files['fleet/teams/web/b.yaml'].trimEnd().split('\n').length).toBeLessThan(18);
    const { fleet, objects } = load(files);
    const origins = originsOf(fleet.clusters[1], objects.get('TenantCluster web/b')!.layers);
    expect(Object.fromEntries(origins.map(({ field, from }) => [field, from]))).toMatchObject({
      'machinePools.default.replicas': 'cluster',
      'machinePools.default.memory': 'profile',
      'machinePools.default.image': 'pinned default',
      'networking.loadBalancerPool.start': 'cluster',
      bootstrap: 'default',
    });
    expect(fleet.clusters[1].releases.find(({ name }) => name === 'cilium')).toMatchObject({
      values: { hubble: { enabled: true } },
    });
  });

  it('is not reached by new defaults', async () => {
    const files = await twoClusters();
    const newer = fleetOf([], [harvesterProvider({ images: images.toReversed() }), platform[1]]);
    const { plan, refusals } = await judge(files, {
      ...files,
      'fleet/platform/platform.yaml': newer['fleet/platform/platform.yaml'],
    });
    expect([refusals, plan.totals.machinesReplaced]).toEqual([[], 0]);
  });

  it('takes the usual commands, which write only what differs', async () => {
    const A = { name: 'a' };
    const files = await after(
      await twoClusters(),
      addPool(A, { name: 'batch', replicas: 1 }),
      scaleCluster({ ...A, pool: 'default', min: 1, max: 3 }),
    );
    expect(specsIn(files)[0].machinePools).toMatchObject([
      { autoscaling: { max: 3 }, replicas: undefined, memory: '16Gi' },
      { name: 'batch' },
    ]);
    expect(files['fleet/teams/web/a.yaml']).not.toContain('16Gi');
    expect(poolsIn(await after(files, removePool(A, 'default')), 'name')).toEqual(['batch', 'default']);
    expect(JSON.stringify(exportClusters(load(files), A, 'copy'))).not.toContain('16Gi');
  });

  it('cannot lose its revision, or have it edited', async () => {
    const files = await twoClusters();
    const path = Object.keys(files).find((each) => each.includes('revisions/standard.'))!;
    expect(errorsOf({ ...files, [path]: files[path].replace('16Gi', '32Gi') })).toMatchObject([
      { message: expect.stringContaining('has been edited') },
    ]);
    const rest = { ...(await after(files, update({ 'machinePools.default.cpu': 8 }))) };
    delete rest[path];
    expect(errorsOf(rest)[0].message).toContain('has no revision');
    await expect(operate(files, deleteProfile(STANDARD))).rejects.toThrow('is used by web/a, web/b');
  });
});

describe('an edit of a profile', () => {
  it('changes nothing that is rendered, and reaches its clusters in waves', async () => {
    const edit = await operate(
      await twoClusters(),
      update({ 'machinePools.default': { memory: '32Gi', replicas: 3 } }),
    );
    expect([edit.rendered.size, edit.plan.profiles]).toMatchObject([0, [{ behind: ['web/a', 'web/b'] }]]);
    expect((await turn(edit.intent, GOAL)).plan.totals).toMatchObject({ machinesReplaced: 2, machinesAdded: 1 });
    const { files, steps } = await rollOut(edit.intent, GOAL);
    expect([steps, poolsIn(files, 'replicas', 'memory')]).toEqual([
      ['a', 'b', ''],
      ['3 32Gi', '5 32Gi'],
    ]);
  });

  it('takes the images along with a new version', async () => {
    const { files } = await rollOut(await after(await twoClusters(), update({ 'controlPlane.version': NEW })), GOAL);
    expect(poolsIn(files, 'image')).toEqual(['k34-b1', 'k34-b1']);
  });

  it('is not defeated by an earlier rollout of an image', async () => {
    const { files: older } = await rollOut(await twoClusters(), { goal: { image: 'k33-b1' } });
    const { files } = await rollOut(await after(older, update({ 'machinePools.default.image': 'k33-b2' })), GOAL);
    expect([poolsIn(older, 'image'), poolsIn(files, 'image')]).toEqual([
      ['k33-b1', 'k33-b1'],
      ['k33-b2', 'k33-b2'],
    ]);
  });

  it('takes no cluster back to an earlier build', async () => {
    const start = await after(await twoClusters(), scaleCluster({ name: 'b', image: 'k33-b1' }));
    const pinned = { ...start, 'fleet/teams/web/b.yaml': start['fleet/teams/web/b.yaml'].replace('k33-b1', 'k33-b2') };
    const { files } = await rollOut(await after(pinned, update({ 'machinePools.default.image': 'k33-b1' })), GOAL);
    expect(poolsIn(files, 'image')).toEqual(['k33-b1', 'k33-b2']);
  });

  it("lifts no protection through a team's rollout, which an operator could have written", async () => {
    const mine = { name: 'mine', team: 'web' };
    const files = await after(
      fleetOf([], platform),
      createProfile(mine, edits({ deletionProtection: true })),
      create('a', { spec: { profile: { name: 'mine' } } }),
      updateProfile(mine, edits({ deletionProtection: false })),
    );
    const request = { goal: { profile: 'web/mine' } };
    expect(await turn(files, { ...request, namespace: 'web' })).toMatchObject({
      state: 'incomplete',
      blocked: [{ reason: expect.stringContaining('deletion protection') }],
    });
    expect((await turn(files, request)).moved).toBe('a');
  });

  it('that corrects a failed one starts again with the canary', async () => {
    const { intent } = await turn(await after(await twoClusters(), update({ 'machinePools.default.cpu': 1 })), GOAL);
    const again = await turn(await after(intent, update({ 'machinePools.default.cpu': 8 })), GOAL);
    expect([again.waves, poolsIn(again.intent, 'cpu')]).toEqual([
      ['a', 'b'],
      ['8', '4'],
    ]);
  });

  it('leaves what cannot change in a running cluster', async () => {
    const { files } = await rollOut(
      await after(await twoClusters(), update({ 'networking.podCIDR': '10.8.0.0/16' })),
      GOAL,
    );
    expect(specsIn(await after(files, create('c'))).map(({ networking }) => networking.podCIDR)).toEqual([
      '10.244.0.0/16',
      '10.244.0.0/16',
      '10.8.0.0/16',
    ]);
  });
});

describe('running clusters', () => {
  const sized = (name: string, pool: object, spec = {}) =>
    cluster(name, {
      networking: {},
      controlPlane: { version: OLD },
      machinePools: [{ name: 'default', ...pool }],
      ...spec,
    });
  const running = fleetOf(
    [
      sized('a', { replicas: 2 }),
      sized('b', { replicas: 2, memory: '4Gi' }),
      sized('c', { name: 'other', autoscaling: { min: 1, max: 3 } }, { timeServers: ['time.example.com'] }),
    ],
    platform,
  );
  const all = ({ fleet }) => fleet.clusters;
  const machinesIn = (files) =>
    ['MachineDeployment', 'KubevirtMachineTemplate', 'HelmRelease'].map((kind) => synth(files).all(kind));

  it('move onto a profile and off it with no change to machines or addons', async () => {
    for (const isNew of [true, false]) {
      const start = isNew ? running : await after(running, createProfile(STANDARD, edits(standard)));
      const { intent, plan, refusals } = await operate(start, attachProfile(STANDARD, all, { isNew }));
      expect([refusals, plan.rating, specsIn(intent).map(({ profile }) => profile?.name)]).toEqual([
        [],
        'safe',
        Array(3).fill('standard'),
      ]);
      expect(machinesIn(intent)).toEqual(machinesIn(running));
      expect(machinesIn(await after(intent, detachProfile(all), deleteProfile(STANDARD)))).toEqual(machinesIn(running));
    }
  });
});
