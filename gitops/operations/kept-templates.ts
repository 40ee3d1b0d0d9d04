import { isDeepStrictEqual } from 'node:util';
import { CONTROL_PLANE_POOL, isBuilt, machineGroups } from '../../constructs/model/cluster.js';
import { jsonCopy, unlessEmpty } from '../../lib/data.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from './draft.js';
import type { ClusterSelector } from './find.js';
import { aboutCluster, onCluster, type Operation } from './operation.js';
import { pinnedPool } from './create-cluster.js';
import { resolvePool } from './pools.js';

export function dropTemplates(draft: IntentDraft, source: Resource<'TenantCluster'>, pools: readonly string[]): void {
  const rest = Object.entries(source.spec.templates ?? {}).filter(([pool]) => !pools.includes(pool));
  draft.setTemplates(source, unlessEmpty(Object.fromEntries(rest)));
}

/** Moves one pool, or all of a cluster, to Butler's own templates. */
export const updateTemplates = (selector: ClusterSelector, pool?: string): Operation =>
  onCluster(selector, (context, target) => {
    const { source, cluster } = target;
    const name = qualifiedName(cluster.metadata);
    const keeping = Object.keys(source.spec.templates ?? {});
    const known = new Set([...machineGroups(cluster).map(({ group }) => group.name), ...keeping]);
    if (pool !== undefined && !known.has(pool))
      throw new ButlerError(`cluster ${name} has no pool ${pool}`, suggest(pool, known));
    const { imported, providerConfigRef, machinePools } = cluster.spec;
    if (imported && pool === CONTROL_PLANE_POOL)
      throw new ButlerError(
        `the control plane of ${name} was imported, and keeps its templates`,
        'change them with a patch',
      );
    if (imported && !providerConfigRef)
      throw new ButlerError(
        `cluster ${name} was imported without a provider, so Butler has no templates for it`,
        'if a ProviderConfig is for the place where its machines run, a platform admin names that in spec.providerConfigRef',
      );
    const chosen = keeping.filter((each) => each === (pool ?? each) && !(imported && each === CONTROL_PLANE_POOL));
    for (const [index, each] of machinePools.entries()) {
      const built = chosen.includes(each.name) && !isBuilt(cluster, each) && resolvePool(context.fleet, target, each);
      if (built) context.draft.set(source, ['spec', 'machinePools', index], jsonCopy(pinnedPool(built)));
    }
    if (chosen.length > 0) dropTemplates(context.draft, source, chosen);
    const title = `Move ${name}${pool ? ` pool ${pool}` : ''} to Butler's own templates`;
    return aboutCluster(cluster.metadata, title, ['update-templates', ...(pool ? [pool] : [])]);
  });

/**
 * Takes out the entries that no longer hold, but only in clusters that the change edits anyway. One that had lapsed
 * before goes too, or a return to the old size would bring back the old templates.
 */
export function dropLapsedTemplates(before: LoadedFleet, after: LoadedFleet): FileChanges {
  const draft = new IntentDraft(after);
  const earlier = new Map(before.fleet.clusters.map((each) => [identityOf(each.source), each]));
  for (const { source, lapsed } of after.fleet.clusters) {
    const was = earlier.get(identityOf(source));
    const revived = Object.entries(source.spec.templates ?? {})
      .filter(
        ([pool, kept]) => was?.lapsed.includes(pool) && isDeepStrictEqual(was.source.spec.templates?.[pool], kept),
      )
      .map(([pool]) => pool);
    const pools = [...lapsed, ...revived];
    if (pools.length > 0 && !isDeepStrictEqual(was?.source, source)) dropTemplates(draft, source, pools);
  }
  return draft.changes();
}
