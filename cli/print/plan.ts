import { hasErrors } from '../../gitops/diagnostic.js';
import type { Review } from '../../gitops/gate/review.js';
import { describeTotals, isEmpty, NO_CHANGES, sectionsOf } from '../../gitops/plan/describe.js';
import { manifestDiff } from '../../gitops/plan/manifest-diff.js';
import type { Plan, Rating } from '../../gitops/plan/plan.js';
import { EXIT } from '../context.js';
import { diagnosticsData, printDiagnostics, tally } from './diagnostics.js';
import type { Palette, Printer } from './printer.js';

const MARKS = { create: '+', update: '~', delete: '-', import: '<', release: '>' };

export function describePlan(plan: Plan, colours: Palette): string {
  if (isEmpty(plan)) return NO_CHANGES;
  const paint = (rating: Rating): string =>
    ({ destructive: colours.red, disruptive: colours.yellow, safe: colours.green })[rating](rating);
  const sections = sectionsOf(plan).map(({ action, heading, rating, lines }) =>
    [`${MARKS[action]} ${colours.bold(heading)} (${paint(rating)})`, ...lines.map((line) => `    ${line}`)].join('\n'),
  );
  return [...sections, `Machines: ${describeTotals(plan)}. This change is ${paint(plan.rating)}.`].join('\n\n');
}

export const reviewData = ({ plan, diagnostics }: Review): object => ({
  ...plan,
  diagnostics: diagnosticsData(diagnostics),
});

interface Ending {
  /** More fields for JSON output. */
  readonly data?: object;
  /** What was done, after the plan. */
  readonly text?: string;
}

/** Prints the plan, even of a change that is refused, and gives the exit code. */
export async function printReview(printer: Printer, review: Review, { data, text }: Ending = {}): Promise<number> {
  const { plan, diagnostics, base, rendered } = review;
  const isRefused = hasErrors(diagnostics);
  if (!isRefused) printDiagnostics(printer, diagnostics);
  const diff = printer.wantsDiff ? await manifestDiff(base, rendered) : undefined;
  printer.result({ ...data, ...reviewData(review), diff }, (colours) =>
    [diff?.trimEnd(), text && isEmpty(plan) ? '' : describePlan(plan, colours), text].filter(Boolean).join('\n\n'),
  );
  if (!isRefused) return EXIT.done;
  printer.notice('');
  printDiagnostics(printer, diagnostics);
  printer.notice(`${tally(diagnostics)}. This change is refused.`);
  return EXIT.failed;
}
