import { setTimeout } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { openGitea } from '../../gitops/forges/gitea.js';
import { blog, failureOf, shop } from '../support/forges/contract.js';
import { Contributor } from '../support/forges/contributor.js';
import { startGiteaProxy } from '../support/forges/gitea-proxy.js';
import { hostedForgeContract } from '../support/forges/hosted-contract.js';
import { hostedFixture } from '../support/forges/hosted-fixture.js';
import { describeLab, eventually, type Gitea, startGitea } from '../support/lab/index.js';

describeLab('the Gitea forge', suite, { needsUpstreamCrds: false });

function suite() {
  let gitea: Gitea;
  let token: string;
  let bob: string;
  let repositories = 0;

  beforeAll(async () => {
    gitea = await startGitea({ queue: 'immediate' });
    [token, bob] = await Promise.all([gitea.createUser('alice'), gitea.createUser('bob')]);
  });

  async function setUp() {
    const name = `fleet-${++repositories}`;
    const path = `/repos/alice/${name}`;
    const { url, pushUrl } = await gitea.createRepository('alice', name);
    gitea.skipPushChecks('alice', name);
    const contributor = new Contributor(pushUrl);
    const fixture = await hostedFixture({
      openForge: openGitea,
      server: await startGiteaProxy(gitea.url),
      contributor,
      remoteUrl: url,
      tokenVariable: 'GITEA_TOKEN',
      token,
      discussion: {
        read: async () => (await gitea.api('GET', `${path}/issues/1/comments`)).body.map(({ body }) => body),
        add: (body) => gitea.api('POST', `${path}/issues/1/comments`, { body }, bob),
      },
      // Gitea's background work takes real time. The minute-long waits are for rate limits, which only the proxy has.
      pause: (milliseconds) => setTimeout(milliseconds < 60_000 ? milliseconds / 4 : 0),
    });
    return { ...fixture, name, path };
  }

  hostedForgeContract(setUp);

  it('finds the API from the clone URL alone', async () => {
    const { open } = await setUp();

    expect(await (await open({ apiUrl: undefined })).login()).toBe('alice');
  });

  it('lists no pull requests of a repository that Gitea takes to be empty', async () => {
    const { open } = await setUp();
    const { url } = await gitea.createRepository('alice', 'just-made');

    expect((await gitea.api('GET', '/repos/alice/just-made/pulls')).status).toBe(404);
    expect(await (await open({ remoteUrl: url })).list()).toEqual([]);
    expect(await failureOf((await open({ remoteUrl: url.replace('just-made', 'absent') })).list())).toContain(
      'did not find alice/absent',
    );
  });

  it('proposes while Gitea catches up with the first push', async () => {
    const { forge, contributor, server } = await setUp();
    server.faults.refuse('list', 404, 'not found');
    server.faults.refuse('create', 404, 'not found');

    const proposal = await forge.ensure(contributor.push(shop));

    server.faults.refuse('list', 404, 'not found');
    expect(await forge.list()).toEqual([proposal]);
  });

  it('says so when the repository has pull requests switched off', async () => {
    const { forge, path } = await setUp();
    await gitea.api('PATCH', path, { has_pull_requests: false });

    expect(await failureOf(forge.list())).toMatch(/takes no pull requests[^]*enable them/);
  });

  it('works with a token that has only the scopes that its messages ask for', async () => {
    const { open, contributor } = await setUp();
    const issued = await fetch(`${gitea.url}/api/v1/users/alice/tokens`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa(`alice:${gitea.password}`)}`, 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'narrow', scopes: ['write:repository', 'read:user'] }),
    });
    const forge = await open({ env: { GITEA_TOKEN: ((await issued.json()) as { sha1: string }).sha1 } });

    await forge.merge(await forge.ensure(contributor.push(shop)));
    await forge.close(await forge.ensure(contributor.push(blog)));

    expect(await forge.login()).toBe('alice');
    expect(await forge.list()).toEqual([]);
  });

  it('uses another merge style when squashing is off', async () => {
    const { forge, contributor, path } = await setUp();
    const settings = { has_pull_requests: true, allow_squash_merge: false };
    expect((await gitea.api('PATCH', path, settings)).body).toMatchObject(settings);

    await forge.merge(await forge.ensure(contributor.push(shop, { files: { 'shop.yaml': 'workers: 5' } })));

    expect(contributor.filesOnMain()).toMatchObject({ 'shop.yaml': 'workers: 5' });
  });

  it('says what branch protection wants', async () => {
    const { forge, contributor, path } = await setUp();
    await gitea.api('POST', `${path}/branch_protections`, { rule_name: 'main', required_approvals: 1 });
    const pullRequest = await forge.ensure(contributor.push(shop));

    expect(await failureOf(forge.merge(pullRequest))).toMatch(/enough approvals/i);
    expect(await forge.list()).toEqual([pullRequest]);
  });

  it('leaves a merge waiting only under rules that it can read, and that hold it to its plan', async () => {
    const { forge, open, contributor, path } = await setUp();
    await gitea.api('PUT', `${path}/collaborators/bob`, { permission: 'write' });
    const member = (await open({ env: { GITEA_TOKEN: bob } })).services!;
    const pullRequest = await forge.ensure(contributor.push(shop));
    const refusal = (services = forge.services!) => failureOf(services.autoMerge(pullRequest));
    const change = (rules: object) => gitea.api('PATCH', `${path}/branch_protections/m*`, rules);

    await gitea.api('POST', `${path}/branch_protections`, { rule_name: 'm*', required_approvals: 1 });
    expect(await refusal(member)).toMatch(/does not require the gate[^]*butlerctl pr merge 1[^]*repo protect/);
    await change({ enable_status_check: true, status_check_contexts: ['butler/prod'] });
    expect(await refusal()).toContain('does not require an up-to-date branch');
    await change({ block_on_outdated_branch: true, enable_push: true, enable_force_push: true });
    expect(await refusal()).toContain('does not refuse force pushes');
    await change({ enable_force_push: false });
    expect(await refusal(member)).toMatch(/may not read[^]*butlerctl pr merge 1/);
    expect(await forge.services!.cancelAutoMerge('1')).toBe(false);

    await forge.services!.autoMerge(pullRequest);
    expect(await forge.services!.cancelAutoMerge('1')).toBe(true);
  });

  it("does not take a fork's branch of the same name for its own", async () => {
    const { forge, contributor, name, path } = await setUp();
    await gitea.api('POST', `${path}/forks`, {}, bob);
    new Contributor(`${gitea.url.replace('//', `//bob:${bob}@`)}/bob/${name}.git`).push(shop);
    const fromFork = { head: `bob:${shop}`, base: 'main', title: 'From a fork' };
    await eventually(async () => expect((await gitea.api('POST', `${path}/pulls`, fromFork, bob)).status).toBe(201));

    expect(await forge.list()).toEqual([]);
    expect(await forge.ensure(contributor.push(shop))).toMatchObject({ id: '2', author: 'alice' });
  });
}
