// A pin that a cluster's owners wrote is theirs, and stays. What a rollout adds must never stand in the platform's way.
import { isDeepStrictEqual } from 'node:util';
import { GITOPS_ADDON } from '../../apps/addons/cluster-requests.js';
import { isEarlier } from '../../apps/addons/requests.js';
import { clustersLedBy, leaderFor, versionIn } from '../../apps/addons/versions.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import type { Manifest } from '../../constructs/manifest.js';
import { addonNameOf, slotOf } from '../../crds/addon-names.js';
import { GROUP } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { compareText, getAt, jsonCopy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import { withoutV } from '../../lib/units.js';
import type { IntentDraft } from './draft.js';

const MINIMUMS = ['spec', 'minAddonVersions'];

export const minimumOf = ({ source }: FleetCluster, addon: string): string | undefined =>
  getAt(source, [...MINIMUMS, addon]) as string | undefined;

/** `undefined` removes it. */
export function setMinimum(draft: IntentDraft, cluster: FleetCluster, addon: string, version?: string): void {
  if (minimumOf(cluster, addon) === version) return;
  const isLast = !version && Object.keys(cluster.source.spec.minAddonVersions ?? {}).length === 1;
  draft.set(cluster.source, isLast ? MINIMUMS : [...MINIMUMS, addon], version);
}

/** A wave of release 0.1.0 added a TenantAddon with nothing but a version, and marked the cluster with that version. */
export function leftoverPin(fleet: Fleet, cluster: FleetCluster, addon: string): Resource<'TenantAddon'> | undefined {
  const { name, namespace, labels, annotations } = cluster.source.metadata;
  const [, marked] = /^(\S+) in wave \d+$/.exec(annotations?.[`rollout.${GROUP}/${addon}`] ?? '') ?? [];
  const pin = cluster.addons.find((each) => addonNameOf(each) === addon);
  const version = pin?.spec.version;
  if (!version || withoutV(version) !== marked || !leaderFor(fleet, labels, addon)) return undefined;
  const bare = [
    { name: `${name}-${addon}`, namespace },
    { clusterRef: { name }, addon, version },
  ];
  const isNamed = cluster.addons.some(({ spec }) => spec.dependsOn?.some((each) => each.name === pin.metadata.name));
  return !isNamed && isDeepStrictEqual(jsonCopy([pin.metadata, pin.spec]), bare) ? pin : undefined;
}

/** The field in which the addon is pinned for this cluster, other than by a rollout. */
export function pinOf(fleet: Fleet, cluster: FleetCluster, addon: string): readonly [Manifest, Path] | undefined {
  const tuned = cluster.addons.find((each) => addonNameOf(each) === addon);
  if (tuned?.spec.version && !leftoverPin(fleet, cluster, addon)) return [tuned, ['spec', 'version']];
  const field = addon === GITOPS_ADDON ? 'gitops' : slotOf(addon);
  const path = ['spec', 'addons', field ?? '', 'version'];
  return getAt(cluster.source, path) ? [cluster.source, path] : undefined;
}

/**
 * Takes out what rollouts have left in a cluster. If the platform's version is given as `upTo`, a minimum stays where
 * the cluster would otherwise go back.
 */
export function unpin(draft: IntentDraft, fleet: Fleet, cluster: FleetCluster, addon: string, upTo?: string): void {
  const leftover = leftoverPin(fleet, cluster, addon);
  if (leftover) draft.remove(leftover);
  const raised = minimumOf(cluster, addon) ?? leftover?.spec.version;
  const pin = pinOf(fleet, cluster, addon);
  const otherwise = upTo && pin ? String(getAt(...pin)) : upTo;
  setMinimum(draft, cluster, addon, isEarlier(otherwise, raised) ? raised : undefined);
}

/** A wave's edit of one cluster. */
export function raise(draft: IntentDraft, fleet: Fleet, cluster: FleetCluster, addon: string, version: string): void {
  const leftover = leftoverPin(fleet, cluster, addon);
  if (leftover) draft.remove(leftover);
  const own = pinOf(fleet, cluster, addon);
  if (own) draft.set(...own, version);
  setMinimum(draft, cluster, addon, own ? undefined : version);
}

/** False if a TypeScript app defines it. */
function trySetVersion(draft: IntentDraft, platformAddon: Manifest, version: string): boolean {
  try {
    draft.set(platformAddon, ['spec', 'version'], version);
    return true;
  } catch (error) {
    if (error instanceof ButlerError) return false;
    throw error;
  }
}

/** Ends a rollout: the PlatformAddons take its version over from the clusters that it moved, where that moves no other. */
export function handOver(
  draft: IntentDraft,
  fleet: Fleet,
  moved: readonly FleetCluster[],
  { addon, version }: { readonly addon: string; readonly version: string },
): void {
  const isThere = (each: FleetCluster): boolean =>
    versionIn(each, addon) === withoutV(version) ||
    (isEarlier(version, versionIn(each, addon)) && !!(minimumOf(each, addon) ?? pinOf(fleet, each, addon)));
  const platformAddons = fleet.resources.all('PlatformAddon').filter(({ spec }) => spec.addon === addon);
  const left = new Set(moved);
  for (const platformAddon of platformAddons.sort((a, b) => compareText(a.metadata.name, b.metadata.name))) {
    const clusters = clustersLedBy(fleet, platformAddon);
    const present = platformAddon.spec.version;
    if (!clusters.some((each) => left.has(each))) continue;
    const isBehind = !present || isEarlier(present, version);
    if (isBehind && !(clusters.every(isThere) && trySetVersion(draft, platformAddon, version))) continue;
    for (const each of clusters) {
      unpin(draft, fleet, each, addon, isBehind ? version : present);
      left.delete(each);
    }
  }
  for (const each of left) if (leftoverPin(fleet, each, addon)) raise(draft, fleet, each, addon, version);
}
