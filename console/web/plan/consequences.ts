import { upperBoundsOf, type MachineCounts, type Plan, type PoolChange } from '../../../gitops/plan/plan.js';
import { count } from '../../../lib/text.js';
import { range } from '../ui/words.js';

const MOST_POOLS = 2;

/** The autoscaler acts on new bounds later, so no count tells of them. */
function newBounds(pools: readonly PoolChange[]): string[] {
  const all = pools.flatMap(({ name, before, after }) =>
    after && after.min !== after.max && (!before || range(before) !== range(after))
      ? `lets pool ${name} autoscale from ${after.min} to ${after.max} machines`
      : [],
  );
  return all.length > MOST_POOLS ? [`gives ${all.length} autoscaled pools new bounds`] : all;
}

/** A plan in one sentence. */
export function consequences(plan: Plan): string {
  const { rating, totals, changes } = plan;
  const machines = (verb: string, key: keyof MachineCounts): string | false =>
    totals[key] > 0 && `${verb} ${upperBoundsOf(plan).includes(key) ? 'up to ' : ''}${count(totals[key], 'machine')}`;
  const deleted = changes.filter(({ kind, action }) => kind === 'TenantCluster' && action === 'delete').length;
  const addons = changes.flatMap((change) => change.addons.map(({ action }) => action));
  const uninstalled = addons.filter((action) => action === 'remove' || action === 'reinstall').length;
  const effects = [
    deleted > 0 && `deletes ${count(deleted, 'cluster')}`,
    machines('removes', 'machinesRemoved'),
    uninstalled > 0 && `uninstalls ${count(uninstalled, 'addon')}`,
    machines('replaces', 'machinesReplaced'),
    machines('adds', 'machinesAdded'),
    ...newBounds(changes.flatMap(({ pools }) => pools)),
    changes.some(({ controlPlaneRestartedBy }) => controlPlaneRestartedBy.length > 0) && 'restarts a control plane',
    addons.some((action) => action === 'upgrade' || action === 'reconfigure') && 'changes running addons',
  ].filter((effect) => effect !== false);
  if (effects.length > 0) return `Merging it ${new Intl.ListFormat('en-GB').format(effects)}.`;
  return rating === 'safe'
    ? 'Merging it touches no machine.'
    : 'It touches no machine, but read its changes before merging it.';
}
