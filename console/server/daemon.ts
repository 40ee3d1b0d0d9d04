// The life of the shared console's process.
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KubeClient } from '../../kube/index.js';
import { requireFleet } from '../../management/live/connect.js';
import { startSharedConsole } from './in-cluster.js';
import { sharedStateIn } from './shared-state.js';

export interface DaemonOptions extends Omit<Parameters<typeof startSharedConsole>[0], 'folder' | 'shared' | 'reach'> {
  /** Without a host, on every address. */
  readonly listen: { readonly host?: string; readonly port: number };
}

/** Serves until the signal aborts, from a clone in a temporary folder. */
export async function serveInCluster(
  client: KubeClient,
  { listen, ...options }: DaemonOptions,
  signal: AbortSignal,
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'butler-console-'));
  const running = await startSharedConsole({
    ...options,
    folder,
    shared: sharedStateIn(client),
    reach: (fleet) => requireFleet(client, fleet.intent.settings.name).then(() => client),
  });
  try {
    const listenOn = (host: string): Promise<string> => running.app.listen({ host, port: listen.port });
    // Not every pod has IPv6.
    const address = await (listen.host ? listenOn(listen.host) : listenOn('::').catch(() => listenOn('0.0.0.0')));
    options.log.info('listening', { address, url: options.url.origin });
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    await running.stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
