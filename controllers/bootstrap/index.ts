import { BOOTSTRAP_CONTROLLER } from '../../crds/bootstrap-controller.js';
import type { Controller } from '../runtime/controller.js';
import { runProgram, type ProgramOptions } from '../runtime/manager.js';
import { BootstrapController, type BootstrapControllerOptions } from './controller.js';

export { checkTalosConfig } from './check.js';
export type { BootstrapControllerOptions } from './controller.js';
export type { BootstrapStatus, ClusterBootstrap } from './status.js';

/** For a program that runs it beside other controllers. */
export const bootstrapController = (options: BootstrapControllerOptions): Controller =>
  new BootstrapController(options);

/** Runs in the management cluster, until the signal aborts. */
export const runBootstrapController = (
  options: ProgramOptions & Pick<BootstrapControllerOptions, 'env' | 'pollSeconds'>,
  signal: AbortSignal,
): Promise<void> =>
  runProgram(BOOTSTRAP_CONTROLLER, (registry) => [bootstrapController({ ...options, registry })], options, signal);
