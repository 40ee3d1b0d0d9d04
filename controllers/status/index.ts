import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { STATUS_CONTROLLER } from '../../crds/status-controller.js';
import type { KubeClient } from '../kube/client.js';
import type { ListenAddress } from '../runtime/endpoints.js';
import type { Logger } from '../runtime/log.js';
import { runControllers } from '../runtime/manager.js';
import { Reporter } from '../runtime/reporter.js';
import { addonControllers } from './addon-controllers.js';
import { StatusCaches } from './caches.js';
import { clusterController } from './cluster-controller.js';
import { installationController } from './installation-controller.js';
import { KubeconfigChecker } from './kubeconfig-expiry.js';
import { addClusterMetrics } from './metrics.js';
import { teamController } from './team-controller.js';

export interface StatusControllerOptions {
  readonly client: KubeClient;
  readonly log: Logger;
  readonly listen: ListenAddress;
  /** @default no election */
  readonly lease?: { readonly namespace: string; readonly seconds: number };
  readonly provisioningTimeoutSeconds?: number;
  readonly checksKubeconfigs?: boolean;
}

/** Runs until the signal aborts. */
export function runStatusController(options: StatusControllerOptions, signal: AbortSignal): Promise<void> {
  const { client, log, listen, provisioningTimeoutSeconds } = options;
  const registry = new Registry();
  const caches = new StatusCaches();
  const reporter = new Reporter(client, STATUS_CONTROLLER, log, registry);
  collectDefaultMetrics({ register: registry });
  addClusterMetrics(registry, caches.tenantClusters);
  const kubeconfigs = options.checksKubeconfigs ? new KubeconfigChecker(client) : undefined;
  const controllers = [
    clusterController({ client, caches, reporter, kubeconfigs, provisioningTimeoutSeconds }),
    ...addonControllers(caches, reporter),
    teamController(caches, reporter),
    installationController(caches, reporter),
  ];
  const lease = options.lease && {
    ...options.lease,
    name: STATUS_CONTROLLER,
    identity: `${hostname()}_${randomUUID()}`,
  };
  return runControllers(controllers, { client, log, registry, lease, listen }, signal);
}
