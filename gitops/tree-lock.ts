// One writer at a time in a working tree. Each holds a folder named after its process, so a killed one blocks nobody.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ButlerError, messageOf } from '../lib/errors.js';

export const STAGING_PREFIX = '.butler-staging-';
const PATIENCE_SECONDS = 120;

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
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  for (;;) {
    try {
      mkdirSync(claim, { recursive: true });
    } catch (error) {
      throw new ButlerError(`cannot write to ${root}: ${messageOf(error)}`, 'put that right, and run it again');
    }
    let other: number | undefined;
    try {
      // Of two that claim it together, at least one sees the other and steps back.
      [other] = otherWriters(root);
      if (other === undefined) return await work();
    } finally {
      rmSync(claim, { recursive: true, force: true });
    }
    if (Date.now() > deadline) {
      throw new ButlerError(
        `process ${other} is still writing to ${root}`,
        `let it finish; if it is no Butler command, remove ${STAGING_PREFIX}${other}*`,
      );
    }
    await sleep(50 + Math.random() * 200);
  }
}
