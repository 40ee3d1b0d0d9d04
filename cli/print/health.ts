import { oneLine } from '../../lib/text.js';
import type { HealthReport } from '../../management/health/examine.js';
import type { Palette } from './printer.js';
import { table } from './table.js';
import type { Area } from '../../management/health/finding.js';

/** One lost datastore fails hundreds of clusters, and would bury all else. */
const SHOWN_PER_AREA = 10;

function problemsOf({ area, findings }: Area, { red, yellow, cyan }: Palette, isWide: boolean): string[] {
  const problems = (['failed', 'warning'] as const).flatMap((state) => findings.filter((each) => each.state === state));
  const shown = isWide ? problems : problems.slice(0, SHOWN_PER_AREA);
  return [
    ...shown.flatMap(({ subject, state, message, remedy = '' }) => [
      `${(state === 'failed' ? red : yellow)(state)}: ${area}: ${subject}: ${oneLine(message)}`,
      `  ${cyan('fix')}: ${oneLine(remedy)}`,
    ]),
    ...(shown.length < problems.length
      ? [`… and ${problems.length - shown.length} more in ${area}, which --wide shows.`]
      : []),
  ];
}

export function describeHealth(
  { healthy, fleet, server, areas }: HealthReport,
  colours: Palette,
  isWide: boolean,
): string {
  const overview = isWide
    ? table(
        ['AREA', 'SUBJECT', 'STATE', 'MESSAGE'],
        areas.flatMap(({ area, findings }) =>
          findings.map(({ subject, state, message }) => [area, subject, state, message]),
        ),
      )
    : table(
        ['AREA', 'STATE', 'SUMMARY'],
        areas.map(({ area, state, summary }) => [area, state, summary]),
      );
  const problems = areas.flatMap((area) => problemsOf(area, colours, isWide)).join('\n');
  const verdict = `The fleet ${fleet}${server ? ` on ${server}` : ''} is ${healthy ? colours.green('healthy') : colours.red('unhealthy')}.`;
  return [overview, problems, verdict].filter(Boolean).join('\n\n');
}
