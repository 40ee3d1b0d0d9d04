// Clones and remotes as people really have them.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { Workspace } from '../../../gitops/workspace.js';
import { scratchFolder } from '../../support/forges/contributor.js';
import { git } from '../../support/forges/git.js';
import { addTeam, environmentOf, merge, propose } from '../../support/forges/proposal-contract.js';
import { fleetOn } from '../../support/forges/stand-in-fleet.js';

function clone(bare: string, flags: string[] = [], env = {}) {
  const cwd = scratchFolder();
  git(cwd, ['clone', ...flags, `file://${bare}`, '.']);
  return new Workspace(cwd, { cwd, env: environmentOf('alice', env), notify() {} });
}

const teamsOn = (bare: string) => git(bare, ['ls-tree', '--name-only', 'main:rendered/namespaces']).split('\n');

it.for(['--depth=1', '--single-branch'])('proposes, and merges an older proposal, in a clone of %s', async (flag) => {
  const { workspace, bare } = await fleetOn('git');
  const { pullRequest: older } = await propose(workspace, addTeam('older'));
  await merge(workspace, (await propose(workspace, addTeam('between'))).pullRequest.id);

  const user = clone(bare, [flag]);
  const { pullRequest } = await propose(user, addTeam('web'));
  for (const { id } of [pullRequest, older]) expect(await merge(user, id)).toMatchObject({ status: 'merged' });
  expect(teamsOn(bare)).toEqual(expect.arrayContaining(['older', 'between', 'web']));
});

it('merges ten proposals at once from ten clones', { timeout: 300_000 }, async () => {
  const { workspace, bare } = await fleetOn('git');
  const names = Array.from({ length: 10 }, (_, index) => `team-${index}`);
  const ids: string[] = [];
  for (const name of names) ids.push((await propose(workspace, addTeam(name))).pullRequest.id);

  const results = await Promise.all(ids.map((id) => merge(clone(bare), id)));
  expect(results.map(({ status }) => status)).toEqual(Array(10).fill('merged'));
  expect(teamsOn(bare)).toEqual(expect.arrayContaining(names));
});

const SSH_CONFIG = `
Host second-account github.com-work
  HostName github.com
Host lab
  HostName git.example.com
  User forge
  Port 2222
Host github.com
  HostName ssh.github.com
Host tunnelled.example.com
  HostName 127.0.0.1
`;

it("knows a remote by its server's own name, through SSH's aliases and Git's insteadOf", async () => {
  const [{ bare }, bin] = [await fleetOn('git'), scratchFolder()];
  // SSH takes no notice of HOME.
  const ssh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
  writeFileSync(join(bin, 'config'), SSH_CONFIG);
  writeFileSync(join(bin, 'ssh'), `#!/bin/sh\nexec ${ssh} -F ${bin}/config "$@"\n`, { mode: 0o755 });
  const workspace = clone(bare, [], { PATH: bin + delimiter + process.env.PATH });
  const rewrites = {
    'gh:': 'https://github.com/',
    'work:': 'git@second-account:',
    'https://old.example.com/': 'https://new.example.com/',
    'https://git.example.com:8443/': 'git@lab:',
  };
  for (const [from, to] of Object.entries(rewrites)) git(workspace.root, ['config', `url.${to}.insteadOf`, from]);

  const servers = {
    'git@second-account:': 'git@github.com:',
    'ssh://git@github.com-work/': 'git@github.com:',
    'lab:': 'ssh://forge@git.example.com:2222/',
    'git@github.com:': 'git@github.com:',
    'git@tunnelled.example.com:': 'git@tunnelled.example.com:',
    'gh:': 'https://github.com/',
    'work:': 'git@github.com:',
    'https://old.example.com/': 'https://new.example.com/',
    'https://git.example.com:8443/': 'https://git.example.com:8443/',
  };
  for (const [given, expected] of Object.entries(servers)) {
    git(workspace.root, ['remote', 'set-url', 'origin', `${given}acme/fleet.git`]);
    expect(await (await workspace.repository()).remoteUrl(), given).toBe(`${expected}acme/fleet.git`);
  }
});
