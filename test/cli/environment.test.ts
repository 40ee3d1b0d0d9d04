// What a user's Git settings and terminal may change, and what they may not.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch, startFleet } from '../support/cli.js';
import { PROJECT, smallFleet } from '../support/fleet.js';
import { run } from '../support/lab/processes.js';

const SHOP = 'fleet/teams/payments/shop.yaml';

it('gives the same results in a checkout made with core.autocrlf as in a clean one', async () => {
  const user = await startFleet();
  user.git('clone', '--quiet', '--config', 'core.autocrlf=true', user.remote, '../windows');
  const scale = 'butlerctl cluster scale shop --workers 6';

  async function resultsIn(checkout: string) {
    user.cwd = join(user.folder, checkout);
    const synth = await user.ok('butlerctl synth --check');
    const { status, pullRequest } = await user.json(scale);
    const proposed = user.git('--git-dir', user.remote, 'rev-parse', `${pullRequest.branch}^{tree}`);
    const edit = await user.ok(`${scale} --local`);
    const check = await user.ok('butlerctl check --base origin/main');
    user.git('add', '--all');
    return { status, shop: user.read(SHOP), same: { synth, proposed, edit, check, edited: user.git('write-tree') } };
  }
  const [clean, windows] = [await resultsIn('fleet'), await resultsIn('windows')];

  expect(windows.same).toEqual(clean.same);
  expect(clean.same).toMatchObject({
    edited: clean.same.proposed,
    check: { stdout: expect.stringMatching('1 added') },
  });
  expect(windows.status).toBe('unchanged');
  expect(windows.shop).toBe(clean.shop.replaceAll('\n', '\r\n'));
});

// util-linux's `script` gives a command a terminal. That of macOS takes other arguments.
it.runIf(process.platform === 'linux')(
  'colours results, errors and help on a terminal, unless NO_COLOR is set',
  async () => {
    const user = scratch();
    user.write(smallFleet());
    async function onTerminal(args: string, env = {}) {
      const { stdout } = await run('script', ['--quiet', '--command', `node "$CLI" ${args}`, '/dev/null'], {
        cwd: user.cwd,
        env: { ...user.env, TERM: 'xterm', CLI: join(PROJECT, 'dist/bin/butlerctl.js'), ...env },
      });
      return stdout;
    }
    for (const [args, says] of [
      ['plan', '5 added'],
      ['cluster scael', 'unknown command'],
      ['synth --help', '--check'],
    ]) {
      const [coloured, plain] = [await onTerminal(args), await onTerminal(args, { NO_COLOR: '1' })];
      expect(coloured, args).toContain('\x1b[');
      expect(plain, args).toContain(says);
      expect(plain, args).not.toContain('\x1b');
    }
  },
);
