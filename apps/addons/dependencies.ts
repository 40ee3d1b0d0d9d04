import type { Problem } from '../../lib/problem.js';

/** Whether `start` ends up waiting for itself. */
export function findCycle(
  start: string,
  dependenciesOf: (name: string) => readonly string[],
): Omit<Problem, 'path'> | undefined {
  const seen = new Set<string>();
  function wayBack(name: string): string[] | undefined {
    for (const next of dependenciesOf(name)) {
      if (next === start) return [name, start];
      if (seen.has(next)) continue;
      seen.add(next);
      const rest = wayBack(next);
      if (rest) return [name, ...rest];
    }
    return undefined;
  }
  const cycle = wayBack(start);
  return (
    cycle && { message: `addons wait for each other: ${cycle.join(' → ')}`, help: 'remove one of these dependencies' }
  );
}
