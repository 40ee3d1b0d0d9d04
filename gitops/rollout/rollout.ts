import { contentHash } from '../../constructs/hash.js';
import { requireValid } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import type { Reach } from '../operations/live-objects.js';
import type { Operation } from '../operations/operation.js';
import type { Goal, Trouble } from './goals/goal.js';
import { readHealth } from './health.js';
import { moveInWave, nameOf, wavesOf, type ClusterNote, type RolloutRequest, type Waves } from './waves.js';
import { count } from '../../lib/text.js';

export interface Progress extends Waves {
  /**
   * `moving`: the next wave is proposed. `waiting`, `halted`: a merged cluster is not healthy yet, or has failed.
   * `incomplete`: only blocked clusters are left.
   */
  readonly state: 'moving' | 'waiting' | 'halted' | 'incomplete' | 'complete';
  readonly unhealthy: readonly (ClusterNote & Trouble)[];
  /** False where there are merged waves, and no management cluster to ask about them. */
  readonly isHealthChecked: boolean;
}

async function progressOf(loaded: LoadedFleet, request: RolloutRequest, reach: Reach): Promise<Progress> {
  const found = wavesOf(loaded, request);
  // Not only the last wave: a canary may fail late.
  const moved = found.waves.flatMap(({ isMerged, clusters }) => (isMerged ? clusters : []));
  const list = moved.length > 0 ? await reach(loaded.fleet) : undefined;
  const troubleOf = list && (await readHealth(list, found.goal));
  const unhealthy = moved.flatMap((each) => {
    const trouble = troubleOf?.(each);
    return trouble ? [{ cluster: nameOf(each), ...trouble }] : [];
  });
  const progress = { ...found, unhealthy, isHealthChecked: moved.length === 0 || !!list };
  if (unhealthy.length > 0)
    return { ...progress, state: unhealthy.some(({ hasFailed }) => hasFailed) ? 'halted' : 'waiting' };
  if (found.waves.some(({ isMerged }) => !isMerged)) return { ...progress, state: 'moving' };
  return { ...progress, state: found.blocked.length > 0 ? 'incomplete' : 'complete' };
}

/** The same for every wave, so that a rollout never has two open. */
const topicOf = (goal: Goal, { selector, namespace }: RolloutRequest): string[] => [
  'rollout',
  goal.id,
  goal.version.toLowerCase().replace(/[^a-z0-9]+/g, '-'),
  contentHash({ selector, namespace }).slice(0, 6),
];

/** Edits the first wave that is not merged, if those before it are healthy. */
export const nextWave =
  (request: RolloutRequest, reach: Reach, report: (progress: Progress) => void): Operation =>
  async (context) => {
    requireValid(context.diagnostics);
    const progress = await progressOf(context, request, reach);
    const { goal } = progress;
    const topic = topicOf(goal, request);
    if (progress.state === 'complete') {
      const moved = progress.waves.flatMap(({ clusters }) => clusters);
      if (moved.length > 0) goal.finish?.(context.draft, moved);
      report(context.draft.changes().size > 0 ? { ...progress, state: 'moving' } : progress);
      return { title: `Finish the rollout of ${goal.label}`, topic };
    }
    report(progress);
    const wave = progress.state === 'moving' && progress.waves.find(({ isMerged }) => !isMerged);
    if (!wave) return { title: `Roll out ${goal.label}`, topic };
    for (const cluster of wave.clusters) moveInWave(context.draft, goal, cluster, wave.number);
    const place = `wave ${wave.number} of ${progress.waves.at(-1)?.number}`;
    const [only] = wave.clusters.length === 1 ? wave.clusters : [];
    return {
      title: `Roll out ${goal.label}, ${place}: ${only ? nameOf(only) : count(wave.clusters.length, 'cluster')}`,
      topic,
    };
  };
