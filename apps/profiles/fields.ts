// A cluster's spec as a tree of mappings, in which a pool is found by its name and every other list is one value.
import { toJsonSchema, type JsonSchema } from '../../crds/json-schema.js';
import { tenantCluster, type TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt, isMapping, jsonCopy, withValue, type Mapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';

export const POOLS = 'machinePools';

export function toTree({ machinePools, ...rest }: TenantClusterSpec): Mapping {
  const pools = machinePools && Object.fromEntries(machinePools.map(({ name, ...pool }) => [name, pool]));
  return jsonCopy({ ...rest, [POOLS]: pools });
}

/** With its fields in the order of the schema. */
export function toSpec(tree: Mapping): TenantClusterSpec {
  const pools = tree[POOLS] && Object.entries(tree[POOLS]).map(([name, pool]) => ({ name, ...(pool as Mapping) }));
  const spec: Mapping = { ...tree, [POOLS]: pools };
  const keys = new Set([...Object.keys(tenantCluster.spec.shape), ...Object.keys(spec)]);
  return Object.fromEntries([...keys].flatMap((key) => (spec[key] === undefined ? [] : [[key, spec[key]]])));
}

/** From a path in the spec to the one in its tree. */
export function treePath({ machinePools }: TenantClusterSpec, path: Path): Path {
  const name = path[0] === POOLS && typeof path[1] === 'number' ? machinePools?.[path[1]]?.name : undefined;
  return name ? path.with(1, name) : path;
}

/** And back. A pool that the spec lacks would come last. */
export function specPath({ machinePools = [] }: TenantClusterSpec, path: Path): Path {
  if (path[0] !== POOLS || typeof path[1] !== 'string') return path;
  return path.with(1, [...machinePools.map(({ name }) => name), path[1]].indexOf(path[1]));
}

/** `machinePools.gpu.labels.example\.com/tier` */
export const fieldName = (path: Path): string => path.map((step) => String(step).replace(/[.\\]/g, '\\$&')).join('.');

export const fieldPath = (name: string): string[] =>
  (name.match(/(?:\\.|[^.])+/gs) ?? []).map((step) => step.replace(/\\(.)/gs, '$1'));

let root: JsonSchema | undefined;

/** `undefined` inside what the schema leaves free, such as Helm values. */
export const schemaOfField = (path: Path): JsonSchema | undefined =>
  path.reduce<JsonSchema | undefined>(
    (schema, step) => schema?.items ?? (getAt(schema?.properties, [step]) as JsonSchema | undefined),
    (root ??= toJsonSchema(tenantCluster.spec)),
  );

export type Leaf = readonly [path: Path, value: unknown];

/** An empty mapping is a leaf too. */
export const leavesOf = (tree: Mapping, at: Path = []): Leaf[] =>
  Object.entries(tree).flatMap(([key, value]): Leaf[] =>
    isMapping(value) && Object.keys(value).length > 0 ? leavesOf(value, [...at, key]) : [[[...at, key], value]],
  );

export const has = (tree: Mapping, path: Path): boolean => getAt(tree, path) !== undefined;

/** The tree with those of the leaves that it lacks. */
export const filled = (tree: Mapping, leaves: readonly Leaf[]): Mapping =>
  leaves.reduce((whole, [path, value]) => (has(whole, path) ? whole : withValue(whole, path, value)), tree);

/** A mapping that loses its last field goes too. A pool stays, and so does the list of pools. */
export function withoutField(tree: Mapping, path: Path): Mapping {
  if (!has(tree, path)) return tree;
  const rest = withValue(tree, path, path.length === 1 && path[0] === POOLS ? {} : undefined);
  const parent = path.slice(0, -1);
  const mayGo = parent.length > (path[0] === POOLS ? 2 : 0);
  return mayGo && Object.keys(getAt(rest, parent) as Mapping).length === 0 ? withoutField(rest, parent) : rest;
}

/** A part of `whole`, with the fields that its sections cannot be written without. */
export function completed(part: Mapping, whole: unknown, at: Path = []): Mapping {
  const required = schemaOfField(at)?.required ?? [];
  const keys = Object.keys(whole as Mapping).filter((key) => has(part, [key]) || required.includes(key));
  return Object.fromEntries(
    keys.map((key) => {
      const [own = {}, value] = [getAt(part, [key]), getAt(whole, [key])];
      return [key, isMapping(own) && isMapping(value) ? completed(own, value, [...at, key]) : value];
    }),
  );
}

/** Where the tree says what a machine is: in each pool, and in the control plane. */
export const machinePaths = (tree: Mapping): Path[] => [
  ['controlPlane'],
  ...Object.keys(tree[POOLS] ?? {}).map((name) => [POOLS, name]),
];
