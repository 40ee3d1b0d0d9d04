import { backoffMs } from '../../lib/node/retry.js';

const LONGEST_BACKOFF_MS = 5 * 60_000;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Holds keys, not events: a key waits at most once, and is never with two workers at a time. */
export class WorkQueue {
  private readonly waiting = new Set<string>();
  private readonly active = new Set<string>();
  private readonly changedWhileActive = new Set<string>();
  private readonly failures = new Map<string, number>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly idleWorkers: ((key: string | undefined) => void)[] = [];
  private isClosed = false;

  get depth(): number {
    return this.waiting.size;
  }

  add(key: string): void {
    if (this.isClosed) return;
    this.cancelTimer(key);
    if (this.active.has(key)) {
      this.changedWhileActive.add(key);
      return;
    }
    const worker = this.idleWorkers.shift();
    (worker ? this.active : this.waiting).add(key);
    worker?.(key);
  }

  /** The next key, which must be handed back by `finish` or `fail`. Undefined once the queue is closed. */
  take(): Promise<string | undefined> {
    if (this.isClosed) return Promise.resolve(undefined);
    const [key] = this.waiting;
    if (key === undefined) return new Promise((resolve) => this.idleWorkers.push(resolve));
    this.waiting.delete(key);
    this.active.add(key);
    return Promise.resolve(key);
  }

  finish(key: string, againInMs?: number): void {
    this.failures.delete(key);
    this.release(key, againInMs);
  }

  /** Brings the key back later, and later still with each failure in a row. */
  fail(key: string): void {
    const failures = (this.failures.get(key) ?? 0) + 1;
    this.failures.set(key, failures);
    this.release(key, backoffMs(failures, LONGEST_BACKOFF_MS));
  }

  close(): void {
    this.isClosed = true;
    this.waiting.clear();
    for (const key of this.timers.keys()) this.cancelTimer(key);
    for (const worker of this.idleWorkers.splice(0)) worker(undefined);
  }

  private release(key: string, againInMs: number | undefined): void {
    this.active.delete(key);
    if (this.changedWhileActive.delete(key)) this.add(key);
    else if (againInMs !== undefined && !this.isClosed) {
      this.timers.set(
        key,
        setTimeout(() => this.add(key), Math.min(againInMs, LONGEST_TIMER_MS)),
      );
    }
  }

  private cancelTimer(key: string): void {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
  }
}
