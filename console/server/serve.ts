import type { FastifyInstance } from 'fastify';
import { pause, repeat } from '../../lib/node/retry.js';
import type { Context } from './context.js';

export interface RunningConsole {
  readonly app: FastifyInstance;
  readonly context: Context;
  stop(): Promise<void>;
}

/** Keeps the fleet and live state current until it is stopped. `sync` fetches the base, and never throws. */
export function keepCurrent(
  { app, context }: Omit<RunningConsole, 'stop'>,
  pollSeconds: number,
  sync = context.store.syncBase,
): RunningConsole {
  const stopped = new AbortController();
  const { signal } = stopped;
  const { store, live } = context;
  async function poll(): Promise<void> {
    let watching: Promise<void> | undefined;
    if (store.latest) {
      watching = live.run(signal);
      await pause(pollSeconds * 1000, signal);
    }
    await repeat(signal, async () => {
      // Proposals follow the fetch of their commits, but a fetch that hangs must not hide how the forge is.
      const meanwhile = setTimeout(() => void store.syncProposals(), 2000);
      await sync();
      clearTimeout(meanwhile);
      void store.syncProposals();
      if (store.latest && !signal.aborted) watching ??= live.run(signal);
      return (store.latest ? pollSeconds : Math.min(pollSeconds, 5)) * 1000;
    });
    await watching;
  }
  const polling = poll();
  return {
    app,
    context,
    async stop() {
      stopped.abort();
      await Promise.all([app.close(), polling]);
    },
  };
}
