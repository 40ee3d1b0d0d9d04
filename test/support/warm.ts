// Most of a short command's time goes on starting it, so tests keep processes that have the built commands loaded.
import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface Result {
  status: number | null;
  stdout: string;
  stderr: string;
}

const idle = new Set<ChildProcess>();

function start() {
  const program = fileURLToPath(new URL('warm-process.js', import.meta.url));
  const child = fork(program, { env: {}, execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  child.once('exit', () => idle.delete(child)).unref();
  return child;
}

/** Each process runs one command at a time, with that command's folder and environment. */
export function runWarm(program: string, args: string[], cwd: string, env: object): Promise<Result> {
  const [child = start()] = idle;
  idle.delete(child);
  child.channel?.ref();
  return new Promise((resolve, reject) => {
    const crashed = () => reject(new Error(`${program} ${args.join(' ')} crashed`));
    child.once('exit', crashed).once('message', (result) => {
      child.off('exit', crashed).channel?.unref();
      idle.add(child);
      resolve(result as Result);
    });
    child.send({ program, args, cwd, env });
  });
}
