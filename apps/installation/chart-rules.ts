// The installation's own charts go through Flux as addons do.
import type { ValuesSource } from '../../crds/addons.js';
import { getAt, isMapping } from '../../lib/data.js';
import type { Path, Problem } from '../../lib/problem.js';
import { Sizes } from '../../lib/size.js';
import { chartVersionProblems, repositoryProblems, valuesSourceProblems } from '../addons/chart-references.js';
import { valuesSizeProblem } from '../addons/values-size.js';
import type { Installation } from '../fleet.js';

/** Parts may have parts, as the observability stack has. */
function* partProblems(part: unknown, path: Path, repository: string): Generator<Problem> {
  for (const [field, value] of Object.entries(isMapping(part) ? part : {})) {
    const at = [...path, field];
    if (field === 'valuesFrom') yield* valuesSourceProblems(value as ValuesSource[], at);
    else if (field === 'version' && typeof value === 'string') yield* chartVersionProblems(value, repository, at);
    else if (field !== 'values') yield* partProblems(value, at, repository);
  }
}

export function* installationChartProblems({ source, releases }: Installation): Generator<Problem> {
  const { chartMirror = '' } = source.spec;
  if (chartMirror) yield* repositoryProblems(chartMirror, ['spec', 'chartMirror']);
  yield* partProblems(getAt(source, ['spec']), ['spec'], chartMirror);
  for (const release of releases) {
    const problem = valuesSizeProblem(release);
    if (problem) yield { ...problem, path: new Sizes().bulkOf(source) };
  }
}
