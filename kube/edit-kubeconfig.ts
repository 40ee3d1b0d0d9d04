import { open, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { decode, encodeLike } from '../lib/encoding.js';
import { ButlerError } from '../lib/errors.js';
import { codeOf } from '../lib/node/file-errors.js';
import { cannotWrite, makePrivateFolder, writePrivateFile } from '../lib/node/private-file.js';
import { retry } from '../lib/node/retry.js';

/** `text` has plain line feeds, however it was saved. A file that is not there is empty. */
export async function readKubeconfigFile(path: string): Promise<{ bytes: Buffer; text: string }> {
  const bytes = await readFile(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw new ButlerError(`cannot read ${path}: ${codeOf(error)}`, 'name a file that you may read');
  });
  try {
    return { bytes, text: decode(bytes) };
  } catch {
    throw new ButlerError(
      `${path} is not a kubeconfig: it is not UTF-8 text`,
      'save it as UTF-8, or name another file',
    );
  }
}

/** Holds kubectl's own lock, an empty file beside the kubeconfig. */
export async function editKubeconfig(path: string, edit: (text: string) => string): Promise<void> {
  const lock = `${path}.lock`;
  await makePrivateFolder(dirname(path));
  const isHeld = (error: unknown): boolean => codeOf(error) === 'EEXIST';
  try {
    await (await retry(() => open(lock, 'wx', 0o600), { retries: 50, intervalMs: 100, retryIf: isHeld })).close();
  } catch (error) {
    if (!isHeld(error)) throw cannotWrite(path, error);
    throw new ButlerError(`${path} is locked`, `if nothing is writing to it, remove ${lock}`);
  }
  try {
    const { bytes, text } = await readKubeconfigFile(path);
    await writePrivateFile(path, encodeLike(bytes, edit(text)));
  } finally {
    await rm(lock, { force: true });
  }
}
