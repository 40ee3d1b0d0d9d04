import { git, tipIn } from './git.js';

export type MergeMethod = 'squash' | 'merge' | 'rebase';

export interface StoredPullRequest {
  readonly number: number;
  readonly branch: string;
  readonly author: string;
  base: string;
  title: string;
  body: string;
  state: 'open' | 'closed' | 'merged';
  /** The head when the forge last looked. It stops following the branch once the pull request ends. */
  headCommit: string;
  fromFork?: boolean;
  mergedBy?: MergeMethod;
  mergeCommit?: string;
  merger?: string;
  /** The forge has been told to merge it when it may. */
  autoMerge?: boolean;
  /** On GitLab, the status of its head's pipeline. */
  pipeline?: string;
  /** An approval's id is its position, from 1. No push dismisses one, as on a forge that sees the same diff. */
  approvals?: { login: string; commit: string; isDismissed?: boolean }[];
}

export interface StoredComment {
  readonly pull: number;
  readonly author: string;
  body: string;
}

/** What a stand-in keeps: a real bare repository and the pull requests on it. Merging needs Git 2.38. */
export class HostedRepository {
  readonly pullRequests: StoredPullRequest[] = [];
  /** A comment's id is its position, from 1. */
  readonly comments: StoredComment[] = [];
  /** The latest state of each status, by commit and name. */
  readonly statuses: Record<string, Record<string, string>> = {};
  /** Every status that was reported, newest first. */
  readonly reports: { commit: string; context: string; state: string; description?: string }[] = [];
  private readonly mergedTrees = new Map<string, string | undefined>();

  constructor(private readonly bare: string) {}

  /** `owner/name`, from the last two segments of its path. */
  get name(): string {
    const path = this.bare.replace(/\/?\.git$/, '');
    return path.split('/').slice(-2).join('/');
  }

  tip(branch: string): string | undefined {
    return tipIn(this.bare, branch);
  }

  /** Catches up with pushes: heads move, and a deleted branch closes its pull request. */
  noticePushes(): void {
    for (const pull of this.pullRequests.filter(({ state, fromFork }) => state === 'open' && !fromFork)) {
      const tip = this.tip(pull.branch);
      if (tip) pull.headCommit = tip;
      else pull.state = 'closed';
    }
  }

  open(fields: Pick<StoredPullRequest, 'branch' | 'base' | 'title' | 'body' | 'author'>): StoredPullRequest {
    const number = this.pullRequests.length + 1;
    const pull: StoredPullRequest = { ...fields, number, state: 'open', headCommit: this.tip(fields.branch) ?? '' };
    this.pullRequests.push(pull);
    return pull;
  }

  findOpen(branch: string, base: string): StoredPullRequest | undefined {
    return this.pullRequests.find((p) => p.state === 'open' && !p.fromFork && p.branch === branch && p.base === base);
  }

  commentsOn(pull: number): (StoredComment & { id: number })[] {
    return this.comments.map((each, index) => ({ ...each, id: index + 1 })).filter((each) => each.pull === pull);
  }

  setStatus(commit: string, name: string, state: string, description?: string): void {
    this.reports.unshift({ commit, context: name, state, description });
    this.statuses[commit] = { ...this.statuses[commit], [name]: state };
  }

  isAhead(branch: string, base: string): boolean {
    return git(this.bare, ['rev-list', '--count', `refs/heads/${base}..refs/heads/${branch}`]) !== '0';
  }

  conflicts(pull: StoredPullRequest): boolean {
    return this.mergedTree(pull) === undefined;
  }

  /** A rebase is played as a squash, which is the same for a branch of one commit. */
  merge(
    pull: StoredPullRequest,
    method: MergeMethod,
    merger?: string,
    message = `${pull.title} (#${pull.number})`,
  ): string {
    const base = this.tip(pull.base)!;
    const parents = (method === 'merge' ? [base, pull.headCommit] : [base]).flatMap((parent) => ['-p', parent]);
    const commit = git(this.bare, ['commit-tree', this.mergedTree(pull)!, ...parents], `${message}\n`);
    git(this.bare, ['update-ref', `refs/heads/${pull.base}`, commit, base]);
    Object.assign(pull, { state: 'merged', mergedBy: method, mergeCommit: commit, merger });
    return commit;
  }

  approvalsOf({ approvals = [] }: StoredPullRequest): number {
    return approvals.filter(({ isDismissed }) => !isDismissed).length;
  }

  /** False if there was no such branch. */
  deleteBranch(branch: string): boolean {
    if (!this.tip(branch)) return false;
    git(this.bare, ['update-ref', '-d', `refs/heads/${branch}`]);
    return true;
  }

  private mergedTree({ base, headCommit }: StoredPullRequest): string | undefined {
    const commits = [this.tip(base)!, headCommit];
    if (!this.mergedTrees.has(commits.join())) this.mergedTrees.set(commits.join(), this.mergeOf(commits));
    return this.mergedTrees.get(commits.join());
  }

  private mergeOf(commits: string[]): string | undefined {
    try {
      return git(this.bare, ['merge-tree', '--write-tree', ...commits]);
    } catch (error) {
      if ((error as { status?: number }).status === 1) return undefined;
      throw error;
    }
  }
}
