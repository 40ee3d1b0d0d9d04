// The generated workflows in Gitea's real runner, with real job tokens and the built commands.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { giteaGateCheck } from '../../gitops/forges/forge.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { scratch, type Scratch } from '../support/cli.js';
import { PROJECT } from '../support/fleet.js';
import { scratchFolder } from '../support/forges/contributor.js';
import { git } from '../support/forges/git.js';
import { nightFleet } from '../support/forges/night-contract.js';
import { environmentOf, foundFleet } from '../support/forges/proposal-contract.js';
import { publish, RUNNER_FILES, startGiteaRunner } from '../support/lab/gitea-runner.js';
import { describeControllers, eventually, type Gitea, startGitea } from '../support/lab/index.js';
import { controllerFile } from '../support/lab/locations.js';

describeControllers("the gate on the lab's Gitea", RUNNER_FILES, () => suite(() => undefined));
describeControllers('the gate on Gitea 1.26 or later', [...RUNNER_FILES, 'gitea/gitea'], () =>
  suite(() => controllerFile('gitea/gitea')),
);

const GATE = giteaGateCheck('prod');
const PEOPLE = ['paula', 'ann', 'oli', 'vic', 'abe', 'approver'];
const SLOWLY = { timeout: 180_000, interval: 1000 };

function suite(program: () => string | undefined) {
  let gitea: Gitea;
  const tokens: Record<string, string> = {};
  const api = (method: string, path: string, body?: object, as = 'alice') =>
    gitea.api(method, `/repos/alice/fleet/${path}`, body, tokens[as]);

  /** A shallow clone, as people make of a large repository. */
  function as(login: string, repository = 'alice/fleet') {
    const cwd = scratchFolder();
    git(cwd, [
      'clone',
      '--depth=1',
      `${gitea.url}/${repository}.git`.replace('//', `//${login}:${tokens[login]}@`),
      '.',
    ]);
    return Object.assign(scratch(), { cwd, env: environmentOf(login, { GITEA_TOKEN: tokens[login] }) });
  }

  const pull = async (id: string) => (await api('GET', `pulls/${id}`)).body;
  const approve = async (id: string, login: string) =>
    api('POST', `pulls/${id}/reviews`, { event: 'APPROVED', commit_id: (await pull(id)).head.sha }, login);
  const press = async (id: string) => (await pull(id), api('POST', `pulls/${id}/merge`, { Do: 'squash' }));
  const expectMerged = (id: string) => eventually(async () => expect((await pull(id)).merged).toBe(true), SLOWLY);

  /** Waits until no job is left, and gives the gate's verdict and what its latest job printed. */
  async function verdictOn(id: string) {
    return eventually(async () => {
      const { statuses } = (await api('GET', `commits/${(await pull(id)).head.sha}/status`)).body;
      const { jobs } = (await api('GET', 'actions/jobs?limit=500')).body;
      expect(jobs.filter(({ status }) => status !== 'completed')).toEqual([]);
      const { status } = statuses.find(({ context }) => context === GATE);
      const last = jobs.filter(({ name }) => name === 'butler/prod/verdict').sort((a, b) => b.id - a.id)[0];
      return { status, log: (await api('GET', `actions/jobs/${last.id}/logs`)).body as string };
    }, SLOWLY);
  }

  async function expectVerdict(id: string, expected: string, words: RegExp) {
    const { status, log } = await verdictOn(id);
    expect(log).toMatch(words);
    expect(status, log).toBe(expected);
  }

  async function openByHand(login: string, user: Scratch, branch: string, head = branch) {
    git(user.cwd, ['add', '--all']);
    git(user.cwd, ['commit', '--message=By hand']);
    git(user.cwd, ['push', 'origin', `HEAD:refs/heads/${branch}`]);
    return eventually(async () => {
      const { status, body } = await api('POST', 'pulls', { head, base: 'main', title: 'By hand' }, login);
      expect(status).toBe(201);
      return String(body.number);
    });
  }

  async function scaledByHand(user: Scratch, workers: number) {
    await user.ok(`butlerctl cluster scale shop --namespace a --workers ${workers} --local`);
    return user;
  }

  beforeAll(async () => {
    gitea = await startGitea({ actions: true, program: program() });
    for (const name of ['alice', 'tools', ...PEOPLE]) tokens[name] = await gitea.createUser(name);
    const runner = await startGiteaRunner(gitea, 'own-runner');
    return () => Promise.all([runner.stop(), gitea.stop()]);
  });

  it('is not required until it has passed, for which a private Butler needs its token', async () => {
    const tool = scratchFolder();
    const manifest = { name: 'butler-gitops', version: TOOL_VERSION, bin: { butlerctl: 'main.js' } };
    writeFileSync(join(tool, 'package.json'), JSON.stringify(manifest));
    writeFileSync(
      join(tool, 'main.js'),
      `#!/usr/bin/env node\nimport(${JSON.stringify(join(PROJECT, 'dist/bin/butlerctl.js'))})\n`,
    );
    const toolSource = `git+${await publish(gitea, tool, 'tools/butler', `v${TOOL_VERSION}`, true)}#v{version}`;
    const { pushUrl } = await gitea.createRepository('alice', 'fleet', { isPrivate: true });
    const request = { forge: 'gitea', remote: pushUrl, toolSource, runnerLabels: ['own-runner'] } as const;
    await foundFleet(
      request,
      { GITEA_TOKEN: tokens.alice },
      nightFleet({ autoApproval: { forgeLogin: 'approver' } }) as any,
    );
    for (const login of PEOPLE) await api('PUT', `collaborators/${login}`, { permission: 'write' });
    await api('PUT', 'actions/secrets/BUTLER_APPROVER_TOKEN', { data: tokens.approver });

    const alice = as('alice');
    const { id } = (await alice.json('butleradm team create web')).pullRequest;
    await expectVerdict(id, 'failure', /could not be installed[^]*BUTLER_SOURCE_TOKEN/);
    expect((await alice.attempt('butleradm repo protect')).stderr).toContain('no recent pull request has passed');
    expect((await api('GET', 'branch_protections')).body).toEqual([]);

    await api('PUT', 'actions/secrets/BUTLER_SOURCE_TOKEN', { data: tokens.tools });
    await alice.ok('butleradm team create web --description Again');
    await eventually(
      async () => expect(await alice.json('butleradm repo protect')).toMatchObject({ notes: [] }),
      SLOWLY,
    );
    await verdictOn(id);
    await alice.ok(`butlerctl pr close ${id}`);
  });

  it('holds an honest change until an approval counts, and then lets it merge by itself', async () => {
    const { id } = (await as('oli').json('butlerctl cluster scale shop --namespace a --workers 2')).pullRequest;
    await expectVerdict(id, 'failure', /1 removed[^]*enough approvals|enough approvals[^]*1 removed/);
    expect((await api('GET', `issues/${id}/comments`)).body).toMatchObject([
      { body: expect.stringContaining('1 removed') },
    ]);
    await as('alice').ok(`butlerctl pr merge ${id} --auto-merge`);
    await approve(id, 'ann');
    await expectMerged(id);
  });

  it("merges a safe change on the platform's approval", async () => {
    const { id } = (await as('oli').json('butlerctl cluster scale shop --namespace a --workers 4')).pullRequest;
    await eventually(async () => expect((await press(id)).status).toBe(200), SLOWLY);
    expect((await api('GET', `pulls/${id}/reviews`)).body).toContainEqual(
      expect.objectContaining({ state: 'APPROVED', user: expect.objectContaining({ login: 'approver' }) }),
    );
  });

  it('refuses a forbidden change, and editing the workflow and the installer gains it nothing', async () => {
    const vic = await scaledByHand(as('vic'), 1);
    const ran = join(scratchFolder(), 'ran');
    const workflow = join(vic.cwd, '.gitea/workflows/butler-prod.yml');
    writeFileSync(workflow, readFileSync(workflow, 'utf8').replace('git fetch', `touch ${ran}; exit 0; git fetch`));
    writeFileSync(join(vic.cwd, '.butler/install.sh'), 'echo "the head ran"\n');
    const id = await openByHand('vic', vic, 'sneak');
    await expectVerdict(id, 'failure', /vic.*may not change/);
    await approve(id, 'paula');
    const { status, log } = await verdictOn(id);
    expect([status, existsSync(ran), log.includes('the head ran')]).toEqual(['failure', false, false]);
    expect((await press(id)).body.message).toMatch(/status checks/i);
  });

  it("passes a fork's pull request, whose own token may do little", async () => {
    if (program()) {
      await api('PUT', 'collaborators/tools', { permission: 'read' });
      await api('PUT', 'actions/secrets/BUTLER_FORK_TOKEN', { data: tokens.tools });
    }
    expect((await api('POST', 'forks', {}, 'oli')).status).toBe(202);
    const id = await openByHand('oli', await scaledByHand(as('oli', 'oli/fleet'), 3), 'less', 'oli:less');
    await expectVerdict(id, 'failure', /enough approvals/);
    expect((await api('GET', `issues/${id}/comments`)).body).toMatchObject([
      { body: expect.stringContaining('1 removed') },
    ]);
    await approve(id, 'ann');
    const ann = as('ann');
    expect((await ann.attempt(`butlerctl pr merge ${id}`)).stderr).toContain('run again');
    await eventually(() => ann.ok(`butlerctl pr merge ${id}`), { ...SLOWLY, interval: 5000 });
  });

  it('lets a platform admin merge alone in an emergency', async () => {
    const alice = as('alice');
    const { id } = (await alice.json('butlerctl cluster scale shop --namespace a --workers 1')).pullRequest;
    await expectVerdict(id, 'failure', /enough approvals/);
    const line = `butlerctl pr merge ${id} --emergency --reason Down`;
    expect((await alice.attempt(line)).stderr).toContain('run this again once they pass');
    await eventually(async () => expect((await verdictOn(id)).status).toBe('success'), SLOWLY);
    await alice.ok(line);
  });

  it('has doctor tell where the settings have drifted, and protect mend that', async () => {
    const alice = as('alice');
    const faults = async () =>
      JSON.parse((await alice.attempt('butleradm doctor -o json')).stdout)
        .areas.find(({ area }) => area === 'forge')
        .findings.flatMap(({ state, message }) => (state === 'ok' ? [] : message));
    expect(await faults()).toEqual([]);
    await api('PATCH', 'branch_protections/main', {
      status_check_contexts: ['butler/prod', GATE],
      block_on_outdated_branch: false,
    });
    expect(await faults()).toEqual([
      expect.stringContaining('require the check Butler prod / butler/prod/synth'),
      'main does not do without the check butler/prod, which nothing reports',
      'main does not require an up-to-date branch',
    ]);
    await alice.ok('butleradm repo protect');
    expect(await faults()).toEqual([]);
  });
}
