import { setTimeout as sleep } from 'node:timers/promises';
import { failedWith, UnreachableError, ApiError } from '../../kube/index.js';
import { ButlerError } from '../../lib/errors.js';

/** What a look found missing, in words that follow "waiting for". Nothing once the wait is over. */
export type Missing = string | undefined;

const mayPass = (error: unknown): error is Error =>
  error instanceof UnreachableError ||
  failedWith(error, 'NotServed', 'TooManyRequests') ||
  (error instanceof ApiError && error.code >= 500);

/** One run's time limit, which all of its waits share. */
export class Patience {
  private readonly deadline: number;

  constructor(
    private readonly seconds: number,
    readonly pollMs: number,
  ) {
    this.deadline = Date.now() + seconds * 1000;
  }

  get secondsLeft(): number {
    return Math.max(0, Math.round((this.deadline - Date.now()) / 1000));
  }

  /** Looks until nothing is missing. An API server that does not answer yet is waited for too. */
  async until(look: () => Promise<Missing>, leastPollMs = 0): Promise<void> {
    for (;;) {
      const missing = await look().catch((error: unknown) => {
        if (mayPass(error)) return `an answer (${error.message})`;
        throw error;
      });
      if (!missing) return;
      if (Date.now() >= this.deadline)
        throw new ButlerError(`still waiting for ${missing} after ${this.seconds} s`, 'mend that, or raise --timeout');
      await sleep(Math.max(this.pollMs, leastPollMs));
    }
  }
}
