// The life of the shared console's process.
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import { FLEET_IDENTITY } from '../../apps/units/platform.js';
import { CONFIG_MAP, type KubeClient } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { startSharedConsole } from './in-cluster.js';
import { sharedStateIn } from './shared-state.js';

export interface DaemonOptions extends Omit<Parameters<typeof startSharedConsole>[0], 'folder' | 'shared' | 'reach'> {
  /** Without a host, on every address. */
  readonly listen: { readonly host?: string; readonly port: number };
}

async function asManagementCluster(client: KubeClient, { intent: { settings } }: Fleet): Promise<KubeClient> {
  const identity = await client.get(CONFIG_MAP, FLEET_IDENTITY);
  if (getAt(identity, ['data', 'name']) === settings.name) return client;
  throw new ButlerError(`ConfigMap ${FLEET_IDENTITY.name} does not say that this cluster manages ${settings.name}`);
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
    reach: (fleet) => asManagementCluster(client, fleet),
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
