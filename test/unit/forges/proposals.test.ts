import { beforeAll, describe, expect, it } from 'vitest';
import { failureOf } from '../../support/forges/contract.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { addTeam, merge, proposalContract, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

describe.for(['git', 'github', 'gitlab'] as const)('proposals on %s', (forge) =>
  proposalContract(() => fleetOn(forge)),
);

describe('auto-merge', () => {
  it('is refused without a server, before anything is pushed', async () => {
    const { workspace } = await fleetOn('git');

    expect(await failureOf(propose(workspace, addTeam('web'), { autoMerge: true }))).toContain('butlerctl pr merge');
    expect(await (await workspace.connect()).forge.list()).toEqual([]);
  });

  const protect = async (workspace) =>
    (await workspace.connect()).forge.services.protect({ checks: ['butler/prod'], review: 'none', owners: [] });
  const ask = async (workspace) => (await propose(workspace, addTeam('web'), { autoMerge: true })).autoMerge;

  it('waits on GitHub only under rules that a member can read, and where it is allowed', async () => {
    const { workspace, server } = await fleetOn('github');
    const { settings } = server;
    Object.assign(settings, { allowAutoMerge: true, rules: { required_status_checks: { contexts: ['butler/prod'] } } });
    expect(await ask(workspace)).toMatchObject({
      reason: expect.stringContaining('main does not require an up-to-date branch'),
      help: expect.stringContaining('butlerctl pr merge 1'),
    });
    settings.rules.required_status_checks.strict = true;
    settings.isAdmin = false;
    expect((await ask(workspace)).reason).toContain('may not read');
    expect(server.pullRequests[0].autoMerge).toBeUndefined();

    settings.isAdmin = true;
    await protect(workspace);
    await protect(workspace);
    expect(settings.rulesetNames).toHaveLength(1);
    Object.assign(settings, { isAdmin: false, allowAutoMerge: false });
    expect((await ask(workspace)).reason).toContain('not allowed for this repository');
    settings.allowAutoMerge = true;
    expect(await ask(workspace)).toEqual({ status: 'on' });
    expect(server.pullRequests).toMatchObject([{ state: 'open', autoMerge: true }]);
  });

  it('does not wait on GitLab where a pipeline may be skipped, or a branch be behind', async () => {
    const { workspace, server } = await fleetOn('gitlab');
    await protect(workspace);
    const sound = server.project.settings;
    for (const [change, reason] of [
      [{ allow_merge_on_skipped_pipeline: true }, 'the gate'],
      [{ merge_method: 'merge' }, 'an up-to-date branch'],
      [{ merge_trains_enabled: true }, 'an up-to-date branch'],
    ] as const) {
      server.project.settings = { ...sound, ...change };
      expect((await ask(workspace)).reason).toContain(`does not require ${reason}`);
    }
    expect(server.pullRequests[0].autoMerge).toBeUndefined();
  });
});

describe('merging', () => {
  it("judges the pull request's author, not whoever merges", async () => {
    const { workspace, server } = await fleetOn('github');
    const { pullRequest } = await propose(workspace, addTeam('web'));
    server.pullRequests[0].author = 'stranger';

    const { status, review } = await merge(workspace, pullRequest.id);

    expect(status).toBe('refused');
    expect(review.diagnostics[0].message).toMatch(/stranger.*may not add Team web/);
    expect(server.pullRequests[0].state).toBe('open');
  });

  it('says that a refreshed proposal waits for its check, and can leave the rest to the forge', async () => {
    const { workspace, server } = await fleetOn('github');
    const [web, data] = [await propose(workspace, addTeam('web')), await propose(workspace, addTeam('data'))];
    await merge(workspace, web.pullRequest.id);
    const services = (await workspace.connect()).forge.services!;
    await services.protect({ checks: ['butler/prod'], review: 'none', owners: [] });

    const waiting = await merge(workspace, data.pullRequest.id);
    expect(waiting).toMatchObject({ status: 'waiting', reason: expect.stringContaining('butler/prod') });

    expect(await merge(workspace, data.pullRequest.id, { autoMerge: true })).toMatchObject({ status: 'auto-merge' });
    await services.reportStatus(waiting.pullRequest.headCommit, { name: 'butler/prod', passed: true, description: '' });
    expect(server.pullRequests[1].state).toBe('merged');
  });
});
