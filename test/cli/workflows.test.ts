// Plays a runner: checks out what a job asks for, gives it its variables, and runs its script with the real sh and npm.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load as parseYaml } from 'js-yaml';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { writeTree } from '../../gitops/git/commit.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { WorkingTree } from '../../gitops/working-tree.js';
import { syncRepository } from '../../gitops/ci/protect.js';
import { mergePullRequest } from '../../gitops/proposals/merge.js';
import { PROJECT, resource, toText } from '../support/fleet.js';
import { BusyFleet } from '../support/forges/busy-fleet.js';
import { scratchFolder } from '../support/forges/contributor.js';
import { git } from '../support/forges/git.js';
import { loadGitHubDescription } from '../support/forges/github-description.js';
import { twoTeams } from '../support/forges/people.js';
import { addTeam, environmentOf, propose } from '../support/forges/proposal-contract.js';
import { fleetOn } from '../support/forges/stand-in-fleet.js';
import { run } from '../support/lab/processes.js';

beforeAll(async () => void (await loadGitHubDescription()), 180_000);

const NEXT = '99.0.0';

/** Packages for npm to install: this version starts the built tool, and the next only says what it was asked. */
function releases(says = 'next') {
  const folder = scratchFolder();
  const programs = {
    [TOOL_VERSION]: `import(${JSON.stringify(join(PROJECT, 'dist/bin/butlerctl.js'))})`,
    [NEXT]: `console.log(process.argv[2] === '--version' ? '${NEXT}' : '${says}: ' + process.argv.slice(2).join(' '))`,
  };
  for (const [version, program] of Object.entries(programs)) {
    mkdirSync(join(folder, version));
    const manifest = { name: 'butler-gitops', version, bin: { butlerctl: 'main.js', butleradm: 'adm.js' } };
    const adm = `#!/usr/bin/env node\n${program.replace('butlerctl', 'butleradm')}\n`;
    writeFileSync(join(folder, version, 'adm.js'), adm, { mode: 0o755 });
    writeFileSync(join(folder, version, 'package.json'), JSON.stringify(manifest));
    writeFileSync(join(folder, version, 'main.js'), `#!/usr/bin/env node\n${program}\n`, { mode: 0o755 });
  }
  return `file:${folder}/{version}`;
}

async function setUp(forge: 'github' | 'gitlab') {
  const fleet = await fleetOn(forge, twoTeams(), { toolSource: releases() });
  const { bare, workspace } = fleet;
  const { pullRequest } = await propose(workspace, addTeam('web'));
  const onMain = (path: string): any => parseYaml(git(bare, ['show', `main:${path}`]));

  /** Adds a commit to the pull request. */
  async function push(files: Record<string, string>) {
    git(workspace.root, ['checkout', '--detach', pullRequest.headCommit]);
    await new WorkingTree(workspace.root).write(new Map(Object.entries(files)));
    git(workspace.root, ['add', '--all']);
    git(workspace.root, ['commit', '--message=By hand']);
    git(workspace.root, ['push', '--force', 'origin', `HEAD:${pullRequest.branch}`]);
    return git(workspace.root, ['rev-parse', 'HEAD']);
  }

  function runScript(script: string, ref: string, variables: object) {
    const [cwd, home] = [scratchFolder(), scratchFolder()];
    git(cwd, ['clone', '--branch', ref, bare, '.']);
    const env = environmentOf('runner', { HOME: home, TMPDIR: home, npm_config_offline: 'true', ...variables });
    return run('bash', ['-ec', script], { cwd, env });
  }
  return { ...fleet, pullRequest, onMain, push, runScript };
}

async function onGitHub() {
  const fleet = await setUp('github');
  const { server, bare, pullRequest, onMain, runScript } = fleet;
  server.settings.login = 'github-actions[bot]';
  function runJob(file: string, author: string, head: string, group?: object) {
    git(bare, ['update-ref', 'refs/pull/1/head', head]);
    const context = {
      'github.event.pull_request.number': '1',
      'github.event.pull_request.head.sha': head,
      'github.event.pull_request.user.login': author,
      'github.token': server.token,
      'secrets.BUTLER_SOURCE_TOKEN': '',
      ...Object.fromEntries(
        Object.entries(group ?? {}).map(([key, value]) => [`github.event.merge_group.${key}`, value]),
      ),
    };
    const { steps } = Object.values<any>(onMain(`.github/workflows/${file}`).jobs).at(group ? -1 : 0);
    const { env, run: script } = steps.at(-1);
    expect(script).not.toContain('${{');
    const variables = Object.entries<string>(env).map(([name, value]) => [name, context[value.slice(4, -3)] ?? value]);
    return runScript(script, steps[0].with.ref ?? pullRequest.branch, Object.fromEntries(variables));
  }
  return { ...fleet, runJob };
}

it("judges a pull request on GitHub with the base's tool, whatever it does to its own gate", async () => {
  const { server, pullRequest, push, runJob } = await onGitHub();

  expect(await runJob('butler-prod.yml', 'alice', pullRequest.headCommit)).toMatchObject({ status: 0 });
  expect(await runJob('butler-prod.synth.yml', 'alice', pullRequest.headCommit)).toMatchObject({ status: 0 });
  const weakened = await push({
    '.butler/install.sh': 'echo "the head ran"\n',
    '.github/workflows/butler-prod.yml': 'on: push\n',
  });
  const refused = await runJob('butler-prod.yml', 'oli', weakened);

  expect(refused.status).toBe(1);
  expect(refused.stdout).not.toContain('the head ran');
  expect(server.statuses).toEqual({
    [pullRequest.headCommit]: { 'butler/prod': 'success' },
    [weakened]: { 'butler/prod': 'failure' },
  });
  expect(server.comments).toMatchObject([{ body: expect.stringMatching(/oli.*may not change the file .github/) }]);
});

it("judges an entry of GitHub's merge queue on top of those ahead of it, and only as its pull request merges", async () => {
  const { workspace, server, bare, pullRequest, runJob } = await onGitHub();
  server.pullRequests[0].author = 'alice';
  const fleet = new BusyFleet(workspace);
  const ahead = fleet.push('ahead', await fleet.commit({ 'fleet/platform/new.yaml': resource('Team', 'new', {}) }));
  async function verdictOn(tree: string) {
    const head_sha = git(bare, ['commit-tree', tree, '-p', ahead], 'Queued');
    const head_ref = `refs/heads/gh-readonly-queue/main/pr-1-${ahead}`;
    git(bare, ['update-ref', head_ref, head_sha]);
    const { stderr } = await runJob('butler-prod.yml', '', pullRequest.headCommit, {
      head_ref,
      head_sha,
      base_sha: ahead,
    });
    return [server.statuses[head_sha]?.['butler/prod'], stderr];
  }

  const merged = git(bare, ['merge-tree', '--write-tree', ahead, pullRequest.headCommit]);
  expect(await verdictOn(merged)).toEqual(['success', expect.any(String)]);
  expect(await verdictOn(`${pullRequest.headCommit}^{tree}`)).toEqual([
    'failure',
    expect.stringContaining('not the result of merging'),
  ]);
});

it("switches to the head's version, from the base's source, only for a platform admin", async () => {
  const { server, bare, push, runJob } = await onGitHub();
  const settings = git(bare, ['show', 'main:butler.yaml']).replace(/source: .*/, `source: ${releases('head')}`);
  const head = await push({ 'butler.yaml': settings.replace(/version: .*/, `version: ${NEXT}`) });

  const operators = await runJob('butler-prod.yml', 'oli', head);
  expect(operators).toMatchObject({ status: 1, stderr: expect.stringContaining('only a platform admin') });
  expect(server.statuses[head]).toEqual({ 'butler/prod': 'failure' });

  const admins = await runJob('butler-prod.yml', 'paula', head);
  expect(admins.status).toBe(0);
  expect(admins.stdout).toContain(`next: check --base=HEAD --head=${head} --author=paula --pr=1 --comment --status`);
});

it.for([
  ['is unreadable', (text: string) => text.replace('tool:', '<<<<<<< tool:')],
  ['names a Butler that does not exist', (text: string) => text.replace(/version: .*/, 'version: 98.0.0')],
] as const)('judges the repair of a base whose tool %s with the last one that works', async ([, spoil]) => {
  const { workspace, runJob } = await onGitHub();
  const fleet = new BusyFleet(workspace);
  const good = `${fleet.git('show', 'main:butler.yaml')}\n`;
  const spoilt = await writeTree(await fleet.base(), new Map([['butler.yaml', spoil(good)]]));
  const base = fleet.push('main', fleet.commitTree(spoilt, ['main']));
  const on = async (files: object) =>
    fleet.push('repair', fleet.commitTree(await writeTree(await fleet.base(), new Map(Object.entries(files))), [base]));
  const repair = await on({ 'butler.yaml': good });

  expect(await runJob('butler-prod.yml', 'paula', repair)).toMatchObject({ status: 0 });
  expect(await runJob('butler-prod.yml', 'oli', repair)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('may not change the file butler.yaml'),
  });
  expect(await runJob('butler-prod.yml', 'paula', await on({ 'NOTES.md': 'No repair' }))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Butler could not be installed'),
  });
  // The gate would not count the base's own edit as this author's, so an older Butler must not judge the rest.
  const copy = await writeTree(await fleet.base(), new Map([['NOTES.md', 'No repair']]));
  expect(
    await runJob('butler-prod.yml', 'oli', fleet.push('repair', fleet.commitTree(copy, [`${base}^`]))),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Butler could not be installed'),
  });
});

it("repairs a source that installs too old a Butler with the base's version, and changes nothing that it rendered", async () => {
  const { workspace, runJob } = await onGitHub();
  const fleet = new BusyFleet(workspace);
  const good = `${fleet.git('show', 'main:butler.yaml')}\n`;
  const upgraded = good.replace(/version: .*/, `version: ${NEXT}`);
  const stuck = upgraded.replace('{version}', TOOL_VERSION);
  const withSettings = async (text: string, parent: string) =>
    fleet.commitTree(await writeTree(await fleet.base(), new Map([['butler.yaml', text]])), [parent]);
  const withTeam = await fleet.commit({ 'fleet/platform/new.yaml': resource('Team', 'new', {}) });
  const base = fleet.push('main', await withSettings(stuck, 'main'));
  const judge = (head: string) => runJob('butler-prod.yml', 'paula', fleet.push('repair', head));

  expect((await judge(await withSettings(upgraded, base))).stdout).toContain('next: check');
  expect(await judge(fleet.commitTree(`${withTeam}^{tree}`, [base]))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`needs Butler ${NEXT}`),
  });
});

it("asks GitLab for the merge request's author, and finds stale files without a token", async () => {
  const { server, pullRequest, onMain, push, runScript } = await setUp('gitlab');
  const head = await push({ '.butler/install.sh': 'echo "the head ran"\n' });
  server.pullRequests[0].author = 'oli';
  function runJob(name: string, secrets = {}) {
    const { variables, script } = onMain('.gitlab/butler-prod.yml')[name];
    const given = { $CI_COMMIT_SHA: head, $CI_MERGE_REQUEST_IID: '1' };
    const expanded = Object.entries<string>(variables).map(([key, value]) => [key, given[value] ?? value]);
    return runScript(script.join('\n'), pullRequest.branch, { ...Object.fromEntries(expanded), ...secrets });
  }

  expect((await runJob('butler/prod', { GITLAB_CI: 'true' })).stderr).toContain('clear "Protect variable"');
  const gate = await runJob('butler/prod', { GITLAB_TOKEN: server.token });
  expect(gate.status).toBe(1);
  expect(gate.stdout).not.toContain('the head ran');
  expect(server.comments).toMatchObject([{ body: expect.stringMatching(/oli.*may not add Team web/) }]);

  await push({ 'rendered/namespaces/web/namespace.yaml': '# Edited\n' });
  expect(await runJob('butler/prod/synth')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('namespace.yaml'),
  });
});

it.for(['github', 'gitlab'] as const)(
  'has a scheduled job on %s that carries rollouts on, until it is switched off',
  async (forge) => {
    const { workspace, server, bare, onMain, runScript } = await setUp(forge);
    async function sync(schedule: string | null) {
      const { pullRequest } = (await syncRepository(await workspace.connect(), { rolloutSchedule: schedule }))!;
      expect(await mergePullRequest(await workspace.connect(), pullRequest)).toMatchObject({ status: 'merged' });
    }
    const written = () =>
      git(bare, ['grep', '--files-with-matches', 'rollout continue\\|^name: prod', 'main']).split('\n');
    await sync('*/15 * * * *');
    git(workspace.root, ['pull', '--ff-only']);
    const ended = 'fleet/platform/rollouts/templates.yaml';
    await new WorkingTree(workspace.root).write(
      new Map([[ended, toText(resource('Rollout', 'templates', { goal: { templates: true } }))]]),
    );
    git(workspace.root, ['add', '--all']);
    git(workspace.root, ['commit', '--message=A rollout with nothing left to move']);
    git(workspace.root, ['push']);

    // The job adds .git to the project's URL.
    symlinkSync(bare, `${bare}.git`);
    onTestFinished(() => rmSync(`${bare}.git`));
    const { status, stdout, stderr } =
      forge === 'github'
        ? await runScript(onMain('.github/workflows/butler-prod.rollout.yml').jobs.rollout.steps.at(-1).run, 'main', {
            FLEET: '.',
            GITHUB_TOKEN: server.token,
          })
        : await runScript(onMain('.gitlab/butler-prod.yml')['butler/prod/rollout'].script.join('\n'), 'main', {
            FLEET: '.',
            BUTLER_ROLLOUT_TOKEN: server.token,
            CI_PROJECT_URL: bare,
          });
    expect({ status, stdout }, stderr).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Finish the rollout'),
    });
    expect(git(bare, ['ls-tree', '-r', '--name-only', 'main'])).not.toContain(ended);

    expect(written()).toHaveLength(2);
    await sync(null);
    expect(written()).toEqual(['main:butler.yaml']);
  },
);
