import { nameOf as nameOfProposal, type PullRequest } from '../../gitops/forges/forge.js';
import type { Progress } from '../../gitops/rollout/progress.js';
import { nameOf, type ClusterNote, type Wave } from '../../gitops/rollout/waves.js';
import { groupBy } from '../../lib/data.js';
import { count, formatTime, oneLine, someOf } from '../../lib/text.js';
import { table } from './table.js';

export const progressData = ({ rollout, state, goal, waves, unhealthy, soaksUntil, ...rest }: Progress): object => ({
  name: rollout.metadata.name,
  state,
  goal: goal.label,
  waves: waves.map((wave) => ({ ...wave, clusters: wave.clusters.map(nameOf) })),
  unhealthy: unhealthy.map(({ cluster, reason, hasFailed }) => ({ cluster, reason, hasFailed })),
  isHealthChecked: !rest.healthUnknown,
  soaksUntil: soaksUntil && new Date(soaksUntil).toISOString(),
  ...rest,
});

export function verdictOf({ goal: { label }, state, blocked, soaksUntil = 0 }: Progress, isDriven: boolean): string {
  const again = (when: string): string => (isDriven ? '' : ` Run the rollout again ${when}.`);
  return {
    moving: `Rolling out ${label}.${again('once the next pull request is merged')}`,
    waiting: `Waiting for the merged waves to be healthy at ${label}.${again('later')}`,
    soaking: `The last wave of ${label} soaks until ${formatTime(soaksUntil)}.${again('then')}`,
    paused: `The rollout of ${label} is paused. To go on: butleradm rollout resume`,
    halted: `The rollout of ${label} is halted. Mend what has failed or pass --exclude, and run it again; or abort it.`,
    unknown: `The rollout of ${label} stops while its health is unknown. To go on blind, pass --allow-unknown-health.`,
    incomplete: `No wave is left, but ${count(blocked.length, 'cluster')} cannot move to ${label}.`,
    complete: `The rollout of ${label} is complete.`,
  }[state];
}

const notes = (heading: string, all: readonly ClusterNote[]): string =>
  table(
    [heading, 'REASON'],
    [...groupBy(all, ({ reason }) => reason)].map(([reason, same]) => [
      someOf(
        same.map(({ cluster }) => cluster),
        5,
      ),
      reason,
    ]),
  );

export function describeProgress(progress: Progress, isDriven: boolean, open?: PullRequest): string {
  const { rollout, waves, blocked, unaffected, unhealthy, healthUnknown } = progress;
  const next = waves.find(({ isMerged }) => !isMerged);
  const troubled = new Set(unhealthy.map(({ cluster }) => cluster));
  const healthOf = ({ clusters }: Wave): string =>
    `${healthUnknown ? '?' : clusters.filter((each) => !troubled.has(nameOf(each))).length}/${clusters.length}`;
  const rows = waves.map((wave) => [
    wave.isCanary ? `${wave.number} (canary)` : wave.number,
    wave.stage,
    wave.isMerged ? 'merged' : wave !== next ? 'later' : open ? 'proposed' : 'next',
    wave.isMerged ? healthOf(wave) : undefined,
    wave.window,
    wave.clusters.map(nameOf).join(', '),
  ]);
  const sizeOf = (some: readonly Wave[]): number => some.reduce((sum, { clusters }) => sum + clusters.length, 0);
  const moved = `${sizeOf(waves.filter(({ isMerged }) => isMerged))} of ${count(sizeOf(waves) + blocked.length, 'cluster')} moved`;
  return [
    waves.length > 0 && `Rollout ${rollout.metadata.name}: ${moved}`,
    table(['WAVE', 'STAGE', 'STATE', 'HEALTHY', 'WINDOW', 'CLUSTERS'], rows),
    notes('UNAFFECTED', unaffected),
    notes('CANNOT MOVE', blocked),
    notes('NOT HEALTHY', unhealthy),
    healthUnknown && `The health of the merged waves was not checked: ${oneLine(healthUnknown)}.`,
    open && `Open as ${nameOfProposal(open)}: ${oneLine(open.title)}`,
    oneLine(verdictOf(progress, isDriven)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
