import { oneLine } from '../../lib/text.js';
import { EXIT } from '../context.js';
import type { Printer } from './printer.js';
import type { Finding } from '../../management/health/finding.js';

/** Gives the exit code. `about` names what was checked, in JSON output. */
export function printChecks(printer: Printer, about: object, checks: readonly Finding[]): number {
  const healthy = checks.every(({ state }) => state !== 'failed');
  const [stateWidth, subjectWidth] = [
    Math.max(...checks.map(({ state }) => state.length)) + 2,
    Math.max(...checks.map(({ subject }) => subject.length)) + 2,
  ];
  printer.result({ ...about, healthy, checks }, ({ green, yellow, red, cyan }) =>
    checks
      .flatMap(({ subject, state, message, remedy }) => {
        const mark = { ok: green, warning: yellow, failed: red }[state](state.padEnd(stateWidth));
        const line = `${mark}${subject.padEnd(subjectWidth)}${oneLine(message)}`;
        return remedy ? [line, `${' '.repeat(stateWidth + subjectWidth)}${cyan('fix')}: ${remedy}`] : [line];
      })
      .join('\n'),
  );
  return healthy ? EXIT.done : EXIT.failed;
}
