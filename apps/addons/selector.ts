import type { StringMap } from '../../constructs/manifest.js';
import type { LabelSelector } from '../../crds/addons.js';
import type { Problem } from '../../lib/problem.js';

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: StringMap = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const present = Object.hasOwn(labels, key);
      const listed = present && values.includes(labels[key] ?? '');
      return { In: listed, NotIn: !listed, Exists: present, DoesNotExist: !present }[operator];
    })
  );
}

export function* selectorProblems({ matchExpressions = [] }: LabelSelector): Generator<Problem> {
  for (const [index, { operator, values = [] }] of matchExpressions.entries()) {
    const path = ['spec', 'clusterSelector', 'matchExpressions', index, 'values'];
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (takesValues && values.length === 0)
      yield { path, message: `${operator} needs values`, help: 'list at least one' };
    if (!takesValues && values.length > 0)
      yield { path, message: `${operator} takes no values`, help: 'remove them, or use In or NotIn' };
  }
}
