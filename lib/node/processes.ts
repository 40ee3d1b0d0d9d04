// Processes that may outlive the run that started them, and how a later run knows them again.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, closeSync, constants, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ButlerError } from '../errors.js';

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function startTimeOf(pid: number): string | undefined {
  if (existsSync('/proc/self/stat')) {
    const fields = readOrNothing(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
    const boot = readOrNothing('/proc/sys/kernel/random/boot_id').trim();
    return fields[19] && !/[ZX]/.test(fields[0] ?? '') ? `${boot}/${fields[19]}` : undefined;
  }
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout ?? '')?.[1]?.trim();
}

/** The id with the start time, since ids are used again. */
export const processMark = (pid: number): string => `${pid} ${startTimeOf(pid)}`;

/** The mark of a process that has ended, or whose start time cannot be read. */
export const bareMark = (pid: number): string => `${pid} undefined`;

/** The id of the process that this file marks, while it runs. */
export function markedProcess(markFile: string): number | undefined {
  const mark = readOrNothing(markFile);
  const pid = Number.parseInt(mark);
  return pid > 0 && startTimeOf(pid) && processMark(pid) === mark ? pid : undefined;
}

export async function endMarkedProcess(markFile: string): Promise<void> {
  for (let pid = markedProcess(markFile); pid; pid = markedProcess(markFile)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await sleep(20);
  }
  rmSync(markFile, { force: true });
}

export function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  return (env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** The shell becomes the program only once it has read a line. That is sent after the mark, so no kill leaves a stranger. */
const onceMarked = (program: string, args: readonly string[]): string[] => [
  '-c',
  'read -r _ && exec "$@"',
  'sh',
  program,
  ...args,
];

export interface RunOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly timeoutSeconds: number;
  /** Where it is marked while it runs. One that a killed run left is ended first. */
  readonly markFile?: string;
}

/** Gives what the program prints, or fails with what it said. */
export async function runProgram(program: string, args: readonly string[], options: RunOptions): Promise<string> {
  const { env, input = '', timeoutSeconds, markFile } = options;
  if (!isOnPath(program, env)) throw new ButlerError(`there is no ${program} on PATH`, `install ${program}`);
  if (markFile) await endMarkedProcess(markFile);
  const child = spawn('/bin/sh', onceMarked(program, args), { env });
  try {
    if (markFile && child.pid) writeFileSync(markFile, processMark(child.pid));
  } catch (error) {
    child.kill('SIGKILL');
    throw new ButlerError(`cannot write ${markFile}: ${(error as NodeJS.ErrnoException).code}`, 'check its folder');
  }
  child.stdin.on('error', () => undefined).end(`\n${input}`);
  const command = `${program} ${args[0]}`;
  let timer: NodeJS.Timeout | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new ButlerError(`${command} did not end in ${timeoutSeconds} s`));
    }, timeoutSeconds * 1000);
  });
  const closed = once(child, 'close').catch((error: NodeJS.ErrnoException) => {
    throw new ButlerError(`cannot run ${program}: ${error.code}`);
  });
  try {
    const [, stdout, stderr] = await Promise.race([
      Promise.all([closed, text(child.stdout), text(child.stderr)]),
      tooSlow,
    ]);
    if (child.exitCode === 0) return stdout;
    throw new ButlerError(`${command} failed: ${lastLines(stderr || stdout)}`);
  } finally {
    clearTimeout(timer);
    if (markFile) rmSync(markFile, { force: true });
  }
}

export const lastLines = (output: string): string => output.trim().split('\n').slice(-5).join('\n');

/** Starts a server in this folder that outlives the command, with PROGRAM.pid and PROGRAM.log beside it. */
export async function startServer(
  program: string,
  args: readonly string[],
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const log = openSync(join(folder, `${program}.log`), 'w', 0o600);
  const child = spawn('/bin/sh', onceMarked(program, args), {
    cwd: folder,
    env: { PATH: env.PATH },
    detached: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  await once(child, 'spawn');
  writeFileSync(join(folder, `${program}.pid`), processMark(child.pid ?? 0));
  child.stdin?.end('\n');
  child.unref();
}
