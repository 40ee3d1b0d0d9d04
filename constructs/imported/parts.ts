// The parts of an imported cluster's intent.
import { hasTopology, type Imported, type ImportedObject } from '../../crds/imported.js';
import { getAt, unlessEmpty } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import type { Cluster } from '../model/cluster.js';
import { partName } from '../model/names.js';
import { inSpec, without } from './bindings.js';

/** Where a pool that is behind its control plane has its version. */
export const POOL_VERSION: Path = inSpec('template.spec.version');

export const importedPool = ({ pools }: Imported, pool: string): ImportedObject | undefined =>
  getAt(pools, [pool]) as ImportedObject | undefined;

/** The objects that it keeps under their own names. */
export function importedNames(cluster: Cluster): { kind: string; name: string }[] {
  const { imported = {}, templates = {} } = cluster.spec;
  const { infrastructure, controlPlane, pools = {}, healthChecks = [] } = imported;
  const deployments = hasTopology(cluster.spec) ? [] : Object.entries(pools);
  return [
    ...[infrastructure, controlPlane].flatMap((each) => (each ? { name: cluster.metadata.name, ...each } : [])),
    ...deployments.map(([pool, { name = partName(cluster, pool) }]) => ({ kind: 'MachineDeployment', name })),
    ...healthChecks.map(({ name }) => ({ kind: 'MachineHealthCheck', name })),
    ...Object.values(templates).flatMap(({ machine, bootstrap }) => [machine ?? [], bootstrap ?? []].flat()),
  ];
}

export function withOnlyPools(imported: Imported, names: readonly string[]): Imported {
  const { pools = {}, ...rest } = imported;
  const left = unlessEmpty(Object.fromEntries(Object.entries(pools).filter(([pool]) => names.includes(pool))));
  return left ? { ...imported, pools: left } : rest;
}

/** With every part at the cluster's version. */
export function caughtUp(imported: Imported): Imported {
  const { controlPlane, pools } = imported;
  const entries = Object.entries(pools ?? {}).map(([pool, rest]) => [pool, without(rest, POOL_VERSION)] as const);
  return {
    ...imported,
    ...(controlPlane && { controlPlane: without(controlPlane, inSpec('version')) }),
    ...(pools && { pools: Object.fromEntries(entries) }),
  };
}
