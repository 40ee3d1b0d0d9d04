// Tells which edits of a cluster change no manifest, by rendering it with and without each. Only manifests go in.
import { clusterReleases } from '../../apps/addons/cluster-releases.js';
import type { Platform } from '../../apps/fleet.js';
import { scratchChart } from '../../apps/units/unit.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { contentHash } from '../../constructs/hash.js';
import { manifestsIn } from '../../constructs/kube-object.js';
import { specOf } from '../../constructs/machines/machine-owners.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import type { Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import { withFieldOf } from './fields.js';
import type { ObjectDiff, Pair } from './rendered-diff.js';

const hashOf = (value: unknown): string => contentHash(value, 64);

const objectsOf = (cluster: Cluster): Manifest[] =>
  manifestsIn(new ClusterResources(scratchChart(), 'Cluster', cluster));

/** A rendered TenantCluster has its defaults filled in already. */
function onPlatform(rendered: unknown, { providers, issuer, resources }: Platform): Cluster | undefined {
  const { metadata, spec } = rendered as Cluster;
  const provider = providers.get(spec.providerConfigRef.name);
  const imageMirror = resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror;
  return provider && { metadata, spec, provider, issuer, imageMirror };
}

/**
 * Those of `paths` that do nothing, whether they come first or last. Each is in the TenantCluster, or under `provider`
 * in its ProviderConfig. None counts as idle unless this tool renders the very manifests that the change has.
 */
export function idleAmong(
  paths: readonly Path[],
  { cluster, provider }: { readonly cluster: Pair; readonly provider?: Pair },
  objects: ObjectDiff,
  platformAfter: () => Platform,
): Path[] {
  if (paths.length === 0) return [];
  try {
    const platform = platformAfter();
    const after = onPlatform(cluster.after, platform);
    if (!after) return [];
    const before = { ...after, ...cluster.before, provider: provider?.before ?? after.provider } as Cluster;
    const addons = objects.after.filter(({ kind }) => kind === 'TenantAddon') as Resource<'TenantAddon'>[];
    const source = cluster.after as Resource<'TenantCluster'>;
    // A file that does not change is not among the objects.
    const hasReleases = objects.pairs('HelmRelease').length > 0;
    const digestOf = (each: Cluster, rendered = objectsOf(each)): string =>
      hashOf([
        rendered,
        hasReleases && clusterReleases({ source, cluster: each, addons, grants: [] }, platform, () => {}),
      ]);

    const rendered = objectsOf(after);
    const merged = digestOf(after, rendered);
    let rest = after;
    // Last first, so that taking an item out of a list does not move the others.
    const idle = paths.toReversed().filter((path) => {
      const without = withFieldOf(rest, before, path);
      if (digestOf(without) !== merged || digestOf(withFieldOf(before, after, path)) !== digestOf(before)) return false;
      rest = without;
      return true;
    });
    const isReal = (each: Manifest): boolean =>
      hashOf(specOf(each)) === hashOf(specOf(objects.follow('after', { kind: each.kind, name: each.metadata.name })));
    return idle.length > 0 && rendered.every(isReal) ? idle : [];
  } catch {
    // Manifests that another release wrote, or a person, may not render at all.
    return [];
  }
}
