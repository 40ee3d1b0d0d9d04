// Processes that may outlive the run that started them, and how a later run knows them again.
import { once } from 'node:events';
import { accessSync, closeSync, constants, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { ResultPromise } from 'execa';
import { ButlerError, orElse } from '../errors.js';
import { codeOf } from './file-errors.js';
import { finish, runSync, start, type ProgramOptions } from './programs.js';
import { poll } from './retry.js';

const readOrNothing = (path: string): string => orElse(() => readFileSync(path, 'utf8'), '');

function startTimeOf(pid: number): string | undefined {
  if (existsSync('/proc/self/stat')) {
    const fields = readOrNothing(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
    const boot = readOrNothing('/proc/sys/kernel/random/boot_id').trim();
    return fields[19] && !/[ZX]/.test(fields[0] ?? '') ? `${boot}/${fields[19]}` : undefined;
  }
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = runSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env });
  return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout.toString())?.[1]?.trim();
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
  const kill = (pid?: number): void => {
    try {
      if (pid) process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error;
    }
  };
  await poll(() => markedProcess(markFile), { until: (pid) => !pid, onWait: kill, intervalMs: 20 });
  rmSync(markFile, { force: true });
}

const isProgram = (path: string): boolean => orElse(() => accessSync(path, constants.X_OK), false) !== false;

export const isOnPath = (program: string, env: NodeJS.ProcessEnv): boolean =>
  (env.PATH ?? '').split(delimiter).some((folder) => isProgram(join(folder, program)));

/** The shell becomes the program only once it has read a line. That is sent after the mark, so no kill leaves a stranger. */
function startMarked(
  program: string,
  args: readonly string[],
  markFile: string | undefined,
  { input = '', ...options }: ProgramOptions,
): ResultPromise {
  const subprocess = start('/bin/sh', ['-c', 'read -r _ && exec "$@"', 'sh', program, ...args], {
    stdio: ['pipe', 'pipe', 'pipe'],
    ...options,
  });
  try {
    if (markFile && subprocess.pid) writeFileSync(markFile, processMark(subprocess.pid));
  } catch (error) {
    subprocess.kill('SIGKILL');
    throw new ButlerError(`cannot write ${markFile}: ${codeOf(error)}`, 'check its folder');
  }
  subprocess.stdin?.end(`\n${input.toString()}`);
  return subprocess;
}

export interface RunOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly timeoutSeconds: number;
  /** Where it is marked while it runs. One that a killed run left is ended first. */
  readonly markFile?: string;
}

/** Gives what the program prints, or fails with what it said. */
export async function runProgram(
  program: string,
  args: readonly string[],
  { markFile, ...options }: RunOptions,
): Promise<string> {
  if (!isOnPath(program, options.env)) throw new ButlerError(`there is no ${program} on PATH`, `install ${program}`);
  if (markFile) await endMarkedProcess(markFile);
  const subprocess = startMarked(program, args, markFile, { ...options, killSignal: 'SIGKILL' });
  const { exitCode, timedOut, code, stdout, stderr } = await finish(subprocess, options);
  if (markFile) rmSync(markFile, { force: true });
  const command = `${program} ${args[0]}`;
  if (timedOut) throw new ButlerError(`${command} did not end in ${options.timeoutSeconds} s`);
  if (exitCode === 0) return stdout.toString();
  if (code && exitCode === undefined) throw new ButlerError(`cannot run ${program}: ${code}`);
  throw new ButlerError(`${command} failed: ${lastLines(stderr || stdout.toString())}`);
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
  try {
    const options = { cwd: folder, env: { PATH: env.PATH }, detached: true, stdio: ['pipe', log, log] } as const;
    const server = startMarked(program, args, join(folder, `${program}.pid`), options);
    await once(server, 'spawn');
    server.unref();
  } finally {
    closeSync(log);
  }
}
