// `KEY=value` lines, read as kubectl does. No message here quotes a line: a typo can make a key of a value.
import { ButlerError } from '../../lib/errors.js';
import { decode } from '../../lib/encoding.js';

export interface EnvFile {
  readonly entries: readonly (readonly [key: string, value: Buffer])[];
  /** Where a shell or dotenv would have read another value. */
  readonly warnings: readonly string[];
}

const KEPT = [
  [/^(["']).*\1\s*$/s, 'the quotes around its value are'],
  [/\s#/, 'its # and what follows are'],
  [/^\s|\s$/, 'the spaces around its value are'],
] as const;

function linesOf(name: string, bytes: Buffer): string[] {
  try {
    return decode(bytes).split('\n');
  } catch {
    throw new ButlerError(`${name} is not UTF-8 text`, 'save it as UTF-8, or pass a binary value with --from-file');
  }
}

export function readEnvFile(name: string, bytes: Buffer): EnvFile {
  const warnings: string[] = [];
  const entries = linesOf(name, bytes).flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const place = `line ${index + 1} of ${name}`;
    const [, key, value] = /^\s*([-.\w]+)=(.*)$/s.exec(line) ?? [];
    if (!key) throw new ButlerError(`${place} is not KEY=value`, 'leave out any `export`, and spaces before the =');
    if (!value) throw new ButlerError(`${place} has no value`, 'give it one, or remove the line');
    const kept = KEPT.find(([pattern]) => pattern.test(value));
    if (kept) warnings.push(`On ${place}, ${kept[1]} kept in the Secret.`);
    return [[key, Buffer.from(value)] as const];
  });
  return { entries, warnings };
}
