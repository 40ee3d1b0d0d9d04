import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../lib/node/programs.js';

/** talosctl failed, or could not run. The message holds no key. */
export class TalosError extends Error {
  constructor(
    message: string,
    /** The gRPC status that a node answered with, such as `AlreadyExists`. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** A flag whose value is the path of a file with this content. */
export interface FileFlag {
  readonly flag: string;
  readonly content: string;
}

export interface RunOptions {
  /** Only its PATH is used, so no proxy or talosconfig of the user's takes part. @default this process's */
  readonly env?: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  /** @default 60 */
  readonly timeoutSeconds?: number;
}

const NOT_FOUND =
  'the talosctl program was not found: install talosctl 1.12 (https://www.talos.dev), and put it on PATH';
const KEY_OR_TOKEN = /[A-Za-z0-9+/_-]{43,}=+|LS0t[A-Za-z0-9+/=]+|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/g;
const FIRST_FILE = 3;

/** It has lost its name before it holds anything, so not even SIGKILL leaves a key behind. */
function namelessFile(content: string): number {
  const path = join(tmpdir(), `butler-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  writeSync(descriptor, content, 0);
  return descriptor;
}

function failure(command: string, stderr: string): TalosError {
  const said = stderr
    .replace(/^generating PKI.*$/m, '')
    .replace(KEY_OR_TOKEN, '…')
    .replace(/\s+/g, ' ')
    .trim();
  return new TalosError(`talosctl ${command}: ${said.slice(0, 600)}`, /code = (\w+)/.exec(said)?.[1]);
}

/** Gives what it printed. Write flags as `--name=value`, so that no value is taken for a flag. */
export async function runTalosctl(
  command: string,
  args: readonly (string | FileFlag)[],
  { env = process.env, signal, timeoutSeconds = 60 }: RunOptions = {},
): Promise<string> {
  const files: number[] = [];
  try {
    signal?.throwIfAborted();
    const words = args.map((arg) =>
      typeof arg === 'string' ? arg : `${arg.flag}=/dev/fd/${FIRST_FILE + files.push(namelessFile(arg.content)) - 1}`,
    );
    const { exitCode, timedOut, code, stdout, stderr } = await run('talosctl', [...command.split(' '), ...words], {
      env: { PATH: env.PATH, HOME: tmpdir() },
      stdio: ['ignore', 'pipe', 'pipe', ...files],
      killSignal: 'SIGKILL',
      cancelSignal: signal,
      timeoutSeconds,
    });
    signal?.throwIfAborted();
    if (timedOut) throw new TalosError(`talosctl ${command}: no answer within ${timeoutSeconds}s`, 'DeadlineExceeded');
    if (exitCode === 0) return stdout.toString();
    if (!code || exitCode !== undefined) throw failure(command, stderr);
    throw new TalosError(code === 'ENOENT' ? NOT_FOUND : `cannot run talosctl: ${code}`);
  } finally {
    files.forEach((file) => closeSync(file));
  }
}
