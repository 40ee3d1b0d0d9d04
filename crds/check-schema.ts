import * as z from 'zod';
import { getAt, isMapping, withValue } from '../lib/data.js';
import { schemaAt, toJsonSchema, type JsonSchema } from './json-schema.js';
import { formatPath, MOST_FAULTS_SHOWN, suggest, type Path, type Problem } from '../lib/problem.js';
import { withoutPrivateKeys } from '../lib/text.js';

export interface Checked<T> {
  /** With problems, this is what is left without the faulty fields, so that other rules can still look at it. */
  readonly value?: T;
  readonly problems: Problem[];
}

/** Stands for "the schema gave no fix of its own". */
const NO_FIX = '-';
const options = { error: () => NO_FIX };
const described = new WeakMap<z.ZodType, JsonSchema>();

/** Compiling a schema costs about as much as this many uses of it. */
const USES_BEFORE_COMPILING = 30;
const usage = new WeakMap<z.ZodType, { uses: number; parser: z.ZodType }>();

function parserOf<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const known = usage.get(schema) ?? { uses: 0, parser: schema };
  usage.set(schema, known);
  if (++known.uses === USES_BEFORE_COMPILING) known.parser = z.compile(schema);
  return known.parser as z.ZodType<T>;
}

export function checkSchema<T>(schema: z.ZodType<T>, data: unknown): Checked<T> {
  const result = parserOf(schema).safeParse(data, options);
  if (result.success) return { value: result.data, problems: [] };
  const description = described.get(schema) ?? toJsonSchema(schema);
  described.set(schema, description);
  const problems = result.error.issues.flatMap((issue) => explain(issue, data, description));
  return { value: salvage(schema, data, result.error.issues), problems };
}

function salvage<T>(schema: z.ZodType<T>, data: unknown, issues: readonly z.core.$ZodIssue[]): T | undefined {
  let rest = data;
  for (const issue of issues) {
    const path = issue.path as Path;
    if (issue.code === 'unrecognized_keys') {
      rest = withoutKeys(rest, path, new Set(issue.keys));
      continue;
    }
    const faulty = getAt(data, path) === undefined ? path.slice(0, -1) : path;
    // Dropping an item of a list would shift the others, and their problems would point at the wrong lines.
    if (typeof faulty.at(-1) !== 'string') return undefined;
    rest = withValue(rest, faulty, undefined);
  }
  const result = schema.safeParse(rest);
  return result.success ? result.data : salvage(schema, rest, result.error.issues);
}

/** All at once, since a copy for each of thousands of keys would take minutes. */
function withoutKeys(data: unknown, path: Path, keys: ReadonlySet<string>): unknown {
  const mapping = getAt(data, path);
  if (!isMapping(mapping)) return data;
  const kept = Object.keys(mapping).filter((key) => !keys.has(key));
  return withValue(data, path, Object.fromEntries(kept.map((key) => [key, mapping[key]])));
}

function explain(issue: z.core.$ZodIssue, data: unknown, root: JsonSchema): Problem[] {
  const path = issue.path as Path;
  const field = formatPath(path) || 'the document';
  const schema = schemaAt(root, path);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key, index) => ({
      path: [...path, key],
      message: `unknown field ${formatPath([...path, key])}`,
      help: suggest(key, index < MOST_FAULTS_SHOWN ? Object.keys(schema?.properties ?? {}) : []),
    }));
  }
  if (issue.code === 'invalid_key') {
    return [{ path, message: `${JSON.stringify(path.at(-1))} cannot be a key`, help: issue.issues[0]?.message ?? '' }];
  }
  const value = getAt(data, path);
  if (value === undefined) {
    const choices = schema?.enum ? ` One of: ${schema.enum.join(', ')}.` : '';
    return [{ path, message: `${field} is missing`, help: `add it. ${schema?.description ?? ''}${choices}`.trim() }];
  }
  const help = issue.message === NO_FIX ? fixFor(value, schema) : issue.message;
  if (value === null) {
    const isRequired = schemaAt(root, path.slice(0, -1))?.required?.includes(String(path.at(-1)));
    return [{ path, message: `${field} has no value`, help: isRequired ? help : `remove it, or ${help}` }];
  }
  if (issue.code === 'invalid_type' && issue.expected === 'string' && typeof value !== 'object') {
    return [{ path, message: `${field} is read as the ${typeof value} ${JSON.stringify(value)}, not as text`, help }];
  }
  return [{ path, message: `${field} cannot be ${show(value)}`, help }];
}

const show = (value: unknown): string =>
  Array.isArray(value)
    ? 'a list'
    : isMapping(value)
      ? 'a mapping'
      : withoutPrivateKeys(JSON.stringify(value))
          .replace(/\/\/[^/]*@/, '//…@')
          .slice(0, 120);

function fixFor(value: unknown, schema: JsonSchema | undefined): string {
  if (schema?.enum) {
    const choices = suggest(String(value), schema.enum);
    return schema.enum.length === 1 && schema.description ? `${choices}. ${schema.description}` : choices;
  }
  switch (schema?.type) {
    case 'integer': {
      const { minimum = 0, maximum = Infinity } = schema;
      const bounds = maximum < 2 ** 31 - 1 ? `from ${minimum} to ${maximum}` : `of at least ${minimum}`;
      return `write a whole number ${bounds}${typeof value === 'string' ? ', without quotes' : ''}`;
    }
    case 'boolean':
      return 'write true or false';
    case 'array':
      return 'write a list, each item starting with "- "';
    case 'object':
      return `write a mapping${schema.properties ? ` with any of: ${Object.keys(schema.properties).join(', ')}` : ''}`;
    default:
      return 'write it as text, in quotes';
  }
}
