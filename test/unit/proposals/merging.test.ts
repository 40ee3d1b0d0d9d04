// A merge does what was reviewed and no more, whatever has happened to the base meanwhile.
import { beforeAll, describe, expect, it } from 'vitest';
import { planWorkingTree } from '../../../gitops/gate/working-tree.js';
import { enableAddon } from '../../../gitops/operations/addons.js';
import { deleteCluster } from '../../../gitops/operations/delete-cluster.js';
import { scaleCluster } from '../../../gitops/operations/pools.js';
import { effectsBeyond, recordOf } from '../../../gitops/proposals/effects.js';
import { refresh } from '../../../gitops/proposals/refresh.js';
import { rememberShown } from '../../../gitops/proposals/seen.js';
import { Workspace } from '../../../gitops/workspace.js';
import { judge } from '../../support/change.js';
import { fleetOf, harvesterProvider, resource } from '../../support/fleet.js';
import { BusyFleet, sized, writing } from '../../support/forges/busy-fleet.js';
import { scratchFolder } from '../../support/forges/contributor.js';
import { git } from '../../support/forges/git.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';
import { identityProvider } from '../../support/rights.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

const FILE = 'fleet/teams/web/clusters.yaml';
const BY_HAND = 'butler/prod/by-hand';
const resize = scaleCluster({ name: 'blue', cpu: 4 });
const grown = { [FILE]: [sized('blue', 1, 20)] };
const GREW = /more than its plan said: TenantCluster web\/blue: pool default: 20 machines replaced/;

async function start(forge: 'git' | 'github' | 'gitlab', documents: object[] = [sized('blue', 1, 2)]) {
  const made = await fleetOn(forge, fleetOf(documents));
  const notices: string[] = [];
  const environment = { ...made.workspace.environment, notify: (line: string) => void notices.push(line) };
  const workspace = new Workspace(made.workspace.root, environment);
  /** Its log does not know what the base once held. */
  function freshClone() {
    const folder = scratchFolder();
    git(folder, ['clone', made.bare, '.']);
    return new Workspace(folder, environment);
  }
  return { ...made, workspace, notices, freshClone, fleet: new BusyFleet(workspace) };
}

describe('the edit that is carried over', () => {
  it.for(['a command', 'a hand'])('deletes the cluster that %s named, and not its copy', async (maker) => {
    const { workspace, fleet } = await start('git', [sized('blue', 1, 3)]);
    const head =
      maker === 'a command'
        ? (await propose(workspace, deleteCluster({ name: 'blue' }))).pullRequest.headCommit
        : fleet.push(BY_HAND, await fleet.commit({ [FILE]: [sized('blue', 1, 3, { state: 'Deleted' })] }));
    await fleet.land({ [FILE]: [sized('blue', 1, 1), sized('green', 2, 3)] });

    expect(await fleet.gate(head)).toContain('Git would misplace the edit');
    fleet.git('checkout', '--detach', head);
    expect((await planWorkingTree(workspace)).plan.changes).toMatchObject([{ name: 'blue', action: 'delete' }]);
    expect(await merge(workspace, undefined)).toMatchObject({ status: 'merged' });

    expect([(await fleet.specOf('blue')).state, (await fleet.specOf('green')).state]).toEqual(['Deleted', undefined]);
  });

  it.for(['a command', 'release 0.1.0', 'a hand'])('leaves out what was taken off the base under %s', async (maker) => {
    const { workspace, fleet, freshClone } = await start('git', [sized('blue', 1, 2), sized('old', 2, 2)]);
    const { commit: before } = await fleet.base();
    await merge(workspace, (await propose(workspace, deleteCluster({ name: 'old' }))).pullRequest.id);
    const { commit: deletion } = await fleet.base();
    const { branch, headCommit } = (await propose(workspace, scaleCluster({ name: 'blue', replicas: 3 }))).pullRequest;
    const tree = fleet.git('rev-parse', `${headCommit}^{tree}`);
    const message = maker === 'a hand' ? 'Scale' : `Scale\n\nButler-Tree: ${tree}`;
    const head = maker === 'a command' ? headCommit : fleet.push(branch, fleet.commitTree(tree, [deletion], message));
    fleet.push('main', before);
    const clone = freshClone();

    if (maker !== 'a hand') expect(await fleet.gate(head, {}, clone)).toContain('has been taken off the base');
    const { status, review } = await merge(clone, branch);

    expect([status, review.plan.changes.map(({ name }) => name)]).toEqual(['merged', ['blue']]);
    expect((await fleet.specOf('old')).state).toBeUndefined();
    expect(fleet.git('rev-list', 'origin/main')).not.toContain(deletion);
  });

  it('is refused once its cluster is deleted', async () => {
    const { workspace, fleet } = await start('git');
    const late = [
      await propose(workspace, enableAddon({ name: 'blue' }, 'grafana', {})),
      await propose(workspace, scaleCluster({ name: 'blue', replicas: 3 })),
    ];
    const deletion = await fleet.land({ [FILE]: [sized('blue', 1, 2, { state: 'Deleted' })] });

    for (const { pullRequest } of late) {
      const outcomes = [await merge(workspace, pullRequest.id), await refresh(await workspace.connect(), pullRequest)];
      for (const { status, review } of outcomes)
        expect([status, review.diagnostics[0].message]).toEqual([
          'refused',
          expect.stringMatching(/blue.*it is deleted/),
        ]);
    }
    expect((await fleet.base()).commit).toBe(deletion);
  });
});

describe('effects', () => {
  const team = (...names: string[]) => resource('Team', 'web', { access: { users: names.map((name) => ({ name })) } });
  const platform = (...documents: object[]) => ({
    'fleet/platform/platform.yaml': [harvesterProvider(), identityProvider(), ...documents],
  });
  const planOf = async (before: object, after: object) => (await judge({ ...before }, { ...before, ...after })).plan;

  it('are more for another cluster, addon or grant, and not for fewer machines', async () => {
    const [small, large] = [2, 20].map((replicas) => fleetOf([sized('blue', 1, replicas)]));
    const deleting = (replicas: number) => ({ [FILE]: [sized('blue', 1, replicas, { state: 'Deleted' })] });
    const [few, many] = [await planOf(small, deleting(2)), await planOf(large, deleting(20))];
    expect(effectsBeyond(recordOf(many), few)).toEqual([]);
    expect(effectsBeyond(recordOf(few), many)).toEqual(['TenantCluster web/blue: pool default: 20 machines removed']);

    const everywhere = resource('PlatformAddon', 'grafana', { addon: 'grafana' });
    const [ada, added] = [team('ada@example.com'), { 'fleet/teams/web/green.yaml': sized('green', 2, 1) }];
    const seen = recordOf(await planOf({ ...small, ...platform(ada) }, added));
    const richer = { ...small, ...platform(team('ada@example.com', 'bob@example.com'), everywhere) };
    expect(effectsBeyond(seen, await planOf(richer, added))).toEqual([
      'TenantCluster web/green: addon grafana: install',
      expect.stringContaining('web/green: user bob@example.com has viewer access'),
    ]);

    const bare = platform(resource('Team', 'web', {}));
    const [one, two] = [
      { ...small, ...bare },
      { ...small, ...bare, ...added },
    ];
    const install = platform(resource('Team', 'web', {}), everywhere);
    expect(effectsBeyond(await planOf(one, install), await planOf(two, install))).toContain(
      'TenantCluster web/green: addon grafana: install',
    );
  });

  it('are more for an addon that starts from another version, or is no longer paused', async () => {
    const grafana = (spec: object) => platform(resource('ManagementAddon', 'grafana', { addon: 'grafana', ...spec }));
    const upgrade = (version: string, more = {}) =>
      planOf(grafana({ version, ...more }), grafana({ version: '9.0.0', ...more }));
    const [up, down, held] = [
      await upgrade('8.0.0'),
      await upgrade('10.0.0'),
      await upgrade('8.0.0', { paused: true }),
    ];

    expect(effectsBeyond(up, down)).toContainEqual(expect.stringContaining('grafana: moves from 10.0.0 to 9.0.0'));
    expect(effectsBeyond(held, up)).toContainEqual(expect.stringContaining('grafana: moves from 8.0.0 to 9.0.0'));
  });

  it("are no more for a team's second member than for its first", async () => {
    const empty = platform(resource('Team', 'web', {}));
    const first = await planOf(empty, platform(team('ada@example.com')));
    const withBob = { ...empty, ...platform(team('bob@example.com')) };
    const second = await planOf(withBob, platform(team('bob@example.com', 'ada@example.com')));
    expect(effectsBeyond(recordOf(first), second)).toEqual([]);
  });
});

describe('a plan that has grown', () => {
  it('stops the merge and is shown, at every try, until a refresh accepts it', async () => {
    const { workspace, fleet } = await start('git');
    const { pullRequest } = await propose(workspace, resize);
    const scaled = await fleet.land(grown);

    expect(await fleet.gate(pullRequest.headCommit)).toMatch(GREW);
    const stopped = await merge(workspace, pullRequest.id, { confirm: () => false });
    expect(stopped).toMatchObject({
      status: 'needs-another-look',
      review: { plan: { totals: { machinesReplaced: 20 } } },
    });
    expect(await merge(workspace, pullRequest.id)).toMatchObject({ status: 'needs-another-look' });
    expect((await fleet.base()).commit).toBe(scaled);

    const { body } = (await refresh(await workspace.connect(), pullRequest)).pullRequest;
    expect(body).toContain('20 machines replaced');
    expect(body).not.toContain('Butler-');
    expect(await merge(workspace, pullRequest.id)).toMatchObject({ status: 'merged' });
  });

  it('stops at what was pushed by hand after the proposal was shown', async () => {
    const { workspace, fleet } = await start('git');
    const push = async (replicas: number) =>
      fleet.push(BY_HAND, await fleet.commit({ [FILE]: [sized('blue', 1, replicas)] }));
    await rememberShown((await fleet.base()).git, BY_HAND, await push(3));
    await push(9);

    expect(await merge(workspace, BY_HAND)).toMatchObject({
      status: 'needs-another-look',
      unseen: expect.arrayContaining([expect.stringContaining('7 machines added')]),
    });
    expect(await merge(workspace, BY_HAND, { confirm: () => true })).toMatchObject({ status: 'merged' });
  });

  it('stops a scale-up whose machines have become larger', async () => {
    const { workspace, fleet } = await start('git');
    const { pullRequest } = await propose(workspace, scaleCluster({ name: 'blue', replicas: 3 }));
    const machinePools = [{ name: 'default', cpu: 64, memory: '4Gi', disk: '50Gi', replicas: 2 }];
    await fleet.land({ [FILE]: [sized('blue', 1, 2, { machinePools })] });
    expect(await merge(workspace, pullRequest.id)).toMatchObject({ status: 'needs-another-look' });
  });

  it('is merged where it is confirmed, and asks again if the base moves during the question', async () => {
    const { workspace, fleet } = await start('github');
    const { pullRequest } = await propose(workspace, resize);
    await fleet.land(grown);
    const slowly = async ({ plan }) =>
      plan.totals.machinesReplaced < 30 && !!(await fleet.land({ [FILE]: [sized('blue', 1, 30)] }));

    expect(await merge(workspace, pullRequest.id, { confirm: slowly })).toMatchObject({ status: 'needs-another-look' });
    expect(await merge(workspace, pullRequest.id, { confirm: () => true })).toMatchObject({ status: 'merged' });
  });

  it('is not left to the forge where the base moved while its command ran', async () => {
    const { workspace, fleet, server } = await start('gitlab');
    const slowly = async (context) => (await fleet.land(grown), resize(context));

    expect(await propose(workspace, slowly, { autoMerge: true })).toMatchObject({ autoMerge: { status: 'refused' } });
    expect(server.pullRequests).toMatchObject([{ state: 'open' }]);
  });

  it.for([
    ['merge', 'this release'],
    ['rebase', 'this release'],
    ['merge', '0.1.0'],
    ['rebase', '0.1.0'],
  ] as const)("is noticed after a forge's %s has updated a branch of %s", async ([how, release]) => {
    const { workspace, fleet } = await start('git');
    let { pullRequest } = await propose(workspace, resize);
    if (release === '0.1.0') {
      const [tree, parent] = ['^{tree}', '^'].map((suffix) => fleet.git('rev-parse', pullRequest.headCommit + suffix));
      const commit = fleet.commitTree(tree, [parent], `Resize\n\nButler-Tree: ${tree}`);
      pullRequest = { ...pullRequest, headCommit: fleet.push(pullRequest.branch, commit) };
      expect(await fleet.gate(commit)).toBe('');
    }
    await fleet.land(grown);

    expect(await fleet.gate(await fleet.updateBranch(pullRequest, how))).toContain('20 machines replaced');
    const stopped = await merge(workspace, pullRequest.id);
    expect(stopped.status).toBe('needs-another-look');
    const refreshed = await refresh(await workspace.connect(), stopped.pullRequest);
    expect(await fleet.gate(refreshed.pullRequest.headCommit)).toBe('');
  });

  it('is not mistaken for a branch that was updated to no effect, but is seen in an added commit', async () => {
    const { workspace, fleet } = await start('git');
    const { pullRequest } = await propose(workspace, resize);
    await fleet.land({ 'fleet/teams/web/green.yaml': sized('green', 2, 1) });
    const updated = await fleet.updateBranch(pullRequest, 'merge');
    expect(await fleet.gate(updated)).toBe('');

    const more = await fleet.commit({ 'fleet/teams/web/green.yaml': sized('green', 2, 0) }, updated);
    expect(await fleet.gate(fleet.push(pullRequest.branch, more))).toContain('web/green');
    expect(await merge(workspace, pullRequest.id)).toMatchObject({ status: 'needs-another-look' });
  });

  it('is not let through by a record that claims more than the diff shows', async () => {
    const { workspace, fleet } = await start('git');
    const { branch, headCommit } = (await propose(workspace, resize)).pullRequest;
    const forged = fleet.git('log', '-1', '--format=%B', headCommit).replace(/(?<=Effects: .*)\*2\b/g, '*99');
    expect(forged).toContain('*99');
    const head = fleet.push(branch, fleet.commitTree(`${headCommit}^{tree}`, [`${headCommit}^`], forged));
    await fleet.land(grown);

    expect(await fleet.gate(head)).toMatch(GREW);
    expect(await merge(workspace, branch)).toMatchObject({ status: 'needs-another-look' });
  });
});

describe.for(['github', 'gitlab'] as const)('consent on %s', (forge) => {
  const approve = (pull) => (pull.approvals ??= []).push({ login: 'ann', commit: pull.headCommit });
  const consentOf = ({ approvals, autoMerge }) => [approvals.some(({ isDismissed }) => !isDismissed), autoMerge];

  it('outlasts a refresh to the same effects, and ends with one to others, or with another command', async () => {
    const { workspace, fleet, server } = await start(forge);
    await propose(workspace, resize);
    const [pull] = server.pullRequests;
    approve(Object.assign(pull, { autoMerge: true }));

    await fleet.land({ 'fleet/teams/web/green.yaml': sized('green', 2, 1) });
    const connection = await workspace.connect();
    expect(await refresh(connection, (await connection.forge.list())[0])).toMatchObject({ status: 'refreshed' });
    expect(consentOf(pull)).toEqual([true, true]);

    await fleet.land(grown);
    expect(await merge(workspace, '1', { autoMerge: true })).toMatchObject({ status: 'needs-another-look' });
    await refresh(await workspace.connect(), (await connection.forge.list())[0]);
    expect(consentOf(pull)).toEqual([false, false]);
    expect(pull).toMatchObject({ state: 'open', body: expect.stringContaining('20 machines replaced') });

    approve(Object.assign(pull, { autoMerge: true }));
    await propose(workspace, scaleCluster({ name: 'blue', cpu: 8 }));
    expect(consentOf(pull)).toEqual([false, false]);
  });

  const withValues = (image: string) => ({
    'fleet/teams/web/grafana.yaml': resource('TenantAddon', 'grafana', {
      clusterRef: { name: 'blue' },
      addon: 'grafana',
      values: { image },
    }),
  });

  it('ends when a command or a hand changes a value that no plan shows, and not when the base moves', async () => {
    const { workspace, fleet, server } = await start(forge);
    const gate = (head: string) => fleet.gate(head, { pr: '1', comment: true });
    await propose(workspace, writing(withValues('reviewed')));
    const [pull] = server.pullRequests;
    approve(Object.assign(pull, { autoMerge: true }));
    expect([await gate(pull.headCommit), consentOf(pull)]).toEqual(['', [true, true]]);

    await fleet.land({ [FILE]: [sized('blue', 1, 3)] });
    const same = (await propose(workspace, writing(withValues('reviewed')))).pullRequest;
    expect([await gate(same.headCommit), consentOf(pull)]).toEqual(['', [true, true]]);

    const { branch, headCommit } = (await propose(workspace, writing(withValues('other')))).pullRequest;
    expect(consentOf(pull)).toEqual([false, false]);

    await gate(headCommit);
    approve(Object.assign(pull, { autoMerge: true }));
    await gate(fleet.push(branch, await fleet.commit(withValues('a third'), headCommit)));
    expect(consentOf(pull)).toEqual([false, false]);
  });

  it('ends when a pull request that had no plan gets one', async () => {
    const { workspace, fleet, server } = await start(forge);
    const headCommit = fleet.push('mine', await fleet.commit({ 'NOTES.md': 'Harmless\n' }));
    await (await workspace.connect()).forge.ensure({ branch: 'mine', headCommit, title: 'Notes', body: '' });
    const [pull] = server.pullRequests;
    await fleet.gate(headCommit, { pr: '1', comment: true });
    approve(Object.assign(pull, { autoMerge: true }));

    const deletion = await fleet.commit({ [FILE]: [sized('blue', 1, 2, { state: 'Deleted' })] }, headCommit);
    await fleet.gate(fleet.push('mine', deletion), { pr: '1', comment: true });
    expect(consentOf(pull)).toEqual([false, false]);
  });

  it("ends when a fork's commit claims to be a command's", async () => {
    const { workspace, fleet, server } = await start(forge);
    const { headCommit } = (await propose(workspace, resize)).pullRequest;
    const pull = Object.assign(server.pullRequests[0], { fromFork: true, autoMerge: true });
    await fleet.gate(headCommit, { pr: '1', comment: true });
    expect(pull.autoMerge).toBe(false);
  });

  // GitLab does not say which commit was approved.
  if (forge === 'github')
    it("ends though the gate's comment has been edited to vouch for the new plan", async () => {
      const { workspace, fleet, server } = await start(forge);
      const push = async (replicas: number) =>
        fleet.push('mine', await fleet.commit({ [FILE]: [sized('blue', 1, replicas)] }));
      const approved = await push(3);
      await (await workspace.connect()).forge.ensure({ branch: 'mine', headCommit: approved, title: 'Grow', body: '' });
      const head = await push(9);
      await fleet.gate(head, { pr: '1', comment: true });
      const pull = Object.assign(server.pullRequests[0], {
        autoMerge: true,
        approvals: [{ login: 'ann', commit: approved }],
      });
      await fleet.gate(head, { pr: '1', comment: true });
      expect(consentOf(pull)).toEqual([false, false]);
    });

  it("ends when the gate finds that somebody's own pull request has grown, or else the gate refuses", async () => {
    const { workspace, fleet, server } = await start(forge);
    const edited = sized('blue', 1, 2);
    edited.spec.machinePools[0].cpu = 4;
    const draft = { branch: 'mine', headCommit: fleet.push('mine', await fleet.commit({ [FILE]: [edited] })) };
    await (await workspace.connect()).forge.ensure({ ...draft, title: 'Resize', body: '' });
    const [pull] = server.pullRequests;
    const gate = (head: string) => fleet.gate(head, { pr: '1', comment: true });
    await gate(draft.headCommit);
    approve(Object.assign(pull, { autoMerge: true }));
    expect(await gate(draft.headCommit)).toBe('');
    expect(consentOf(pull)).toEqual([true, true]);

    await fleet.land(grown);
    const updated = await fleet.updateBranch(draft, 'rebase');
    server.settings.mayDismiss = false;
    for (const run of [1, 2])
      expect([run, await gate(updated)]).toEqual([run, expect.stringContaining('approval of ann')]);
    server.settings.mayDismiss = true;
    expect(await gate(updated)).toBe('');
    expect(consentOf(pull)).toEqual([false, false]);
    expect(server.comments).toMatchObject([{ body: expect.stringContaining('20 machines replaced') }]);

    approve(pull);
    expect([await gate(updated), consentOf(pull)[0]]).toEqual(['', true]);
  });
});

it('says what a command loses of the earlier proposal before it pushes, and in a dry run', async () => {
  const { workspace, notices, refusePushes } = await start('git');
  const grafana = resource('TenantAddon', 'grafana', { clusterRef: { name: 'blue' }, addon: 'grafana' });
  const expiresAt = '2999-01-01T00:00:00Z';
  await propose(workspace, writing({ [FILE]: [sized('blue', 1, 3, { expiresAt }), grafana] }));
  const again = writing({ [FILE]: [sized('blue', 1, 3, { deletionProtection: true })] });
  const lost = `loses from it: spec.expiresAt: "${expiresAt}" of TenantCluster web/blue; TenantAddon web/grafana`;

  const { change } = await propose(workspace, again, { dryRun: true });
  expect(change.diagnostics.at(-1)).toMatchObject({ severity: 'warning', message: expect.stringContaining(lost) });
  refusePushes();
  await expect(propose(workspace, again)).rejects.toThrow('push was refused');
  expect(notices).toEqual([`This replaces your open proposal butler/prod/edit, and ${lost}`]);
});
