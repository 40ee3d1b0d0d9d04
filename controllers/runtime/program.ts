import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { KubeClient } from '../../kube/client.js';
import type { Controller } from './controller.js';
import type { ListenAddress } from './endpoints.js';
import type { Logger } from './log.js';
import { runControllers } from './manager.js';

/** What every controller program is given. */
export interface ProgramOptions {
  readonly client: KubeClient;
  readonly log: Logger;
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
