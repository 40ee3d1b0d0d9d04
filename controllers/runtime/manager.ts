import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { KubeClient } from '../../kube/client.js';
import { ControllerRunner, type Controller } from './controller.js';
import { serveEndpoints, type ListenAddress } from './endpoints.js';
import { LeaderElection, type LeaseSettings } from './leader-election.js';
import type { Logger } from './log.js';
import { runtimeMetrics } from './metrics.js';

export interface ManagerOptions {
  readonly client: KubeClient;
  readonly log: Logger;
  readonly registry: Registry;
  /** @default no election: this process leads from the start */
  readonly lease?: LeaseSettings;
  /** Where to serve health and metrics. @default nowhere */
  readonly listen?: ListenAddress;
}

/** Runs until the signal aborts, then ends its passes and gives up the lease. A standby keeps its caches warm. */
export async function runControllers(
  controllers: readonly Controller[],
  { client, log, registry, lease, listen }: ManagerOptions,
  signal: AbortSignal,
): Promise<void> {
  setMaxListeners(0, signal);
  const caches = [...new Set(controllers.flatMap((controller) => controller.caches))];
  const metrics = runtimeMetrics(registry, caches);
  const runners = controllers.map((controller) => new ControllerRunner(controller, log, metrics));
  const staleKinds = (): string[] => caches.filter(({ isSynced }) => !isSynced).map(({ options }) => options.type.kind);
  const server = listen && (await serveEndpoints(listen, registry, staleKinds));
  const bound = server?.address() as AddressInfo | undefined;
  log.info('started', { server: client.server, address: bound?.address, port: bound?.port });

  async function lead(term: AbortSignal): Promise<void> {
    metrics.leader.set(1);
    await Promise.all(runners.map((runner) => runner.run(term)));
    metrics.leader.set(0);
  }
  try {
    await Promise.all([
      ...caches.map((cache) => cache.run(client, log, signal)),
      lease ? new LeaderElection(client, lease, log).run(lead, signal) : lead(signal),
    ]);
  } finally {
    server?.close().closeAllConnections();
  }
  log.info('stopped');
}

/** What every controller program is given. */
export interface ProgramOptions extends Pick<ManagerOptions, 'client' | 'log'> {
  readonly listen: ListenAddress;
  /** @default no election */
  readonly lease?: { readonly namespace: string; readonly seconds: number };
}

/** Runs until the signal aborts. The Lease has the program's name. */
export function runProgram(
  name: string,
  controllersFor: (registry: Registry) => readonly Controller[],
  { client, log, listen, lease }: ProgramOptions,
  signal: AbortSignal,
): Promise<void> {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const election = lease && { ...lease, name, identity: `${hostname()}_${randomUUID()}` };
  return runControllers(controllersFor(registry), { client, log, registry, listen, lease: election }, signal);
}
