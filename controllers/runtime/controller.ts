import { asError } from '../../kube/errors.js';
import { poll } from '../../lib/node/retry.js';
import type { RunnableCache } from './cache.js';
import type { Logger } from './log.js';
import type { Metrics } from './metrics.js';
import { WorkQueue } from './queue.js';

/** How a pass ended. One that throws is tried again with backoff. Any change to its objects brings a key back sooner. */
export type Outcome = { readonly kind: 'done' } | { readonly kind: 'recheck'; readonly afterSeconds: number };

export const DONE: Outcome = { kind: 'done' };

export interface Controller {
  readonly name: string;
  /** No pass starts while one of these is not synced. A pass should read them before its first `await`. */
  readonly caches: readonly RunnableCache[];
  /** Passes at a time, each on another key. @default 4 */
  readonly workers?: number;
  /** Called once, to say which changes concern which keys. */
  subscribe(enqueue: (key: string) => void): void;
  /** All that there is to do, for a new leader. */
  keys(): Iterable<string>;
  /** The signal aborts when leadership ends. Pass it to every call, so that two leaders never write together. */
  reconcile(key: string, signal: AbortSignal): Promise<Outcome>;
}

const SYNC_POLL_MS = 100;

/** Works through one controller's keys during each term as leader. */
export class ControllerRunner {
  private queue?: WorkQueue;

  constructor(
    private readonly controller: Controller,
    private readonly log: Logger,
    private readonly metrics: Metrics,
  ) {
    controller.subscribe((key) => {
      this.queue?.add(key);
      this.measureQueue();
    });
  }

  /** Resolves once the signal has aborted and every pass has ended. */
  async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const queue = (this.queue = new WorkQueue());
    signal.addEventListener('abort', () => queue.close(), { once: true });
    for (const key of this.controller.keys()) queue.add(key);
    await Promise.all(Array.from({ length: this.controller.workers ?? 4 }, () => this.work(queue, signal)));
    this.measureQueue();
  }

  private async work(queue: WorkQueue, signal: AbortSignal): Promise<void> {
    for (let key = await queue.take(); key !== undefined; key = await queue.take()) {
      this.measureQueue();

      const passIfSynced = async (): Promise<boolean> => {
        const isSynced = this.controller.caches.every((cache) => cache.isSynced);
        if (isSynced && !signal.aborted) await this.pass(queue, key, signal);
        return isSynced || signal.aborted;
      };
      await poll(passIfSynced, { until: Boolean, intervalMs: SYNC_POLL_MS });
    }
  }

  private async pass(queue: WorkQueue, key: string, signal: AbortSignal): Promise<void> {
    const controller = this.controller.name;
    const stopTimer = this.metrics.reconcileSeconds.startTimer({ controller });
    try {
      const outcome = await this.controller.reconcile(key, signal);
      this.log.debug('reconciled', { controller, key, outcome: outcome.kind });
      this.metrics.reconciles.inc({ controller, outcome: outcome.kind });
      queue.finish(key, outcome.kind === 'recheck' ? outcome.afterSeconds * 1000 : undefined);
    } catch (error) {
      if (signal.aborted) return;
      this.log.error('reconcile failed', { controller, key, error: asError(error).message });
      this.metrics.reconciles.inc({ controller, outcome: 'error' });
      queue.fail(key);
    } finally {
      stopTimer();
    }
  }

  private measureQueue(): void {
    this.metrics.queueDepth.set({ controller: this.controller.name }, this.queue?.depth ?? 0);
  }
}
