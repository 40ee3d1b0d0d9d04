import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { decode } from '../../lib/encoding.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { reasonOf } from '../../lib/node/file-errors.js';
import type { Context } from '../context.js';

/** A file that the user named, or standard input for `-`. */
export async function readInput(name: string, { cwd, stdin }: Context): Promise<Buffer> {
  if (name === '-') return buffer(stdin);
  try {
    return readFileSync(resolve(cwd, name));
  } catch (error) {
    throw new ButlerError(`cannot read ${name}: ${reasonOf(error)}`, 'check the path');
  }
}

/** The path is not echoed: it may be the secret itself, given by mistake. */
export const readSecret = (purpose: string, path: string, context: Context): Promise<Buffer> =>
  readInput(path, context).catch(() => {
    throw new ButlerError(`cannot read the file for ${purpose}`, 'give the path of a file, or - for standard input');
  });

/** A password, token or key, however its editor saved it. */
export async function readSecretText(flag: string, path: string, context: Context): Promise<string> {
  const bytes = await readSecret(flag, path, context);
  try {
    return decode(bytes);
  } catch {
    throw new ButlerError(`the file for ${flag} is not text`, 'save it as UTF-8');
  }
}

/** A folder stands for the YAML and JSON files directly in it. */
export async function readSourceFiles(
  names: readonly string[],
  context: Context,
  options?: SourceFile['options'],
): Promise<SourceFile[]> {
  const paths = names.flatMap((name) => {
    const path = resolve(context.cwd, name);
    if (name === '-' || !existsSync(path) || !statSync(path).isDirectory()) return [name];
    const files = readdirSync(path).filter((file) => /\.(ya?ml|json)$/i.test(file));
    if (files.length === 0) throw new ButlerError(`${name} holds no YAML or JSON file`, 'check the path');
    return files.sort().map((file) => join(name, file));
  });
  return Promise.all(
    paths.map(async (path) => new SourceFile(path === '-' ? '<stdin>' : path, await readInput(path, context), options)),
  );
}

export function requireOneStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === '-').length > 1) throw new UsageMistake('standard input can be read once');
}

export function credentialFiles(written: readonly string[]): Record<string, string> {
  const pairs = written.map((pair): [string, string] => {
    const [, key, path] = /^([-.\w]+)=(.+)$/s.exec(pair) ?? [];
    // Not echoed, since it may be the credential itself.
    if (!key || !path) throw new UsageMistake('--credential takes KEY=FILE, such as password=password.txt');
    return [key, path];
  });
  return Object.fromEntries(pairs);
}
