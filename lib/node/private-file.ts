// Files that hold credentials: nobody else can read them, and nobody sees half of one.
import { mkdir, readFile, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ButlerError } from '../errors.js';

import { codeOf, reasonOf } from './file-errors.js';
import { retry } from './retry.js';

/** It may have to run `ps`, and most commands only read. */
const drafts = (): Promise<typeof import('./drafts.js')> => import('./drafts.js');

export const cannotWrite = (path: string, error: unknown): ButlerError =>
  new ButlerError(`cannot write ${path}: ${reasonOf(error)}`, 'put that right, or name another place');

export async function readIfThere(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new ButlerError(`cannot read ${path}: ${reasonOf(error)}`, 'name a file that you may read');
  }
}

/** Only the certificates, should the file hold a key as well. */
export async function readAuthority(
  cwd: string,
  path: string | undefined,
  namedBy: string,
): Promise<string | undefined> {
  if (!path) return undefined;
  const text = await readIfThere(resolve(cwd, path));
  const certificates = text?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (certificates) return `${certificates.join('\n')}\n`;
  throw new ButlerError(`there is no PEM certificate in ${path}`, `correct ${namedBy}`);
}

export async function makePrivateFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
    const reason = codeOf(error) === 'EEXIST' ? 'it is a file' : reasonOf(error);
    throw new ButlerError(`cannot make the folder ${folder}: ${reason}`, 'put that right, or name another place');
  });
}

/** Where symbolic links lead, even if nothing is there yet. */
async function destinationOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    const link = await readlink(path).catch(() => undefined);
    return link ? destinationOf(resolve(await realpath(dirname(path)), link)) : path;
  }
}

/** Removes what a process left that was killed while it wrote this file, or one beside it. */
export async function tidyBeside(path: string): Promise<void> {
  await (await drafts()).removeAbandonedDrafts(dirname(await destinationOf(path).catch(() => path)));
}

/** A symbolic link stays one, and the file behind it is replaced. */
export async function writePrivateFile(path: string, text: string | Buffer): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new ButlerError(`${path} is a folder`, 'name a file');
  // A pipe or a device must not be replaced by a file.
  if (existing && !existing.isFile()) return writeFile(path, text);
  try {
    await replace(await destinationOf(path), text);
  } catch (error) {
    throw error instanceof ButlerError ? error : cannotWrite(path, error);
  }
}

async function replace(destination: string, text: string | Buffer): Promise<void> {
  await makePrivateFolder(dirname(destination));
  await tidyBeside(destination);
  const draft = (await drafts()).draftOf(destination);
  try {
    await writeFile(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    await rename(draft, destination);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Runs `work` while no other Butler process does so for this file. The lock of one that died goes stale. */
export async function whileLocked<T>(path: string, work: () => Promise<T>): Promise<T> {
  const { lock } = await import('proper-lockfile');
  await makePrivateFolder(dirname(path));
  const options = { realpath: false, stale: 20_000, onCompromised: () => undefined };
  const release = await retry(() => lock(path, options), { retries: 600, intervalMs: 100, retryIf: () => true }).catch(
    () => {
      throw new ButlerError(`another command keeps ${path} locked`, 'run this again when it has ended');
    },
  );
  try {
    await tidyBeside(path);
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
