import { orElse } from './errors.js';
import type { Path } from './problem.js';

/** A mapping as read from YAML, before any schema has seen it. */
export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function getAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const step of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as Mapping)[step];
  }
  return value;
}

/** A copy with `value` at `path`, sharing all else. `undefined` removes the entry. */
export function withValue<T>(root: T, path: Path, value: unknown): T {
  const [step, ...rest] = path;
  if (step === undefined) return value as T;
  if (value === undefined && getAt(root, path) === undefined) return root;
  const child = withValue(getAt(root, [step]), rest, value);
  if (typeof step === 'number') {
    const items: unknown[] = Array.isArray(root) ? root : [];
    return items.toSpliced(step, 1, ...(child === undefined ? [] : [child])) as T;
  }
  const copy: Mapping = { ...(isMapping(root) ? root : {}), [step]: child };
  if (child === undefined) delete copy[step];
  return copy as T;
}

/** A deep copy that shares nothing, not even with itself, and has no entry that is `undefined`. */
export const jsonCopy = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

/** Helm's rules: mappings merge, anything else replaces, and null is kept so that it can remove a chart's default. */
export function mergeValues(base: Mapping = {}, override: Mapping = {}): Mapping {
  const merged = Object.entries(override).map(([key, value]): [string, unknown] => {
    const earlier = getAt(base, [key]);
    return [key, isMapping(earlier) && isMapping(value) ? mergeValues(earlier, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** Later layers win. */
export const mergeLayers = (layers: readonly (Mapping | undefined)[]): Mapping =>
  layers.reduce<Mapping>((merged, layer) => (layer ? mergeValues(merged, layer) : merged), {});

export interface Difference {
  readonly path: Path;
  readonly before: unknown;
  readonly after: unknown;
}

/** Where two values differ, as deep as both have the same shape. */
export function differences(before: unknown, after: unknown, path: Path = []): Difference[] {
  if (Object.is(before, after)) return [];
  let steps: Path;
  if (Array.isArray(before) && Array.isArray(after))
    steps = [...(before.length > after.length ? before : after).keys()];
  else if (isMapping(before) && isMapping(after)) steps = Object.keys({ ...before, ...after });
  else return [{ path, before, after }];
  return steps.flatMap((step) => differences(getAt(before, [step]), getAt(after, [step]), [...path, step]));
}

/** Orders by code unit, which no locale changes. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `undefined` for an empty list or mapping, which Cluster API rejects where it accepts an absent one. */
export const unlessEmpty = <T extends object>(value: T | undefined): T | undefined =>
  value && Object.values(value).some((entry) => entry !== undefined) ? value : undefined;

/** The value that the text holds as JSON, or else the text. */
export const parseOrKeep = (text: string): unknown => orElse((): unknown => JSON.parse(text), text);

/** Remembers the last result for each `key`, for as long as that lives and the other arguments stay the same. */
export function memoized<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Result,
): typeof work {
  const known = new WeakMap<Key, { rest: Rest; result: Result }>();
  return (key, ...rest) => {
    let last = known.get(key);
    if (!last?.rest.every((each, index) => each === rest[index]))
      known.set(key, (last = { rest, result: work(key, ...rest) }));
    return last.result;
  };
}

const MOST_KEYS_KEPT = 10_000;

/** Remembers the result for each list of keys. A large fleet repeats a few hundred such lists a million times. */
export function memoizedByKeys<Result>(work: (keys: readonly string[]) => Result): typeof work {
  type Known = { readonly next: Map<string, Known>; result?: Result };
  const root: Known = { next: new Map(), result: undefined };
  let size = 0;
  return (keys) => {
    if (size > MOST_KEYS_KEPT) {
      root.next.clear();
      size = 0;
    }
    let known = root;
    for (const key of keys) {
      let next = known.next.get(key);
      if (!next) {
        known.next.set(key, (next = { next: new Map(), result: undefined }));
        size++;
      }
      known = next;
    }
    return (known.result ??= work(keys));
  };
}

/** Every string in a value, with its place. */
export function* textsIn(value: unknown, path: Path = []): Generator<[Path, string]> {
  if (typeof value === 'string') yield [path, value];
  else if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* textsIn(item, [...path, index]);
  else if (isMapping(value)) for (const [key, entry] of Object.entries(value)) yield* textsIn(entry, [...path, key]);
}
