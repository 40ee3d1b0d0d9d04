import type { Condition, LiveObject } from './objects.js';

export interface WithConditions {
  readonly conditions?: readonly Condition[];
  readonly observedGeneration?: number;
}

export interface Cause {
  /** In one word. */
  readonly reason: string;
  readonly message: string;
}

/** A condition before it is given its time and generation. */
export type Finding = Pick<Condition, 'type' | 'status'> & Cause;

const LONGEST_MESSAGE = 1000;

/** Cluster API writes nested lists of any length. */
export function oneLine(message: string): string {
  const line = message
    .replace(/^\s*\* /, '')
    .replace(/:\s*\n\s*\* /g, ': ')
    .replace(/\s*\n\s*(\* )?/g, '; ')
    .trim();
  return line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE - 1)}…` : line;
}

export const conditionOf = (status: WithConditions | undefined, type: string): Condition | undefined =>
  status?.conditions?.find((each) => each.type === type);

/** The condition, unless it describes an earlier generation of its object. */
export function currentCondition(
  object: Pick<LiveObject<unknown, WithConditions>, 'metadata' | 'status'> | undefined,
  type: string,
): Condition | undefined {
  const condition = conditionOf(object?.status, type);
  const observed = condition?.observedGeneration ?? object?.status?.observedGeneration;
  return observed === undefined || observed >= (object?.metadata.generation ?? 0) ? condition : undefined;
}

/** To the second, as the API server keeps it. */
export const timestampOf = (time: Date): string => time.toISOString().replace(/\.\d+Z$/, 'Z');

/** The object's next conditions. A transition time moves only with the status, so it tells how long that has held. */
export function stampConditions(
  object: Pick<LiveObject<unknown, WithConditions>, 'metadata' | 'status'>,
  findings: readonly Finding[],
  now: Date,
): Condition[] {
  return findings.map(({ type, status, reason, message }) => {
    const before = conditionOf(object.status, type);
    const lastTransitionTime = (before?.status === status && before.lastTransitionTime) || timestampOf(now);
    const observedGeneration = object.metadata.generation;
    return { type, status, reason, message: oneLine(message), lastTransitionTime, observedGeneration };
  });
}
