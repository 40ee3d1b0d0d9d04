// The plan and the gate for what the user has on disk. Neither needs a network.
import { posix } from 'node:path';
import { ButlerError } from '../../lib/errors.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Repository } from '../git/repository.js';
import type { Workspace } from '../workspace.js';
import { maySteerGate } from './author-files.js';
import { checkMerge, planMerge, reviewIntent } from './check.js';
import type { Review } from './review.js';
import type { Author, Head } from './rule.js';

export async function treeAt(repository: Repository, revision: string): Promise<CommitTree> {
  const commit = await repository.git.commitOf(revision);
  if (commit) return repository.at(commit);
  throw new ButlerError(`there is no commit or branch ${revision}`, 'check its name, or fetch it');
}

const headOf = async ({ tree }: Workspace, repository: Repository): Promise<Head> => ({
  snapshot: tree,
  commit: (await treeAt(repository, 'HEAD')).commit,
});

/** An untracked file is mostly what a CI job left lying about, so it counts only where it could steer the gate. */
async function uncommittedFiles({ git, prefix }: Repository): Promise<string[]> {
  const status = await git.text(['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '-uall']);
  return [...status.matchAll(/(..) ([^\0]*)\0/g)].flatMap(([, state, fromRoot]) => {
    const path = posix.relative(`/${prefix}`, `/${fromRoot}`);
    return state !== '??' || maySteerGate(path, prefix) ? [path] : [];
  });
}

/** Where Git has no base, the plan is against the rendered/ on disk. */
export async function planWorkingTree(workspace: Workspace, revision?: string): Promise<Review> {
  const repository = revision ? await workspace.repository() : await workspace.findRepository();
  const base = repository && (revision ? await treeAt(repository, revision) : await repository.findBase());
  return repository && base
    ? planMerge(await headOf(workspace, repository), base)
    : reviewIntent(workspace.tree, workspace.tree);
}

export async function checkWorkingTree(workspace: Workspace, revision: string, author?: Author): Promise<Review> {
  const repository = await workspace.repository();
  const head = {
    ...(await headOf(workspace, repository)),
    uncommitted: author && (await uncommittedFiles(repository)),
  };
  return checkMerge(head, await treeAt(repository, revision), author);
}
