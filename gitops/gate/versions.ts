import lt from 'semver/functions/lt.js';
import type { Problem } from '../../lib/problem.js';
import { minorOf } from '../../lib/units.js';
import { clusterPairs, type Rule } from './rule.js';

/** Pools always move with their control plane, so this is all that skew needs. */
export function upgradeProblem(from: string, to: string): Omit<Problem, 'path'> | undefined {
  if (from === to) return undefined;
  if (lt(to, from))
    return { message: `Kubernetes cannot be downgraded from ${from} to ${to}`, help: `use ${from} or later` };
  if (minorOf(to) - minorOf(from) <= 1) return undefined;
  return {
    message: `Kubernetes moves one minor version at a time, so ${from} cannot go to ${to}`,
    help: `upgrade to v1.${minorOf(from) + 1}.x first, and let it finish`,
  };
}

export const versionRule: Rule = function* (change) {
  for (const { before, after } of clusterPairs(change).values()) {
    if (!before || !after) continue;
    const problem = upgradeProblem(before.cluster.spec.controlPlane.version, after.cluster.spec.controlPlane.version);
    if (problem) yield change.after.diagnose(after.source, { path: ['spec', 'controlPlane', 'version'], ...problem });
  }
};
