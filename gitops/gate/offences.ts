import { groupBy } from '../../lib/data.js';
import type { Rule } from './rule.js';

/** What upstream refuses, and `acceptedText` lets be, may stay or shrink. It may not grow, or come back once it is mended. */
export const offenceRule: Rule = function* ({ before, after }) {
  const standing = groupBy(before.fleet.offences, ({ entry }) => entry);
  for (const { subject, problem, entry, amount } of after.fleet.offences) {
    if (!standing.get(entry)?.some((was) => was.amount >= amount)) yield after.diagnose(subject, problem);
  }
};
