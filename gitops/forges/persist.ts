import type { ButlerError } from '../../lib/errors.js';
import { NoAnswer } from './api-errors.js';
import type { Connection } from './connection.js';

/** A forge takes some seconds to notice a push and to work out whether a pull request merges. */
const retrySeconds = [1, 2, 4, 8];

/** A failure that may pass. `error` is what the user sees if it does not. */
export class TransientFailure {
  constructor(
    readonly because: string,
    readonly error: ButlerError,
  ) {}
}

export function transientIfUnanswered(error: unknown): TransientFailure {
  if (error instanceof NoAnswer) return new TransientFailure('did not answer', error);
  throw error;
}

/** Repeats `attempt` while it meets transient failures, for a bounded time. */
export async function persist<Result>(
  connection: Connection,
  attempt: (isRetry: boolean) => Promise<Result | TransientFailure>,
): Promise<Result> {
  let outcome = await attempt(false);
  for (const seconds of retrySeconds) {
    if (!(outcome instanceof TransientFailure)) break;
    await connection.wait(seconds, outcome.because);
    outcome = await attempt(true);
  }
  if (outcome instanceof TransientFailure) throw outcome.error;
  return outcome;
}
