import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { cluster, fleetOf } from '../support/fleet.js';
import { leaked, PRIVATE_KEYS, PUBLIC_KEY } from '../support/keys.js';

it('keeps text as text, from the command line to Git and back to the terminal', async () => {
  const user = await startFleet();

  const key = PRIVATE_KEYS.openssh;
  for (const value of [`${PUBLIC_KEY}\nbootcmd: [id]`, `${PUBLIC_KEY} {{ ds }}`, key]) {
    const { status, stdout, stderr } = await user.attempt('butleradm config set --diff', `sshAuthorizedKey=${value}`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/\.yaml:\d+:\d+: error: spec.sshAuthorizedKey/)]);
    expect(leaked(key, stdout + stderr)).toEqual([]);
  }
  expect(user.branches()).toEqual(['main']);

  const group = '@all fixes #1 [skip ci]';
  const { pullRequest } = await user.land('butleradm team add-group payments --group', group);
  expect(pullRequest.title).toBe('Add group ＠all fixes ＃1 ［skip ci］ to team payments as viewer');
  expect(user.git('log', '-1', '--format=%B')).not.toMatch(/@all|#1|\[skip ci]/);
  expect(JSON.stringify(await user.json('butleradm team get payments'))).toContain(group);

  const title = 'Safe\x1b[2J\x1b]0;x\x07\x9b1m\u202e';
  user.git('commit', '--quiet', '--allow-empty', '--message', title);
  user.git('push', '--quiet', 'origin', 'HEAD:refs/heads/butler/fleet/odd');
  for (const command of ['pr list', 'pr show', 'pr show -o yaml', 'pr show -o json']) {
    const { stdout } = await user.ok(`butlerctl ${command}`);
    expect(stdout, command).toContain('Safe\\u001b[2J\\u001b]0;x\\u0007\\u009b1m\\u202e');
    expect(stdout, command).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
  expect(await user.json('butlerctl pr show')).toMatchObject({ title });
});

it('exports a cluster whole, with a private key that an earlier release accepted', async () => {
  const user = scratch();
  const addons = { ingress: { values: { tls: PRIVATE_KEYS.pkcs8 } } };
  user.write({ ...fleetOf([cluster('shop', { addons })]), 'butler.yaml': { tool: { version: '0.1.0' } } });
  const { stdout } = await user.ok('butlerctl cluster export shop --local');
  expect(load(stdout)).toMatchObject({ spec: { addons } });
});
