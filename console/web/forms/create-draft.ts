import type { CreateCluster, Pool } from '../../api.js';
import { labelsFault, labelsOf } from './labels.js';
import { changedShape, draftOf, missingIn, numberOf, shapeOf, textOf, type PoolDraft } from './pool-draft.js';

export interface NamedPoolDraft {
  /** Stays while its name is typed. */
  readonly id: number;
  readonly name: string;
  readonly shape: PoolDraft;
  /** The profile's pool that it stands for. */
  readonly given?: Pool;
}

export type TextField = Exclude<keyof CreateCluster, 'action' | 'namespace' | 'pools'>;

/** A new cluster as it is typed. What is absent or empty is left to the server. */
export type CreateDraft = Partial<Record<TextField, string>> & { readonly pools: readonly NamedPoolDraft[] };

const blank = (given?: Pool): PoolDraft => ({ ...draftOf(), isAutoscaled: !!given?.autoscaling });

/** Without a profile's pools, the one that every cluster starts with. */
export const poolsOf = (given?: readonly Pool[]): NamedPoolDraft[] =>
  given?.map((pool, id) => ({ id, name: pool.name, shape: blank(pool), given: pool })) ?? [
    { id: 1, name: 'default', shape: blank() },
  ];

function poolsToSend({ profile, pools }: CreateDraft): CreateCluster['pools'] {
  const isEdited = ({ shape, given }: NamedPoolDraft): boolean => !!changedShape(blank(given), shape);
  const sent = pools.filter((pool) => !pool.given || isEdited(pool));
  if (!profile && sent.length === 1 && sent.every((pool) => pool.name === 'default' && !isEdited(pool)))
    return undefined;
  return sent.map(({ name, shape, given }) => {
    const { min, max, ...rest } = shapeOf(shape);
    // Bounds go together, so the profile's stands in for one that is left empty.
    const usual = (min ?? max) === undefined ? undefined : given?.autoscaling;
    return { name: name.trim(), ...rest, min: min ?? usual?.min, max: max ?? usual?.max };
  });
}

export function changeOf(namespace: string, draft: CreateDraft): CreateCluster | undefined {
  const text = (field: TextField): string | undefined => textOf(draft[field] ?? '');
  const name = text('name');
  const isUnfinished = ({ name, shape, given }: NamedPoolDraft): boolean =>
    !textOf(name) || missingIn(shape, given).length > 0;
  if (!name || labelsFault(draft.labels) || draft.pools.some(isUnfinished)) return undefined;
  return {
    action: 'create' as const,
    namespace,
    name,
    profile: text('profile'),
    provider: text('provider'),
    version: text('version'),
    controlPlane: text('controlPlane') as CreateCluster['controlPlane'],
    controlPlaneReplicas: numberOf(draft.controlPlaneReplicas ?? ''),
    controlPlaneAddress: text('controlPlaneAddress'),
    bootstrap: text('bootstrap') as CreateCluster['bootstrap'],
    pools: poolsToSend(draft),
    lbPool: text('lbPool'),
    lbPoolSize: numberOf(draft.lbPoolSize ?? ''),
    labels: labelsOf(draft.labels),
  } satisfies Record<keyof CreateCluster, unknown>;
}
