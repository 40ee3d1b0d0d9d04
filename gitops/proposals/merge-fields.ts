import { isDeepStrictEqual } from 'node:util';
import { getAt, isMapping } from '../../crds/data.js';
import type { ThreeVersions } from '../git/merge.js';
import { encodeLike } from '../intent/encoding.js';
import { rewrite, splitDocuments } from '../intent/rewrite.js';
import { SourceFile } from '../intent/source-file.js';

class Conflict extends Error {}

const keyOf = (item: unknown): string =>
  JSON.stringify(
    [['kind'], ['metadata', 'namespace'], ['metadata', 'name'], ['name']].map((path) => getAt(item, path)),
  );

function keyed(items: readonly unknown[]): Map<string, unknown> {
  const byKey = new Map(items.map((item) => [keyOf(item), item]));
  if (byKey.size < items.length || !items.every(isMapping)) throw new Conflict();
  return byKey;
}

function mergeEntries(sides: readonly Map<string, unknown>[], mergeOne = merge): [string, unknown][] {
  const keys = new Set(sides.slice(1).flatMap((side) => [...side.keys()]));
  const merged = [...keys].map((key): [string, unknown] => [key, mergeOne(...sides.map((side) => side.get(key)))]);
  return merged.filter(([, value]) => value !== undefined);
}

/** Both sides may begin the same list or section, such as a team's members. They may not both add the same named thing. */
const mergeField = (ancestor: unknown, ours: unknown, theirs: unknown): unknown =>
  ancestor === undefined && ours && theirs && typeof ours === 'object'
    ? merge(Array.isArray(ours) ? [] : {}, ours, theirs)
    : merge(ancestor, ours, theirs);

function merge(...sides: unknown[]): unknown {
  const [ancestor, ours, theirs] = sides;
  if (isDeepStrictEqual(ours, ancestor)) return theirs;
  if (isDeepStrictEqual(theirs, ancestor) || isDeepStrictEqual(ours, theirs)) return ours;
  if (sides.every(isMapping))
    return Object.fromEntries(
      mergeEntries(
        sides.map((side) => new Map(Object.entries(side))),
        mergeField,
      ),
    );
  if (sides.every(Array.isArray)) return mergeEntries(sides.map(keyed)).map(([, value]) => value);
  throw new Conflict();
}

/** Merges an intent file field by field, where Git sees neighbouring lines. `undefined` if both sides set one field. */
export function mergeFields(path: string, versions: ThreeVersions): Buffer | undefined {
  const [ancestor, ours, theirs] = [
    new SourceFile(path, versions.ancestor),
    new SourceFile(path, versions.ours),
    new SourceFile(path, versions.theirs),
  ];
  if ([ancestor, ours, theirs].some((file) => file.syntaxError)) return undefined;
  let wanted: Map<string, unknown>;
  try {
    wanted = new Map(mergeEntries([ancestor, ours, theirs].map(({ documents }) => keyed(documents.filter(Boolean)))));
  } catch (error) {
    if (error instanceof Conflict) return undefined;
    throw error;
  }
  // Each document is taken from the first side that has it, comments and all.
  const pieces = [ours, theirs].flatMap((file) =>
    splitDocuments(file.text).flatMap((piece, index) => {
      const key = keyOf(file.documents[index]);
      const document = wanted.get(key);
      return wanted.delete(key) ? [rewrite(piece, document)] : [];
    }),
  );
  if (pieces.includes(undefined)) return undefined;
  const separated = pieces.map(
    (piece = '', index) => `${index > 0 && !/^---/m.test(piece) ? '---\n' : ''}${piece.replace(/\n?$/, '\n')}`,
  );
  return encodeLike(versions.ours, separated.join(''));
}
