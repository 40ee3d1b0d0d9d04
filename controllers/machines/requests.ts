// MachineRequests as a cluster holds them, and what others may do to one.
import { GROUP } from '../../crds/kind.js';
import type { MachineRequestState } from '../../crds/machine-request.js';
import type { KubeClient } from '../../kube/client.js';
import type { LiveObject, ObjectName, StringMap } from '../../kube/objects.js';
import { butlerType, SECRET } from '../../kube/resource-types.js';
import type { CallOptions } from '../../kube/transport.js';
import { conditionOf, type WithConditions } from '../../kube/conditions.js';
import type { MachineSpec } from './driver.js';

export const MACHINE_REQUEST = butlerType('MachineRequest');

/** The driver's `site` where a request's machine was last seen. An annotation, so that it outlives the status. */
export const SEEN_AT = `${GROUP}/seen-at`;
/** The reason of a request whose provider now looks at another site, and does not find the machine there. */
export const OTHER_SITE = 'OtherSite';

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
  if (!conditionOf(request.status, 'Stalled')) return;
  const { name, namespace } = request.metadata;
  const phase = request.status?.phase === 'Failed' ? 'Pending' : undefined;
  const cleared = { phase, failureReason: null, failureMessage: null, conditions: null };
  await client.patchStatus(MACHINE_REQUEST, { name, namespace }, cleared, options);
}
