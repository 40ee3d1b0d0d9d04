// What a GitLab pipeline needs for the gate to run in it.
import { isMapping } from '../../lib/data.js';

export const GATE_ENVIRONMENT = 'butler-gate';

export const TOKEN_VARIABLE_HELP = `add a masked CI/CD variable GITLAB_TOKEN with the api scope, limit it to the environment ${GATE_ENVIRONMENT}, and clear "Protect variable"`;

export const gateRule = (baseBranch: string): { if: string } => ({
  if: `$CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "${baseBranch}"`,
});

const ANY_MERGE_REQUEST = /^\$(CI_MERGE_REQUEST_I?ID|CI_PIPELINE_SOURCE *== *["']merge_request_event["'])$/;

/**
 * Where `workflow:rules` leave out a merge request's pipeline, that of its branch counts, and has no gate. The first
 * rule that matches decides, so no `never` may come before one that takes every merge request.
 */
export function letsGateRun(rules: unknown, baseBranch: string): boolean {
  if (!Array.isArray(rules)) return true;
  for (const rule of rules.flat(Infinity) as unknown[]) {
    if (!isMapping(rule) || rule.when === 'never') return false;
    if (rule.changes || rule.exists) continue;
    const condition = typeof rule.if === 'string' ? rule.if.trim() : undefined;
    if (!condition || condition === gateRule(baseBranch).if || ANY_MERGE_REQUEST.test(condition)) return true;
  }
  return false;
}
