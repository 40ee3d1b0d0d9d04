// The one way to run a program.
import { once } from 'node:events';
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync, type Options, type Result, type ResultPromise, type SyncOptions } from 'execa';
import { ButlerError } from '../errors.js';
import { endMarkedProcess, isOnPath, processMark } from './processes.js';

export interface ProgramOptions extends Pick<Options, 'cwd' | 'cancelSignal' | 'detached' | 'ipc' | 'killSignal'> {
  /** The whole environment. @default this process's */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: Buffer | string;
  /** A number is a file descriptor of this process. @default `input` or nothing goes in, and the output is kept */
  readonly stdio?: readonly ('pipe' | 'ignore' | 'inherit' | number)[];
  readonly timeoutSeconds?: number;
}

export interface ProgramResult extends Pick<Result, 'exitCode' | 'signal' | 'timedOut'> {
  /** Why it could not be started, such as ENOENT. */
  readonly code?: string;
  readonly stdout: Buffer;
  readonly stderr: string;
  /** What it sent over `ipc`. */
  readonly messages: readonly unknown[];
}

function execaOptions({ timeoutSeconds, ...options }: ProgramOptions): object {
  return {
    stdio: [options.input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    timeout: timeoutSeconds && timeoutSeconds * 1000,
    encoding: 'buffer',
    serialization: 'json',
    maxBuffer: Infinity,
    stripFinalNewline: false,
    extendEnv: false,
    reject: false,
    // It would install signal handlers, and each command decides for itself what a signal does.
    cleanup: false,
    ...options,
  };
}

const bufferOf = (output: unknown): Buffer => Buffer.from(output instanceof Uint8Array ? output : []);

function resultOf(result: object): ProgramResult {
  const { exitCode, signal, timedOut, code, stdout, stderr, ipcOutput } = result as Result & { code?: string };
  const output = { stdout: bufferOf(stdout), stderr: bufferOf(stderr).toString(), messages: ipcOutput };
  return { exitCode, signal, timedOut, code, ...output };
}

/** For a program that nobody waits for, or whose id is needed. */
export const start = (program: string, args: readonly string[], options: ProgramOptions): ResultPromise =>
  execa(program, args, execaOptions(options) as Options);

async function finish(subprocess: ResultPromise, { timeoutSeconds }: ProgramOptions): Promise<ProgramResult> {
  // What it started may outlive it, as Git's transport does, and execa waits for as long as the pipes are open.
  const closePipes = (): void => [subprocess.stdout, subprocess.stderr].forEach((pipe) => pipe?.destroy());
  const timer = timeoutSeconds && setTimeout(closePipes, timeoutSeconds * 1000 + 100);
  try {
    return resultOf(await subprocess);
  } finally {
    clearTimeout(timer);
  }
}

/** Resolves however the program ends, also if it cannot be started. */
export const run = async (program: string, args: readonly string[], options: ProgramOptions): Promise<ProgramResult> =>
  finish(start(program, args, options), options);

export const runSync = (program: string, args: readonly string[], options: ProgramOptions): ProgramResult =>
  resultOf(execaSync(program, args, execaOptions(options) as SyncOptions));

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
    throw new ButlerError(`cannot write ${markFile}: ${(error as NodeJS.ErrnoException).code}`, 'check its folder');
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
