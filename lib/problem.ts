import { closest, distance } from 'fastest-levenshtein';

export type Path = readonly (string | number)[];

/** A fault in one resource. Whoever knows where the resource came from turns the path into a line. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  /** The fix. */
  readonly help: string;
  /** @default 'error' */
  readonly severity?: 'error' | 'warning';
  /** The value at `path` may be a secret, so its line is not quoted. */
  readonly isSensitive?: boolean;
  /** The release that brought the rule, if earlier ones accepted what it refuses. What runs already is then let be. */
  readonly since?: string;
  /** With `since`, where no upgrade can mend it: what is at fault, and how much of that there is. */
  readonly offence?: { readonly of: unknown; readonly amount: number };
}

export const isError = (problem: Pick<Problem, 'severity'>): boolean => problem.severity !== 'warning';

export const isErrorInEveryRelease = (problem: Problem): boolean => isError(problem) && !problem.since;

/** `spec.machinePools[0].memory` */
export const formatPath = (path: Path): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`)).join('');

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((step, index) => path[index] === step);

/** A file's further faults are only counted. */
export const MOST_FAULTS_SHOWN = 100;

const LONGEST_LIST = 12;

/** The fix for a wrong word: the near match if there is one, else the choices, else `whenNone`. */
export function suggest(word: string, choices: Iterable<string>, whenNone = 'remove it'): string {
  const all = [...choices];
  if (all.length === 0) return whenNone;
  const lower = word.toLowerCase();
  const lowered = all.map((choice) => choice.toLowerCase());
  const nearest = closest(lower, lowered);
  if (distance(lower, nearest) <= Math.max(2, lower.length / 3) && distance(lower, nearest) < lower.length) {
    return `did you mean ${all[lowered.indexOf(nearest)]}?`;
  }
  const more = all.length > LONGEST_LIST ? ` and ${all.length - LONGEST_LIST} more` : '';
  return `use one of: ${all.slice(0, LONGEST_LIST).join(', ')}${more}`;
}
