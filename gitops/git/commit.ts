// Commits made with plumbing and an index of their own, so that the user's checkout never notices.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import type { FileChanges } from '../layout.js';
import type { CommitTree } from './commit-tree.js';
import type { Commit, Git } from './git.js';

export interface Person {
  readonly name: string;
  readonly email: string;
}

const ANONYMOUS: Person = { name: 'Butler', email: 'butler@localhost' };

/** The user's Git identity, or a stand-in where they have set none. */
export async function currentPerson(git: Git): Promise<Person> {
  const identity = await git.ask(['-c', 'user.useConfigOnly=true', 'var', 'GIT_AUTHOR_IDENT']);
  const [, name, email] = /^(.*) <(.+)>/.exec(identity ?? '') ?? [];
  return name && email ? { name, email } : ANONYMOUS;
}

export const identityEnv = (committer: Person, author = committer): NodeJS.ProcessEnv => ({
  GIT_AUTHOR_NAME: author.name,
  GIT_AUTHOR_EMAIL: author.email,
  GIT_COMMITTER_NAME: committer.name,
  GIT_COMMITTER_EMAIL: committer.email,
});

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'butler-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** One process for any number of files. */
async function storeBlobs(git: Git, contents: readonly Buffer[]): Promise<string[]> {
  const commands = contents.flatMap((content) => [
    Buffer.from(`blob\nmark :1\ndata ${content.length}\n`),
    content,
    Buffer.from('\nget-mark :1\n'),
  ]);
  return (await git.text(['fast-import', '--quiet'], { input: Buffer.concat(commands) })).split('\n');
}

/** The id of the tree that is `base` with these changes. */
export async function writeTree(
  { git, commit, prefix }: CommitTree,
  changes: FileChanges,
  modes?: ReadonlyMap<string, string>,
): Promise<string> {
  const contents = [...changes.values()].map((content) => Buffer.from(content ?? ''));
  const ids = await storeBlobs(git, contents);
  const entries = [...changes].map(([path, content], index) => {
    const mode = content === null ? '0' : (modes?.get(path) ?? '100644');
    return `${mode} ${ids[index]}\t${posix.join(prefix, path)}\0`;
  });
  return inScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await git.text(['read-tree', '--no-sparse-checkout', commit], { env });
    await git.text(['update-index', '-z', '--index-info'], { env, input: entries.join('') });
    return git.text(['write-tree'], { env });
  });
}

export interface NewCommit extends Omit<Commit, 'commit'> {
  /** @default the user */
  readonly author?: Person;
}

export async function writeCommit(git: Git, { tree, parents, message, author }: NewCommit): Promise<string> {
  const [person, signs] = await Promise.all([currentPerson(git), git.ask(['config', '--type=bool', 'commit.gpgSign'])]);
  const flags = [...(signs === 'true' ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  return git.text(['commit-tree', ...flags, tree], { input: message, env: identityEnv(person, author) });
}
