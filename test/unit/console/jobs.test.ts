// What a team does in the shared console, and what it is told of that.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { censored } from '../../../console/server/censor.js';
import { Viewer } from '../../../console/server/viewer.js';
import { listAccess } from '../../../gitops/listings.js';
import { deleteCluster } from '../../../gitops/operations/delete-cluster.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import { updateTeam } from '../../../gitops/operations/teams.js';
import { findPullRequest } from '../../../gitops/proposals/find.js';
import { mergePullRequest } from '../../../gitops/proposals/merge.js';
import { submit } from '../../../gitops/proposals/submit.js';
import { requested } from '../../../gitops/rollout/record.js';
import { nextWave } from '../../../gitops/rollout/rollout.js';
import type { ConsoleClient } from '../../support/console/client.js';
import { clusterOf, emailOf, person } from '../../support/console/fleet.js';
import { type InProcess, startInProcess } from '../../support/console/in-process.js';
import { resource } from '../../support/fleet.js';
import { createProfile } from '../../../gitops/operations/profiles.js';
import { git } from '../../support/forges/git.js';
import { eventually } from '../../support/lab/eventually.js';
import { gather } from '../../../gitops/import/gather.js';
import { intentOf } from '../../../gitops/import/intent.js';
import { manifestSource } from '../../../gitops/import/source.js';
import { SourceFile } from '../../../gitops/intent/source-file.js';
import { all, kubeadmCluster } from '../../support/running-clusters.js';

const [SHOP, IDLE, INDEX] = [
  ['payments', 'shop'],
  ['payments', 'idle'],
  ['search', 'index'],
].map(([namespace, name]) => ({ namespace, name }));
const pathOf = ({ namespace, name }) => `/api/clusters/${namespace}/${name}`;

let server: InProcess;
let [alice, olga, sam]: ConsoleClient[] = [];

beforeAll(async () => {
  server = await startInProcess({
    'fleet/platform/more.yaml': [
      person('dee', { disabled: true }),
      resource('PlatformAddon', 'metrics', { addon: 'metrics-server' }),
    ],
    'fleet/teams/payments/idle.yaml': clusterOf('payments', 'idle', 32, {
      machinePools: [
        { name: 'default', replicas: 0 },
        { name: 'auto', autoscaling: { min: 1, max: 4 } },
      ],
    }),
    'fleet/teams/payments/old.yaml': clusterOf('payments', 'old', 40),
  });
  for (const profile of [
    { name: 'standard', team: 'butler-system' },
    { name: 'secret', team: 'search' },
  ])
    await server.land(createProfile(profile, [[['machinePools', 'web'], { replicas: 2, memory: '4Gi' }]]));
  [alice, olga, sam] = await Promise.all(['alice', 'olga', 'sam'].map((name) => server.signIn(name)));
});
afterAll(() => server?.stop());

async function merge(id: string) {
  const connection = await server.workspace.connect();
  const { status, review } = await mergePullRequest(connection, await findPullRequest(connection, id));
  expect(status, JSON.stringify(review.diagnostics)).toBe('merged');
  await server.context.store.sync();
}

/** Proposes it in the console, and merges it through the gate. Gives its plan. */
async function land(who: ConsoleClient, change: object) {
  const { status, diagnostics, proposalId, plan } = await who.ok('/api/proposals', change);
  expect({ status, errors: diagnostics.filter(({ severity }) => severity === 'error') }).toEqual({
    status: 'created',
    errors: [],
  });
  await merge(proposalId);
  return plan;
}

const proposalAt = (id: string, action = '') => `/api/proposals/${encodeURIComponent(id)}${action}`;
const listed = (who: ConsoleClient, id: string) =>
  eventually(async () => {
    const found = (await who.ok('/api/proposals')).find((each) => each.id === id);
    expect(found?.standing).not.toBe('checking');
    return found;
  });

describe('a proposal', () => {
  it('is listed with what merging it now would do, and with what keeps it from being merged', async () => {
    const { proposalId: id } = await olga.ok('/api/proposals', { action: 'scale', ...IDLE, memory: '32Gi' });
    expect(await listed(olga, id)).toMatchObject({ standing: 'current', rating: 'safe' });
    await land(olga, { action: 'scale', ...IDLE, replicas: 4 });
    expect(await listed(olga, id)).toMatchObject({
      standing: 'behind',
      rating: 'disruptive',
      totals: { machinesReplaced: 4 },
    });

    await server.land(scaleCluster({ ...IDLE, memory: '16Gi' }));
    expect(await listed(olga, id)).toMatchObject({ standing: 'conflicting' });
    expect(await listed(olga, id)).not.toHaveProperty('rating');
    expect(await olga.ok(proposalAt(id))).toMatchObject({
      diagnostics: [
        { message: expect.stringMatching(/both change spec\.machinePools\S*memory of TenantCluster payments\/idle/) },
      ],
      diff: expect.stringContaining('+      memory: 32Gi'),
    });
    await olga.ok(proposalAt(id, '/close'), {});
  });

  it('is listed as refused once the base leaves it no quota, and with "up to" for an autoscaled pool', async () => {
    const { proposalId: big } = await olga.ok('/api/proposals', { action: 'scale', ...SHOP, replicas: 12 });
    const { proposalId: auto } = await olga.ok('/api/proposals', { action: 'scale', ...IDLE, pool: 'auto', cpu: 8 });
    await server.land(updateTeam('payments', [[['resourceLimits', 'maxTotalNodes'], 20]]));
    expect(await listed(olga, big)).toMatchObject({ standing: 'refused' });
    expect(await listed(olga, auto)).toMatchObject({
      totals: { machinesReplaced: 4 },
      upperBounds: ['machinesReplaced'],
    });
    for (const id of [big, auto]) await olga.ok(proposalAt(id, '/close'), {});
  });

  it("is its team's though it adds a chart's source to the platform", async () => {
    const { proposalId: id } = await olga.ok('/api/proposals', { action: 'enable-addon', ...SHOP, addon: 'grafana' });
    expect([await listed(olga, id), await listed(sam, id)]).toMatchObject([{ standing: 'current' }, undefined]);
    await merge(id);
  });

  it('is refused where its rendered/ is not that of its intent', async () => {
    const inCheckout = (...args: string[]) => git(server.workspace.root, args);
    inCheckout('pull', '--quiet', '--ff-only');
    inCheckout('rm', '--quiet', 'rendered/clusters/payments/shop/addons.yaml');
    inCheckout('commit', '--quiet', '--message=By hand');
    inCheckout('push', '--quiet', 'origin', 'HEAD:refs/heads/butler/prod/by-hand');
    inCheckout('reset', '--quiet', '--hard', 'HEAD^');
    await server.context.store.sync();
    expect(await listed(olga, 'butler/prod/by-hand')).toMatchObject({ standing: 'refused' });
    await olga.ok(proposalAt('butler/prod/by-hand', '/close'), {});
  });

  it('merges no more than the plan on the screen, even where its own commit says as much', async () => {
    const { proposalId: id } = await olga.ok('/api/proposals', { action: 'scale', ...SHOP, cpu: 8 });
    await server.land(scaleCluster({ ...SHOP, replicas: 1 }));
    const { effects: shown, plan } = await olga.ok(proposalAt(id));
    await server.land(scaleCluster({ ...SHOP, replicas: 3 }));
    const connection = await server.workspace.connect();
    const { status, review } = await mergePullRequest(connection, await findPullRequest(connection, id), { shown });
    expect([plan.totals.machinesReplaced, status, review.plan.totals.machinesReplaced]).toEqual([
      1,
      'needs-another-look',
      3,
    ]);
    await server.context.store.sync();
    await olga.ok(proposalAt(id, '/close'), {});
  });
});

describe('a form', () => {
  it.each([
    [{ action: 'scale', ...SHOP, replicas: '2.5' }, 'replicas', /^write a whole number[^,]*$/],
    [{ action: 'scale', ...SHOP, min: 2 }, undefined, /^give both its fewest and its most workers$/],
    [{ action: 'upgrade', ...SHOP, version: '1.35' }, 'version', /^give all three parts/],
    [{ action: 'enable-addon', ...SHOP, addon: 'grafana', values: 'a: [' }, 'values', /./],
    [{ action: 'enable-addon', ...SHOP, addon: 'grafana', values: '- a' }, 'values', /mapping/],
    [{ action: 'add-pool', ...SHOP, pool: 'gpu', taints: ['gpu'] }, 'taints', /key=value:Effect/],
    [{ action: 'create', ...SHOP, name: 'new', profile: 'secret' }, undefined, /^use one of: standard$/],
  ])('refuses %j in its own words', async (change, field, help) => {
    const { status, diagnostics } = await olga.ok('/api/plans', change);
    expect([status, diagnostics[0].field, diagnostics[0].help]).toEqual([
      'refused',
      field,
      expect.stringMatching(help),
    ]);
  });

  it('is offered no flag as another way', () => {
    const viewer = new Viewer({ verifiedEmail: emailOf('alice') }, server.context.store.state.loaded.fleet);
    expect(censored('it failed (check the network, or edit the working tree with --local)', viewer)).toBe(
      'it failed (check the network)',
    );
  });

  it("offers the next version, and no way to disable the platform's addons", async () => {
    const { upgrades, addons, versions } = await olga.ok(pathOf(SHOP));
    expect(upgrades).toEqual(['v1.35.0']);
    expect(addons.filter(({ isPlatform }) => !isPlatform).map(({ name }) => name)).toEqual(['grafana']);
    expect(versions[0]).toMatchObject({ part: 'kubernetes', version: 'v1.34.3', endOfLife: '2026-10-27' });
  });
});

describe('a team', () => {
  it('creates a cluster from a profile, and writes only what differs', async () => {
    const { profiles } = await olga.ok('/api/namespaces/payments/options');
    expect(profiles).toMatchObject([
      { name: 'standard', defaults: { pools: [{ name: 'web', replicas: 2, memory: '4Gi' }] } },
    ]);
    const change = {
      action: 'create',
      ...SHOP,
      name: 'cart',
      profile: 'standard',
      pools: [{ name: 'web', replicas: 1 }],
    };
    expect((await land(olga, change)).totals.machinesAdded).toBe(1);
    expect(await olga.ok(pathOf(change))).toMatchObject({
      profile: { name: 'standard' },
      pools: [{ name: 'web', replicas: 1, memory: '4Gi' }],
    });
    expect(
      server.context.store.state.loaded.source.files.get('fleet/teams/payments/cart.yaml')!.toString(),
    ).not.toContain('4Gi');
  });

  it.each(['grafana', 'cilium'])('sets the values of %s, and takes them away again', async (addon) => {
    const own = async () => (await olga.ok(`${pathOf(SHOP)}/addons/${addon}/values`)).own;
    for (const values of ['podLabels:\n  a: "1.10"\n  b: two\n', 'podLabels:\n  b: two\n', '']) {
      await land(olga, { action: 'enable-addon', ...SHOP, addon, values, resetsValues: true });
      expect(await own()).toBe(values);
    }
  });

  it("keeps an addon's values when it is enabled again with more", async () => {
    for (const values of ['a: 1', 'b: 2'])
      await land(olga, { action: 'enable-addon', ...SHOP, addon: 'grafana', values });
    expect((await olga.ok(`${pathOf(SHOP)}/addons/grafana/values`)).own).toBe('a: 1\nb: 2\n');
  });

  it("changes one entry of a group, and not that of another provider's", async () => {
    const devs = { namespace: 'search', kind: 'group', who: 'devs' };
    await land(sam, { action: 'add-member', ...devs, identityProvider: 'partner', role: 'operator' });
    await land(sam, { action: 'add-member', ...devs, role: 'viewer' });
    await land(sam, { action: 'remove-member', ...devs });
    expect((await sam.ok('/api/teams'))[0].members.slice(1)).toMatchObject([{ identityProvider: 'partner' }]);
    await land(sam, { action: 'remove-member', ...devs, identityProvider: 'partner' });
  });

  it('runs its imported cluster in a namespace that it shares', async () => {
    const intent = async (name: string, team: string) => {
      const source = manifestSource([
        new SourceFile('a.json', Buffer.from(JSON.stringify({ items: all(kubeadmCluster(name)) }))),
      ]);
      const [cluster] = await source.list('cluster.x-k8s.io', 'Cluster');
      return intentOf(await gather(source, cluster), { teamRef: { name: team } }, {});
    };
    const [ours, theirs] = [await intent('ours', 'search'), await intent('theirs', 'payments')];
    await server.land(({ draft }) => {
      draft.add('fleet/teams/search/capi_ours.yaml', ours);
      draft.add('fleet/teams/payments/capi_theirs.yaml', theirs);
      return { title: 'Import', topic: ['import'] };
    });
    const [own, other] = ['ours', 'theirs'].map((name) => ({ namespace: 'capi', name }));
    expect((await land(sam, { action: 'scale', ...own, replicas: 3 })).totals.machinesAdded).toBe(1);
    expect((await sam.ok(`${pathOf(own)}/history`))[0]).toMatchObject({ askedBy: emailOf('sam'), canRevert: true });
    expect((await sam.call(pathOf(other))).status).toBe(404);
    for (const change of [
      { action: 'pause', ...other },
      { action: 'create', ...own },
    ])
      expect((await sam.call('/api/plans', change)).status).toBe(404);
  });

  it('adds, restarts and removes a pool, and pauses and resumes', async () => {
    const pool = { ...SHOP, pool: 'gpu' };
    const added = await land(olga, { action: 'add-pool', ...pool, replicas: 2, taints: ['gpu=yes:NoSchedule'] });
    const [restarted, removed] = [
      await land(olga, { action: 'restart', ...pool }),
      await land(olga, { action: 'remove-pool', ...pool }),
    ];
    expect([added.totals.machinesAdded, restarted.totals.machinesReplaced, removed.totals.machinesRemoved]).toEqual([
      2, 2, 2,
    ]);
    for (const action of ['pause', 'resume']) {
      await land(olga, { action, ...SHOP });
      expect((await olga.ok(pathOf(SHOP))).isPaused).toBe(action === 'pause');
    }
  });

  it("reverts a merge of its own from the history, and not another team's", async () => {
    await land(sam, { action: 'scale', ...INDEX, replicas: 5 });
    const [merged] = await sam.ok(`${pathOf(INDEX)}/history`);
    expect(merged).toMatchObject({
      askedBy: emailOf('sam'),
      approvedBy: [emailOf('alice')],
      totals: { machinesAdded: 2 },
      canRevert: true,
    });
    const { status, text } = await olga.call('/api/plans', { action: 'revert', ...SHOP, commit: merged.commit });
    expect([status, text]).toEqual([404, expect.not.stringMatching(/search|index/)]);
    expect((await land(sam, { action: 'revert', ...INDEX, commit: merged.commit })).totals.machinesRemoved).toBe(2);
  });

  it('has its admin give and take grants, and shows what `access list` does', async () => {
    const gus = { ...INDEX, kind: 'user', who: emailOf('gus') };
    expect((await olga.call('/api/plans', { action: 'grant', ...gus, ...SHOP, role: 'admin' })).status).toBe(403);
    await land(sam, { action: 'grant', ...gus, role: 'operator', expiresAt: '2999-01-01T00:00:00Z' });
    const { access } = await sam.ok(pathOf(INDEX));
    expect(access).toEqual(listAccess(server.context.store.state.loaded, INDEX));
    expect(access.map(({ source }) => source)).toEqual(['grant', 'team', 'platform admin']);
    await land(sam, { action: 'revoke', ...gus });
    expect((await sam.ok(pathOf(INDEX))).access).toHaveLength(2);
  });

  it('has its admin change its members, in a file whose other teams stay unseen', async () => {
    const dee = { namespace: 'search', kind: 'user', who: emailOf('dee') };
    expect(
      (await olga.call('/api/plans', { action: 'add-member', ...dee, namespace: 'payments', role: 'admin' })).status,
    ).toBe(403);
    const { proposalId: id } = await sam.ok('/api/proposals', { action: 'add-member', ...dee, role: 'viewer' });
    expect([await listed(sam, id), await listed(olga, id)]).toMatchObject([{ standing: 'current' }, undefined]);
    const { text, data } = await sam.call(proposalAt(id));
    expect(data).toMatchObject({ diff: expect.stringMatching(/^\+.*dee@/m), can: { close: true } });
    expect(text).not.toMatch(/payments|olga/i);
    await merge(id);
    const members = async () => (await sam.ok('/api/teams'))[0].members.slice(1);
    await land(sam, { action: 'change-member', ...dee, role: 'operator' });
    expect(await members()).toEqual([{ kind: 'user', name: dee.who, role: 'operator', isDisabled: true }]);
    await land(sam, { action: 'remove-member', ...dee });
    expect(await members()).toEqual([]);
  });

  it('sees a proposal to cut its quota, and cannot close it', async () => {
    const { pullRequest }: any = await submit(
      server.workspace,
      updateTeam('search', [[['resourceLimits', 'maxClusters'], 1]]),
      {},
    );
    expect((await sam.ok(proposalAt(pullRequest.id))).can.close).toBe(false);
    expect((await sam.call(proposalAt(pullRequest.id, '/close'), {})).status).toBe(403);
    await alice.ok(proposalAt(pullRequest.id, '/close'), {});
  });

  it('sees a deleted cluster as deleted, with no management cluster to ask', async () => {
    await server.land(deleteCluster({ ...SHOP, name: 'old' }));
    expect(await olga.ok(pathOf({ ...SHOP, name: 'old' }))).toMatchObject({
      ...{ state: 'Deleted', phase: 'Deleted', workers: { min: 0, max: 0 } },
      ...{ pools: [], addons: [], access: [], can: { propose: false } },
    });
  });
});

it("shows a team its own part of the platform's rollout, which a platform admin pauses and resumes", async () => {
  const around = {
    now: Date.now(),
    reach: () => Promise.reject(new Error()),
    mergedAt: async () => 0,
    isHeld: async () => false,
  };
  const request = { goal: { kubernetesVersion: 'v1.35.0' }, canaries: ['payments/shop'] };
  await server.land(
    nextWave(
      (loaded) => requested(loaded, request),
      around,
      () => {},
    ),
  );
  const { text, data } = await sam.call('/api/rollouts');
  expect(data).toMatchObject([
    {
      state: 'unknown',
      verbs: [],
      waves: [
        { isMerged: true, clusters: [], others: 1 },
        { isMerged: false, clusters: [INDEX], others: 2 },
      ],
    },
  ]);
  expect(text).not.toMatch(/payments|shop/);

  const [{ namespace, name }] = data;
  const steer = (verb: string) => ({ action: 'steer-rollout', namespace, name, verb });
  expect((await sam.call('/api/proposals', steer('pause'))).status).toBe(404);
  const { proposalId } = await alice.ok('/api/proposals', steer('pause'));
  expect(await alice.ok('/api/rollouts')).toMatchObject([{ state: 'paused', holdProposal: proposalId, verbs: [] }]);
  await merge(proposalId);
  expect(await alice.ok('/api/rollouts')).toMatchObject([{ state: 'paused', verbs: ['resume', 'abort'] }]);
  await land(alice, steer('resume'));
  expect(await alice.ok('/api/rollouts')).toMatchObject([{ state: 'unknown', verbs: ['pause', 'abort'] }]);
});

it("keeps a team's rollout of the same name, and its fault, from the platform's", async () => {
  const [{ name }] = await alice.ok('/api/rollouts');
  const spec = { goal: { kubernetesVersion: 'v1.35.0' }, canaries: ['search/gone'] };
  await server.land(({ draft }) => {
    draft.add('fleet/teams/search/rollout.yaml', resource('Rollout', name, spec, { namespace: 'search' }));
    return { title: 'Roll out', topic: ['twin'] };
  });
  await sam.ok('/api/proposals', { action: 'steer-rollout', namespace: 'search', name, verb: 'pause' });
  const byNamespace = (await alice.ok('/api/rollouts')).sort((a, b) => a.namespace.localeCompare(b.namespace));
  expect(byNamespace).toMatchObject([
    { state: 'unknown', verbs: ['pause', 'abort'] },
    { fault: expect.stringContaining('search/gone cannot be the canary'), holdProposal: expect.any(String) },
  ]);
});
