// A file is written as a draft beside its place, and then renamed. A kill can leave the draft, with secrets in it, so its
// name says which process made it.
import { createHash, randomBytes } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { orElse } from '../errors.js';
import { codeOf } from './file-errors.js';
import { bareMark, processMark } from './processes.js';

const DRAFT = /\.(?<host>[0-9a-f]{8})-(?<pid>\d+)-(?<mark>[0-9a-f]{8})-[0-9a-f]{8}\.butler-draft$/;
const DAY_MS = 86_400_000;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

/** A process id means something only on its own machine, and in its own container. */
const thisHost = (): string => digest(orElse(() => `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`, hostname()));

/** A new name for this process's draft of a file or folder. */
export const draftOf = (path: string): string =>
  `${path}.${thisHost()}-${process.pid}-${digest(processMark(process.pid))}-${randomBytes(4).toString('hex')}.butler-draft`;

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Either side may have been unable to read the start time, as without `ps`. Then only a free id shows an end. */
function hasEnded(pid: number, mark: string): boolean {
  const [now, bare] = [digest(processMark(pid)), digest(bareMark(pid))];
  return mark === bare || now === bare ? !exists(pid) : mark !== now;
}

async function isAbandoned(path: string): Promise<boolean> {
  const { host, pid, mark = '' } = DRAFT.exec(path)?.groups ?? {};
  if (!host) return false;
  const { uid, mtimeMs } = await lstat(path);
  // Another user's processes may be hidden too.
  const canTell = host === thisHost() && uid === (process.getuid?.() ?? uid);
  return canTell ? hasEnded(Number(pid), mark) : Date.now() - mtimeMs > DAY_MS;
}

/** Removes the drafts whose process has ended. One from elsewhere goes after a day without a write. It never fails. */
export async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const path = join(folder, name);
    if (await isAbandoned(path).catch(() => false))
      await rm(path, { force: true, recursive: true }).catch(() => undefined);
  }
}
