import type { BootstrapMachine, BootstrapPhase } from '../../crds/cluster-bootstrap.js';
import type { Cause } from '../../kube/conditions.js';

/** Nothing will change until somebody acts. The message names the remedy. */
export class Stall extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export interface MachineStatus extends BootstrapMachine {
  /** Why it has failed, in one word. */
  readonly reason?: string;
}

export interface Progress {
  readonly phase: BootstrapPhase;
  /** @default it is ready */
  readonly waiting?: Cause;
  readonly isStalled?: boolean;
  /** @default as they were last seen */
  readonly machines?: readonly MachineStatus[];
  readonly endpoint?: string;
}

export const waitingOn = (reason: string, machines: readonly MachineStatus[]): Cause => ({
  reason,
  message: machines.map(({ name, phase, message }) => `${name}: ${message ?? phase}`).join('; '),
});
