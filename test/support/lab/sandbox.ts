import type { SpawnOptions } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { labEnv } from './install.js';
import { type Daemon, spawnDaemon } from './processes.js';

const open = new Set<Sandbox>();

/** A temporary folder and the processes that work in it, which go away together. */
export class Sandbox {
  readonly folder: string;
  /** Nothing of the caller's environment but PATH: no kubeconfig, proxy or cloud credentials. */
  readonly env: NodeJS.ProcessEnv;
  readonly #daemons: Daemon[] = [];

  constructor(name: string) {
    this.folder = mkdtempSync(join(tmpdir(), `butler-${name}-`));
    // The lab's programs are short-lived, so they trade memory for less garbage collection.
    this.env = { PATH: labEnv.PATH, HOME: this.folder, TMPDIR: this.folder, GOGC: '400' };
    open.add(this);
  }

  path(name: string) {
    return join(this.folder, name);
  }

  write(name: string, content: string) {
    writeFileSync(this.path(name), content, { mode: 0o600 });
    return this.path(name);
  }

  spawn(program: string, args: string[], { env, ...options }: SpawnOptions = {}) {
    if (!open.has(this)) throw new Error(`${program} cannot start: ${this.folder} is closed`);
    const daemon = spawnDaemon(program, args, { cwd: this.folder, env: { ...this.env, ...env }, ...options });
    this.#daemons.push(daemon);
    return daemon;
  }

  /** The last lines that each process printed. */
  readonly logs = (lines?: number) => this.#daemons.map((daemon) => daemon.logs(lines)).join('\n');

  /** Its processes keep their connections and answer nothing, until the function that this gives is called. */
  readonly freeze = () => {
    for (const daemon of this.#daemons) daemon.signal('SIGSTOP');
    return () => this.#daemons.forEach((daemon) => daemon.signal('SIGCONT'));
  };

  readonly close = async () => {
    open.delete(this);
    await Promise.all(this.#daemons.map((daemon) => daemon.stop()));
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}

/** Starts a service in a new sandbox, and leaves nothing behind if that fails. */
export async function startInSandbox<T extends object>(name: string, start: (sandbox: Sandbox) => Promise<T>) {
  const sandbox = new Sandbox(name);
  try {
    return { ...(await start(sandbox)), logs: sandbox.logs, freeze: sandbox.freeze, stop: sandbox.close };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

export async function closeAllSandboxes() {
  await Promise.all([...open].map((sandbox) => sandbox.close()));
}

// Closing sends every signal before its first await, so this ends the processes even though no promise settles.
process.once('exit', () => void closeAllSandboxes());
