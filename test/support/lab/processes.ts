import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually } from './eventually.js';
import { labEnv } from './install.js';

export type RunOptions = SpawnOptions & { input?: string };
export type Daemon = ReturnType<typeof spawnDaemon>;

const keptLogCharacters = 1_000_000;

/** Runs a program to its end, whatever its exit status. */
export async function run(program: string, args: string[], { input, ...options }: RunOptions = {}) {
  const child = spawn(program, args, { env: labEnv, ...options, stdio: 'pipe' });
  // A program may exit without reading its input; its status tells why.
  child.stdin.on('error', () => {}).end(input);
  const [[status], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { status: status as number | null, stdout, stderr };
}

/** Gives a program's stdout, or throws what it said if it fails. */
export async function output(program: string, args: string[], options?: RunOptions) {
  const { status, stdout, stderr } = await run(program, args, options);
  if (status !== 0) throw new Error(`${basename(program)} exited with ${status}: ${(stderr || stdout).trim()}`);
  return stdout;
}

export function spawnDaemon(program: string, args: string[], options: SpawnOptions) {
  const name = basename(program);
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  let running = true;
  const record = (chunk: unknown) => (log = `${log}${chunk}`.slice(-keptLogCharacters));
  child.stdout.on('data', record);
  child.stderr.on('data', record);
  const ended = once(child, 'exit')
    .catch(record)
    .then(() => (running = false));
  const logs = (lines = 40) => [`--- ${name}`, ...log.trimEnd().split('\n').slice(-lines)].join('\n');

  return {
    pid: child.pid,
    logs,
    signal: (name: NodeJS.Signals) => child.kill(name),
    /** Waits until `check` passes, and gives up at once if the process ends. */
    async ready(check: () => Promise<unknown>) {
      await eventually(() => (running ? check() : undefined), { timeout: 180_000, logs });
      if (!running) throw new Error(`${name} ended while starting\n${logs()}`);
    },
    // Nothing in the lab is worth a graceful shutdown, which takes an API server up to a minute.
    async stop() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}
