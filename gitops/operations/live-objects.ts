// What operations that depend on the management cluster need to know of it.
import type { Fleet } from '../../apps/fleet.js';
import type { Manifest } from '../../constructs/manifest.js';
import { API_VERSION } from '../../crds/kind.js';

export interface LiveCondition {
  readonly type: string;
  readonly status: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

export interface LiveResource {
  readonly metadata: Manifest['metadata'] & {
    readonly generation?: number;
    readonly managedFields?: readonly { readonly time?: string; readonly subresource?: string }[];
  };
  readonly spec?: unknown;
  readonly status?: {
    readonly observedGeneration?: number;
    readonly phase?: string;
    readonly kubernetesVersion?: string;
    readonly conditions?: readonly LiveCondition[];
  };
}

export type LiveKind = Pick<Manifest, 'apiVersion' | 'kind'>;

export const TENANT_CLUSTERS: LiveKind = { apiVersion: API_VERSION, kind: 'TenantCluster' };

/** All objects of a kind, by `namespace/name`. */
export type LiveList = (kind: LiveKind, labelSelector?: string) => Promise<ReadonlyMap<string, LiveResource>>;

/** `undefined` where the fleet's management cluster is out of reach. */
export type Reach = (fleet: Fleet) => Promise<LiveList | undefined>;

/** A condition that was worked out from an earlier spec says nothing about this one. */
export const currentCondition = ({ metadata, status }: LiveResource, type: string): LiveCondition | undefined =>
  status?.conditions?.find((each) => each.type === type && each.observedGeneration === metadata.generation);

/** When it was last applied or, unless `isRestless`, became ready or stopped being so. In milliseconds of the epoch. */
export function lastChangeOf(live: LiveResource, { isRestless = false } = {}): number | undefined {
  const applied = (live.metadata.managedFields ?? []).filter(({ subresource }) => !subresource).map(({ time }) => time);
  const ready = isRestless ? undefined : currentCondition(live, 'Ready')?.lastTransitionTime;
  const times = [...applied, ready].flatMap((time) => (time ? Date.parse(time) : []));
  return times.length > 0 ? Math.max(...times) : undefined;
}
