// Tells which edits change no manifest, by rendering with and without each. Only manifests go in.
import { clusterReleases } from '../../apps/addons/cluster-releases.js';
import type { Installation, Platform } from '../../apps/fleet.js';
import { resolveInstallation } from '../../apps/installation/resolve.js';
import { scratchChart } from '../../apps/units/unit.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { contentHash } from '../../constructs/hash.js';
import { manifestsIn } from '../../constructs/kube-object.js';
import { specOf } from '../../constructs/machines/machine-owners.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { COMPONENTS_ANNOTATION } from '../../crds/installation/components.js';
import type { Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import { withFieldOf } from './fields.js';
import type { ObjectDiff, Pair, RenderedDiff } from './rendered-diff.js';
import { NO_PROVIDER } from '../../constructs/providers/none.js';

const hashOf = (value: unknown): string => contentHash(value, 64);

const objectsOf = (cluster: Cluster): Manifest[] =>
  manifestsIn(new ClusterResources(scratchChart(), 'Cluster', cluster));

/** A rendered TenantCluster has its defaults filled in already. */
function onPlatform(rendered: unknown, { providers, resources }: Platform): Cluster | undefined {
  const { metadata, spec } = rendered as Cluster;
  const provider = spec.providerConfigRef ? providers.get(spec.providerConfigRef.name) : NO_PROVIDER;
  const imageMirror = resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror;
  return provider && { metadata, spec, provider, imageMirror };
}

/** Those of `paths` that do nothing, whether they come first or last, and also when all of them are left out. */
function idleBetween<T>(paths: readonly Path[], before: T, after: T, render: (each: T) => unknown): Path[] {
  const [old, merged] = [before, after].map((each) => hashOf(render(each)));
  let rest = after;
  // Last first, so that taking an item out of a list does not move the others.
  return paths.toReversed().filter((path) => {
    const without = withFieldOf(rest, before, path);
    if (hashOf(render(without)) !== merged || hashOf(render(withFieldOf(before, after, path))) !== old) return false;
    rest = without;
    return true;
  });
}

/** None counts as idle unless this tool arrives at the components that both sides record. */
export function idleInInstallation(paths: readonly Path[], diff: RenderedDiff, settings: FleetSettings): Path[] {
  const [{ before, after } = {}] = diff.platform.pairs('ButlerInstallation');
  const resolve = (each: unknown): Installation | undefined =>
    resolveInstallation(diff.platformAfter(each as Resource), settings, () => {});
  const isReal = (each: Pair['after']): boolean =>
    JSON.stringify(resolve(each)?.components) === each?.metadata.annotations?.[COMPONENTS_ANNOTATION];
  // These act on clusters, or on later upgrades.
  const own = paths.filter((path) => !/Mirror|releases|pins|addresses|syncShards/.test(path.join()));
  try {
    return [before, after].every(isReal) ? idleBetween(own, before, after, (each) => resolve(each)?.layers) : [];
  } catch {
    return [];
  }
}

/**
 * Each of `paths` is in the TenantCluster, or under `provider` in its ProviderConfig.
 * None counts as idle unless this tool renders the very manifests that the change has.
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
    const idle = idleBetween(paths, before, after, (each) => [
      objectsOf(each),
      hasReleases && clusterReleases({ source, cluster: each, addons, grants: [] }, platform, () => {}),
    ]);
    const isReal = (each: Manifest): boolean =>
      hashOf(specOf(each)) === hashOf(specOf(objects.follow('after', { kind: each.kind, name: each.metadata.name })));
    return idle.length > 0 && objectsOf(after).every(isReal) ? idle : [];
  } catch {
    // Manifests that another release wrote, or a person, may not render at all.
    return [];
  }
}
