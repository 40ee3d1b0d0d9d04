// The API server drops from a stored object, at its next write, whatever its CRD's schema does not describe.
import type { JsonSchema as Schema } from '../../crds/json-schema.js';
import { getAt } from '../../lib/data.js';

interface Version {
  readonly name: string;
  readonly served?: boolean;
  readonly schema?: { readonly openAPIV3Schema?: Schema };
}

const keepsAll = (schema: Schema): boolean => schema['x-kubernetes-preserve-unknown-fields'] === true;
const entriesOf = ({ additionalProperties: entries }: Schema): Schema | undefined =>
  entries === true ? { 'x-kubernetes-preserve-unknown-fields': true } : entries || undefined;

function* lostIn(before: Schema, after: Schema | undefined, path: string): Generator<string, void, void> {
  const isWider = before.type === 'integer' && after?.type === 'number';
  if (!after || (after.type && after.type !== before.type && !isWider)) return yield path;
  const follow = (old: Schema | undefined, now: Schema | undefined, step: string): Iterable<string> =>
    !old || (!now && keepsAll(after)) ? [] : lostIn(old, now, path + step);
  if (keepsAll(before) && !keepsAll(after)) yield `${path}.*`;
  for (const [name, field] of Object.entries(before.properties ?? {}))
    yield* follow(field, (getAt(after.properties, [name]) as Schema | undefined) ?? entriesOf(after), `.${name}`);
  yield* follow(entriesOf(before), entriesOf(after), '.*');
  yield* follow(before.items, after.items, '[]');
}

const versionsOf = (crd: unknown): Version[] => {
  const versions = getAt(crd, ['spec', 'versions']);
  return Array.isArray(versions) ? (versions as Version[]) : [];
};

/** What objects stored under one CRD can hold, and the other cannot, as in `Team.spec.description`. */
export function lostFields(before: unknown, after: unknown): string[] {
  const kind = String(getAt(before, ['spec', 'names', 'kind']));
  if (getAt(before, ['spec', 'scope']) !== getAt(after, ['spec', 'scope'])) return [`${kind} (its scope changes)`];
  return versionsOf(before).flatMap(({ name, served, schema }) => {
    const now = versionsOf(after).find((each) => each.name === name);
    if (!now || (served && !now.served)) return [`${kind} (version ${name})`];
    return [...lostIn(schema?.openAPIV3Schema ?? {}, now.schema?.openAPIV3Schema, kind)];
  });
}

/** The same, over whole sets. A CRD that is left out stays in the cluster, and loses nothing. */
export function lostBetween(before: readonly unknown[], after: readonly unknown[]): string[] {
  const nameOf = (crd: unknown): unknown => getAt(crd, ['metadata', 'name']);
  return before.flatMap((old) =>
    after.filter((now) => nameOf(now) === nameOf(old)).flatMap((now) => lostFields(old, now)),
  );
}
