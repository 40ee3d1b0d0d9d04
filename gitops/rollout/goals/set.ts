import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../../apps/fleet.js';
import { fieldName, POOLS, specPath, toSpec, toTree, type Leaf } from '../../../apps/profiles/fields.js';
import { effectiveSpec } from '../../../apps/profiles/layers.js';
import { ANY_POOL, leavesToSet, setFaults } from '../../../apps/rollouts/fields.js';
import { checkSchema } from '../../../crds/check-schema.js';
import { tenantCluster, type TenantClusterSpec } from '../../../crds/tenant-cluster.js';
import { differences, getAt, memoized, withValue, type Mapping } from '../../../lib/data.js';
import { ButlerError } from '../../../lib/errors.js';
import type { Problem } from '../../../lib/problem.js';
import { someOf } from '../../../lib/text.js';
import { writeImpliedPool } from '../../operations/pools.js';
import type { Goal } from './goal.js';

function leavesFor({ cluster }: FleetCluster, leaves: readonly Leaf[]): Leaf[] {
  return leaves.flatMap(([path, value]): Leaf[] => {
    if (path[0] !== POOLS) return [[path, value]];
    const pools = cluster.spec.machinePools.filter(({ name }) => [name, ANY_POOL].includes(String(path[1])));
    return pools.map(({ name }) => [path.with(1, name), value]);
  });
}

export function setGoal(set: Mapping): Goal {
  const [fault] = setFaults(set);
  if (fault) throw new ButlerError(fault.message, fault.help);
  const given = leavesToSet(set);

  /** As the schema reads it, so that 16384Mi is known for 16Gi. */
  const outcomeIn = memoized(
    (each: FleetCluster): { was: TenantClusterSpec; value?: TenantClusterSpec; problems: readonly Problem[] } => {
      const was = { machinePools: each.cluster.spec.machinePools.map(({ name }) => ({ name })), ...each.source.spec };
      const own = toSpec(leavesFor(each, given).reduce((tree, [path, value]) => withValue(tree, path, value), {}));
      // As a cluster's fields go over a profile's, so that replicas take the place of autoscaling.
      return { was, ...checkSchema(tenantCluster.spec, effectiveSpec({ own, profile: was })) };
    },
  );

  function isReached(each: FleetCluster): boolean {
    const { value = {}, problems } = outcomeIn(each);
    const [wanted, present] = [toTree(value), toTree(each.cluster.spec)];
    const paths = leavesFor(each, given).map(([path]) => path);
    const holds = paths.every((path) => isDeepStrictEqual(getAt(wanted, path), getAt(present, path)));
    return paths.length > 0 && problems.length === 0 && holds;
  }

  // Helm values may hold what does not belong in a title.
  const describe = ([path, value]: Leaf): string =>
    fieldName(path) +
    (path[2] === 'values' || typeof value === 'object'
      ? ''
      : `=${JSON.stringify(value).replaceAll('"', '').slice(0, 40)}`);
  return {
    label: someOf(given.map(describe), 2),
    isReached,
    whyUnaffected(each) {
      if (leavesFor(each, given).length === 0) return 'it has no such pool';
      return isReached(each) ? 'it has that already' : undefined;
    },
    move(draft, each) {
      const { was, value = was, problems } = outcomeIn(each);
      if (problems[0]) throw new ButlerError(problems[0].message, problems[0].help);
      if (given.some(([[field]]) => field === POOLS)) writeImpliedPool(draft, each);
      const [before, after] = [toTree(was), toTree(value)];
      for (const { path } of differences(before, after)) {
        // A list is one value.
        const inList = path.findIndex((step) => typeof step === 'number');
        const field = inList < 0 ? path : path.slice(0, inList);
        draft.set(each.source, ['spec', ...specPath(was, field)], getAt(after, field));
      }
    },
  };
}
