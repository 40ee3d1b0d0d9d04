import { ownerOf } from '../../apps/secrets/keys.js';
import { generatedSecrets } from '../../apps/secrets/reserved.js';
import { steeringProblems } from '../../apps/secrets/steering.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { formatPath } from '../../lib/problem.js';
import { changedObjects } from './author-objects.js';
import type { Rule } from './rule.js';

/** Cluster API and Steward take a Secret that is there already for their own, keys and all. */
export const secretRule: Rule = function* (change) {
  const { before, after } = change;
  for (const { identity, object, objects } of changedObjects(change)) {
    if (object.kind !== 'Secret' || !ownerOf(after.fleet, object.metadata.namespace).team) continue;
    if (objects.after) {
      const standing = objects.before ? [...steeringProblems(objects.before as LooseManifest)] : [];
      for (const problem of steeringProblems(objects.after as LooseManifest)) {
        if (!standing.some(({ path }) => formatPath(path) === formatPath(problem.path)))
          yield after.diagnose(object, { ...problem, isSensitive: true });
      }
      continue;
    }
    const taken = generatedSecrets(after.fleet)(object.metadata);
    if (!taken || generatedSecrets(before.fleet)(object.metadata)) continue;
    yield before.diagnose(object, {
      path: ['metadata', 'name'],
      message: `${identity} may still be there when it should be ${taken}`,
      help: 'merge its removal first, and let the engine prune it',
      isSensitive: true,
    });
  }
};
