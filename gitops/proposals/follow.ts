// What becomes of a proposal. Forges list only open ones, so Git tells whether one that left the list was merged.
import type { PullRequest } from '../forges/forge.js';
import type { CommitTree } from '../git/commit-tree.js';
import { mergeInto } from '../git/merge.js';
import { isUnder, RENDERED_FOLDER } from '../layout.js';
import type { Connection } from '../workspace.js';
import { carryOver, isHeld } from '../merge/carry.js';

export type Fate =
  | { readonly state: 'open'; readonly pullRequest: PullRequest }
  | { readonly state: 'closed' }
  | { readonly state: 'merged'; readonly before: CommitTree; readonly after: CommitTree };

/** Whether merging the proposal's intent into the commit would change nothing. That holds after a squash or rebase too. */
async function contains(commit: CommitTree, head: CommitTree, ancestor: string): Promise<boolean> {
  const paths = [...(await head.changedSince(ancestor)).keys()];
  const isRendering = paths.every((path) => isUnder(path, RENDERED_FOLDER));
  return isHeld(commit, await (isRendering ? mergeInto(commit, head, ancestor) : carryOver(head, ancestor, commit)));
}

export class ProposalFollower {
  /** The commit that the proposal, as last seen, starts from. */
  private ancestor?: string;

  constructor(
    private readonly connection: Pick<Connection, 'repository' | 'forge'>,
    private pullRequest: PullRequest,
  ) {}

  async look(): Promise<Fate> {
    const { repository, forge } = this.connection;
    const { git } = repository;
    const startOf = async (head: string): Promise<string> => git.mergeBase((await repository.base()).commit, head);
    // A command proposes one commit.
    this.ancestor ??= await git.commitOf(`${this.pullRequest.headCommit}^`);
    await repository.fetch();
    const open = (await forge.list()).find(({ id }) => id === this.pullRequest.id);
    if (open) {
      const isNew = open.headCommit !== this.pullRequest.headCommit && (await git.commitOf(open.headCommit));
      const ancestor = isNew && (await startOf(open.headCommit));
      if (ancestor && ancestor !== open.headCommit) [this.pullRequest, this.ancestor] = [open, ancestor];
      return { state: 'open', pullRequest: this.pullRequest };
    }
    await repository.fetch();
    const { ancestor = '' } = this;
    const head = repository.at(this.pullRequest.headCommit);
    const range = `${ancestor}..${(await repository.base()).commit}`;
    const commits = (await git.text(['rev-list', '--first-parent', '--reverse', range])).split('\n').filter(Boolean);
    for (const [index, commit] of commits.entries()) {
      const after = repository.at(commit);
      const isMerge = await git.isAncestor(head.commit, commit);
      if (!isMerge && !(await contains(after, head, ancestor))) continue;
      // A rebase lands several commits, so all since the start count unless this one is known to be the whole.
      const isWhole = (await git.commitOf(`${head.commit}^`)) === ancestor;
      return { state: 'merged', before: repository.at(isWhole ? (commits[index - 1] ?? ancestor) : ancestor), after };
    }
    return { state: 'closed' };
  }
}
