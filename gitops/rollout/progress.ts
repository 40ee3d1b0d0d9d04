// Where a rollout stands, by Git and the management cluster.
import { memoized } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import type { LoadedFleet } from '../intent/load.js';
import type { LiveList } from '../operations/live-objects.js';
import type { Trouble } from './goals/goal.js';
import { readHealth, type Health } from './health.js';
import type { Rollout } from './record.js';
import { nameOf, wavesOf, type ClusterNote, type Waves } from './waves.js';

const DEFAULT_DEADLINE = '2h';

/** What a rollout must know beyond the fleet's intent. Times are in milliseconds of the epoch. */
export interface Surroundings {
  readonly now: number;
  /** Throws a ButlerError where the management cluster is out of reach. */
  readonly reach: (fleet: LoadedFleet['fleet']) => Promise<LiveList>;
  /** When the Rollout last changed on the base. */
  readonly mergedAt: (loaded: LoadedFleet, rollout: Rollout) => Promise<number | undefined>;
  /** Whether a proposal to pause or abort it is open. */
  readonly isHeld: (rollout: Rollout) => Promise<boolean>;
  readonly allowUnknownHealth?: boolean;
}

/** docs/guides/rollout.md says what each means. */
export type State = 'moving' | 'waiting' | 'soaking' | 'paused' | 'halted' | 'unknown' | 'incomplete' | 'complete';

export interface Progress extends Waves {
  readonly rollout: Rollout;
  readonly state: State;
  readonly unhealthy: readonly (ClusterNote & Trouble)[];
  /** Why the health of the merged waves is not known, if it is not. */
  readonly healthUnknown?: string;
  readonly soaksUntil?: number;
}

async function healthOrWhyNot(loaded: LoadedFleet, { goal }: Waves, { reach }: Surroundings): Promise<Health | string> {
  try {
    return await readHealth(await reach(loaded.fleet), goal);
  } catch (error) {
    if (error instanceof ButlerError) return error.help ? `${error.message}; ${error.help}` : error.message;
    throw error;
  }
}

/** Trying the change out on every cluster is slow, and the console asks again and again. */
const knownWaves = memoized((rollout: Rollout, loaded: LoadedFleet) => wavesOf(loaded, rollout));

export async function progressOf(loaded: LoadedFleet, rollout: Rollout, around: Surroundings): Promise<Progress> {
  const { paused, soak, progressDeadline = DEFAULT_DEADLINE } = rollout.spec;
  const found = knownWaves(rollout, loaded);
  const merged = found.waves.filter(({ isMerged }) => isMerged);
  const answer = merged.length > 0 ? await healthOrWhyNot(loaded, found, around) : undefined;
  const [health, healthUnknown] = typeof answer === 'string' ? [undefined, answer] : [answer, undefined];
  // Not only the last wave: a canary may fail late.
  const unhealthy = merged
    .flatMap(({ clusters }) => clusters)
    .flatMap((each) => {
      const trouble = health?.troubleOf(each);
      if (!trouble) return [];
      // Cluster API never gives up on a machine that does not join.
      const isOverdue = around.now > (trouble.since ?? Infinity) + toSeconds(progressDeadline) * 1000;
      const overdue = isOverdue && { hasFailed: true, reason: `after ${progressDeadline}, ${trouble.reason}` };
      return [{ cluster: nameOf(each), ...trouble, ...overdue }];
    });
  const at = (state: State, soaksUntil?: number): Progress => ({
    ...found,
    rollout,
    state,
    unhealthy,
    healthUnknown,
    soaksUntil,
  });

  if (paused || (await around.isHeld(rollout))) return at('paused');
  if (healthUnknown && !around.allowUnknownHealth) return at('unknown');
  if (unhealthy.length > 0) return at(unhealthy.some(({ hasFailed }) => hasFailed) ? 'halted' : 'waiting');
  if (merged.length === found.waves.length) return at(found.blocked.length > 0 ? 'incomplete' : 'complete');
  const last = merged.at(-1);
  if (!soak || !last) return at('moving');
  const times = [await around.mergedAt(loaded, rollout), ...last.clusters.map((each) => health?.healthySince(each))];
  const until = Math.max(...times.map((time) => time ?? 0)) + toSeconds(soak) * 1000;
  return until > around.now ? at('soaking', until) : at('moving');
}
