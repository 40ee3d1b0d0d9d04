// The built CLIs and real Git, in a scratch folder with a home of its own.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type FleetFiles, PROJECT, smallFleet, toText } from './fleet.js';
import { type Result, runWarm } from './warm.js';

export type { Result };

export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'butler-test-')));
  /** Where commands run. It is the fleet's checkout once there is one. */
  cwd = this.folder;
  readonly remote = join(this.folder, 'remote.git');
  /** No Git identity, no token and no user configuration. */
  env: Record<string, string | undefined> = { PATH: process.env.PATH, HOME: this.folder, GIT_CONFIG_NOSYSTEM: '1' };

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** In a process of its own. */
  run(program: string, args: string[], { input = '', env = {}, cwd = this.cwd } = {}): Promise<Result> {
    const child = spawn(process.execPath, [join(PROJECT, `dist/bin/${program}.js`), ...args], {
      cwd,
      env: { ...this.env, ...env },
    });
    const result: Result = { status: null, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text));
    child.stdin.on('error', () => undefined).end(input);
    return new Promise((resolve) => child.on('close', (status) => resolve({ ...result, status })));
  }

  /** Takes a command line without quoting, such as `butlerctl cluster list`, and then arguments that hold spaces. */
  attempt(line: string, ...more: string[]): Promise<Result> {
    const [program, ...args] = line.split(' ');
    const needsOwnProcess =
      process.env.BUTLER_TEST_COLD || Object.keys(this.env).some((name) => name.startsWith('NODE_'));
    return needsOwnProcess
      ? this.run(program, [...args, ...more])
      : runWarm(program, [...args, ...more], this.cwd, this.env);
  }

  /** Throws unless it exits with 0. */
  async ok(line: string, ...more: string[]): Promise<Result> {
    const result = await this.attempt(line, ...more);
    if (result.status !== 0) throw new Error(`${line} exited with ${result.status}\n${result.stdout}${result.stderr}`);
    return result;
  }

  async json(line: string, ...more: string[]): Promise<any> {
    return JSON.parse((await this.ok(line, ...more, '-o', 'json')).stdout);
  }

  /** Proposes, merges and pulls. Gives the plan. */
  async land(line: string, ...more: string[]): Promise<any> {
    const proposed = await this.json(line, ...more);
    await this.ok(`butlerctl pr merge ${proposed.pullRequest.id}`);
    this.git('pull', '--quiet', '--ff-only');
    return proposed;
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.cwd,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  read(path: string): string {
    return readFileSync(join(this.cwd, path), 'utf8');
  }

  write(files: FleetFiles) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.cwd, path)), { recursive: true });
      writeFileSync(join(this.cwd, path), toText(content));
    }
  }

  /** Replaces text in a file, and throws if it is not there. */
  edit(path: string, from: string | RegExp, to: string) {
    const edited = this.read(path).replace(from, () => to);
    if (edited === this.read(path)) throw new Error(`${path} does not hold ${from}`);
    this.write({ [path]: edited });
  }

  /** Synthesizes, commits and pushes the working tree, past the gate. */
  async push() {
    await this.ok('butlerctl synth');
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', 'Edit by hand');
    this.git('push', '--quiet');
  }

  /** The remote's branches. */
  branches(): string[] {
    return this.git('--git-dir', this.remote, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
  }

  /** A fleet named `fleet` with a bare remote and these files on main. */
  async startFleet(files: FleetFiles = smallFleet(), ...initArgs: string[]) {
    this.git('init', '--quiet', '--bare', '--initial-branch=main', this.remote);
    await this.ok('butleradm init fleet --remote', this.remote, ...initArgs);
    this.cwd = join(this.folder, 'fleet');
    this.write(files);
    await this.push();
    return this;
  }
}

/** Removed when the test ends. */
export function scratch(): Scratch {
  const made = new Scratch();
  onTestFinished(() => made.remove());
  return made;
}

export const startFleet = (files?: FleetFiles, ...initArgs: string[]) => scratch().startFleet(files, ...initArgs);
