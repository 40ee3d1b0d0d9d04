import { describe, expect, it } from 'vitest';
import { openGitLab } from '../../../gitops/forges/gitlab.js';
import { failureOf, shop } from '../../support/forges/contract.js';
import { Contributor, emptyBareRepository } from '../../support/forges/contributor.js';
import { type GitLabSettings, startGitLab } from '../../support/forges/gitlab.js';
import { hostedForgeContract } from '../../support/forges/hosted-contract.js';
import { discussionIn, hostedFixture } from '../../support/forges/hosted-fixture.js';

async function setUp(settings: Partial<GitLabSettings> = {}) {
  const bare = emptyBareRepository();
  const server = await startGitLab({ bare, repository: 'acme/platform/fleet', ...settings });
  const remoteUrl = 'git@127.0.0.1:acme/platform/fleet.git';
  const access = {
    remoteUrl,
    tokenVariable: 'GITLAB_TOKEN',
    token: server.token,
    discussion: discussionIn(server.comments),
  };
  return hostedFixture({ openForge: openGitLab, server, contributor: new Contributor(bare), ...access });
}

hostedForgeContract(setUp);

it('adds a webhook for pushes to the base once', async () => {
  const { forge, server } = await setUp();
  const url = 'https://flux.example.com/hook/1';
  const ensure = () => forge.services!.ensureWebhook({ url, secret: 'shared' });

  expect([await ensure(), await ensure()]).toEqual([true, false]);
  expect(server.project.hooks).toEqual([
    { url, token: 'shared', push_events: true, push_events_branch_filter: 'main' },
  ]);
});

describe('proposing', () => {
  it('does not let a line of the body run as a quick action', async () => {
    const { forge, contributor, server } = await setUp();
    const draft = contributor.push(shop, { body: 'Changes a note:\n/close\nand nothing else' });

    await forge.ensure(draft);
    await forge.ensure(draft);

    expect(await forge.list()).toMatchObject([draft]);
    expect(server.writes).toEqual(['create']);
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
  it.for([
    ['squash', 'default_off'],
    ['squash', 'always'],
    ['merge', 'never'],
  ] as const)('uses %s when squashing is set to %s', async ([method, squashOption]) => {
    const { forge, contributor, server } = await setUp({ squashOption });

    await forge.merge(await forge.ensure(contributor.push(shop)));

    expect(server.pullRequests).toMatchObject([{ state: 'merged', mergedBy: method }]);
  });

  it('waits for GitLab to finish checking', async () => {
    const { open, contributor, server } = await setUp({ holdUp: 'checking' });
    const forge = await open({ sleep: async () => void delete server.settings.holdUp });

    await forge.merge(await forge.ensure(contributor.push(shop)));

    expect(server.pullRequests).toMatchObject([{ state: 'merged' }]);
  });

  it.for([
    [{ holdUp: 'not_approved' }, 'not_approved'],
    [{ holdUp: 'need_rebase' }, 'pr refresh 1'],
    [{ mayMerge: false }, 'may not merge'],
  ] as const)('explains a refusal under %j without retrying', async ([settings, explanation]) => {
    const { forge, contributor, waits } = await setUp(settings);

    expect(await failureOf(forge.merge(await forge.ensure(contributor.push(shop))))).toContain(explanation);
    expect(waits).toEqual([]);
  });

  it('does not merge when it has no head to insist on', async () => {
    const { forge, contributor, server } = await setUp();
    const pullRequest = await forge.ensure(contributor.push(shop));

    await failureOf(forge.merge({ ...pullRequest, headCommit: '' }));

    expect(server.pullRequests).toMatchObject([{ state: 'open' }]);
  });
});
