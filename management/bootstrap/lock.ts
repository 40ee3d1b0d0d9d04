// A lock that is free the moment its holder dies, so that a rerun after a kill need not wait.
import { linkSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ButlerError } from '../../lib/errors.js';
import { draftOf, removeAbandonedDrafts } from '../../lib/node/drafts.js';
import { codeOf } from '../../lib/node/file-errors.js';
import { makePrivateFolder } from '../../lib/node/private-file.js';
import { markedProcess, processMark } from '../../lib/node/processes.js';
import { poll } from '../../lib/node/retry.js';

const turnsIn = (folder: string): number[] =>
  readdirSync(folder).flatMap((name) => (/^lock\.\d+$/.test(name) ? [Number(name.slice('lock.'.length))] : []));

/** Each holder makes the next numbered file, which only one can do: of two that find a dead holder, one wins. */
async function take(folder: string): Promise<string> {
  const lockFile = (turn: number): string => join(folder, `lock.${turn}`);
  const draft = draftOf(join(folder, 'holder'));
  writeFileSync(draft, processMark(process.pid), { mode: 0o600 });
  try {
    const attempt = (): string => {
      const last = Math.max(0, ...turnsIn(folder));
      const holder = markedProcess(lockFile(last));
      if (holder) {
        throw new ButlerError(
          `another butleradm, process ${holder}, is at work on cluster ${basename(folder)}`,
          'wait for it, or end it: a rerun resumes',
        );
      }
      try {
        linkSync(draft, lockFile(last + 1));
      } catch (error) {
        if (codeOf(error) === 'EEXIST') return '';
        throw error;
      }
      const turns = turnsIn(folder);
      if (Math.max(...turns) > last + 1) return '';
      for (const turn of turns) if (turn <= last) rmSync(lockFile(turn), { force: true });
      return lockFile(last + 1);
    };
    return await poll(attempt, { until: Boolean });
  } finally {
    rmSync(draft, { force: true });
  }
}

export async function whileHolding<T>(folder: string, work: () => Promise<T>): Promise<T> {
  await makePrivateFolder(folder);
  const held = await take(folder);
  try {
    await removeAbandonedDrafts(folder);
    return await work();
  } finally {
    // Emptied, not removed, so that the numbers never start again.
    writeFileSync(held, '');
  }
}
