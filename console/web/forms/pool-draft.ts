import type { Pool, PoolShape } from '../../api.js';

/** A pool as it is typed. An empty field is left to the server. */
export type PoolDraft = { readonly isAutoscaled: boolean } & Readonly<Record<keyof PoolShape, string>>;

export function draftOf(pool?: Pool): PoolDraft {
  const { replicas, autoscaling, cpu, memory = '', disk = '', instanceType = '', image = '' } = pool ?? {};
  const text = (amount?: number): string => String(amount ?? '');
  return {
    isAutoscaled: autoscaling !== undefined,
    replicas: text(replicas ?? autoscaling?.max),
    min: text(autoscaling?.min ?? replicas),
    max: text(autoscaling?.max ?? replicas),
    cpu: text(cpu),
    memory,
    disk,
    instanceType,
    image,
  };
}

export const textOf = (typed: string): string | undefined => typed.trim() || undefined;
export const numberOf = (typed: string): number | undefined => (typed === '' ? undefined : Number(typed));

export const shapeOf = (draft: PoolDraft): PoolShape => ({
  ...(draft.isAutoscaled
    ? { min: numberOf(draft.min), max: numberOf(draft.max) }
    : { replicas: numberOf(draft.replicas) }),
  cpu: numberOf(draft.cpu),
  memory: textOf(draft.memory),
  disk: textOf(draft.disk),
  instanceType: textOf(draft.instanceType),
  image: textOf(draft.image),
});

/** Only what the user changed, as they would pass it to `butlerctl`. */
export function changedShape(before: PoolDraft, after: PoolDraft): PoolShape | undefined {
  const old = shapeOf(before);
  const changed = Object.entries(shapeOf(after)).filter(
    ([field, value]) => value !== undefined && value !== old[field as keyof PoolShape],
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}
