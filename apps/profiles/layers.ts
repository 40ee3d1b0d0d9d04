// A cluster's spec is its own fields over its profile's, over the defaults that it has pinned.
import { isDeepStrictEqual } from 'node:util';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt, isMapping, mergeValues, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { completed, fieldName, fieldPath, filled, has, leavesOf, machinePaths, POOLS } from './fields.js';
import { schemaOfField, toSpec, toTree, withoutField, type Leaf } from './fields.js';

export interface Layers {
  /** As the cluster's document has it. */
  readonly own: TenantClusterSpec;
  /** The revision that it names. */
  readonly profile: TenantClusterSpec;
  readonly defaults?: TenantClusterSpec;
}

/** Fields that say the same thing in another way, so that a cluster's choice of one sets aside the others. */
const RIVALS: Readonly<Record<string, readonly string[]>> = {
  replicas: ['autoscaling'],
  autoscaling: ['replicas'],
  instanceType: ['cpu', 'memory'],
  cpu: ['instanceType'],
  memory: ['instanceType'],
};

/** What the cluster has if it says nothing. */
export function baseOf({ profile, defaults = {} }: Omit<Layers, 'own'>): Mapping {
  const given = toTree(profile);
  // They may have been pinned for another revision, if somebody has changed that by hand.
  const fits = ([path]: Leaf): boolean => {
    const pool = path.slice(0, 2);
    if (path[0] !== POOLS || !given[POOLS]) return true;
    return has(given, pool) && !(path[2] === 'replicas' && has(given, [...pool, 'autoscaling']));
  };
  return filled(given, leavesOf(toTree(defaults)).filter(fits));
}

export const isRequired = (path: Path): boolean =>
  !!schemaOfField(path.slice(0, -1))?.required?.includes(String(path.at(-1)));

/** What is left of the base for the cluster's own fields to go over. */
function beneath(base: Mapping, own: Mapping, without: readonly string[]): Mapping {
  const omitted = without.map(fieldPath).filter((path) => path.length > 0 && !isRequired(path));
  const rivals = machinePaths(own).flatMap((at) =>
    Object.keys(getAt(own, at) ?? {}).flatMap((field) => RIVALS[field]?.map((rival) => [...at, rival]) ?? []),
  );
  return [...omitted, ...rivals].reduce(withoutField, base);
}

export function effectiveSpec(layers: Layers): TenantClusterSpec {
  const { machinePools = [], profile } = layers.own;
  const own = toTree(layers.own);
  const spec = toSpec(mergeValues(beneath(baseOf(layers), own, profile?.without ?? []), own));
  // Merging by name must not hide a pool that is written twice.
  const twice = machinePools.filter((pool) => machinePools.findLast(({ name }) => name === pool.name) !== pool);
  return twice.length > 0 ? { ...spec, machinePools: [...(spec.machinePools ?? []), ...twice] } : spec;
}

function* surplus(tree: Mapping, wanted: Mapping, at: Path = []): Generator<Path> {
  for (const [key, value] of Object.entries(tree)) {
    const [path, other] = [[...at, key], getAt(wanted, [key])];
    const schema = schemaOfField(path);
    if (other !== undefined) {
      if (isMapping(value) && isMapping(other)) yield* surplus(value, other, path);
    } else if (isMapping(value) && unlessEmpty(value) && schema && !schema.required) {
      // Field by field, so that what the profile adds to this section later still arrives.
      yield* surplus(value, {}, path);
    } else yield path;
  }
}

/**
 * The least that a cluster must write to have the `wanted` spec. What it writes in `layers.own` stays if it still holds,
 * even where the profile says the same.
 */
export function overridesFor(layers: Layers, wanted: TenantClusterSpec): TenantClusterSpec {
  const base = baseOf(layers);
  const [goal, kept] = [wanted, layers.own].map((each) => toTree({ ...each, profile: undefined })) as [
    Mapping,
    Mapping,
  ];
  const without = (layers.own.profile?.without ?? []).filter((name) => {
    const path = fieldPath(name);
    const isSame = isDeepStrictEqual(getAt(goal, path), getAt(kept, path));
    return has(base, path) && isSame;
  });
  const isKept = (path: Path, value: unknown): boolean =>
    !isMapping(value) && isDeepStrictEqual(getAt(kept, path), value);

  // A field that it writes can set aside one of the profile's, which it must then write too.
  for (let own: Mapping = {}; ;) {
    const under = beneath(base, own, without);
    const isGiven = (path: Path, value: unknown): boolean =>
      isMapping(value) ? isMapping(getAt(under, path)) : isDeepStrictEqual(getAt(under, path), value);
    const leaves = leavesOf(goal).filter(([path, value]) => !isGiven(path, value) || isKept(path, value));
    const next = completed(filled(own, leaves), goal);
    const extra = [...surplus(beneath(base, next, without), goal)]
      .map(fieldName)
      .filter((name) => !without.includes(name));
    if (extra.length === 0 && isDeepStrictEqual(next, own)) {
      const profile = layers.own.profile && withValue(layers.own.profile, ['without'], unlessEmpty(without));
      return toSpec({ ...own, profile });
    }
    own = next;
    without.push(...extra);
  }
}

/** `default` is one that is not pinned, and so follows the team, the provider or the platform. */
export type Origin = 'cluster' | 'profile' | 'pinned default' | 'default';

/** Tells where the value at a path of the tree comes from. */
export function originsIn(layers: Layers): (path: Path) => Origin {
  const [own, profile] = [toTree(layers.own), toTree(layers.profile)];
  const base = beneath(baseOf(layers), own, layers.own.profile?.without ?? []);
  return (given) => {
    // A pool's name is where the pool is.
    const path = given[0] === POOLS && given[2] === 'name' ? given.slice(0, 2) : given;
    if (has(own, path)) return 'cluster';
    if (!has(base, path)) return 'default';
    return has(profile, path) ? 'profile' : 'pinned default';
  };
}
