// The one way to run a program.
import { execa, execaSync, type Options, type Result, type ResultPromise, type SyncOptions } from 'execa';

export interface ProgramOptions extends Pick<Options, 'cwd' | 'cancelSignal' | 'detached' | 'ipc' | 'killSignal'> {
  /** The whole environment. @default this process's */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: Buffer | string;
  /** A number is a file descriptor of this process. @default `input` or nothing goes in, and the output is kept */
  readonly stdio?: readonly ('pipe' | 'ignore' | 'inherit' | number | readonly ['pipe', 'inherit'])[];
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

export async function finish(subprocess: ResultPromise, { timeoutSeconds }: ProgramOptions): Promise<ProgramResult> {
  // What it started may outlive it, as Git's transport does, and execa waits for as long as the pipes are open.
  const closePipes = (): void => [subprocess.stdout, subprocess.stderr].forEach((pipe) => pipe?.destroy());
  void subprocess.once('exit', () => subprocess.killed && closePipes());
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
