import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Scratch } from './cli.js';
import { PROJECT } from './fleet.js';
import { run } from './lab/processes.js';

/** Runs a script of the manual in the user's home, with the built CLIs on PATH. It stops at the first failure. */
export function runScript(user: Scratch, script: string, env: Record<string, string | undefined> = {}) {
  const bin = join(user.folder, 'bin');
  if (mkdirSync(bin, { recursive: true }))
    for (const name of ['butlerctl', 'butleradm']) symlinkSync(join(PROJECT, `dist/bin/${name}.js`), join(bin, name));
  const PATH = `${bin}${delimiter}${env.PATH ?? user.env.PATH}`;
  // Git can reach only local folders, whatever URL the script names.
  return run('bash', ['-euc', script], {
    cwd: user.folder,
    env: { ...user.env, ...env, PATH, GIT_ALLOW_PROTOCOL: 'file' },
  });
}
