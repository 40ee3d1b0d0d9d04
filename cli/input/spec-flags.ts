// Flags that each set, or remove, one field of a resource's spec.
import { Option } from 'clipanion';
import type * as z from 'zod';
import { size } from '../../crds/fields.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { getAt } from '../../lib/data.js';
import { UsageMistake } from '../../lib/errors.js';
import { toMebibytes } from '../../lib/units.js';
import { fromFlag, fromFlags, type Flag } from './flags.js';
import { countOption } from './options.js';

/** As a flag's value, removes the field. */
export const NONE = 'none';

/** One flag: how it is declared, and how what is typed becomes the field's value. */
export interface FieldFlag<Typed> {
  readonly name: string;
  readonly option: () => Typed | undefined;
  read(typed: Typed, name: string): unknown;
}

/** The paths in a resource, such as `controlPlane.version`. */
type Dotted<T> = T extends readonly unknown[]
  ? never
  : T extends object
    ? { [Key in keyof T & string]: Key | `${Key}.${Dotted<NonNullable<T[Key]>>}` }[keyof T & string]
    : never;

/** By the field that each sets, so a flag for a field that the schema lacks is a type error. */
export type FieldFlags<Spec> = Partial<Record<Dotted<Spec>, FieldFlag<unknown>>>;

type Table = Readonly<Record<string, FieldFlag<unknown>>>;
type Values<Flags extends Table> = { [Path in keyof Flags]: ReturnType<Flags[Path]['option']> };

/** Without a description, it is hidden. Errors call it by its first long name. */
const flagOf =
  <Typed>(option: (names: string, about: { description: string; hidden: boolean }) => Typed | undefined) =>
  (names: string, description = '', read: FieldFlag<Typed>['read'] = (typed) => typed): FieldFlag<Typed> => ({
    name: /--[\w-]+/.exec(names)?.[0] ?? names,
    option: () => option(names, { description, hidden: !description }),
    read,
  });

export const textFlag = flagOf<string>((names, about) => Option.String(names, about));
export const listFlag = flagOf<string[]>((names, about) => Option.Array(names, about));
export const booleanFlag = flagOf<boolean>((names, about) => Option.Boolean(names, about));
export const countFlag = flagOf((names, { description }) => countOption(names, description));

export const optionsOf = <Flags extends Table>(table: Flags): Values<Flags> =>
  Object.fromEntries(Object.entries(table).map(([path, { option }]) => [path, option()])) as Values<Flags>;

export const inputsOf = <Flags extends Table>(table: Flags, given: Values<Flags>, prefix = ''): Flag[] =>
  Object.entries(table).map(([path, flag]) => [
    flag.name,
    prefix + path,
    given[path] === undefined ? undefined : flag.read(given[path], flag.name),
  ]);

/** The schema then says what is wrong with anything else. */
export const asNumber = (text: string): number | string => (/^-?\d+$/.test(text) ? Number(text) : text);

/** A size as every other flag takes it, for a field that counts whole GiB. */
export function asGibibytes(text: string, flag: string): number | string {
  if (text === NONE) return text;
  const amount = toMebibytes(fromFlag(size, flag, text)) / 1024;
  if (Number.isInteger(amount)) return amount;
  throw new UsageMistake(`${flag} cannot be ${JSON.stringify(text)}: give a whole number of Gi`);
}

/** A list may be given with commas, by repeating its flag, or both. */
export const asList = (texts: readonly string[]): string[] | string =>
  texts.join() === NONE ? NONE : texts.flatMap((text) => text.split(',').map((each) => each.trim()));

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
