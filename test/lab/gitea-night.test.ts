// Gitea has no runner here, so the test runs the gate's jobs in this process.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { findPullRequest } from '../../gitops/proposals/find.js';
import { refresh } from '../../gitops/proposals/refresh.js';
import { planOf } from '../../gitops/proposals/seen.js';
import { Workspace } from '../../gitops/workspace.js';
import { cluster, toText } from '../support/fleet.js';
import { failureOf } from '../support/forges/contract.js';
import { scratchFolder } from '../support/forges/contributor.js';
import { git } from '../support/forges/git.js';
import { nightContract, nightFleet } from '../support/forges/night-contract.js';
import { addTeam, environmentOf, foundFleet, merge, propose } from '../support/forges/proposal-contract.js';
import { describeLab, eventually, type Gitea, startGitea } from '../support/lab/index.js';
import { protectAtOnce } from '../support/forges/protect.js';

const PEOPLE = ['paula', 'ann', 'oli', 'vic', 'abe', 'approver'];

describeLab('a night on Gitea', suite, { needsUpstreamCrds: false });

function suite() {
  let gitea: Gitea;
  const tokens: Record<string, string> = {};
  let repositories = 0;

  beforeAll(async () => {
    gitea = await startGitea();
    for (const name of ['alice', ...PEOPLE]) tokens[name] = await gitea.createUser(name);
  });

  async function newFleet(files: object) {
    const name = `fleet-${++repositories}`;
    const { url, pushUrl } = await gitea.createRepository('alice', name);
    const alice = await foundFleet({ forge: 'gitea', remote: pushUrl }, { GITEA_TOKEN: tokens.alice }, files as any);
    const api = (method: string, path: string, body?: object, as = 'alice') =>
      gitea.api(method, `/repos/alice/${name}/${path}`, body, tokens[as]);
    for (const login of PEOPLE) await api('PUT', `collaborators/${login}`, { permission: 'write' });
    const checkouts: Record<string, Workspace> = { alice };
    function clone(login: string) {
      const root = scratchFolder();
      git(root, ['clone', url.replace('//', `//${login}:${tokens[login]}@`), '.']);
      return new Workspace(root, { cwd: root, env: environmentOf(login, { GITEA_TOKEN: tokens[login] }), notify() {} });
    }
    return { name, api, as: (login: string) => (checkouts[login] ??= clone(login)) };
  }

  nightContract(async (files) => {
    const { api, as } = await newFleet(files);
    const { protection } = await protectAtOnce(as('alice'));
    return {
      as,
      hasStatus: false,
      async finishJobs({ headCommit }, exitCode) {
        const [gate, synth] = protection.checks;
        await api('POST', `statuses/${headCommit}`, { context: gate, state: exitCode ? 'failure' : 'success' });
        await api('POST', `statuses/${headCommit}`, { context: synth, state: 'success' });
      },
      approve: ({ id, headCommit }, login) =>
        api('POST', `pulls/${id}/reviews`, { event: 'APPROVED', commit_id: headCommit }, login),
      protection: async () => ({ ...(await api('GET', 'branch_protections/main')).body, updated_at: undefined }),
    };
  });

  it('merges nothing if the token of a platform admin may not lift the reviews', async () => {
    const { api, as } = await newFleet(nightFleet());
    await protectAtOnce(as('alice'));
    await propose(as('paula'), addTeam('web'));
    expect(await failureOf(merge(as('paula'), '1', { emergency: 'Now' }))).toMatch(
      /could not be lifted[^]*administrators/,
    );
    expect((await api('GET', 'pulls/1')).body.merged).toBe(false);
  });

  it("shows, renders and merges somebody's own pull request, and leaves its text and its branch alone", async () => {
    const { api, as } = await newFleet(nightFleet());
    const { root } = as('oli');
    const grown = cluster('shop', { machinePools: [{ name: 'default', replicas: 4 }] }, { namespace: 'a' });
    writeFileSync(join(root, 'fleet/teams/a/shop.yaml'), toText(grown));
    git(root, ['commit', '--all', '--message=Grow']);
    git(root, ['push', 'origin', 'HEAD:refs/heads/grow']);
    const own = git(root, ['rev-parse', 'HEAD']);
    await eventually(async () =>
      expect(
        (await api('POST', 'pulls', { head: 'grow', base: 'main', title: 'Grow', body: 'Mine' }, 'oli')).status,
      ).toBe(201),
    );

    const connection = await as('ann').connect();
    const found = await findPullRequest(connection, '1');
    expect((await planOf(connection, found)).plan.totals.machinesAdded).toBe(1);
    expect(await merge(as('ann'), '1')).toMatchObject({ status: 'refused' });
    const { pullRequest } = await refresh(connection, found);
    expect(git(as('ann').root, ['rev-parse', `${pullRequest.headCommit}^`])).toBe(own);
    await eventually(async () =>
      expect((await api('GET', 'pulls/1')).body).toMatchObject({ body: 'Mine', head: { sha: pullRequest.headCommit } }),
    );
    expect(await merge(as('ann'), '1')).toMatchObject({ status: 'merged' });
    expect((await api('GET', 'branches/grow')).status).toBe(200);
  });

  it("shows a fork's pull request, and pushes to no branch of the same name", async () => {
    const { name, api, as } = await newFleet(nightFleet());
    await eventually(async () => expect((await api('POST', 'forks', {}, 'abe')).status).toBe(202));
    const file = { content: btoa('A note'), message: 'Add a note' };
    await gitea.api('POST', `/repos/abe/${name}/contents/fleet/teams/ab/notes.md`, file, tokens.abe);
    await api('POST', 'pulls', { head: 'abe:main', base: 'main', title: 'Add a note' }, 'abe');

    const connection = await as('alice').connect();
    const found = await findPullRequest(connection, '1');
    expect((await planOf(connection, found)).plan.changes).toEqual([]);
    expect(await failureOf(refresh(connection, found))).toMatch(/comes from a fork/);
    await connection.forge.close(found);
    expect((await api('GET', 'branches/main')).body.commit.id).toBe(connection.base.commit);
  });
}
