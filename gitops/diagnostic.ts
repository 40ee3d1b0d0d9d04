import { compareText } from '../lib/data.js';
import { ButlerError } from '../lib/errors.js';

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  /** Relative to the fleet, unless it is a file that the user named. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
  /** The fix. */
  readonly help: string;
  /** The line that it points into. A file that holds a Secret is never quoted. */
  readonly source?: string;
  /** How many characters of that line are at fault. */
  readonly length?: number;
  /** How many faults it counts, if it is shown in their place. */
  readonly standsFor?: number;
}

export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');

/** About a file as a whole. */
export const fileDiagnostic = (
  file: string,
  message: string,
  help: string,
  severity: Diagnostic['severity'] = 'error',
): Diagnostic => ({
  severity,
  file,
  line: 1,
  column: 1,
  message,
  help,
});

/** In reading order, each once. */
export function tidy(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map(
    diagnostics.map((each) => [`${each.file}:${each.line}:${each.column}:${each.message}`, each]),
  );
  return [...distinct.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column);
}

/** A refusal that comes with every fault that was found. */
export class InvalidFleet extends ButlerError {
  constructor(
    readonly diagnostics: readonly Diagnostic[],
    outcome = 'Nothing was changed.',
  ) {
    super(outcome);
  }
}

export function requireValid(diagnostics: readonly Diagnostic[], outcome?: string): void {
  if (hasErrors(diagnostics)) throw new InvalidFleet(diagnostics, outcome);
}
