import { beforeAll, describe, expect, it } from 'vitest';
import { protectBase, syncRepository } from '../../../gitops/ci/protect.js';
import type { Workspace } from '../../../gitops/workspace.js';
import { failureOf } from '../../support/forges/contract.js';
import { git } from '../../support/forges/git.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { team, twoTeams, user } from '../../support/forges/people.js';
import { merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

const protect = async (workspace: Workspace) => protectBase(await workspace.connect());

describe('on GitHub', () => {
  it("requires both checks on an up-to-date branch and an owner's fresh approval, and keeps what was there", async () => {
    const { workspace, server } = await fleetOn('github', twoTeams());
    server.settings.rules = {
      required_status_checks: { strict: false, contexts: ['butler/dev'] },
      required_pull_request_reviews: { required_approving_review_count: 2 },
      restrictions: { users: ['paula'], teams: ['ops'] },
      required_linear_history: true,
    };

    await protect(workspace);

    expect(server.settings.rules).toMatchObject({
      required_status_checks: { strict: true, contexts: ['butler/dev', 'butler/prod', 'butler/prod/synth'] },
      enforce_admins: true,
      required_pull_request_reviews: {
        required_approving_review_count: 2,
        dismiss_stale_reviews: true,
        require_code_owner_reviews: true,
        require_last_push_approval: true,
      },
      restrictions: { users: ['paula'], teams: ['ops'] },
      required_linear_history: true,
    });
  });

  it('protects the branch where there are no rulesets, and says what is missing', async () => {
    const { workspace, server } = await fleetOn('github');
    server.settings.rulesets = undefined;

    const { notes } = await protect(workspace);

    expect(notes).toContainEqual(expect.stringContaining('only administrators can use --auto-merge'));
    expect(server.settings).toMatchObject({
      allowAutoMerge: true,
      rules: { required_status_checks: { strict: true } },
    });
  });

  it('asks for no review of one person, and follows as people join', async () => {
    const { workspace, server } = await fleetOn('github');
    const joined = await propose(workspace, ({ draft, fleet }) => {
      for (const each of [user('ann'), team('a', { ann: 'admin' })]) draft.add('fleet/platform/a.yaml', each);
      draft.set(fleet.resources.get('ButlerConfig', 'butler')!, ['spec', 'console'], { signingKeys: [] });
      return { title: 'Add Ann', topic: ['ann'] };
    });
    expect([...joined.change.files.keys()].join()).not.toContain('CODEOWNERS');

    expect(await protect(workspace)).toMatchObject({ protection: { review: 'none' }, proposal: undefined });
    expect(server.settings.rules.required_pull_request_reviews).toMatchObject({
      required_approving_review_count: 0,
      require_code_owner_reviews: false,
      require_last_push_approval: false,
    });

    server.settings.rules = undefined;
    await merge(workspace, joined.pullRequest.id);
    const { protection, proposal } = await protect(workspace);

    expect(protection).toMatchObject({ review: 'anybody', owners: ['alice', 'ann'] });
    const proposed = git(workspace.root, ['show', `${proposal!.pullRequest.headCommit}:.github/CODEOWNERS`]);
    expect(proposed).toContain('/fleet/teams/a/ @ann @alice');
    expect(proposed).toContain('/.github/workflows/ @alice @ann');
    expect(server.settings.rules.required_pull_request_reviews.require_code_owner_reviews).toBe(false);

    server.settings.rules = undefined;
    await merge(workspace, proposal!.pullRequest.id);
    expect((await protect(workspace)).notes).toEqual([expect.stringContaining('Add a second admin')]);
    expect(server.settings.rules.required_pull_request_reviews).toMatchObject({
      require_code_owner_reviews: true,
      require_last_push_approval: true,
    });
  });

  it('requires no check that could never pass, and proposes the missing workflows', async () => {
    const { workspace, server } = await fleetOn('github');
    git(workspace.root, ['rm', '-r', '.github']);
    git(workspace.root, ['commit', '--message=Remove the gate']);
    git(workspace.root, ['push']);

    expect(await failureOf(protect(workspace))).toContain('butleradm repo sync');
    expect(server.settings.rules).toBeUndefined();

    await merge(workspace, (await syncRepository(await workspace.connect()))!.pullRequest.id);
    expect(await syncRepository(await workspace.connect())).toBeUndefined();
  });
});

describe('on GitLab', () => {
  it("requires the base's pipeline and an owner's fresh approval, once however often it runs", async () => {
    const { workspace, server } = await fleetOn('gitlab', twoTeams());

    await protect(workspace);
    const { notes } = await protect(workspace);

    expect(server.project).toMatchObject({
      settings: {
        only_allow_merge_if_pipeline_succeeds: true,
        merge_method: 'rebase_merge',
        ci_config_path: `.gitlab-ci.yml@${server.repository}:main`,
      },
      branch: { push_access_levels: [], code_owner_approval_required: true },
      approvals: { reset_approvals_on_push: true, merge_requests_disable_committers_approval: true },
      rules: [{ approvals_required: 1 }],
    });
    expect(notes.join()).not.toMatch(/Premium|still push/);
  });

  it('says what it could not set', async () => {
    const { workspace, server } = await fleetOn('gitlab', twoTeams());
    server.project.isPremium = false;
    server.project.settings.ci_config_path = 'ci.yml@acme/pipelines';

    const { notes } = await protect(workspace);

    expect(notes.join()).toMatch(/ci.yml@acme\/pipelines, which was left alone[^]*still push[^]*Premium/);
    expect(server.project.settings.ci_config_path).toBe('ci.yml@acme/pipelines');
  });
});

it('says that the forge git has nothing to protect', async () => {
  expect(await failureOf(protect((await fleetOn('git')).workspace))).toMatch(/no server.*only advice/);
});
