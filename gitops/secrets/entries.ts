import { isUtf8 } from 'node:buffer';
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { ENTRY_NAME } from '../../apps/secrets/sops-file.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';

/** A Secret's values in plain text, by name. */
export type Entries = ReadonlyMap<string, Buffer>;

/** The API server's limit. */
const LARGEST_SECRET_BYTES = 1024 * 1024;

export function requireStorable(entries: Entries): void {
  let bytes = 0;
  for (const [key, value] of entries) {
    if (!ENTRY_NAME.test(key))
      throw new ButlerError('an entry has an invalid name', 'use letters, digits, dots, hyphens and underscores');
    if (value.length === 0)
      throw new ButlerError(`the entry ${key} is empty`, 'check the file, or what feeds the pipe');
    bytes += value.length;
  }
  if (bytes > LARGEST_SECRET_BYTES) throw new ButlerError('a Secret holds at most 1 MiB', 'split it');
}

/** What an editor or `echo` adds is never part of a password. */
export const withoutLineBreak = (text: string): string => /^([^\r\n]*)\r?\n$/.exec(text)?.[1] ?? text;

/** Checks what was given against what the providers take, and adds what they derive from it. */
export function credentialEntries(providers: readonly ProviderConfig[], given: Entries): Entries {
  const texts = Object.fromEntries(
    [...given].map(([key, value]) => {
      if (!isUtf8(value)) throw new ButlerError(`the entry ${key} is not UTF-8 text`, 'save it as UTF-8');
      return [key, withoutLineBreak(value.toString().replace(/^\uFEFF/, ''))];
    }),
  );
  const known = new Set(
    providers.map(credentialsOf).flatMap(({ keys, optionalKeys = [] }) => [...keys, ...optionalKeys]),
  );
  const entries = new Map(Object.entries(texts));
  const derivedBy = new Map<string, string>();
  for (const provider of providers) {
    const { name } = provider.metadata;
    const credentials = credentialsOf(provider);
    const { keys, optionalKeys = [] } = credentials;
    const unknown = [...given.keys()].find((key) => !known.has(key));
    if (unknown) throw new ButlerError(`provider ${name} takes no entry ${unknown}`, suggest(unknown, known));
    const needed = optionalKeys.some((key) => given.has(key)) ? [...keys, ...optionalKeys] : keys;
    const missing = needed.filter((key) => !given.has(key));
    if (missing.length > 0) {
      const flags = missing.map((key) => `--from-file ${key}=FILE`).join(' ');
      throw new ButlerError(`provider ${name} also needs ${missing.join(' and ')}`, `add ${flags}`);
    }
    for (const [key, value] of Object.entries(credentials.derive?.(texts) ?? {})) {
      if (derivedBy.has(key) && entries.get(key) !== value) {
        const message = `providers ${derivedBy.get(key)} and ${name} share a Secret, but differ in its entry ${key}`;
        throw new ButlerError(message, 'give each a credentialsRef of its own');
      }
      derivedBy.set(key, name);
      entries.set(key, value);
    }
  }
  return new Map([...entries].map(([key, text]) => [key, Buffer.from(text)]));
}
