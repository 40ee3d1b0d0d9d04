// MachineRequests as a cluster holds them, and what others may do to one.
import type { MachineRequestState } from '../../crds/machine-request.js';
import type { KubeClient } from '../kube/client.js';
import { failedWith } from '../kube/errors.js';
import type { LiveObject, ObjectName, StringMap } from '../kube/objects.js';
import { butlerType, SECRET } from '../kube/resource-types.js';
import type { CallOptions } from '../kube/transport.js';
import type { WithConditions } from '../runtime/conditions.js';
import type { MachineSpec } from './driver.js';

export const MACHINE_REQUEST = butlerType('MachineRequest');

export type MachineRequestStatus = MachineRequestState & WithConditions;

export interface MachineRequest extends LiveObject<MachineSpec, MachineRequestStatus> {
  readonly spec: MachineSpec;
}

/** A Secret's entries, decoded. */
export async function readSecret(
  client: KubeClient,
  place: ObjectName,
  options?: CallOptions,
): Promise<StringMap | undefined> {
  const secret = await client.get<{ data?: StringMap }>(SECRET, place, options);
  const entries = Object.entries(secret?.data ?? {});
  return secret && Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

/** Clears a failure, so that the controller tries again at once and the next `Failed` is news. */
export async function retryRequest(client: KubeClient, request: MachineRequest, options?: CallOptions): Promise<void> {
  if (request.status?.phase !== 'Failed') return;
  const { name, namespace } = request.metadata;
  const cleared = { phase: 'Pending', failureReason: null, failureMessage: null, conditions: null };
  await client.patchStatus(MACHINE_REQUEST, { name, namespace }, cleared, options);
}

/** Removes a request and leaves its machine, whether or not a controller runs. */
export async function releaseRequest(client: KubeClient, name: ObjectName, options?: CallOptions): Promise<void> {
  const released = { metadata: { finalizers: null }, spec: { paused: true, deletionPolicy: 'Orphan' } };
  await client.patch(MACHINE_REQUEST, name, released, options).catch((error) => {
    if (!failedWith(error, 'NotFound')) throw error;
  });
  await client.delete(MACHINE_REQUEST, name, options);
}
