// What one pass found, as a request's status.
import { unlessEmpty } from '../../lib/data.js';
import type { MachineRequestState } from '../../crds/machine-request.js';
import { oneLine, stampConditions, type Cause, type Finding } from '../../kube/conditions.js';
import type { Vm } from './driver.js';
import type { ProviderError } from './errors.js';
import { usableAddresses, type Operation } from './lifecycle.js';
import type { MachineRequest, MachineRequestStatus } from './requests.js';

export interface Verdict extends Cause {
  readonly phase: NonNullable<MachineRequestState['phase']>;
  /** @default 'False' */
  readonly ready?: Finding['status'];
  readonly isError?: boolean;
  /** Nothing will change until somebody acts. */
  readonly isStalled?: boolean;
  readonly retryAfterSeconds?: number;
  readonly found?: Pick<MachineRequestState, 'providerID' | 'ipAddress' | 'publicAddress'>;
}

export const hasRun = ({ status }: MachineRequest): boolean => status?.providerID !== undefined;

export function verdictOnVm(request: MachineRequest, vm: Vm): Verdict {
  const { spec, status } = request;
  const phase = hasRun(request) ? 'Running' : 'Creating';
  if (vm.state !== 'running') {
    return { phase, reason: 'NotRunning', message: vm.detail ?? 'it does not run; start it at the provider' };
  }
  const addresses = usableAddresses(vm, spec.sharedAddresses);
  const ipAddress = addresses.find((address) => address === status?.ipAddress) ?? addresses[0];
  if (!ipAddress || (spec.publicAddress && !vm.publicAddress)) {
    return { phase, reason: 'WaitingForAddress', message: vm.detail ?? 'it runs, but reports no address yet' };
  }
  const found = { providerID: vm.id, ipAddress, publicAddress: vm.publicAddress };
  return { phase: 'Running', ready: 'True', reason: 'Running', message: `it runs at ${ipAddress}`, found };
}

export function verdictOnError(request: MachineRequest, error: ProviderError): Verdict {
  const { isFinal: isStalled, retryAfterSeconds } = error.details;
  const told = { reason: error.reason, message: error.explanation, isError: true, isStalled, retryAfterSeconds };
  if (request.metadata.deletionTimestamp) return { ...told, phase: 'Deleting' };
  // Not being able to ask says nothing about a machine that has run.
  if (hasRun(request) && error.reason !== 'MachineLost') return { ...told, phase: 'Running', ready: 'Unknown' };
  if (isStalled) return { ...told, phase: 'Failed' };
  return { ...told, phase: request.status?.phase === 'Creating' ? 'Creating' : 'Pending' };
}

export function statusOf(request: MachineRequest, verdict: Verdict, operation: Operation = {}): MachineRequestStatus {
  const { phase, ready = 'False', reason, message, isStalled } = verdict;
  const { providerID, ipAddress, publicAddress } = verdict.found ?? request.status ?? {};
  const findings: Finding[] = [{ type: 'Ready', status: ready, reason, message }];
  if (isStalled) findings.push({ type: 'Stalled', status: 'True', reason, message });
  return {
    phase,
    providerID,
    ipAddress,
    publicAddress,
    operation: unlessEmpty(operation),
    ...(phase === 'Failed' && { failureReason: reason, failureMessage: oneLine(message) }),
    conditions: stampConditions(request, findings, new Date()),
    observedGeneration: request.metadata.generation,
  };
}
