import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Runs Git apart from the machine's configuration, and returns what it printed. */
export function git(cwd: string, args: string[], input = ''): string {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_AUTHOR_NAME: 'Alice',
    GIT_AUTHOR_EMAIL: 'alice@example.com',
    GIT_COMMITTER_NAME: 'Alice',
    GIT_COMMITTER_EMAIL: 'alice@example.com',
  };
  return execFileSync('git', args, { cwd, env, input, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Where a branch of a bare repository is. Git is started only if the branch may not be a plain file. */
export function tipIn(bare: string, branch: string): string | undefined {
  const ref = `refs/heads/${branch}`;
  if (statSync(join(bare, ref), { throwIfNoEntry: false })?.isFile())
    return readFileSync(join(bare, ref), 'utf8').trim();
  if (!['packed-refs', 'reftable'].some((name) => existsSync(join(bare, name)))) return undefined;
  return git(bare, ['for-each-ref', '--format=%(objectname)', ref]) || undefined;
}
