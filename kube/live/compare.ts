// Where a live object departs from its manifest. What the API server and controllers add is no departure.
import { differences, getAt, isMapping, type Difference, type Mapping } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import type { Path } from '../../lib/problem.js';
import { groupOf, type LiveObject } from '../objects.js';

/** The field managers of tools that people edit with. Those that create objects own the server's defaults too. */
const BY_HAND = /^(kubectl-(edit|patch|label|annotate|set|rollout)|k9s|flux)$/;
const NUDGES = /^(reconcile\.fluxcd\.io|kubectl\.kubernetes\.io)\/|^argocd\.argoproj\.io\/refresh$/;

/** A subtree of one entry of `metadata.managedFields`. */
interface Owner {
  readonly isByHand: boolean;
  readonly fields: Mapping;
}

function ownersOf(live: LiveObject): Owner[] {
  const entries = (getAt(live, ['metadata', 'managedFields']) ?? []) as {
    manager: string;
    subresource?: string;
    fieldsV1?: Mapping;
  }[];
  return entries.flatMap(({ manager, subresource, fieldsV1 }) =>
    subresource || !fieldsV1 ? [] : [{ isByHand: BY_HAND.test(manager), fields: fieldsV1 }],
  );
}

const below = (owners: readonly Owner[], key: string): Owner[] =>
  owners.flatMap(({ isByHand, fields }) => {
    const child = getAt(fields, [key]);
    return isMapping(child) ? [{ isByHand, fields: child }] : [];
  });

const isEmpty = (value: unknown): boolean =>
  typeof value === 'object' && value ? Object.values(value).every((each) => isMapping(value) && isEmpty(each)) : !value;

const SCALES: Record<string, number> = {
  '': 1,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};
const SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 1e-3 };
const QUANTITY_FIELD = /cpu|memory|storage|size|guest|limits|requests|hard/i;
const DURATION_FIELD = /interval|timeout|duration|period|ttl|renewBefore/i;

/** The server and webhooks respell these: 1000m as 1, 10m as 10m0s. */
function amountOf(value: unknown, path: Path): number {
  const [text, field] = [String(value), path.slice(-2).join('.')];
  if (path[0] !== 'spec') return NaN;
  if (DURATION_FIELD.test(field) && /^([\d.]+(ms|h|m|s))+$/.test(text))
    return [...text.matchAll(/([\d.]+)(ms|h|m|s)/g)].reduce(
      (sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? NaN),
      0,
    );
  const [, amount, unit = ''] = (QUANTITY_FIELD.test(field) && /^([\d.]+)([a-zA-Z]*)$/.exec(text)) || [];
  return Math.round(Number(amount) * (SCALES[unit] ?? NaN) * 1000);
}

/** Items that the server tells apart by a key, or by their value, may come in any order and from several owners. */
function* compareKeyed(
  wanted: unknown[],
  live: unknown[],
  keys: string[],
  path: Path,
  owners: readonly Owner[],
): Generator<Difference> {
  const fits = (item: unknown, key: string): boolean => {
    const identity: unknown = JSON.parse(key.slice(2));
    // A part of the key may be a default, as a port's protocol is.
    return isMapping(identity)
      ? Object.entries(identity).every(([field, value]) => (getAt(item, [field]) ?? value) === value)
      : item === identity;
  };
  const unmatched = new Set(keys);
  for (const [index, item] of wanted.entries()) {
    const key = [...unmatched].find((each) => fits(item, each)) ?? '';
    unmatched.delete(key);
    const found = key
      ? live.find((each) => fits(each, key))
      : live.find((each) => compare(item, each, path, []).next().done);
    yield* compare(item, found, [...path, index], below(owners, key));
  }
  for (const key of unmatched) {
    const index = live.findIndex((each) => fits(each, key));
    if (index >= 0 && below(owners, key).some(({ isByHand }) => isByHand))
      yield { path: [...path, index], before: undefined, after: live[index] };
  }
}

function* compare(wanted: unknown, live: unknown, path: Path, owners: readonly Owner[]): Generator<Difference> {
  if (isMapping(wanted) && isMapping(live ?? {})) {
    for (const [key, value] of Object.entries({ ...(live as Mapping), ...wanted })) {
      const inner = below(owners, `f:${key}`);
      if (Object.hasOwn(wanted, key)) yield* compare(value, getAt(live, [key]), [...path, key], inner);
      else if (!NUDGES.test(key) && inner.some(({ isByHand }) => isByHand)) {
        const isWhole = inner.some(({ isByHand, fields }) => isByHand && Object.keys(fields).length === 0);
        if (isMapping(value) && !isWhole) yield* compare({}, value, [...path, key], inner);
        else if (value !== false) yield { path: [...path, key], before: undefined, after: value };
      }
    }
  } else if (Array.isArray(wanted) && Array.isArray(live)) {
    const keys = [...new Set(owners.flatMap(({ fields }) => Object.keys(fields).filter((key) => /^[kv]:/.test(key))))];
    if (keys.length > 0) {
      yield* compareKeyed(wanted, live, keys, path, owners);
      return;
    }
    for (const index of (wanted.length > live.length ? wanted : live).keys()) {
      if (index < wanted.length) yield* compare(wanted[index], live[index], [...path, index], []);
      else yield { path: [...path, index], before: undefined, after: live[index] };
    }
  } else {
    // Built-in kinds store nothing for false, 0 and empty.
    const isSame =
      wanted === live ||
      (live === undefined || live === null ? isEmpty(wanted) : amountOf(wanted, path) === amountOf(live, path));
    if (!isSame) yield { path, before: wanted, after: live };
  }
}

/** Git has only ciphertext, so a Secret is compared by its keys. Its values go no further than here. */
function missingKeys(wanted: LiveObject, live: LiveObject): Difference[] {
  const keys = ['data', 'stringData'].flatMap((field) => Object.keys(getAt(wanted, [field]) ?? {}));
  return keys
    .filter((key) => getAt(live, ['data', key]) === undefined)
    .map((key) => ({ path: ['data', key], before: {}, after: undefined }));
}

/** `before` is the manifest's value, and `after` the live one. */
export function departures(wanted: LiveObject, live: LiveObject): Difference[] {
  const owners = ownersOf(live);
  if (wanted.kind === 'Secret') return missingKeys(wanted, live);
  const side = (
    { status, metadata: { labels, annotations }, spec, ...rest }: LiveObject,
    withSpec: boolean,
  ): Mapping => ({
    ...rest,
    metadata: { labels: labels ?? {}, annotations: annotations ?? {} },
    ...(withSpec && spec !== undefined && { spec }),
  });
  // Nothing defaults the spec of Butler's own kinds, so there every extra field counts.
  const isOurs = groupOf(wanted) === GROUP;
  return [
    ...compare(side(wanted, !isOurs), side(live, !isOurs), [], owners),
    ...(isOurs ? differences(wanted.spec, live.spec, ['spec']) : []),
  ];
}
