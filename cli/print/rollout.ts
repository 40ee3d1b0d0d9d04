import type { Progress } from '../../gitops/rollout/rollout.js';
import { nameOf, type ClusterNote } from '../../gitops/rollout/waves.js';
import { count } from '../../lib/text.js';
import { table } from './table.js';

export const progressData = ({ state, goal, waves, ...rest }: Progress): object => ({
  state,
  goal: goal.label,
  waves: waves.map((wave) => ({ ...wave, clusters: wave.clusters.map(nameOf) })),
  ...rest,
});

function verdict({ goal: { label }, state, blocked }: Progress): string {
  return {
    moving: `Rolling out ${label}. Run this again once the next wave is merged.`,
    waiting: `Waiting for the merged waves to be healthy at ${label}. Run this again later.`,
    halted: `The rollout of ${label} is halted. Mend what has failed, or pass --exclude, and run this again.`,
    incomplete: `No wave is left, but ${count(blocked.length, 'cluster')} cannot move to ${label}.`,
    complete: `The rollout of ${label} is complete.`,
  }[state];
}

export function describeProgress(progress: Progress): string {
  const { waves, blocked, unaffected, unhealthy, isHealthChecked } = progress;
  const next = waves.find(({ isMerged }) => !isMerged);
  const rows = waves.map((wave) => [
    wave.number === 1 ? '1 (canary)' : wave.number,
    wave.isMerged ? 'merged' : wave === next ? 'next' : 'later',
    wave.clusters.map(nameOf).join(', '),
  ]);
  const notes = (heading: string, all: readonly ClusterNote[]): string =>
    table(
      [heading, 'REASON'],
      all.map(({ cluster, reason }) => [cluster, reason]),
    );
  return [
    table(['WAVE', 'STATE', 'CLUSTERS'], rows),
    notes('UNAFFECTED', unaffected),
    notes('CANNOT MOVE', blocked),
    notes('NOT HEALTHY', unhealthy),
    isHealthChecked ? '' : 'The health of the merged waves was not checked: the management cluster is out of reach.',
    verdict(progress),
  ]
    .filter(Boolean)
    .join('\n\n');
}
