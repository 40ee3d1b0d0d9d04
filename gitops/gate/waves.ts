// A wave is a change that adds clusters to the waves of a Rollout.
import { isDeepStrictEqual } from 'node:util';
import { formatWindow, isOpen, nextOpening } from '../../apps/rollouts/windows.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { groupBy } from '../../lib/data.js';
import { formatTime, someOf } from '../../lib/text.js';
import type { Diagnostic } from '../diagnostic.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

type Rollout = Resource<'Rollout'>;

function* wavesIn({ before, after }: ChangeUnderReview): Generator<{ was?: Rollout; now: Rollout; moved: string[] }> {
  for (const now of after.fleet.resources.all('Rollout')) {
    const was = before.fleet.resources.get('Rollout', now.metadata.name, now.metadata.namespace);
    const [earlier, later] = [was, now].map((each) => [each?.spec.waves, each?.spec.attempt]);
    if (!isDeepStrictEqual(earlier, later)) yield { was, now, moved: now.spec.waves?.at(-1) ?? [] };
  }
}

export const pausedRule: Rule = function* (change) {
  for (const { was, now } of wavesIn(change)) {
    if (!was?.spec.paused) continue;
    const message = `rollout ${now.metadata.name} is paused`;
    yield change.after.diagnose(now, {
      path: ['spec', 'waves'],
      message,
      help: 'merge `butleradm rollout resume` first',
    });
  }
};

/** The only verdict that depends on the time, so it is not among the rules of a review. */
export function closedWindows(change: ChangeUnderReview, now = Date.now()): Diagnostic[] {
  const disrupted = new Set(change.plan.changes.filter(({ rating }) => rating !== 'safe').map(qualifiedName));
  return [...wavesIn(change)].flatMap(({ now: rollout, moved }) => {
    const closed = (rollout.spec.ignoreWindows ? [] : moved).flatMap((name) => {
      const { before, after } = clusterPairs(change).get(name) ?? {};
      const window = before?.cluster.spec.maintenanceWindow ?? after?.cluster.spec.maintenanceWindow;
      return window && disrupted.has(name) && !isOpen(window, now) ? [{ name, window }] : [];
    });
    return [...groupBy(closed, ({ window }) => formatWindow(window))].flatMap(([when, same]) =>
      same.slice(0, 1).map(({ window }) => ({
        ...change.after.diagnose(rollout, {
          path: ['metadata', 'name'],
          message: `this wave disrupts ${someOf(same.map(({ name }) => name))} outside the maintenance window (${when})`,
          help: `merge it when that opens, at ${formatTime(nextOpening(window, now))}; in an emergency, run the rollout with --ignore-windows`,
        }),
        source: undefined,
      })),
    );
  });
}
