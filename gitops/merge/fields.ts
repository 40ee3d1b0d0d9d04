// A three-way merge of data. Fields go by their keys and list entries by their names, never by where they stand.
import { isDeepStrictEqual } from 'node:util';
import { contentHash } from '../../constructs/hash.js';
import { getAt, isMapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';

export type Sides<T> = readonly [ancestor: T, ours: T, theirs: T];

export const mapSides = <T, U>([ancestor, ours, theirs]: Sides<T>, each: (side: T) => U): Sides<U> => [
  each(ancestor),
  each(ours),
  each(theirs),
];

/** Both sides have changed what is at `path`, each in its own way. */
export class Conflict extends Error {
  constructor(readonly path: Path) {
    super();
  }
}

/** The first of these that an entry has is its name. */
const NAMING_FIELDS = [['metadata', 'name'], ['name'], ['email'], ['key'], ['cidr']];

const nameOf = (entry: unknown): string | undefined =>
  NAMING_FIELDS.map((path) => getAt(entry, path)).find((name) => typeof name === 'string');

/** An entry with no name is known by all that it holds. */
function keyOf(entry: unknown): string {
  const name = nameOf(entry);
  return contentHash(name ? [getAt(entry, ['kind']), getAt(entry, ['metadata', 'namespace']), name] : { entry }, 32);
}

/** The keys of both sides, each after the one that it followed. `undefined` if both have changed the order. */
export function mergeOrder([ancestor, ours, theirs]: Sides<readonly string[]>): string[] | undefined {
  const [old, inOurs, inTheirs] = [new Set(ancestor), new Set(ours), new Set(theirs)];
  const [was, ourOrder, theirOrder] = mapSides([ancestor, ours, theirs], (keys) =>
    keys.filter((key) => old.has(key) && inOurs.has(key) && inTheirs.has(key)).join('\n'),
  );
  if (theirOrder !== was && ourOrder !== was && ourOrder !== theirOrder) return undefined;
  const [order, others] = theirOrder === was ? [[...ours], theirs] : [[...theirs], ours];
  const isOthers = new Set(others);
  let place = 0;
  for (const key of others) {
    if (!order.includes(key)) {
      while (place < order.length && !isOthers.has(order[place] ?? '')) place++;
      order.splice(place, 0, key);
    }
    place = order.indexOf(key) + 1;
  }
  return order;
}

function mergeLists(lists: Sides<readonly unknown[]>, path: Path): unknown[] {
  const sides = mapSides(lists, (list) => new Map(list.map((entry) => [keyOf(entry), entry])));
  const [ancestor, ours, theirs] = sides;
  const order = mergeOrder(mapSides(sides, (side) => [...side.keys()]));
  if (!order || sides.some((side, index) => side.size !== lists[index]?.length)) throw new Conflict(path);

  // An entry with no name cannot be edited, only replaced. Two replacements of one entry must not both get in.
  const isReplaced = [...ancestor].some(([key, entry]) => !nameOf(entry) && !ours.has(key) && !theirs.has(key));
  const isContested = isReplaced && order.some((key) => !ancestor.has(key) && ours.has(key) !== theirs.has(key));
  // Helm's values are anybody's data, where such a list may be a command line.
  const isOneValue = path.includes('values') && !lists.flat().every(nameOf);
  if (isContested || isOneValue) throw new Conflict(path);

  return order.flatMap((key) => {
    const entries = mapSides(sides, (side) => side.get(key));
    const merged = mergeFields(entries, [...path, entries.map(nameOf).find(Boolean) ?? key]);
    return merged === undefined ? [] : [merged];
  });
}

/** Both sides may begin the same section or list of named things. They may not both add the same named thing. */
function withEmptyStart([ancestor, ours, theirs]: Sides<unknown>): Sides<unknown> {
  if (ancestor !== undefined) return [ancestor, ours, theirs];
  if (isMapping(ours) && isMapping(theirs) && !isDeepStrictEqual(ours, {}) && !isDeepStrictEqual(theirs, {}))
    return [{}, ours, theirs];
  const isNamed = (list: unknown): boolean => Array.isArray(list) && list.length > 0 && list.every(nameOf);
  return [isNamed(ours) && isNamed(theirs) ? [] : undefined, ours, theirs];
}

/** `undefined` stands for what is absent. Throws a Conflict. */
export function mergeFields(sides: Sides<unknown>, path: Path = []): unknown {
  const [ancestor, ours, theirs] = sides;
  if (isDeepStrictEqual(ours, ancestor)) return theirs;
  if (isDeepStrictEqual(theirs, ancestor) || isDeepStrictEqual(ours, theirs)) return ours;
  if (Array.isArray(ancestor) && Array.isArray(ours) && Array.isArray(theirs))
    return mergeLists([ancestor, ours, theirs], path);
  if (!isMapping(ancestor) || !isMapping(ours) || !isMapping(theirs)) throw new Conflict(path);
  const entries = Object.keys({ ...ours, ...theirs }).map((key): [string, unknown] => [
    key,
    mergeFields(withEmptyStart(mapSides(sides, (side) => getAt(side, [key]))), [...path, key]),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
