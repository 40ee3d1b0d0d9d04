import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { goFile } from '../support/bootstrap/configs.js';
import { scratch } from '../support/cli.js';

it('plans a bootstrap with no program, no credentials and no repository, and writes nothing', async () => {
  const home = scratch();
  home.write({ 'bootstrap.yaml': goFile('harvester') });
  const { status, stdout } = await home.run('butleradm', ['bootstrap', '--dry-run'], { env: { PATH: '' } });
  expect(stdout).toMatch(/^hub-worker-1 +worker +4 +8192 +50, 100 +default\/talos$/m);
  expect(status).toBe(0);
  expect(readdirSync(home.folder)).toEqual(['bootstrap.yaml']);
});

it.each([
  ['bootstrap nutanix --dry-run', 1, 'the config is for harvester, not nutanix'],
  ['bootstrap --remote https://ada:hunter2@git.example.com/fleet.git --dry-run', 2, '--remote holds a credential'],
  ['bootstrap --credential hunter2 --dry-run', 2, '--credential takes KEY=FILE'],
  ['bootstrap destroy hub', 2, 'there is no terminal to confirm on'],
])('refuses `%s`', async (line, status, message) => {
  const home = scratch();
  home.write({ 'bootstrap.yaml': goFile('harvester') });
  const result = await home.attempt(`butleradm ${line}`);
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toContain('hunter2');
});
