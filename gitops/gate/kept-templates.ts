import { isDeepStrictEqual } from 'node:util';
import type { Excused } from '../../apps/newer-rules.js';
import { POOL_LABEL } from '../../constructs/manifest.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import type { Rule } from './rule.js';

const keyOf = ({ subject, problem }: Excused): string => `${identityOf(subject)}: ${problem.message}`;

/** Kept templates and an older pin excuse the faults that the base has already, and no new one. */
export const excuseRule: Rule = function* ({ before, after }) {
  const standing = new Set(before.fleet.excused.map(keyOf));
  // A base that pins no tool has no excuses, but its errors are as old.
  const errors = new Set(
    before.diagnostics.filter(({ severity }) => severity === 'error').map(({ message }) => message),
  );
  for (const each of after.fleet.excused) {
    if (!standing.has(keyOf(each)) && !errors.has(each.problem.message))
      yield after.diagnose(each.subject, each.problem);
  }
};

/** Providers refuse an edit of a template, and Cluster API would give it to no running machine. */
export const keptTemplateRule: Rule = function* ({ after: loaded, diff }) {
  for (const { source } of loaded.fleet.clusters.filter(({ cluster }) => cluster.spec.templates)) {
    for (const { before, after } of diff.clusters.get(qualifiedName(source.metadata))?.().pairs() ?? []) {
      if (!before || !after?.kind.endsWith('Template') || isDeepStrictEqual(before.spec, after.spec)) continue;
      yield loaded.diagnose(source, {
        path: ['spec', 'templates', ...[after.metadata.labels?.[POOL_LABEL] ?? []].flat()],
        message: `${identityOf(after)} cannot change while it keeps its name`,
        help: "give it a new name too, which replaces the pool's machines; or put it back",
      });
    }
  }
};
