// What in an imported cluster only a platform admin may change.
import { isDeepStrictEqual } from 'node:util';
import { isReleased } from '../../apps/intent.js';
import { referencesOf } from '../../apps/secrets/references.js';
import { caughtUp, withOnlyPools } from '../../constructs/imported/parts.js';
import { CONTROL_PLANE_POOL, hasImportedMachines } from '../../constructs/model/cluster.js';
import type { Resource } from '../../crds/kinds.js';
import { machineShapeOf, type TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { getAt } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import type { Pair } from '../plan/rendered-diff.js';

/** In words that the subject follows. */
type Deed = readonly [action: string, path: Path];

const sizeOf = ({ controlPlane, machinePools }: TenantClusterSpec, name: string): unknown =>
  machineShapeOf((name === CONTROL_PLANE_POOL ? controlPlane : machinePools?.find((pool) => pool.name === name)) ?? {});

export function* importDeeds({ before, after }: Pair<Resource<'TenantCluster'>>): Generator<Deed, void, void> {
  if (isReleased(before) || isReleased(after)) return yield ['release, or end the release of,', ['spec', 'state']];
  if (!after?.spec.imported) return;
  if (!before?.spec.imported) return yield ['import', ['spec', 'imported']];
  const pools = after.spec.machinePools?.map(({ name }) => name) ?? [];
  // As `pool remove` and `upgrade` leave it.
  const tidied = withOnlyPools(before.spec.imported, pools);
  if (![before.spec.imported, tidied, caughtUp(tidied)].some((each) => isDeepStrictEqual(each, after.spec.imported)))
    yield ['change the imported objects of', ['spec', 'imported']];
  // Its labels are its Cluster's, by which other controllers choose what it gets.
  for (const path of [
    ['metadata', 'labels'],
    ['spec', 'teamRef'],
    ['spec', 'providerConfigRef'],
  ])
    if (!isDeepStrictEqual(getAt(before, path), getAt(after, path)))
      yield [`change the ${path[1]} of the imported`, path];
  for (const pool of [CONTROL_PLANE_POOL, ...pools].filter((name) => hasImportedMachines(after.spec, name))) {
    if (isDeepStrictEqual(sizeOf(before.spec, pool), sizeOf(after.spec, pool))) continue;
    yield [
      `state the size of pool ${pool} in`,
      ['spec', pool === CONTROL_PLANE_POOL ? 'controlPlane' : 'machinePools'],
    ];
  }
}

/** In a namespace that is not the team's own, any Secret may be somebody else's. */
export function* referenceDeeds({ before, after }: Pair<Resource>): Generator<Deed> {
  const known = before ? [...referencesOf(before)].map(({ secret }) => secret.name) : [];
  for (const { secret, path } of after ? referencesOf(after) : [])
    if (!known.includes(secret.name)) yield [`give the Secret ${secret.namespace}/${secret.name} to`, path];
}
