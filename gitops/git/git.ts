import { ButlerError } from '../../lib/errors.js';

const TIMEOUT_SECONDS = 300;

export interface GitOptions {
  readonly input?: Buffer | string;
  readonly env?: NodeJS.ProcessEnv;
}

export interface GitResult {
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export interface Commit {
  readonly commit: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly message: string;
}

export const withoutCredentials = (text: string): string => text.replace(/(https?:\/\/)[^/\s@]*@/g, '$1');

/** Runs the `git` program in one folder. */
export class Git {
  constructor(
    readonly folder: string,
    readonly env: NodeJS.ProcessEnv,
  ) {}

  async attempt(args: readonly string[], { input, env }: GitOptions = {}): Promise<GitResult> {
    // Loaded late, so that commands that never run Git start sooner.
    const { run } = await import('../../lib/node/programs.js');
    const prompts = process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: '0' };
    const { exitCode, timedOut, code, stdout, stderr } = await run('git', args, {
      cwd: this.folder,
      env: { ...prompts, ...this.env, LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '1', ...env },
      input,
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    if (timedOut) {
      const message = `git ${args[0]} gave no answer in ${TIMEOUT_SECONDS} s`;
      throw new ButlerError(message, 'check the network, and run it again');
    }
    if (code && exitCode === undefined)
      throw new ButlerError(`cannot run git: ${code}`, 'install Git, and put it on the PATH');
    return { status: exitCode ?? null, stdout, stderr: withoutCredentials(stderr).trim() };
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const { status, stdout, stderr } = await this.attempt(args, options);
    if (status !== 0)
      throw new ButlerError(
        `git ${args[0]} failed: ${stderr || (status === null ? 'it was killed' : `status ${status}`)}`,
      );
    return stdout;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** `undefined` where the command fails. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { status, stdout } = await this.attempt(args);
    return status === 0 ? stdout.toString().trimEnd() : undefined;
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  }

  /** The first commit that `git rev-list` gives for these arguments. */
  async firstCommit(args: readonly string[]): Promise<Commit | undefined> {
    const output = await this.text(['rev-list', '--max-count=1', '--format=%x00%H%x00%T%x00%P%x00%B', ...args]);
    const [, commit, tree = '', parents = '', message = ''] = output.split('\0');
    return commit ? { commit, tree, parents: parents.split(' '), message } : undefined;
  }

  async isAncestor(earlier: string, later: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', earlier, later])).status === 0;
  }

  async mergeBase(a: string, b: string): Promise<string> {
    const found = await this.ask(['merge-base', a, b]);
    if (found) return found;
    throw new ButlerError(
      'the change and its base have no history in common',
      'in a shallow clone, run `git fetch --unshallow`',
    );
  }
}
