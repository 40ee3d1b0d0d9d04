// What `spec.replacements` does. The controller deletes those Machines, so no manifest of a pool shows it.
import { allPools, largestSize, smallestSize, type Cluster } from '../../constructs/model/cluster.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { REPLACER } from '../../constructs/rights/replacement.js';
import { getAt } from '../../lib/data.js';
import { isLater } from './fields.js';
import { PRESENT, type PoolChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

/** The Machines that a change of the TenantCluster newly names, each with its pool. */
export function newReplacements({ before, after }: Pair<unknown>): { machine: string; pool: string }[] {
  const wanted = (after as Cluster | undefined)?.spec.replacements ?? {};
  return Object.entries(wanted).flatMap(([machine, { pool, createdBefore }]) => {
    const earlier = (field: string): unknown => getAt(before, ['spec', 'replacements', machine, field]);
    return isLater(createdBefore, earlier('createdBefore')) || pool !== earlier('pool') ? { machine, pool } : [];
  });
}

export function withReplacements(changes: readonly PoolChange[], cluster: Pair): PoolChange[] {
  const named = newReplacements(cluster);
  if (named.length === 0) return [...changes];
  const byName = new Map(changes.map((each) => [each.name, each]));
  for (const { pool } of allPools(cluster.after as unknown as Cluster)) {
    const machines = named.filter((each) => each.pool === pool.name);
    if (machines.length === 0) continue;
    const size = { min: smallestSize(pool), max: largestSize(pool) };
    const change = byName.get(pool.name) ?? {
      ...({ name: pool.name, action: 'update', before: size, after: size, isUpperBound: false } as const),
      ...{ machinesAdded: 0, machinesRemoved: 0, machinesReplaced: 0, scaledBy: [], replacedBy: [], surge: 0 },
    };
    const causes = machines.map(({ machine }) => ({ field: `spec.replacements.${machine}`, after: PRESENT }));
    byName.set(pool.name, {
      ...change,
      machinesReplaced: Math.max(change.machinesReplaced, Math.min(machines.length, size.max)),
      replacedBy: [...change.replacedBy, ...causes],
    });
  }
  return [...byName.values()];
}

export const replacementNotes = (cluster: Pair): string[] =>
  newReplacements(cluster).map(
    ({ machine }) => `machine ${machine} is drained and deleted before its successor is made`,
  );

/** The controller's right to delete them, which is rated as the replacement that it is. */
export const isReplacer = ({ kind, metadata }: LooseManifest, cluster: string): boolean =>
  metadata.name === `${cluster}-${REPLACER}` && kind.startsWith('Role');
