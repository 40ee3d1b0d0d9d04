// A plan leaves values out: Helm's, a patch's, a Secret's, those of a new resource. Consent is given to them all the same.
import { contentHash } from '../../constructs/hash.js';
import { getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import type { CommitTree } from '../git/commit-tree.js';
import { differencesAt } from '../plan/fields.js';
import { pairUp } from '../plan/rendered-diff.js';
import { objectsIn } from './proposed.js';

/** A section that one edit adds as a whole may be there after a refresh, so only single values count. */
function valuesIn(value: unknown, path: readonly unknown[]): string[] {
  const entries: [string, unknown][] = value && typeof value === 'object' ? Object.entries(value) : [];
  if (entries.length === 0) return [contentHash({ path: path.map(String), value }, 32)];
  const stepTo = (key: string, each: unknown): unknown => (Array.isArray(value) && getAt(each, ['name'])) || key;
  return entries.flatMap(([key, each]) => valuesIn(each, [...path, stepTo(key, each)]));
}

/** A hash of what is set and removed in intent between two commits. Comments, files and the base do not count. */
export async function editHash(tree: CommitTree, from: string, to: string): Promise<string> {
  const [start, head] = [tree.at(from), tree.at(to)];
  const paths = [...(await head.changedSince(from)).keys()];
  const [before, after] = await Promise.all([objectsIn(start, paths, ''), objectsIn(head, paths, '')]);
  const values = [...pairUp(before, after, identityOf)].flatMap(([identity, pair]) =>
    differencesAt(pair, []).flatMap(({ path, after }) => valuesIn(after, [identity, ...path])),
  );
  return contentHash(values.sort(), 32);
}
