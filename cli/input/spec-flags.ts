// Flags that each set, or remove, one field of a resource's spec.
import { Option } from 'clipanion';
import type * as z from 'zod';
import { size } from '../../crds/fields.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { getAt } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import { toMebibytes } from '../../lib/units.js';
import { fromFlag, fromFlags, type Flag } from './flags.js';

/** As a flag's value, removes the field. */
export const NONE = 'none';

export const textOption = (flag: string, description: string): string | undefined =>
  Option.String(flag, { description });

/** The schema then says what is wrong with anything else. */
export const asNumber = (text: string | undefined): number | string | undefined =>
  text !== undefined && /^-?\d+$/.test(text) ? Number(text) : text;

/** A size as every other flag takes it, for a field that counts whole GiB. */
export function asGibibytes(flag: string, text: string | undefined): number | string | undefined {
  if (text === undefined || text === NONE) return text;
  const amount = toMebibytes(fromFlag(size, flag, text)) / 1024;
  if (Number.isInteger(amount)) return amount;
  throw new UsageMistake(`${flag} cannot be ${JSON.stringify(text)}: give a whole number of Gi`);
}

/** A list may be given with commas, by repeating its flag, or both. */
export const asList = (texts: readonly string[] | undefined): string[] | string | undefined =>
  texts?.join() === NONE ? NONE : texts?.flatMap((text) => text.split(',').map((each) => each.trim()));

/** `rest` stands in for required fields that the flags need not give. */
export function editsOf(schema: z.ZodType, flags: readonly Flag[], rest: object = {}): FieldEdit[] {
  const checked = fromFlags(
    schema,
    flags.map(([name, path, value]) => [name, path, value === NONE ? undefined : value]),
    rest,
  );
  return flags
    .filter(([, , value]) => value !== undefined)
    .map(([, dotted, value]) => [dotted.split('.'), value === NONE ? undefined : getAt(checked, dotted.split('.'))]);
}

export function requireSome(edits: readonly FieldEdit[]): readonly FieldEdit[] {
  if (edits.length > 0) return edits;
  throw new UsageMistake('nothing to set: give at least one of its flags');
}

export const asReference = (name: string | undefined): { name: string } | string | undefined =>
  name === undefined || name === NONE ? name : { name };
