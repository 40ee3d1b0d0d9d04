import { ButlerError } from '../../lib/errors.js';
import { CommitTree } from './commit-tree.js';
import type { Person } from './commit.js';
import { Git, type Commit } from './git.js';

export interface Branch extends Omit<Commit, 'message'> {
  readonly name: string;
  readonly author: Person;
  readonly subject: string;
  readonly body: string;
}

/** Moves or removes a branch, if it is still where it was last seen. */
export interface BranchUpdate {
  readonly name: string;
  readonly from?: string;
  readonly to?: string;
}

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

const BRANCH_FIELDS = 'refname objectname tree parent authorname authoremail contents:subject contents:body'.split(' ');

/** The Git repository around a fleet. Without a remote, its own branches play that part. */
export class Repository {
  private constructor(
    readonly git: Git,
    /** The fleet's folder in it. */
    readonly prefix: string,
    readonly remote: string | undefined,
    readonly baseBranch: string,
    readonly branchPrefix: string,
  ) {}

  /** `undefined` outside Git. */
  static async around(
    folder: string,
    fleet: { name: string; baseBranch: string },
    env: NodeJS.ProcessEnv,
    path = '',
  ): Promise<Repository | undefined> {
    const here = new Git(folder, env);
    const [place, remotes] = await Promise.all([
      here.ask(['rev-parse', '--show-toplevel', '--show-prefix']),
      here.ask(['remote']),
    ]);
    if (!place) return undefined;
    const [top = '', prefix = ''] = place.split('\n');
    const names = remotes?.split('\n').filter(Boolean) ?? [];
    const remote = names.includes('origin') ? 'origin' : names[0];
    const fleetFolder = `${prefix}${path}`.replace(/\/$/, '');
    return new Repository(new Git(top, env), fleetFolder, remote, fleet.baseBranch, `butler/${fleet.name}/`);
  }

  private get refs(): string {
    return this.remote ? `refs/remotes/${this.remote}/` : 'refs/heads/';
  }

  at(commit: string): CommitTree {
    return new CommitTree(this.git, commit, this.prefix);
  }

  /** As it is configured, before any `insteadOf` rewrites it. */
  remoteUrl(): Promise<string | undefined> {
    return this.git.ask(['config', '--get', `remote.${this.remote}.url`]);
  }

  /** Brings the base and the fleet's proposals up to date. Only remote-tracking branches move. */
  async fetch(): Promise<void> {
    if (!this.remote) return;
    const specs = [this.baseBranch, `${this.branchPrefix}*`].map((name) => `+refs/heads/${name}:${this.refs}${name}`);
    const args = [...FETCH, '--prune', '--', this.remote, ...specs];
    let result = await this.git.attempt(args);
    // Another command in this checkout was moving the same branches.
    if (/cannot lock ref|unable to update local ref/.test(result.stderr)) result = await this.git.attempt(args);
    if (result.status === 0) return;
    const help = result.stderr.includes("couldn't find remote ref")
      ? `push the fleet first: git push ${this.remote} ${this.baseBranch}`
      : 'check the network and your Git credentials, or edit the working tree with --local';
    throw new ButlerError(`cannot fetch from ${this.remote}: ${result.stderr}`, help);
  }

  /** For a commit that a force push has left on no branch. The remote may not have it either. */
  async fetchCommit(commit: string): Promise<void> {
    if (this.remote && !(await this.git.commitOf(commit)))
      await this.git.attempt([...FETCH, '--', this.remote, commit]);
  }

  /** As last fetched. */
  async findBase(): Promise<CommitTree | undefined> {
    const ref = this.refs + this.baseBranch;
    const commit = await this.git.commitOf(ref);
    return commit ? new CommitTree(this.git, commit, this.prefix, ref) : undefined;
  }

  async base(): Promise<CommitTree> {
    const base = await this.findBase();
    if (base) return base;
    throw new ButlerError(
      `there is no branch ${this.baseBranch}`,
      'commit the fleet on it, or set baseBranch in butler.yaml',
    );
  }

  /** The fleet's proposal branches as last fetched, oldest first. */
  async branches({ unmerged = false, under = this.branchPrefix } = {}): Promise<Branch[]> {
    const format = BRANCH_FIELDS.map((field) => `%(${field})%00`).join('');
    const filter = unmerged ? [`--no-merged=${this.refs}${this.baseBranch}`] : [];
    const args = ['for-each-ref', '--sort=authordate', `--format=${format}`, ...filter, this.refs + under];
    const fields = (await this.git.text(args)).split('\0');
    const branches: Branch[] = [];
    while (fields.length >= BRANCH_FIELDS.length) {
      const [ref = '', commit = '', tree = '', parents = '', author = '', email = '', subject = '', body = ''] =
        fields.splice(0, BRANCH_FIELDS.length);
      const [name, person] = [ref.trim().slice(this.refs.length), { name: author, email: email.slice(1, -1) }];
      branches.push({ name, commit, tree, parents: parents.split(' '), author: person, subject, body });
    }
    return branches;
  }

  /** Any branch of the repository, freshly fetched. */
  async fetchBranch(name: string): Promise<Branch | undefined> {
    if ((await this.git.attempt(['check-ref-format', `refs/heads/${name}`])).status !== 0) return undefined;
    const spec = `+refs/heads/${name}:${this.refs}${name}`;
    if (this.remote && (await this.git.attempt([...FETCH, '--', this.remote, spec])).status !== 0) return undefined;
    return (await this.branches({ under: name })).find((each) => each.name === name);
  }

  /** All of the updates, or none. */
  async push(...updates: BranchUpdate[]): Promise<void> {
    const leases = updates.map(({ name, from = '' }) => `--force-with-lease=refs/heads/${name}:${from}`);
    const specs = updates.map(({ name, to = '' }) => `${to}:refs/heads/${name}`);
    const flags = ['--quiet', '--no-follow-tags', ...(updates.length > 1 ? ['--atomic'] : []), ...leases];
    const { status, stderr } = await this.git.attempt(['push', ...flags, '--', this.remote ?? '.', ...specs]);
    if (status === 0) return;
    const names = updates.map(({ name }) => name).join(' or ');
    if (/stale info|cannot lock ref|failed to update ref/.test(stderr))
      throw new ButlerError(`${names} has moved meanwhile`, 'run it again');
    throw new ButlerError(`the push was refused: ${stderr}`, 'check that you may push to the repository');
  }
}
