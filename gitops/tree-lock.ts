// One writer at a time in a working tree. Each holds a folder named after its process, so a killed one blocks nobody.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ButlerError, messageOf } from '../lib/errors.js';
import { retry } from '../lib/node/retry.js';

export const STAGING_PREFIX = '.butler-staging-';
const TIMEOUT_SECONDS = 120;

class TreeBusy extends ButlerError {
  constructor(root: string, other: number) {
    super(
      `process ${other} is still writing to ${root}`,
      `let it finish; if it is no Butler command, remove ${STAGING_PREFIX}${other}*`,
    );
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** The other processes at work here. It removes what dead ones have left. */
export function otherWriters(root: string): number[] {
  return readdirSync(root).flatMap((name) => {
    const pid = name.startsWith(STAGING_PREFIX) ? parseInt(name.slice(STAGING_PREFIX.length)) : NaN;
    if (!(pid > 0) || pid === process.pid) return [];
    if (isRunning(pid)) return [pid];
    rmSync(join(root, name), { recursive: true, force: true });
    return [];
  });
}

/** For work that reads the tree and then writes it, and would otherwise undo another's. */
export async function exclusively<T>(root: string, work: () => Promise<T>): Promise<T> {
  const claim = join(root, `${STAGING_PREFIX}${process.pid}-lock`);
  const release = (): void => rmSync(claim, { recursive: true, force: true });
  function take(): void {
    try {
      mkdirSync(claim, { recursive: true });
    } catch (error) {
      throw new ButlerError(`cannot write to ${root}: ${messageOf(error)}`, 'put that right, and run it again');
    }
    // Of two that claim it together, at least one sees the other and steps back.
    const [other] = otherWriters(root);
    if (other === undefined) return;
    release();
    throw new TreeBusy(root, other);
  }
  const retryIf = (error: Error): boolean => error instanceof TreeBusy;
  try {
    await retry(take, { retryIf, timeoutMs: TIMEOUT_SECONDS * 1000, intervalMs: 100, jitter: true });
    return await work();
  } finally {
    release();
  }
}
