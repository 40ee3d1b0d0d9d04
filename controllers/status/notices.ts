import { conditionOf, type WithConditions } from '../../kube/conditions.js';
import type { Notice } from '../runtime/reporter.js';

type Phased = WithConditions & { readonly phase?: string };

/** An event for each new phase, and for losing or regaining readiness within one. Finding something well is no news. */
export function phaseNotices(before: Phased | undefined, after: Phased): Notice[] {
  const [wasReady, ready] = [before, after].map((status) => conditionOf(status, 'Ready'));
  const isReady = ready?.status === 'True';
  const isNewPhase = before?.phase !== after.phase;
  const [wasDeleted, isDeleted] = [before, after].map((status) => conditionOf(status, 'Deleted')?.status === 'True');
  if (isDeleted) return wasDeleted ? [] : [{ type: 'Normal', reason: 'Deleted', message: ready?.message ?? '' }];
  if (!before?.phase ? isReady : !isNewPhase && wasReady?.status === ready?.status) return [];
  const isWell = after.phase !== 'Failed' && (isReady || !!conditionOf(after, 'Reconciling'));
  const reason = (isNewPhase && (isWell || after.phase === 'Failed') ? after.phase : ready?.reason) ?? '';
  return [{ type: isWell ? 'Normal' : 'Warning', reason, message: ready?.message ?? '' }];
}

/** A warning when the condition turns false, or stays so for another reason. */
export function warningNotices(before: WithConditions | undefined, after: WithConditions, type: string): Notice[] {
  const { status, reason = '', message = '' } = conditionOf(after, type) ?? {};
  return status === 'False' && conditionOf(before, type)?.reason !== reason
    ? [{ type: 'Warning', reason, message }]
    : [];
}
