// Runs the README's shell blocks as they are written. package.test.ts has the line that installs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../support/cli.js';
import { filesIn, PROJECT } from '../support/fleet.js';
import { startGitHub } from '../support/forges/github.js';
import { run } from '../support/lab/processes.js';
import { blocksOf } from '../support/manual.js';
import { runScript } from '../support/shell.js';

const [first, ...walkthrough] = blocksOf('README.md', 'sh');
const { scripts } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));

it('gives the tour with no Git identity, and it ends in the plan that the README opens with', async () => {
  expect(first.match(/^[^#\n]*[^#\s]/gm)).toEqual(['npm start', 'npm test']);
  const { folder, env } = scratch();
  // To build again would take dist/ away from the other tests.
  const tour = scripts.start.replace(`${scripts.build} && `, '');
  const result = await run('sh', ['-ec', tour], { cwd: PROJECT, env: { ...env, TMPDIR: folder } });

  expect(result).toMatchObject({ status: 0 });
  expect(result.stdout).toContain(blocksOf('README.md', 'console')[0].trim());
  const [, leftBehind] = /Your turn[^]*?cd (.*)/.exec(result.stdout)!;
  expect(filesIn(leftBehind)).toHaveProperty(['rendered/clusters/payments/shop/cluster.yaml']);
});

it('opens a first pull request on GitHub, whose text is the plan', async () => {
  const user = scratch();
  const bare = join(user.folder, 'YOU/fleet.git');
  user.git('init', '--quiet', '--bare', '--initial-branch=main', bare);
  user.git('config', '--global', `url.${user.folder}/.insteadOf`, 'git@github.localhost:');
  const github = await startGitHub({ bare });
  onTestFinished(() => github.stop());

  // The host still implies the forge, but nothing can leave this machine.
  const script = walkthrough
    .join('\n')
    .replaceAll('github.com', 'github.localhost')
    .replace(/^npm .*/gm, '');
  const result = await runScript(user, script, { GH_TOKEN: github.token, GITHUB_API_URL: github.apiUrl });

  expect(result).toMatchObject({ status: 0 });
  expect(result.stdout).toContain('/YOU/fleet/pull/2');
  expect(github.violations).toEqual([]);
  expect(github.pullRequests).toMatchObject([
    { state: 'merged' },
    { state: 'open', body: expect.stringMatching(/3 added[^]*create cluster butler-tenants\/shop/) },
  ]);
});
