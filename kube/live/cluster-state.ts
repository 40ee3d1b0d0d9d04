// A cluster's live side, as people and `-o json` see it.
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { jsonCopy } from '../../lib/data.js';
import { butlerType, failedWith, isTransient, type Condition, type KubeClient, type ObjectName } from '../index.js';
import { STUCK } from '../stuck.js';
import { conditionOf, type Cause } from '../conditions.js';
import type { LiveTenantCluster } from '../observed.js';

export const TENANT_CLUSTER = butlerType('TenantCluster');

export interface ClusterState {
  readonly state: 'Present';
  readonly phase?: string;
  readonly isReady: boolean;
  /** Whether the status describes the spec that is merged, rather than an earlier one. */
  readonly isCurrent: boolean;
  readonly reason?: string;
  readonly message?: string;
  /** What keeps it from getting on, and will not pass by itself. */
  readonly stuck?: Cause;
  readonly endpoint?: string;
  readonly kubernetesVersion?: string;
  readonly workersReady?: number;
  readonly workersDesired?: number;
  readonly createdAt?: string;
  readonly conditions: readonly Condition[];
}

/** The phase of a merged cluster that was not found, by why not. */
export const ABSENT_PHASES = { Absent: 'NotSynced', Forbidden: 'NoAccess', OutOfReach: 'Unknown' } as const;
export type Absence = keyof typeof ABSENT_PHASES;

export type LiveState = ClusterState | { readonly state: Absence };

export function stateOf({ metadata, spec, status = {} }: LiveTenantCluster, mergedSpec: object = spec): ClusterState {
  const [ready, stuck] = [conditionOf(status, 'Ready'), conditionOf(status, STUCK)];
  // Resolved intent has keys without a value, which the API server never sees.
  const isSynced = isDeepStrictEqual(jsonCopy(mergedSpec), spec);
  const isCurrent = isSynced && status.observedGeneration === metadata.generation;
  return {
    state: 'Present',
    phase: status.phase,
    isReady: isCurrent && ready?.status === 'True',
    isCurrent,
    reason: ready?.reason,
    message: ready?.message,
    stuck: stuck && { reason: stuck.reason ?? '', message: stuck.message ?? '' },
    endpoint: status.controlPlaneEndpoint,
    kubernetesVersion: status.kubernetesVersion,
    workersReady: status.workerNodesReady,
    workersDesired: status.workerNodesDesired,
    createdAt: metadata.creationTimestamp,
    conditions: status.conditions ?? [],
  };
}

export interface Sighting {
  /** Absent while there is none. */
  readonly cluster?: LiveTenantCluster;
  /** Set instead while the API server does not answer. */
  readonly trouble?: Error;
}

/** The TenantCluster now, and again whenever it changes. It outlasts restarts of the API server. */
export async function* watchCluster(
  client: KubeClient,
  { namespace, name }: ObjectName,
  signal?: AbortSignal,
): AsyncGenerator<Sighting> {
  const options = { namespace, fieldSelector: `metadata.name=${name}`, signal };
  for (let failures = 0; ;) {
    try {
      const { items, resourceVersion } = await client.list<LiveTenantCluster>(TENANT_CLUSTER, options);
      failures = 0;
      yield { cluster: items[0] };
      for await (const { type, object } of client.watch<LiveTenantCluster>(TENANT_CLUSTER, {
        ...options,
        resourceVersion,
      })) {
        if (type !== 'BOOKMARK') yield { cluster: type === 'DELETED' ? undefined : object };
      }
    } catch (error) {
      // A starting API server refuses everyone until it has read its roles.
      const isStarting = failures > 0 && failures < 10 && failedWith(error, 'Forbidden', 'Unauthorized', 'NotServed');
      if (!isTransient(error, 'Expired', 'Other') && !isStarting) throw error;
      if (failures++ === 1) yield { trouble: error };
    }
    await setTimeout(Math.min(1 + failures, 5) * 500, undefined, { signal });
  }
}
