import { isTransient } from '../../kube/index.js';
import { ButlerError } from '../../lib/errors.js';
import { poll } from '../../lib/node/retry.js';

/** What a look found missing, in words that follow "waiting for". Nothing once the wait is over. */
export type Missing = string | undefined;

/** One run's time limit, which all of its waits share. */
export class Deadline {
  private readonly endsAt: number;

  constructor(
    private readonly seconds: number,
    readonly pollMs: number,
  ) {
    this.endsAt = Date.now() + seconds * 1000;
  }

  get secondsLeft(): number {
    return Math.max(0, Math.round((this.endsAt - Date.now()) / 1000));
  }

  /** Looks until nothing is missing. An API server that does not answer yet is waited for too. */
  async until(look: () => Promise<Missing>, leastPollMs = 0): Promise<void> {
    const tolerantLook = (): Promise<Missing> =>
      look().catch((error: unknown) => {
        if (isTransient(error, 'NotServed')) return `an answer (${error.message})`;
        throw error;
      });
    const missing = await poll(tolerantLook, {
      until: (found) => !found,
      timeoutMs: this.endsAt - Date.now(),
      intervalMs: Math.max(this.pollMs, leastPollMs),
    });
    if (missing)
      throw new ButlerError(`still waiting for ${missing} after ${this.seconds} s`, 'mend that, or raise --timeout');
  }
}
