// What one pass found, as a ClusterBootstrap's status.
import type { BootstrapSpec } from '../../crds/bootstrap-defaults.js';
import type { BootstrapState } from '../../crds/cluster-bootstrap.js';
import { oneLine, stampConditions, type Finding, type LiveObject, type WithConditions } from '../../kube/index.js';
import { waitingOn, type MachineStatus, type Progress } from './progress.js';

export type BootstrapStatus = BootstrapState & WithConditions;

export interface ClusterBootstrap extends LiveObject<BootstrapSpec, BootstrapStatus> {
  readonly spec: BootstrapSpec;
}

/** A failed machine stalls the whole. */
export function withFailures(progress: Progress): Progress {
  const failed = progress.machines?.filter(({ phase }) => phase === 'Failed') ?? [];
  const reason = failed[0]?.reason;
  return reason ? { ...progress, isStalled: true, waiting: waitingOn(reason, failed) } : progress;
}

// The status is compared with the stored one, which has no field that is `undefined`.
const published = ({ name, role, phase, ipAddress, message }: MachineStatus): MachineStatus => ({
  name,
  role,
  phase,
  ...(ipAddress && { ipAddress }),
  ...(message && { message: oneLine(message) }),
});

/** Once it is Ready, the phase stays so, and the conditions tell of later work and faults. */
export function statusOf(bootstrap: ClusterBootstrap, progress: Progress): BootstrapStatus {
  const { waiting, isStalled } = progress;
  const before = bootstrap.status;
  const findings: Finding[] = waiting
    ? [
        { type: 'Ready', status: 'False', ...waiting },
        { type: isStalled ? 'Stalled' : 'Reconciling', status: 'True', ...waiting },
      ]
    : [{ type: 'Ready', status: 'True', reason: 'Ready', message: 'every machine is a ready Node' }];
  return {
    phase: before?.phase === 'Ready' ? 'Ready' : isStalled ? 'Failed' : progress.phase,
    controlPlaneEndpoint: progress.endpoint ?? before?.controlPlaneEndpoint,
    machines: progress.machines?.map(published) ?? before?.machines,
    ...(isStalled && waiting && { failureReason: waiting.reason, failureMessage: oneLine(waiting.message) }),
    conditions: stampConditions(bootstrap, findings, new Date()),
    observedGeneration: bootstrap.metadata.generation,
  };
}
