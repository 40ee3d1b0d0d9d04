import { isDeepStrictEqual } from 'node:util';
import { machineGroups } from '../../constructs/cluster/model.js';
import { unlessEmpty } from '../../crds/data.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { suggest } from '../../crds/problem.js';
import { ButlerError } from '../errors.js';
import type { LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from './draft.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import type { Operation } from './operation.js';

function drop(draft: IntentDraft, source: Resource<'TenantCluster'>, pools: readonly string[]): void {
  const rest = Object.entries(source.spec.templates ?? {}).filter(([pool]) => !pools.includes(pool));
  draft.setTemplates(source, unlessEmpty(Object.fromEntries(rest)));
}

/** Moves one pool, or all of a cluster, to Butler's own templates. */
export const updateTemplates =
  (selector: ClusterSelector, pool?: string): Operation =>
  (context) => {
    const { source, cluster } = findLivingCluster(context, selector);
    const name = qualifiedName(cluster.metadata);
    const keeping = Object.keys(source.spec.templates ?? {});
    const known = new Set([...machineGroups(cluster).map(({ group }) => group.name), ...keeping]);
    if (pool !== undefined && !known.has(pool))
      throw new ButlerError(`cluster ${name} has no pool ${pool}`, suggest(pool, known));
    const chosen = keeping.filter((each) => each === (pool ?? each));
    if (chosen.length > 0) drop(context.draft, source, chosen);
    return {
      title: `Move ${name}${pool ? ` pool ${pool}` : ''} to Butler's own templates`,
      topic: ['update-templates', cluster.metadata.namespace, cluster.metadata.name, ...(pool ? [pool] : [])],
    };
  };

/** Takes out the entries that no longer hold, but only in clusters that the change edits anyway. */
export function dropLapsedTemplates(before: LoadedFleet, after: LoadedFleet): FileChanges {
  const draft = new IntentDraft(after);
  for (const { source, lapsed } of after.fleet.clusters) {
    if (lapsed.length > 0 && !isDeepStrictEqual(before.objects.get(identityOf(source))?.object, source))
      drop(draft, source, lapsed);
  }
  return draft.changes();
}
