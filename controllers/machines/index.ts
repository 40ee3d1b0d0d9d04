import { machineControllerName } from '../../crds/machine-controller.js';
import type { ProviderType } from '../../crds/provider-config.js';
import type { KubeClient } from '../../kube/client.js';
import type { Controller } from '../runtime/controller.js';
import { runProgram, type ProgramOptions } from '../runtime/program.js';
import { MachineController, type MachineControllerOptions } from './controller.js';
import { harvesterDiskController } from './drivers/harvester-disks.js';

export { checkProvider } from './check.js';
export { MachineController, type MachineControllerOptions } from './controller.js';
export { destroyMachine, findMachine, siteOf } from './destroy.js';
export type { Check, MachineSpec } from './driver.js';
export type { Access } from './drivers/index.js';
export { ProviderError } from './errors.js';
export * from './requests.js';

/** What a provider's program does for tenants' machines. Its rights are in `machineControllerRules`. */
const LOOK_UPS: Partial<Record<ProviderType, (client: KubeClient, pollSeconds?: number) => Controller[]>> = {
  harvester: (client, pollSeconds) => [harvesterDiskController(client, pollSeconds)],
};

/** Runs until the signal aborts. Another program passes a `MachineController` to `runControllers` instead. */
export const runMachineController = (
  options: ProgramOptions & MachineControllerOptions,
  signal: AbortSignal,
): Promise<void> =>
  runProgram(
    machineControllerName(options.type),
    (registry) => [
      new MachineController({ ...options, registry }),
      ...(LOOK_UPS[options.type]?.(options.client, options.pollSeconds) ?? []),
    ],
    options,
    signal,
  );
