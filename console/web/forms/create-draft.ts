import type { CreateCluster } from '../../api.js';
import { changedShape, draftOf, numberOf, shapeOf, textOf, type PoolDraft } from './pool-draft.js';

export interface NamedPoolDraft {
  /** Stays while its name is typed. */
  readonly id: number;
  readonly name: string;
  readonly shape: PoolDraft;
}

export type TextField = Exclude<keyof CreateCluster, 'action' | 'namespace' | 'pools'>;

/** A new cluster as it is typed. What is absent or empty is left to the server. */
export type CreateDraft = Partial<Record<TextField, string>> & { readonly pools: readonly NamedPoolDraft[] };

export const EMPTY_DRAFT: CreateDraft = { pools: [{ id: 1, name: 'default', shape: draftOf() }] };

const pairsOf = (labels = ''): string[] => labels.split(/[\s,]+/).filter(Boolean);

export const labelsFault = ({ labels }: CreateDraft): string | undefined =>
  pairsOf(labels).every((pair) => /^[^=]+=[^=]*$/.test(pair)) ? undefined : 'Write each label as key=value.';

export function changeOf(namespace: string, draft: CreateDraft): CreateCluster | undefined {
  const text = (field: TextField): string | undefined => textOf(draft[field] ?? '');
  const name = text('name');
  if (!name || labelsFault(draft) || draft.pools.some((pool) => !textOf(pool.name))) return undefined;
  const labels = pairsOf(draft.labels).map((pair) => pair.split('=') as [string, string]);
  const isDefaultPool = draft.pools.every((pool) => pool.name === 'default' && !changedShape(draftOf(), pool.shape));
  return {
    action: 'create' as const,
    namespace,
    name,
    provider: text('provider'),
    version: text('version'),
    controlPlane: text('controlPlane') as CreateCluster['controlPlane'],
    controlPlaneReplicas: numberOf(draft.controlPlaneReplicas ?? ''),
    controlPlaneAddress: text('controlPlaneAddress'),
    bootstrap: text('bootstrap') as CreateCluster['bootstrap'],
    pools:
      isDefaultPool && draft.pools.length === 1
        ? undefined
        : draft.pools.map((pool) => ({ name: pool.name.trim(), ...shapeOf(pool.shape) })),
    lbPool: text('lbPool'),
    lbPoolSize: numberOf(draft.lbPoolSize ?? ''),
    labels: labels.length > 0 ? Object.fromEntries(labels) : undefined,
  } satisfies Record<keyof CreateCluster, unknown>;
}
