// The pull requests of a rollout.
import { isDeepStrictEqual } from 'node:util';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { count } from '../../lib/text.js';
import { requireValid } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import type { Operation, OperationContext, Summary } from '../operations/operation.js';
import { progressOf, type Progress, type Surroundings } from './progress.js';
import { recordIn, requireNoRival, save, type Rollout } from './record.js';
import { nameOf } from './waves.js';

type Place = Rollout['metadata'];

/** A team may give its rollout any name, and must not reach another's proposals by that. */
const topicOf = (verb: string, { name, namespace = '' }: Place): string[] =>
  namespace === SYSTEM_NAMESPACE ? [verb, name] : [`team-${verb}`, namespace, name];

/** The same for every wave, so that a rollout never has two open. */
export const waveTopic = (place: Place): string[] => topicOf('rollout', place);

/** Of a proposal to pause or abort it, which holds the rollout even before it is merged. */
export const holdTopic = (place: Place): string[] => topicOf('hold', place);

export const resumeTopic = (place: Place): string[] => topicOf('resume', place);

function finish({ fleet, draft }: OperationContext, { rollout, goal, waves }: Progress): string {
  const moved = waves.flatMap(({ clusters }) => clusters);
  if (moved.length > 0) goal.finish?.(draft, moved);
  const known = recordIn(fleet, rollout.metadata);
  if (known) draft.remove(known);
  return `Finish the rollout of ${goal.label}`;
}

function move(context: OperationContext, { rollout, goal, waves, state }: Progress): string {
  const wave = state === 'moving' && waves.find(({ isMerged }) => !isMerged);
  if (!wave) return `Roll out ${goal.label}`;
  for (const cluster of wave.clusters) goal.move(context.draft, cluster);
  const merged = waves.slice(0, wave.number).map(({ clusters }) => clusters.map(nameOf));
  const { waves: before, attempt: tried = 1 } = rollout.spec;
  // The gate knows a wave by its Rollout having changed, also where it starts again with the same canary.
  const attempt = isDeepStrictEqual(before, merged) ? tried + 1 : rollout.spec.attempt;
  save(context, { ...rollout, spec: { ...rollout.spec, attempt, waves: merged } });
  const [only] = wave.clusters.length === 1 ? wave.clusters : [];
  const which = only ? nameOf(only) : count(wave.clusters.length, 'cluster');
  return `Roll out ${goal.label}, wave ${wave.number} of ${waves.length}: ${which}`;
}

/** Edits the first wave that is not merged, if those before it allow, or else ends the rollout if it is complete. */
export const nextWave =
  (find: (loaded: LoadedFleet) => Rollout, around: Surroundings, report: (progress: Progress) => void): Operation =>
  async (context) => {
    requireValid(context.diagnostics);
    const rollout = find(context);
    const progress = await progressOf(context, rollout, around);
    if (progress.state === 'moving') requireNoRival(rollout, context.fleet);
    context.draft.reachIntoApps();
    const isComplete = progress.state === 'complete';
    const title = (isComplete ? finish : move)(context, progress);
    report(isComplete && context.draft.changes().size > 0 ? { ...progress, state: 'moving' } : progress);
    return { title, topic: waveTopic(rollout.metadata), replaceMachines: rollout.spec.replaceMachines };
  };

export type Verb = 'pause' | 'resume' | 'abort';

/** A rollout whose first wave is not merged has nothing in Git to change. */
export const steer =
  (verb: Verb, place: Place): Operation =>
  ({ fleet, draft }): Summary => {
    const known = recordIn(fleet, place);
    if (known && verb === 'abort') draft.remove(known);
    else if (known) draft.set(known, ['spec', 'paused'], verb === 'pause' || undefined);
    const title = `${{ pause: 'Pause', resume: 'Resume', abort: 'Abort' }[verb]} rollout ${place.name}`;
    return { title, topic: verb === 'resume' ? resumeTopic(place) : holdTopic(place) };
  };
