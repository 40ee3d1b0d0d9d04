import { machineControllerName } from '../../crds/machine-controller.js';
import { runProgram, type ProgramOptions } from '../runtime/manager.js';
import { MachineController, type MachineControllerOptions } from './controller.js';
import { drivers } from './drivers/index.js';

export { checkProvider } from './check.js';
export { MachineController, type MachineControllerOptions } from './controller.js';
export { destroyMachine, findMachine, siteOf } from './destroy.js';
export type { Check, MachineSpec } from './driver.js';
export type { Access } from './drivers/index.js';
export { ProviderError } from './errors.js';
export * from './requests.js';

/** Runs until the signal aborts. Another program passes a `MachineController` to `runControllers` instead. */
export async function runMachineController(
  options: ProgramOptions & MachineControllerOptions,
  signal: AbortSignal,
): Promise<void> {
  const { type, client, pollSeconds } = options;
  const lookUps = (await drivers[type].lookUps?.(client, pollSeconds)) ?? [];
  await runProgram(
    machineControllerName(type),
    (registry) => [new MachineController({ ...options, registry }), ...lookUps],
    options,
    signal,
  );
}
