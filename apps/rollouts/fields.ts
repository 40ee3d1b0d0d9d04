// The fields that a rollout sets by name.
import { PER_CLUSTER_FIELDS } from '../../crds/cluster-profile.js';
import { isMapping, type Mapping } from '../../lib/data.js';
import { startsWith, suggest, type Path, type Problem } from '../../lib/problem.js';
import { fieldName, fieldPath, leavesOf, POOLS, schemaOfField, type Leaf } from '../profiles/fields.js';

/** Stands for every pool. */
export const ANY_POOL = '*';

/** A mapping goes over the one that is there, field by field. */
export const leavesToSet = (set: Mapping): Leaf[] =>
  Object.entries(set).flatMap(([name, value]): Leaf[] =>
    isMapping(value) ? leavesOf(value, fieldPath(name)) : [[fieldPath(name), value]],
  );

function faultOf([path]: Leaf): Omit<Problem, 'path'> | undefined {
  const name = fieldName(path);
  const isUnder = (field: string): boolean => startsWith(path, field.split('.'));
  if (isUnder('controlPlane.version'))
    return { message: `${name} needs new images too`, help: 'roll it out with --kubernetes-version' };
  if (PER_CLUSTER_FIELDS.some(isUnder))
    return { message: `${name} belongs to one cluster`, help: 'change it with a command for that cluster' };
  if (path[0] === POOLS && (path.length < 3 || path[2] === 'name'))
    return {
      message: `${name} is no setting of a pool`,
      help: `write ${POOLS}.POOL.FIELD, with ${ANY_POOL} for every pool`,
    };
  const list = path.findIndex(
    (_, index) => index > 0 && path[index - 1] !== POOLS && schemaOfField(path.slice(0, index))?.items,
  );
  if (list > 0) return { message: `${fieldName(path.slice(0, list))} is a list`, help: 'set all of it, as in [a, b]' };
  const depth = path.findIndex((_, index) => !schemaOfField(path.slice(0, index + 1)));
  const parent: Path = path.slice(0, depth < 0 ? undefined : depth);
  const { properties } = schemaOfField(parent) ?? {};
  if (depth < 0)
    return (
      properties && {
        message: `${name} is a whole section`,
        help: `set its fields, such as ${name}.${Object.keys(properties)[0]}`,
      }
    );
  return (
    properties && {
      message: `a cluster has no field ${name}`,
      help: suggest(String(path[depth]), Object.keys(properties)),
    }
  );
}

export function setFaults(set: Mapping): Omit<Problem, 'path'>[] {
  const leaves = leavesToSet(set);
  if (leaves.length === 0) return [{ message: 'nothing is set', help: 'give a field a value' }];
  return leaves.flatMap((leaf) => faultOf(leaf) ?? []);
}
