import { beforeAll, describe, expect, it } from 'vitest';
import { protectBase, syncRepository } from '../../../gitops/ci/protect.js';
import type { Workspace } from '../../../gitops/workspace.js';
import { failureOf } from '../../support/forges/contract.js';
import { git } from '../../support/forges/git.js';
import { loadGitHubDescription } from '../../support/forges/github-description.js';
import { team, twoTeams, user } from '../../support/forges/people.js';
import { addTeam, merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';
import { forgeFindings } from '../../../management/health/forge.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

const protect = async (workspace: Workspace) => protectBase(await workspace.connect());
const faultsOf = async (workspace: Workspace) =>
  (await forgeFindings(workspace)).flatMap(({ state, message }) => (state === 'ok' ? [] : `${state}: ${message}`));

/** A fleet whose gate has passed on a pull request. */
async function proven(forge: 'github' | 'gitlab', files = {}) {
  const fleet: any = await fleetOn(forge, files);
  const { workspace, server } = fleet;
  const connection = await workspace.connect();
  const { pullRequest } = await propose(workspace, addTeam('first'));
  expect(await failureOf(protect(workspace))).toContain(
    'no recent pull request has passed butler/prod and butler/prod/synth',
  );
  if (forge === 'gitlab') server.project.passedJobs = ['butler/prod', 'butler/prod/synth'];
  else {
    await connection.forge.services.reportStatus(pullRequest.headCommit, {
      name: 'butler/prod',
      passed: true,
      description: '',
    });
    server.statuses[pullRequest.headCommit]['butler/prod/synth'] = 'success';
  }
  await connection.forge.close(pullRequest);
  return fleet;
}

describe('on GitHub', () => {
  it("requires both checks on an up-to-date branch and an owner's fresh approval, and keeps what was there", async () => {
    const { workspace, server } = await proven('github', twoTeams());
    server.settings.rules = {
      required_status_checks: {
        strict: false,
        contexts: ['butler/dev'],
        checks: [{ context: 'butler/dev', app_id: 7 }],
      },
      required_pull_request_reviews: { required_approving_review_count: 2 },
      restrictions: { users: ['paula'], teams: ['ops'] },
      required_linear_history: true,
    };

    await protect(workspace);

    expect(server.settings.rules).toMatchObject({
      required_status_checks: {
        strict: true,
        checks: [{ context: 'butler/dev', app_id: 7 }, { context: 'butler/prod' }, { context: 'butler/prod/synth' }],
      },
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
    const { workspace, server } = await proven('github');
    server.settings.rulesets = undefined;

    const { notes } = await protect(workspace);

    expect(notes).toContainEqual(expect.stringContaining('only administrators can use --auto-merge'));
    expect(server.settings).toMatchObject({
      allowAutoMerge: true,
      rules: { required_status_checks: { strict: true } },
    });
  });

  it('asks for no review of one person, and follows as people join', async () => {
    const { workspace, server } = await proven('github');
    server.settings.rulesets = undefined;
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
    expect((await protect(workspace)).notes).toContainEqual(expect.stringContaining('Add a second admin'));
    expect(server.settings.rules.required_pull_request_reviews).toMatchObject({
      require_code_owner_reviews: true,
      require_last_push_approval: true,
    });
  });

  it('uses a ruleset alone where there is no classic protection, and finds and mends its drift', async () => {
    const { workspace, server } = await proven('github', twoTeams());
    expect(await faultsOf(workspace)).toEqual([expect.stringMatching(/^warning: main is not protected/)]);
    expect((await protect(workspace)).notes).toEqual([]);
    expect([server.settings.rules, await faultsOf(workspace)]).toEqual([undefined, []]);

    const rule = (type: string) => server.settings.rulesets.find((each) => each.type === type).parameters;
    rule('required_status_checks').required_status_checks = [{ context: 'lint', integration_id: 7 }];
    Object.assign(rule('pull_request'), { require_code_owner_review: false, required_approving_review_count: 2 });
    expect(await faultsOf(workspace)).toEqual(
      ['the check butler/prod', 'the check butler/prod/synth', "an owner's approval"].map(
        (each) => `failed: main does not require ${each}`,
      ),
    );
    await protect(workspace);
    expect([server.settings.rulesetNames, await faultsOf(workspace)]).toEqual([['butler/prod on main'], []]);
    expect(rule('required_status_checks').required_status_checks[0]).toEqual({ context: 'lint', integration_id: 7 });
    expect(rule('pull_request').required_approving_review_count).toBe(2);
    server.settings.bypassActors = [{ actor_type: 'RepositoryRole', actor_id: 4 }];
    expect(await faultsOf(workspace)).toEqual([
      expect.stringContaining('may bypass the ruleset "butler/prod on main"'),
    ]);
  });

  it('leaves it to a merge queue to bring a branch up to date, if that checks every entry', async () => {
    const { workspace, server } = await proven('github');
    const [first, second] = [await propose(workspace, addTeam('one')), await propose(workspace, addTeam('two'))];
    await merge(workspace, first.pullRequest.id);
    server.settings.queue = 'HEADGREEN';
    expect((await protect(workspace)).notes.join()).toContain('Only merge non-failing pull requests');
    expect(await failureOf(merge(workspace, second.pullRequest.id))).toContain('does not require an up-to-date branch');

    server.settings.queue = 'ALLGREEN';
    expect(await merge(workspace, second.pullRequest.id)).toMatchObject({ status: 'auto-merge' });
    expect(server.pullRequests[2]).toMatchObject({ autoMerge: true, headCommit: second.pullRequest.headCommit });
  });

  it("merges past a ruleset's queue in an emergency, and puts the queue back", async () => {
    const { workspace, server } = await fleetOn('github', twoTeams());
    const numbers = [
      'check_response_timeout_minutes',
      'max_entries_to_build',
      'max_entries_to_merge',
      'min_entries_to_merge',
      'min_entries_to_merge_wait_minutes',
    ];
    const parameters = {
      grouping_strategy: 'ALLGREEN',
      merge_method: 'SQUASH',
      ...Object.fromEntries(numbers.map((key) => [key, 1])),
    };
    const rulesets = [{ type: 'merge_queue', parameters, ruleset_id: 1, ruleset_source_type: 'Repository' }];
    server.settings.rulesets = structuredClone(rulesets);
    const { pullRequest } = await propose(workspace, addTeam('one'));
    expect(await merge(workspace, pullRequest.id, { emergency: 'Now' })).toMatchObject({ status: 'merged' });
    expect(server.settings.rulesets).toEqual(rulesets);
  });

  it('requires no check that could never pass, and proposes the missing workflows', async () => {
    const { workspace, server } = await proven('github');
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
    const { workspace, server } = await proven('gitlab', twoTeams());

    await protect(workspace);
    const { notes } = await protect(workspace);

    expect(server.project).toMatchObject({
      settings: {
        only_allow_merge_if_pipeline_succeeds: true,
        merge_method: 'rebase_merge',
        forking_access_level: 'disabled',
        ci_config_path: `.gitlab-ci.yml@${server.repository}:main`,
      },
      branch: { push_access_levels: [], code_owner_approval_required: true },
      approvals: { reset_approvals_on_push: true, merge_requests_disable_committers_approval: true },
      rules: [{ approvals_required: 1 }],
    });
    expect(notes.join()).not.toMatch(/Premium|still push/);
  });

  it('refuses a pipeline that leaves out merge requests, and finds each way round the gate', async () => {
    const { workspace, server } = await proven('gitlab', twoTeams());
    const { project } = server;
    project.mergedYaml = 'workflow: { rules: [{ if: $CI_COMMIT_BRANCH }] }';
    expect(await failureOf(protect(workspace))).toContain('workflow:rules');
    expect(project.settings.only_allow_merge_if_pipeline_succeeds).toBeUndefined();
    project.mergedYaml = '';
    await protect(workspace);
    expect(await faultsOf(workspace)).toEqual([]);

    Object.assign(project.settings, { forking_access_level: 'enabled', forks_count: 1, ci_config_path: '' });
    project.variables = [{ key: 'GITLAB_TOKEN', protected: true, environment_scope: '*' }];
    project.mergedYaml = 'workflow: { rules: [{ if: $CI_COMMIT_BRANCH }] }';
    expect(await faultsOf(workspace)).toEqual(
      ['its own CI file', 'forking turned off', 'has forks', 'is protected', 'workflow:rules'].map((each) =>
        expect.stringContaining(each),
      ),
    );
  });

  it('says what it could not set', async () => {
    const { workspace, server } = await proven('gitlab', twoTeams());
    server.project.isPremium = false;
    server.project.settings.ci_config_path = 'ci.yml@acme/pipelines';

    const { notes } = await protect(workspace);

    expect(notes.join()).toMatch(/Premium[^]*ci.yml@acme\/pipelines, which Butler cannot vouch for[^]*still push/);
    expect(server.project.settings.ci_config_path).toBe('ci.yml@acme/pipelines');
  });
});

it('says that the forge git has nothing to protect', async () => {
  expect(await failureOf(protect((await fleetOn('git')).workspace))).toMatch(/no server.*only advice/);
});
