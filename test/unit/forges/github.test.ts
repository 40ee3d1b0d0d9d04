import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openGitHub } from '../../../gitops/forges/github.js';
import { blog, failureOf, shop } from '../../support/forges/contract.js';
import { Contributor, emptyBareRepository, scratchFolder } from '../../support/forges/contributor.js';
import { git } from '../../support/forges/git.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { type GitHubSettings, startGitHub } from '../../support/forges/github.js';
import { hostedForgeContract } from '../../support/forges/hosted-contract.js';
import { discussionIn, hostedFixture } from '../../support/forges/hosted-fixture.js';

async function setUp(settings: Partial<GitHubSettings> = {}) {
  const bare = emptyBareRepository();
  const server = await startGitHub({ bare, ...settings });
  const access = {
    remoteUrl: bare,
    tokenVariable: 'GH_TOKEN',
    token: server.token,
    discussion: discussionIn(server.comments),
  };
  return hostedFixture({ openForge: openGitHub, server, contributor: new Contributor(bare), ...access });
}

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

hostedForgeContract(setUp);

it('adds a webhook for pushes once, which takes an administrator', async () => {
  const { forge, server } = await setUp({ isAdmin: false });
  const webhook = { url: 'https://flux.example.com/hook/1', secret: 'shared' };
  expect(await failureOf(forge.services!.ensureWebhook(webhook))).toContain('404');

  server.settings.isAdmin = true;
  expect([await forge.services!.ensureWebhook(webhook), await forge.services!.ensureWebhook(webhook)]).toEqual([
    true,
    false,
  ]);
  expect(server.settings.hooks).toEqual([{ events: ['push'], config: { ...webhook, content_type: 'json' } }]);
});

describe('tokens', () => {
  it('prefers GH_TOKEN, then GITHUB_TOKEN', async () => {
    const { open, token } = await setUp();

    expect(await (await open({ env: { GH_TOKEN: token, GITHUB_TOKEN: 'other' } })).login()).toBe('alice');
    expect(await (await open({ env: { GH_TOKEN: '', GITHUB_TOKEN: `${token}\n` } })).login()).toBe('alice');
  });

  it('asks gh for the token of the server that it will call', async () => {
    const { open, token, server } = await setUp();
    const PATH = scratchFolder();
    const script = `#!/bin/sh\n[ "$*" = "auth token --hostname ${new URL(server.apiUrl).host}" ] && echo ${token}\n`;
    writeFileSync(join(PATH, 'gh'), script, { mode: 0o755 });

    expect(await (await open({ env: { PATH } })).login()).toBe('alice');
  });

  it('names all three sources when none has a token', async () => {
    const { open } = await setUp();

    expect(await failureOf(open({ env: { PATH: scratchFolder() } }))).toMatch(/GH_TOKEN.*GITHUB_TOKEN.*gh auth token/);
  });

  it('does not show a malformed token, or one that the server repeats', async () => {
    const { forge, open, token, server } = await setUp();
    server.faults.refuse('list', 400, `cannot use ${token} for https://bot:hunter2@github.example`);

    expect(await failureOf(open({ env: { GH_TOKEN: 'first\nhunter2' } }))).not.toContain('hunter2');
    expect(await failureOf(forge.list())).toContain('cannot use *** for https://github.example');
  });

  it("has no login with a workflow's token", async () => {
    const { forge, server } = await setUp();
    server.faults.refuse('user', 403, 'Resource not accessible by integration');

    expect(await forge.login()).toBeUndefined();
  });
});

describe('requests', () => {
  it('gives up on a server that never answers', async () => {
    const { forge, server } = await setUp();
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    const shortened = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => timeout(50));
    onTestFinished(() => shortened.mockRestore());
    server.faults.hang('list', Infinity);

    expect(await failureOf(forge.list())).toContain('timed out');
  });

  it('prints nothing, even for a failure or a deprecation', async () => {
    const { forge, server } = await setUp();
    const printed: unknown[] = [];
    for (const level of ['log', 'info', 'warn', 'error'] as const) {
      const spy = vi.spyOn(console, level).mockImplementation((line) => printed.push(line));
      onTestFinished(() => spy.mockRestore());
    }
    server.faults.answer('list', { status: 200, headers: { deprecation: 'true' }, body: [] });
    server.faults.refuse('list', 404, 'Not Found');

    await forge.list();
    await failureOf(forge.list());

    expect(printed).toEqual([]);
  });

  const quotaSpentFor = (seconds: number) => ({
    date: new Date(1_000_000_000_000).toUTCString(),
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(1_000_000_000 + seconds),
  });

  it("waits until a spent quota resets, by the server's clock", async () => {
    const { forge, server, waits } = await setUp();
    server.faults.throttle('list', { headers: quotaSpentFor(90) });

    await forge.list();

    expect(waits).toEqual([90]);
  });

  it('says when to come back instead of waiting most of an hour', async () => {
    const { forge, server, waits } = await setUp();
    server.faults.throttle('list', { headers: quotaSpentFor(3000) });

    expect(await failureOf(forge.list())).toContain('again in 50 min');
    expect(waits).toEqual([]);
  });

  it('holds back other writes while one is throttled', async () => {
    const { open, contributor, server } = await setUp();
    let openedDuringWait: number | undefined;
    const forge = await open({
      async sleep() {
        await new Promise((resolve) => setTimeout(resolve, 300));
        openedDuringWait = server.pullRequests.length;
      },
    });
    server.faults.throttle('create');

    await Promise.all([contributor.push(shop), contributor.push(blog)].map((draft) => forge.ensure(draft)));

    expect(openedDuringWait).toBe(0);
    expect(server.pullRequests).toHaveLength(2);
  });
});

describe('proposing', () => {
  it('says that a branch without new commits has nothing to propose', async () => {
    const { forge, contributor, remoteUrl } = await setUp();
    const draft = contributor.push(shop);
    git(remoteUrl, ['update-ref', 'refs/heads/main', draft.headCommit]);

    expect(await failureOf(forge.ensure(draft))).toContain('nothing to propose');
  });

  it('passes on any other validation failure without retrying', async () => {
    const { forge, contributor, waits } = await setUp();

    expect(await failureOf(forge.ensure({ ...contributor.push(shop), body: 'x'.repeat(70_000) }))).toContain(
      'too long',
    );
    expect(waits).toEqual([]);
  });

  it("does not take a fork's branch of the same name for its own", async () => {
    const { forge, contributor, server } = await setUp();
    const draft = contributor.push(shop);
    server.pullRequests.push({ ...draft, number: 1, base: 'main', state: 'open', author: 'bob', fromFork: true });

    expect(await forge.list()).toEqual([]);
    expect(await forge.ensure(draft)).toMatchObject({ id: '2', author: 'alice' });
  });
});

describe('merging', () => {
  it.for<[string, Partial<GitHubSettings>]>([
    ['squash', {}],
    ['merge', { mergeMethods: ['rebase', 'merge'] }],
    ['rebase', { mergeMethods: ['rebase'], showsMergeMethods: false }],
  ])('uses %s when the settings are %j', async ([method, settings]) => {
    const { forge, contributor, server } = await setUp(settings);

    await forge.merge(await forge.ensure(contributor.push(shop)));

    expect(server.pullRequests).toMatchObject([{ state: 'merged', mergedBy: method }]);
  });

  it('does not mind that the repository removes merged branches itself', async () => {
    const { forge, contributor, notes } = await setUp({ deleteBranchOnMerge: true });

    await forge.merge(await forge.ensure(contributor.push(shop)));

    expect(notes).toEqual([]);
  });

  it('says what branch protection wants, and where to look', async () => {
    const { forge, contributor } = await setUp({ protection: 'At least 1 approving review is required.' });
    const pullRequest = await forge.ensure(contributor.push(shop));

    expect(await failureOf(forge.merge(pullRequest))).toMatch(/1 approving review[^]*help: .*\/pull\/1/);
    expect(contributor.tip(shop)).toBe(pullRequest.headCommit);
  });

  it('tries again when the base moves during the merge', async () => {
    const { forge, contributor, server } = await setUp();
    server.faults.refuse('merge', 405, 'Base branch was modified. Review and try the merge again.');

    await forge.merge(await forge.ensure(contributor.push(shop)));

    expect(server.pullRequests).toMatchObject([{ state: 'merged' }]);
  });
});

describe('the stand-in', () => {
  it.for([
    ['POST', '/pulls', { head: shop, base: 'main', titel: 'Scale' }, 'unknown key titel'],
    ['POST', '/pulls', { head: shop, title: 'Scale' }, "required property 'base'"],
    ['PUT', '/pulls/1/merge', { merge_method: 'octopus' }, 'body/merge_method'],
    ['POST', '/pulls/1/merge', {}, 'no such operation'],
    ['GET', '/pulls?limit=50', undefined, 'unknown key limit'],
    ['GET', '/pulls?state=opened', undefined, 'query/state'],
    ['GET', '/pulls/first', undefined, 'path/pull_number'],
  ] as const)("reports %s %s %j, which GitHub's description does not allow", async ([method, path, body, problem]) => {
    const { server } = await setUp();

    await fetch(`${server.apiUrl}/repos/${server.repository}${path}`, { method, body: JSON.stringify(body) });

    expect(server.violations.splice(0)).toEqual([expect.stringContaining(problem)]);
  });
});
