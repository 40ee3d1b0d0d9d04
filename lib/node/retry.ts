// The one way to repeat something: `retry` while it fails, `poll` until it gives what is awaited, `repeat` for good.
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';

export interface Schedule {
  /** @default no limit */
  readonly retries?: number;
  /** The last attempt starts when this has passed. @default no limit */
  readonly timeoutMs?: number;
  /** @default 0, for a caller that does its own waiting in `onRetry` or `onWait` */
  readonly intervalMs?: number;
  /** Stretches each interval up to twofold at random, so that rivals fall out of step. */
  readonly jitter?: boolean;
}

export interface RetryOptions extends Schedule {
  readonly retryIf: (error: Error) => boolean;
  /** Awaited before each retry. What it throws ends the retrying. */
  readonly onRetry?: (error: Error, retriesSoFar: number) => unknown;
}

/** Fails with the last error once the schedule has run out. A TypeError is a bug, and is never retried. */
export function retry<T>(attempt: (isRetry: boolean) => T | Promise<T>, options: RetryOptions): Promise<T> {
  const { retries = Infinity, timeoutMs = Infinity, intervalMs = 0, jitter = false, retryIf, onRetry } = options;
  return pRetry((attemptNumber) => attempt(attemptNumber > 1), {
    retries,
    maxRetryTime: Math.max(0, timeoutMs),
    minTimeout: intervalMs,
    factor: 1,
    randomize: jitter,
    // Unlike onFailedAttempt, this is not called after the last attempt.
    async shouldRetry({ error, attemptNumber }) {
      if (!retryIf(error)) return false;
      await onRetry?.(error, attemptNumber - 1);
      return true;
    },
  });
}

export interface PollOptions<T> extends Schedule {
  readonly until: (value: T) => boolean;
  /** Awaited before each further look. What it throws ends the polling. */
  readonly onWait?: (value: T) => unknown;
}

/** Gives the first value that satisfies `until`, or else the last one seen when the schedule ran out. */
export async function poll<T>(look: () => T | Promise<T>, { until, onWait, ...schedule }: PollOptions<T>): Promise<T> {
  const notYet = new Error('not yet');
  let last!: T;
  await retry(
    async () => {
      last = await look();
      if (!until(last)) throw notYet;
    },
    { ...schedule, retryIf: (error) => error === notYet, onRetry: () => onWait?.(last) },
  ).catch((error: unknown) => {
    if (error !== notYet) throw error;
  });
  return last;
}

/** Ends early, and without an error, when the signal aborts. */
export const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(milliseconds, undefined, { signal }).catch(() => undefined);

/** Runs `step` until the signal aborts, and after each rests for as many milliseconds as it gives. */
export async function repeat(signal: AbortSignal, step: () => number | Promise<number>): Promise<void> {
  await poll(() => (signal.aborted ? 0 : step()), { until: () => signal.aborted, onWait: (ms) => pause(ms, signal) });
}

const FIRST_DELAY_MS = 250;

/** Doubles with each failure, less up to a quarter at random so that retries spread out. */
export const backoffMs = (failures: number, longestMs: number): number =>
  Math.min(longestMs, FIRST_DELAY_MS * 2 ** (failures - 1)) * (1 - Math.random() / 4);
