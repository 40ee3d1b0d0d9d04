// `rollout --wait`: one turn after another, until the rollout ends or needs somebody.
import { setTimeout as sleep } from 'node:timers/promises';
import { nameOf } from '../../gitops/forges/forge.js';
import type { LoadedFleet } from '../../gitops/intent/load.js';
import { ProposalFollower } from '../../gitops/proposals/follow.js';
import { recordIn, type Rollout } from '../../gitops/rollout/record.js';
import { ButlerError } from '../../lib/errors.js';
import { poll } from '../../lib/node/retry.js';
import { toSeconds } from '../../lib/units.js';
import { proposeNextWave, type Turn } from './rollout.js';
import { isRefused, type ScheduledRun } from './scheduled.js';

const PAUSE = { shortest: 1000, longest: 30_000 };
/** How often health and windows are looked at again while a wave is open. */
const UNDER_REVIEW = 60_000;
/** Networks drop and API servers restart. A token that is rejected stays so. */
const PATIENCE = 5 * 60_000;

export interface DriveOptions {
  readonly allowUnknownHealth?: boolean;
  /** Such as 12h. @default no limit */
  readonly timeout?: string;
  /** Hears of each turn that ends otherwise than the one before. */
  readonly onNews: (turn: Turn) => unknown;
}

class Stopped extends ButlerError {}

const gistOf = ({ outcome, progress }: Turn): string =>
  JSON.stringify([
    progress.state,
    outcome.change.title,
    outcome.change.diagnostics.length,
    progress.unhealthy.map(({ cluster }) => cluster),
  ]);

/** Gives the last turn. */
export async function driveRollout(
  run: ScheduledRun,
  find: (loaded: LoadedFleet) => Rollout,
  options: DriveOptions,
): Promise<Turn> {
  const { timeout, onNews } = options;
  const deadline = timeout ? Date.now() + toSeconds(timeout) * 1000 : Infinity;
  let last = await proposeNextWave(run, find, options);
  let [gist, pause, wellAt, turnAt] = ['', PAUSE.shortest, -Infinity, Date.now()];

  /** Without its Rollout the command would start afresh, which is right only once all is done. */
  function findAgain(loaded: LoadedFleet): Rollout {
    const { rollout, waves, state } = last.progress;
    if (!last.isRecorded || recordIn(loaded.fleet, rollout.metadata)) return find(loaded);
    if (state === 'moving' && waves.every(({ isMerged }) => isMerged))
      return { ...rollout, spec: { ...rollout.spec, waves: [] } };
    throw new Stopped(`rollout ${rollout.metadata.name} was aborted`, 'run this again to start it anew');
  }

  async function takeTurn(): Promise<void> {
    const { outcome } = last;
    if ('pullRequest' in outcome) {
      const follower = new ProposalFollower(await run.workspace.connect({ fetch: false }), outcome.pullRequest);
      const { state } = await follower.look();
      if (state === 'open' && Date.now() - turnAt < UNDER_REVIEW) return;
      if (state === 'closed')
        throw new Stopped(
          `${nameOf(outcome.pullRequest)} was closed, so the rollout stops here`,
          'see `butleradm rollout status`',
        );
    }
    last = await proposeNextWave(run, findAgain, options);
    turnAt = Date.now();
    if (last.progress.state !== 'unknown') wellAt = Date.now();
  }

  function isOver(): boolean {
    const { state } = last.progress;
    if (state === 'unknown') return Date.now() - wellAt > PATIENCE;
    return isRefused(last.outcome) || !['moving', 'waiting', 'soaking'].includes(state);
  }

  async function waitAndTakeTurn(): Promise<void> {
    if (gist === gistOf(last)) pause = Math.min(pause * 1.3, PAUSE.longest);
    else {
      [gist, pause] = [gistOf(last), PAUSE.shortest];
      await onNews(last);
    }
    if (Date.now() >= deadline) throw new ButlerError(`gave up after ${timeout}`, 'run it again to go on from here');
    await sleep(Math.min(pause, deadline - Date.now()));
    await takeTurn().catch((error: unknown) => {
      if (!(error instanceof ButlerError) || error instanceof Stopped || Date.now() - wellAt > PATIENCE) throw error;
      run.workspace.environment.notify(`Will try again: ${error.message}`);
    });
  }

  if (last.progress.state !== 'unknown') wellAt = Date.now();
  await poll(isOver, { until: Boolean, onWait: waitAndTakeTurn });
  return last;
}
