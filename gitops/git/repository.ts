import { ButlerError } from '../../lib/errors.js';
import { CommitTree } from './commit-tree.js';
import type { Person } from './commit.js';
import { Git, type Commit } from './git.js';
import { publicUrl } from './remote-url.js';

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

/** A branch is no longer where it was read. */
export class Moved extends ButlerError {}

export const movedMeanwhile = (name: string): Moved => new Moved(`${name} has moved meanwhile`, 'run it again');

/** Unlike --unshallow, this may be repeated. */
const WHOLE_HISTORY = '--depth=2147483647';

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
    private readonly isShallow: boolean,
    /** Where Git keeps its own files for this checkout. */
    readonly gitFolder: string,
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
      here.ask(['rev-parse', '--is-shallow-repository', '--absolute-git-dir', '--show-toplevel', '--show-prefix']),
      here.ask(['remote']),
    ]);
    if (!place) return undefined;
    const [shallow, gitFolder = '', top = '', prefix = ''] = place.split('\n');
    const names = remotes?.split('\n').filter(Boolean) ?? [];
    const remote = names.includes('origin') ? 'origin' : names[0];
    const fleetFolder = `${prefix}${path}`.replace(/\/$/, '');
    return new Repository(
      new Git(top, env),
      fleetFolder,
      remote,
      fleet.baseBranch,
      `butler/${fleet.name}/`,
      shallow === 'true',
      gitFolder,
    );
  }

  private get refs(): string {
    return this.remote ? `refs/remotes/${this.remote}/` : 'refs/heads/';
  }

  at(commit: string): CommitTree {
    return new CommitTree(this.git, commit, this.prefix);
  }

  async remoteUrl(): Promise<string | undefined> {
    const configured = await this.git.ask(['config', '--get', `remote.${this.remote}.url`]);
    return configured && publicUrl(this.git, configured, this.remote);
  }

  /** Brings the base and the fleet's proposals up to date. Only remote-tracking branches move. */
  async fetch(): Promise<void> {
    if (!this.remote) return;
    const specs = [this.baseBranch, `${this.branchPrefix}*`].map((name) => `+refs/heads/${name}:${this.refs}${name}`);
    // Refreshes and histories need the commits that a shallow clone has left out.
    const args = [...FETCH, ...(this.isShallow ? [WHOLE_HISTORY] : []), '--prune', '--', this.remote, ...specs];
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
    if (status === 0) return this.track(updates);
    const names = updates.map(({ name }) => name).join(' or ');
    if (/stale info|cannot lock ref|failed to update ref/.test(stderr)) throw movedMeanwhile(names);
    throw new ButlerError(`the push was refused: ${stderr}`, 'check that you may push to the repository');
  }

  /** Git does this itself only for branches that the clone follows, and one of a single branch follows no proposal. */
  private async track(updates: readonly BranchUpdate[]): Promise<void> {
    const lines = updates.map(({ name, to }) =>
      to ? `update ${this.refs}${name} ${to}\n` : `delete ${this.refs}${name}\n`,
    );
    if (this.remote)
      await this.git.attempt(['update-ref', '-m', 'update by push', '--stdin'], { input: lines.join('') });
  }
}
