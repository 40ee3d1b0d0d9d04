import type { BootstrapPhase, MachineState } from '../../crds/cluster-bootstrap.js';

/** Nothing will change until somebody acts. The message names the remedy. */
export class Stall extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** What a pass found still to be done. */
export interface Waiting {
  readonly reason: string;
  readonly message: string;
}

export interface MachineStatus {
  readonly name: string;
  readonly role: string;
  readonly phase: MachineState;
  readonly ipAddress?: string;
  readonly message?: string;
  /** Why it has failed, in one word. */
  readonly reason?: string;
}

export interface Progress {
  readonly phase: BootstrapPhase;
  /** @default it is ready */
  readonly waiting?: Waiting;
  readonly isStalled?: boolean;
  /** @default as they were last seen */
  readonly machines?: readonly MachineStatus[];
  readonly endpoint?: string;
}

export const waitingOn = (reason: string, machines: readonly MachineStatus[]): Waiting => ({
  reason,
  message: machines.map(({ name, phase, message }) => `${name}: ${message ?? phase}`).join('; '),
});
