import type { Pool, PoolShape } from '../../api.js';

type PoolField = keyof PoolShape;
export type Place = 'fixed' | 'autoscaled' | 'size' | 'more';

/** Every field of a pool needs its words here. `place` is where the form shows it. */
const FIELDS: Record<PoolField, { label: string; place: Place; isCount?: boolean }> = {
  replicas: { label: 'Workers', place: 'fixed', isCount: true },
  min: { label: 'Fewest workers', place: 'autoscaled', isCount: true },
  max: { label: 'Most workers', place: 'autoscaled', isCount: true },
  cpu: { label: 'CPUs', place: 'size', isCount: true },
  memory: { label: 'Memory', place: 'size' },
  disk: { label: 'Disk', place: 'size' },
  image: { label: 'Image', place: 'more' },
  instanceType: { label: 'Instance type', place: 'more' },
};

export const POOL_FIELDS = (Object.keys(FIELDS) as PoolField[]).map((field) => ({ field, ...FIELDS[field] }));

/** A pool as it is typed. An empty field is left to the server. */
export type PoolDraft = { readonly isAutoscaled: boolean } & Readonly<Record<PoolField, string>>;

export function draftOf(pool?: Pool): PoolDraft {
  const { replicas, autoscaling } = pool ?? {};
  const values: PoolShape = {
    min: replicas,
    max: replicas,
    ...pool,
    ...autoscaling,
    replicas: replicas ?? autoscaling?.max,
  };
  const typed = Object.fromEntries(POOL_FIELDS.map(({ field }) => [field, String(values[field] ?? '')]));
  return { ...(typed as Record<PoolField, string>), isAutoscaled: autoscaling !== undefined };
}

export const textOf = (typed: string): string | undefined => typed.trim() || undefined;
export const numberOf = (typed: string): number | string | undefined =>
  /^\s*-?\d+\s*$/.test(typed) ? Number(typed) : textOf(typed);

export function shapeOf(draft: PoolDraft): PoolShape {
  const shown = POOL_FIELDS.filter(({ place }) => place !== (draft.isAutoscaled ? 'fixed' : 'autoscaled'));
  return Object.fromEntries(shown.map(({ field, isCount }) => [field, (isCount ? numberOf : textOf)(draft[field])]));
}

/** Only what the user changed, as they would pass it to `butlerctl`. */
export function changedShape(before: PoolDraft, after: PoolDraft): PoolShape | undefined {
  const old = shapeOf(before);
  const changed = Object.entries(shapeOf(after)).filter(
    ([field, value]) => value !== undefined && value !== old[field as keyof PoolShape],
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

/** The fields that no default can stand in for, since the pool is to be counted in another way than `usual` is. */
export function missingIn(draft: PoolDraft, usual?: Pool): PoolField[] {
  if (draft.isAutoscaled === !!usual?.autoscaling) return [];
  return (draft.isAutoscaled ? (['min', 'max'] as const) : (['replicas'] as const)).filter(
    (field) => !textOf(draft[field]),
  );
}
