// Where a new fleet goes: a repository of its own, or a folder of one that exists.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { ButlerError } from '../../lib/errors.js';
import { Git, withoutCredentials } from '../git/git.js';
import type { Environment } from '../workspace.js';

export interface Site {
  /** The repository's root, and the fleet's folder in it. */
  readonly top: string;
  readonly path: string;
  readonly git: Git;
  readonly isNewRepository: boolean;
  readonly remoteUrl?: string;
  readonly baseBranch: string;
  /** The remote has commits, so the fleet must be proposed. */
  readonly hasHistory: boolean;
}

const nearestFolder = (path: string): string => (existsSync(path) ? path : nearestFolder(dirname(path)));

const isLocalPath = (url: string): boolean => !/^[^/]+:/.test(url);

async function remoteBase(git: Git, url: string): Promise<string | undefined> {
  const { status, stdout, stderr } = await git.attempt(['ls-remote', '--symref', '--', url, 'HEAD', 'refs/heads/*']);
  if (status !== 0)
    throw new ButlerError(
      `cannot reach ${withoutCredentials(url)}: ${stderr}`,
      'create the repository first, and check your Git credentials',
    );
  const listing = stdout.toString();
  const branches = [...listing.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, name]) => name);
  const preferred = [/^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1], 'main'];
  return preferred.find((name) => branches.includes(name)) ?? branches[0];
}

async function ignores(git: Git, folder: string): Promise<boolean> {
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  return (await git.attempt(['check-ignore', '--quiet', '--', `./${folder}/`], { env })).status === 0;
}

/** Only looks: nothing is written. */
export async function surveySite(root: string, remote: string | undefined, { cwd, env }: Environment): Promise<Site> {
  const existing = nearestFolder(root);
  if (!statSync(existing).isDirectory()) throw new ButlerError(`${existing} is a file`, 'name a folder');
  const here = new Git(existing, env);
  const given = remote && isLocalPath(remote) ? resolve(cwd, remote) : remote;
  const [outerTop, outerPrefix = ''] =
    (await here.ask(['rev-parse', '--show-toplevel', '--show-prefix']))?.split('\n') ?? [];
  const origin = outerTop && (await here.ask(['config', '--get', 'remote.origin.url']));
  const path = `${outerPrefix}${relative(existing, root).replaceAll(sep, '/')}`.replace(/\/$/, '');
  if (outerTop && !path && given && origin && given !== origin) {
    throw new ButlerError(
      `${root} is a clone of ${withoutCredentials(origin)}`,
      'leave out --remote, or name another folder',
    );
  }
  const isIgnored = !!outerTop && !!path && (await ignores(new Git(outerTop, env), path));
  const joins = outerTop && !isIgnored && (!path || !given || given === origin);
  const remoteUrl = given ?? (joins ? origin : undefined);
  const base = remoteUrl ? await remoteBase(joins ? new Git(outerTop, env) : here, remoteUrl) : undefined;
  const isBorn = joins && (await here.commitOf('HEAD'));
  const baseBranch = base ?? ((isBorn && (await here.ask(['symbolic-ref', '--short', 'HEAD']))) || 'main');
  const top = joins ? outerTop : root;
  return {
    top,
    path: joins ? path : '',
    git: new Git(top, env),
    isNewRepository: !joins,
    remoteUrl,
    baseBranch,
    hasHistory: !!base,
  };
}

/** Makes the repository if there is none, and returns what takes that back. */
export async function prepareSite({ top, git, isNewRepository, remoteUrl, baseBranch }: Site): Promise<() => void> {
  const made = mkdirSync(top, { recursive: true });
  const before = new Set(readdirSync(top));
  const undo = (): void => {
    if (!isNewRepository) return;
    const added = made ? [made] : readdirSync(top).filter((name) => !before.has(name));
    for (const name of added) rmSync(resolve(top, name), { recursive: true, force: true });
  };
  if (isNewRepository) await git.text(['init', '--quiet']);
  if (!(await git.commitOf('HEAD'))) await git.text(['symbolic-ref', 'HEAD', `refs/heads/${baseBranch}`]);
  if (remoteUrl && !(await git.ask(['remote', 'get-url', 'origin'])))
    await git.text(['remote', 'add', '--', 'origin', remoteUrl]);
  return undo;
}
