// The test plays Gitea's runner: it runs the gate in this process, and reports how the jobs have ended.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { protectBase } from '../../gitops/ci/protect.js';
import { runGate } from '../../gitops/ci/run-gate.js';
import { hasErrors } from '../../gitops/diagnostic.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { deleteUser } from '../../gitops/operations/users.js';
import { staleFiles } from '../../gitops/render/synth.js';
import { Workspace } from '../../gitops/workspace.js';
import { scratch } from '../support/cli.js';
import { newSigningKey } from '../support/console/fleet.js';
import { BusyFleet, sized } from '../support/forges/busy-fleet.js';
import { failureOf } from '../support/forges/contract.js';
import { Contributor, scratchFolder } from '../support/forges/contributor.js';
import { git } from '../support/forges/git.js';
import { startGiteaProxy } from '../support/forges/gitea-proxy.js';
import { harvesterProvider, resource } from '../support/fleet.js';
import { twoTeams } from '../support/forges/people.js';
import { environmentOf, foundFleet, merge, proposalContract, propose } from '../support/forges/proposal-contract.js';
import { describeLab, eventually, type Gitea, startGitea } from '../support/lab/index.js';
import { protectAtOnce } from '../support/forges/protect.js';

describeLab('a fleet on Gitea', suite, { needsUpstreamCrds: false });

function suite() {
  let gitea: Gitea;
  const tokens: Record<string, string> = {};
  let repositories = 0;

  beforeAll(async () => {
    gitea = await startGitea({ actions: true });
    for (const name of ['alice', 'paula', 'ann', 'oli', 'vic', 'abe']) tokens[name] = await gitea.createUser(name);
  });

  async function newFleet(files = {}, request = {}) {
    const name = `fleet-${++repositories}`;
    const { url, pushUrl } = await gitea.createRepository('alice', name);
    const workspace = await foundFleet(
      { forge: 'gitea', remote: pushUrl, ...request },
      { GITEA_TOKEN: tokens.alice },
      files,
    );
    const api = (method: string, path: string, body?: object, as = 'alice') =>
      gitea.api(method, `/repos/alice/${name}/${path}`, body, tokens[as]);
    return { name, url, pushUrl, workspace, api };
  }

  async function protectedFleet(more = {}) {
    const fleet = await newFleet({ ...twoTeams(), ...more });
    for (const name of ['paula', 'ann', 'oli', 'vic', 'abe'])
      await fleet.api('PUT', `collaborators/${name}`, { permission: 'write' });
    const { protection } = await protectAtOnce(fleet.workspace);
    const clone = scratchFolder();
    git(clone, ['clone', fleet.url.replace('//', `//oli:${tokens.oli}@`), '.']);
    const oli = new Workspace(clone, {
      cwd: clone,
      env: environmentOf('oli', { GITEA_TOKEN: tokens.oli }),
      notify() {},
    });
    const finishJobs = async ({ headCommit }, exitCode = 0) => {
      const [gate, synth] = protection.checks;
      await fleet.api('POST', `statuses/${headCommit}`, { context: gate, state: exitCode ? 'failure' : 'success' });
      await fleet.api('POST', `statuses/${headCommit}`, { context: synth, state: 'success' });
    };
    const approve = ({ id, headCommit }, as: string) =>
      fleet.api('POST', `pulls/${id}/reviews`, { event: 'APPROVED', commit_id: headCommit }, as);
    return { ...fleet, protection, oli, finishJobs, approve };
  }

  const create = (name: string, spec = {}) => createCluster({ name, namespace: 'a', spec });

  describe('proposals', () =>
    proposalContract(async () => {
      const proxy = await startGiteaProxy(gitea.url);
      onTestFinished(proxy.stop);
      const { workspace, api } = await newFleet({}, { forgeApiUrl: proxy.apiUrl });
      const refusePushes = () => api('POST', 'branch_protections', { rule_name: 'butler/**' });
      return { workspace, faults: proxy.faults, refusePushes };
    }));

  it("asks the team's owners, and merges only what has passed the gate and has an owner's fresh approval", async () => {
    const { workspace, oli, api, pushUrl, protection, finishJobs, approve } = await protectedFleet();
    expect(() => new Contributor(pushUrl).push('main')).toThrow(/protected branch/);
    async function runJobs(pullRequest) {
      // Gitea has read both workflows, and calls the jobs what the protection calls them.
      await eventually(async () => {
        const queued = (await api('GET', `commits/${pullRequest.headCommit}/statuses`)).body.map(
          ({ context }) => context,
        );
        expect(queued).toEqual(expect.arrayContaining([...protection.checks]));
      });
      await workspace.connect();
      const request = {
        base: 'origin/main',
        head: pullRequest.headCommit,
        pr: pullRequest.id,
        comment: true,
      };
      const code = await runGate(workspace, request, {
        args: [],
        print: async ({ diagnostics }) => Number(hasErrors(diagnostics)),
      });
      await finishJobs(pullRequest, code);
      return code;
    }

    const { pullRequest: first } = await propose(oli, create('shop'));
    const requested = (await api('GET', 'pulls/1')).body.requested_reviewers.map(({ login }) => login);
    expect(requested.sort()).toEqual(['alice', 'ann', 'paula']);
    await approve(first, 'ann');
    expect(await failureOf(merge(oli, '1'))).toMatch(/status checks/i);
    expect(await runJobs(first)).toBe(0);

    const { pullRequest: second } = await propose(
      oli,
      create('shop', { machinePools: [{ name: 'default', replicas: 7 }] }),
    );
    expect(await runJobs(second)).toBe(1);
    expect((await api('GET', 'issues/1/comments')).body).toMatchObject([{ body: expect.stringMatching(/7 added/) }]);
    await approve(second, 'vic');
    expect(await failureOf(merge(oli, '1'))).toMatch(/enough approvals/i);

    await approve(second, 'ann');
    expect(await runJobs(second)).toBe(0);
    expect(await merge(oli, '1')).toMatchObject({ status: 'merged' });
    expect(await protectBase(await workspace.connect())).toMatchObject({ protection, proposal: undefined });
  });

  it("does not let whoever pushed last to another's pull request be its only approver", async () => {
    const { url, workspace, oli, api, approve } = await protectedFleet();
    const { pullRequest } = await propose(oli, create('shop'));
    git(oli.root, ['checkout', '--detach', pullRequest.headCommit]);
    writeFileSync(join(oli.root, 'fleet/teams/a/notes.md'), 'Mine');
    git(oli.root, ['add', '--all']);
    git(oli.root, ['commit', '--message=Add notes']);
    git(oli.root, ['push', url.replace('//', `//ann:${tokens.ann}@`), `HEAD:${pullRequest.branch}`]);
    const headCommit = git(oli.root, ['rev-parse', 'HEAD']).trim();
    await eventually(async () =>
      expect((await api('GET', 'issues/1/timeline')).body.map(({ user }) => user.login)).toContain('ann'),
    );
    await workspace.connect();
    async function verdict() {
      const request = { base: 'origin/main', head: headCommit, pr: '1', status: true };
      await runGate(workspace, request, { args: [], print: async () => 0 });
      const { statuses } = (await api('GET', `commits/${headCommit}/status`)).body;
      return statuses.find(({ context }) => context === 'butler/prod').status;
    }

    await approve({ id: '1', headCommit }, 'ann');
    expect(await verdict()).toBe('failure');
    await approve({ id: '1', headCommit }, 'paula');
    expect(await verdict()).toBe('success');
  });

  it("does not count a deleted user's approval, though Gitea still does", async () => {
    const shop = { 'fleet/teams/a/shop.yaml': sized('shop', 16, 2, {}, 'a') };
    const { workspace, oli, api, finishJobs, approve } = await protectedFleet(shop);
    const fleet = new BusyFleet(workspace);
    async function gate({ id, headCommit }) {
      await eventually(async () =>
        expect((await api('GET', `commits/${headCommit}/statuses`)).body.length).toBeGreaterThan(1),
      );
      const faults = await fleet.gate(headCommit, { pr: id });
      await finishJobs({ headCommit }, Number(!!faults));
      return faults;
    }
    const press = async ({ id }) => (await api('POST', `pulls/${id}/merge`, { Do: 'squash' })).body?.message;

    const { pullRequest: leaving } = await propose(workspace, deleteUser('ann'));
    await approve(leaving, 'paula');
    expect(await gate(leaving)).toBe('');
    expect(await merge(workspace, leaving.id)).toMatchObject({ status: 'merged' });

    const { pullRequest } = await propose(oli, deleteCluster({ name: 'shop' }));
    expect(await gate(pullRequest)).toContain('enough approvals');
    const runs = async () => (await api('GET', 'actions/runs')).body.total_count;
    const runsBefore = await runs();
    expect((await approve(pullRequest, 'ann')).body).toMatchObject({ official: true });
    await eventually(async () => expect(await press(pullRequest)).toMatch(/status checks/i));
    // The review has queued the gate again.
    await eventually(async () => expect(await runs()).toBeGreaterThan(runsBefore));
    await approve(pullRequest, 'abe');
    expect(await gate(pullRequest)).toMatch(/ann is disabled.*abe could not/);
    expect(await failureOf(merge(oli, pullRequest.id))).toContain('ann is disabled');

    await approve(pullRequest, 'paula');
    expect(await gate(pullRequest)).toBe('');
    expect(await merge(oli, pullRequest.id)).toMatchObject({ status: 'merged' });
  });

  it('does not count the approval of the person who asked the console, though Gitea does', async () => {
    const { key, publicKey } = newSigningKey();
    const console = { forgeLogin: 'console', signingKeys: [publicKey] };
    const { workspace, url, api, approve } = await protectedFleet({
      'fleet/platform/config.yaml': resource('ButlerConfig', 'butler', { console }),
      'fleet/teams/a/shop.yaml': sized('shop', 16, 2, {}, 'a'),
    });
    const [token, clone] = [await gitea.createUser('console'), scratchFolder()];
    await api('PUT', 'collaborators/console', { permission: 'write' });
    git(clone, ['clone', url.replace('//', `//console:${token}@`), '.']);
    const env = environmentOf('console', { GITEA_TOKEN: token });
    const { pullRequest } = await propose(
      new Workspace(clone, { cwd: clone, env, notify() {} }),
      deleteCluster({ name: 'shop' }),
      { requester: { identity: { email: 'ann@example.com', groups: [] }, name: 'Ann', fleet: 'prod', key } },
    );
    const gate = () => new BusyFleet(workspace).gate(pullRequest.headCommit, { pr: pullRequest.id, status: true });

    expect((await approve(pullRequest, 'ann')).body).toMatchObject({ official: true });
    expect(await gate()).toContain('ann asked the console for it');
    expect(await failureOf(merge(workspace, pullRequest.id))).toContain('ann asked the console for it');
    await approve(pullRequest, 'oli');
    expect(await gate()).toBe('');
  });

  it.for(['alice', 'oli'])('ends approvals and auto-merge when a refresh by %s changes the effects', async (login) => {
    const shop = (replicas: number) => ({ 'fleet/teams/a/shop.yaml': sized('shop', 16, replicas, {}, 'a') });
    const { name, url, workspace, api } = await newFleet({ ...twoTeams(), ...shop(2) });
    gitea.skipPushChecks('alice', name);
    for (const each of ['ann', 'oli']) await api('PUT', `collaborators/${each}`, { permission: 'write' });
    // By these rules, Gitea itself keeps an approval through any push.
    const rules = {
      enable_push: true,
      required_approvals: 1,
      enable_status_check: true,
      status_check_contexts: ['butler/prod'],
      block_on_outdated_branch: true,
    };
    await api('POST', 'branch_protections', { rule_name: 'main', ...rules });
    const clone = scratchFolder();
    git(clone, ['clone', url.replace('//', `//${login}:${tokens[login]}@`), '.']);
    const env = environmentOf(login, { GITEA_TOKEN: tokens[login] });
    const user = new Workspace(clone, { cwd: clone, env, notify() {} });
    const approve = ({ headCommit }) =>
      api('POST', 'pulls/1/reviews', { event: 'APPROVED', commit_id: headCommit }, 'ann');

    const proposed = await propose(user, scaleCluster({ name: 'shop', cpu: 4 }));
    expect(await merge(workspace, '1', { autoMerge: true })).toMatchObject({ status: 'auto-merge' });
    await approve(proposed.pullRequest);
    await new BusyFleet(workspace).land(shop(20));
    const { status, pullRequest } = await merge(user, '1', { confirm: () => true });
    expect(status).toBe('waiting');

    expect((await api('DELETE', 'pulls/1/merge')).status).toBe(404);
    await api('POST', `statuses/${pullRequest.headCommit}`, { context: 'butler/prod', state: 'success' });
    await eventually(async () => expect((await api('GET', 'pulls/1')).body.head.sha).toBe(pullRequest.headCommit));
    expect(await failureOf(merge(user, '1'))).toMatch(/enough approvals/i);
    await approve(pullRequest);
    // Gitea takes a while to notice that the branch is no longer behind.
    await eventually(async () => expect(await merge(user, '1')).toMatchObject({ status: 'merged' }));
  });

  it("holds Gitea's own buttons to the plan that was approved", async () => {
    const shop = (replicas: number) => ({ 'fleet/teams/a/shop.yaml': sized('shop', 16, replicas, {}, 'a') });
    const { name, workspace, api } = await newFleet({ ...twoTeams(), ...shop(2) });
    gitea.skipPushChecks('alice', name);
    await api('PUT', 'collaborators/ann', { permission: 'write' });
    const checks = {
      enable_status_check: true,
      status_check_contexts: ['butler/prod'],
      block_on_outdated_branch: true,
    };
    await api('POST', 'branch_protections', { rule_name: 'main', enable_push: true, required_approvals: 1, ...checks });
    const fleet = new BusyFleet(workspace);
    const { pullRequest: proposal } = await propose(workspace, scaleCluster({ name: 'shop', cpu: 4 }));
    fleet.push('mine', fleet.commitTree(`${proposal.headCommit}^{tree}`, [`${proposal.headCommit}^`]));
    await eventually(async () =>
      expect((await api('POST', 'pulls', { head: 'mine', base: 'main', title: 'Resize' })).status).toBe(201),
    );
    const headOf = async (pr: string) => (await api('GET', `pulls/${pr}`)).body.head.sha;
    async function gate(pr: string) {
      fleet.git('fetch', 'origin');
      return fleet.gate(await headOf(pr), { pr, comment: true, status: true });
    }
    async function press(pr: string) {
      // Gitea looks for conflicts only once somebody views the pull request.
      await api('GET', `pulls/${pr}`);
      return (await api('POST', `pulls/${pr}/merge`, { Do: 'squash' })).body?.message;
    }
    for (const pr of ['1', '2']) {
      expect(await gate(pr)).toBe('');
      await api('POST', `pulls/${pr}/reviews`, { event: 'APPROVED', commit_id: await headOf(pr) }, 'ann');
    }
    const scaled = await fleet.land(shop(20));

    const verdicts: string[] = [];
    for (const pr of ['1', '2']) {
      const old = await headOf(pr);
      await eventually(async () => expect((await api('POST', `pulls/${pr}/update`)).status).toBe(200));
      await eventually(async () => expect(await headOf(pr)).not.toBe(old));
      verdicts.push(
        await eventually(async () => {
          const verdict = await gate(pr);
          expect(verdict).not.toContain('who pushed');
          return verdict;
        }),
      );
    }

    expect(verdicts).toEqual([expect.stringContaining('20 machines replaced'), '']);
    await eventually(async () => expect(await press('1')).toMatch(/status checks/i));
    await eventually(async () => expect(await press('2')).toMatch(/status checks|enough approvals/i));
    const reviews = (await api('GET', 'pulls/2/reviews')).body;
    expect(reviews.filter(({ state }) => state === 'APPROVED')).toMatchObject([{ dismissed: true }]);
    expect((await fleet.base()).commit).toBe(scaled);
  });

  it('judges each change by the role that `check --author` finds on the base', async () => {
    const { workspace } = await protectedFleet();
    const cli = scratch();
    Object.assign(cli, { cwd: workspace.root, env: workspace.environment.env });
    const found = {};
    for (const line of [
      'butlerctl cluster create shop --namespace a',
      'butleradm team add-member a --email abe@example.com',
      'butleradm team update a --max-clusters 9',
    ]) {
      const { branch } = (await cli.json(line)).pullRequest;
      const logins = ['abe', 'vic', 'oli', 'ann', 'paula'];
      const check = (login) =>
        cli.attempt(`butlerctl check --base origin/main --head origin/${branch} --author ${login}`);
      const results = await Promise.all(logins.map(check));
      found[line.split(' ').slice(1, 3).join(' ')] = logins.filter((_, index) => results[index].status === 0);
      for (const { status, stderr } of results) if (status !== 0) expect(stderr).toContain('may not');
    }
    expect(found).toEqual({
      'cluster create': ['oli', 'ann', 'paula'],
      'team add-member': ['ann', 'paula'],
      'team update': ['paula'],
    });
  });

  it('merges 20 clusters that were proposed from one base and one address pool, with no conflict', async () => {
    // A team may hold half of a shared pool.
    const platform = [harvesterProvider(), resource('NetworkPool', 'lab', { cidr: '198.18.0.0/23' })];
    const { name, workspace, oli, api, finishJobs, approve } = await protectedFleet({
      'fleet/platform/platform.yaml': platform,
    });
    gitea.skipPushChecks('alice', name);
    // A job that is queued late would put its status back to pending.
    await gitea.api('PATCH', `/repos/alice/${name}`, { has_actions: false });
    const pushes = await gitea.followPushes('alice', name);
    onTestFinished(pushes.stop);
    const { forge } = await workspace.connect();
    const proposals = [];
    for (let index = 0; index < 20; index++) proposals.push(await propose(oli, create(`shop-${index}`)));
    const rangesIn = ({ fleet }) => fleet.clusters.map(({ cluster }) => cluster.spec.networking.loadBalancerPool.start);
    const planned = proposals.flatMap(({ change }) => rangesIn(change.after));

    for (const proposal of proposals.reverse()) {
      const isFirst = proposal === proposals[0];
      const { pullRequest, status } = isFirst ? proposal : await merge(oli, proposal.pullRequest.id);
      expect(status).toBe(isFirst ? 'created' : 'waiting');
      await finishJobs(pullRequest);
      // Until Gitea has finished with a push, it may dismiss an approval that came after it.
      if (!isFirst)
        await eventually(() => expect(pushes.commits).toContain(pullRequest.headCommit), {
          interval: 20,
          logs: gitea.logs,
        });
      await approve(pullRequest, 'ann');
      await eventually(async () => expect((await api('GET', `pulls/${pullRequest.id}`)).body.mergeable).toBe(true));
      await forge.merge(pullRequest);
    }

    const { base } = await workspace.connect();
    const merged = loadFleet(await readSource(base));
    expect(hasErrors(merged.diagnostics)).toBe(false);
    expect(await staleFiles(merged.fleet, base)).toEqual([]);
    expect(new Set(planned).size).toBe(20);
    expect(rangesIn(merged).sort()).toEqual(planned.sort());
    expect(await forge.list()).toEqual([]);
  }, 900_000);
}
