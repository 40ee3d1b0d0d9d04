// Files under fleet/ that are not read, though their writer may think so.
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { isUnder, PLATFORM_FOLDER } from '../layout.js';
import { decode } from '../../lib/encoding.js';
import { LIMITS } from './parse.js';

/** Without its zero bytes, UTF-16 that lacks a byte-order mark is legible enough. */
export const textOf = (bytes: Buffer): string =>
  decode(bytes.subarray(0, LIMITS.bytes), { fatal: false }).replaceAll('\0', '');

export function strayFaults(path: string, bytes: Buffer): Diagnostic[] {
  const text = textOf(bytes);
  // Notes may quote intent, but do not begin with it.
  if (path.endsWith('.md') && !/^(apiVersion|kind):/.test(/^(?!#|---|$).*/m.exec(text)?.[0] ?? '')) return [];
  const warn = (message: string, help: string): Diagnostic[] => [fileDiagnostic(path, message, help, 'warning')];
  if (/\.[cm]?[jt]s$/.test(path)) {
    const isApp = text.includes('butler-gitops') && !isUnder(path, PLATFORM_FOLDER);
    return isApp ? warn('this file looks like an app, but is not run', `move it to ${PLATFORM_FOLDER}/`) : [];
  }
  // An editor's decrypted copy is not read as intent, but would be committed all the same.
  const isSecret = /^\W*kind\W+Secret\W*$/m.test(text) && /^\W*(data|stringData)\W/m.test(text);
  if (isSecret && !text.includes('ENC[AES256_GCM,'))
    return [fileDiagnostic(path, 'this file holds a Secret in plain text', 'remove it from fleet/')];
  return /apiVersion\W{1,20}butler\./.test(text)
    ? warn('this file looks like intent, but is not read', 'name it *.yaml, or move it out of fleet/')
    : [];
}
