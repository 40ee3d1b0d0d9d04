// What every forge's dialect of branch protection shares.
import type { Drift } from './forge.js';

/** How many of the latest pull requests are searched for a check that has passed. */
export const RECENT = 20;

/** From what a branch must do, each with whether it does. */
export const lacking = (branch: string, rules: Readonly<Record<string, unknown>>): Drift[] =>
  Object.entries(rules).flatMap(([rule, holds]) => (holds ? [] : { message: `${branch} does not ${rule}` }));

export const requiring = (checks: readonly string[], required: readonly string[]): Record<string, boolean> =>
  Object.fromEntries(checks.map((check) => [`require the check ${check}`, required.includes(check)]));

export async function unseenIn(
  checks: readonly string[],
  commits: readonly string[],
  passedBy: (commit: string) => Promise<string[]>,
): Promise<string[]> {
  let unseen = [...checks];
  for (const commit of commits) {
    const passed = unseen.length > 0 ? await passedBy(commit) : [];
    unseen = unseen.filter((check) => !passed.includes(check));
  }
  return unseen;
}
