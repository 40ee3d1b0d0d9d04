// The vocabulary of the schemas. The message given with a pattern is the fix that a diagnostic prints.
import * as z from 'zod';
import { isMapping, type Mapping } from '../lib/data.js';
import { DURATION, formatSize, SIZE, toMebibytes } from '../lib/units.js';

export const object = z.strictObject;
export const list = z.array;

export const required = <T extends z.ZodType>(schema: T, description: string): T => schema.describe(description);

export const optional = <T extends z.ZodType>(schema: T, description: string): z.ZodOptional<T> =>
  schema.optional().describe(description);

type Fields<Shape extends z.ZodRawShape> = z.ZodObject<Shape, z.core.$strict>;

/** A mapping with these fields, which may be left out. */
export const section = <Shape extends z.ZodRawShape>(
  description: string,
  fields: Shape,
): z.ZodOptional<Fields<Shape>> => optional(object(fields) as Fields<Shape>, description);

export const requiredSection = <Shape extends z.ZodRawShape>(description: string, fields: Shape): Fields<Shape> =>
  required(object(fields) as Fields<Shape>, description);

/** A list of such mappings, which may be left out. */
export const sections = <Shape extends z.ZodRawShape>(
  description: string,
  fields: Shape,
): z.ZodOptional<z.ZodArray<Fields<Shape>>> => optional(list(object(fields) as Fields<Shape>), description);

/** Adds a CEL rule, which the API server enforces. */
export const withRule = <T extends z.ZodType>(schema: T, rule: string, message: string): T =>
  schema.meta({ 'x-kubernetes-validations': [{ rule, message }] });

export const immutable = <T extends z.ZodType>(schema: T): T => withRule(schema, 'self == oldSelf', 'is immutable');

export const matching = (pattern: RegExp, fix: string): z.ZodString => z.string(fix).regex(pattern, fix);

/** Text that is brought to one spelling before it is checked. */
const respelt = <T>(respell: (text: string) => unknown, schema: z.ZodType<T>): z.ZodType<T> =>
  z.preprocess((value) => (typeof value === 'string' ? respell(value) : value), schema);

/** One of these words, in any letter case. */
export const oneOf = <const T extends string>(...words: T[]): z.ZodType<T> =>
  respelt((text) => words.find((word) => word.toLowerCase() === text.toLowerCase()) ?? text, z.enum(words));

export const text = z.string().min(1, 'give it a value, or remove it');
export const flag = z.boolean();
export const integer = (min: number, max = 2 ** 31 - 1): z.ZodInt => z.int().min(min).max(max);

export const dnsLabel = matching(
  /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/,
  'use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end',
);
export const dnsName = matching(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  'use lower-case letters, digits, hyphens and dots, starting and ending with a letter or digit',
).max(253, 'use at most 253 characters');
export const host = matching(
  /^(\*\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$/,
  'write a host name or an IPv4 address, with no scheme or port',
);
export const email = matching(/^[^@\s]+@[^@\s]+$/, 'write an email address, such as ada@example.com');
export const httpUrl = matching(/^https?:\/\/[^\s@/]+(\/\S*)?$/, 'write an https:// URL, with no password in it');
export const chartRepository = matching(
  /^(https?|oci):\/\/[^\s@/]+(\/\S*)?$/,
  'write an https:// or oci:// URL, with no password in it',
);
export const timestamp = z.iso.datetime({ offset: true, error: 'write a time such as "2027-01-31T12:00:00Z"' });
export const duration = matching(DURATION, 'write a duration such as 90s, 10m or 1h30m');

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const ADDRESS = `${OCTET}(\\.${OCTET}){3}`;
export const address = matching(new RegExp(`^${ADDRESS}$`), 'write an IPv4 address, such as 192.0.2.10');
export const cidr = matching(
  new RegExp(`^${ADDRESS}/(3[0-2]|[12]?\\d)$`),
  'write an IPv4 network, such as 10.244.0.0/16',
);
export const addressRange = object({
  start: required(address, 'The first address.'),
  end: required(address, 'The last address.'),
});

/** A Kubernetes or Talos version, read with or without its `v` and kept with it. */
export const version = respelt(
  (written) => (/^\d+\.\d+\.\d+$/.test(written) ? `v${written}` : written),
  matching(/^v?(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$/, 'quote it and give all three parts, as in "v1.34.3"'),
);

/** Exact, because a range would let an addon change with no pull request. */
export const chartVersion = matching(
  /^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/,
  'quote it and give one exact chart version, as in "1.17.0"',
);

export const chartVersions = z.record(dnsLabel, chartVersion);

export const size = respelt(
  (written) => (SIZE.test(written) ? formatSize(toMebibytes(written)) : written),
  matching(SIZE, 'give a binary unit (Mi, Gi or Ti), as in 8Gi'),
);

/** A whole number that Go Butler's users may have written as a quantity, in quotes. */
export const cores = respelt((written) => (/^\d+$/.test(written) ? Number(written) : written), integer(0));

export const countOrPercent = z
  .custom<number | string>(
    (value) => (typeof value === 'string' ? /^\d{1,3}%$/.test(value) : Number.isInteger(value) && Number(value) >= 0),
    'write a whole number, or a percentage such as 25%',
  )
  .meta({ 'x-kubernetes-int-or-string': true });

export const labelKey = matching(
  /^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/,
  'use at most 63 letters, digits, hyphens, underscores and dots, after an optional prefix such as example.com/',
);
export const labelValue = matching(
  /^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$/,
  'use at most 63 letters, digits, hyphens, underscores and dots, in quotes if they read as a number or boolean',
);
export const labels = z.record(labelKey, labelValue);
export const annotations = z.record(labelKey, z.string());

/** Any mapping, kept exactly as written. */
export const freeform = z
  .custom<Mapping>(isMapping, 'write a mapping of keys and values')
  .meta({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });

export const anyValue = z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true });

export const nameRef = object({ name: required(dnsName, 'Its name.') });
export const objectRef = nameRef.extend({ namespace: optional(dnsLabel, 'Its namespace. Default: butler-system.') });
export const secretKeyRef = objectRef.extend({ key: optional(text, 'The entry of the Secret to read.') });

export const role = oneOf('admin', 'operator', 'viewer');
export type Role = z.output<typeof role>;
