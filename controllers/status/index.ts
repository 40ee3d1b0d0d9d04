import type { Registry } from 'prom-client';
import { STATUS_CONTROLLER } from '../../crds/status-controller.js';
import { signerController } from '../credentials/signer.js';
import { visitorsController } from '../credentials/visitors.js';
import type { Controller } from '../runtime/controller.js';
import { runProgram, type ProgramOptions } from '../runtime/manager.js';
import { Reporter } from '../runtime/reporter.js';
import { addonControllers } from './addon-controllers.js';
import { StatusCaches } from './caches.js';
import { clusterController } from './cluster-controller.js';
import { installationController } from './installation-controller.js';
import { KubeconfigChecker } from './kubeconfig-expiry.js';
import { addClusterMetrics } from './metrics.js';
import { renewalController } from './renewal-controller.js';
import { teamController } from './team-controller.js';
import { TenantProbe } from './tenant-probe.js';

export interface StatusControllerOptions extends ProgramOptions {
  readonly provisioningTimeoutSeconds?: number;
  readonly checksKubeconfigs?: boolean;
}

function controllersOf(options: StatusControllerOptions, registry: Registry): Controller[] {
  const { client, log, provisioningTimeoutSeconds } = options;
  const caches = new StatusCaches();
  const reporter = new Reporter(client, STATUS_CONTROLLER, log, registry);
  addClusterMetrics(registry, caches.tenantClusters);
  const kubeconfigs = options.checksKubeconfigs ? new KubeconfigChecker(client) : undefined;
  const probe = options.checksKubeconfigs ? new TenantProbe(client) : undefined;
  return [
    clusterController({ client, caches, reporter, kubeconfigs, probe, provisioningTimeoutSeconds }),
    ...addonControllers(caches, reporter),
    renewalController(client, caches, log),
    teamController(caches, reporter),
    installationController(caches, reporter),
    signerController(client, log),
    visitorsController(client),
  ];
}

/** Runs until the signal aborts. */
export const runStatusController = (options: StatusControllerOptions, signal: AbortSignal): Promise<void> =>
  runProgram(STATUS_CONTROLLER, (registry) => controllersOf(options, registry), options, signal);
