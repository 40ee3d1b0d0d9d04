import type { Fleet } from '../../apps/fleet.js';
import type { PoolBehind } from '../../constructs/cluster/kept-templates.js';
import { groupBy } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Change } from './plan.js';

export function withPoolsBehind(changes: readonly Change[], { clusters }: Fleet): Change[] {
  const byCluster = new Map(clusters.map(({ cluster, behind }) => [qualifiedName(cluster.metadata), behind]));
  return changes.map((change) => {
    const behind = change.kind === 'TenantCluster' ? byCluster.get(qualifiedName(change)) : undefined;
    return behind?.length ? { ...change, behind } : change;
  });
}

/** For plans and `cluster get`. Pools that lack the same are told of together. */
export function describeBehind(behind: readonly PoolBehind[] = []): string[] {
  const alike = groupBy(behind, ({ release, reasons }) => JSON.stringify([release, reasons]));
  return [...alike.values()].flatMap((group) => {
    const { release, reasons = [] } = group[0] ?? {};
    const names = group.map(({ pool }) => pool).join(', ');
    const subject = group.length > 1 ? `pools ${names} are behind, and keep` : `pool ${names} is behind, and keeps`;
    return [
      `${subject} ${release ? `the templates of Butler ${release}` : 'templates from elsewhere'}:`,
      ...reasons.map((reason) => `  ${reason}`),
    ];
  });
}
