// Which version of an addon each cluster has, and what gives it that.
import type { RemoteChart } from '../../constructs/addons/release.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { Resource } from '../../crds/kinds.js';
import { withoutV } from '../../lib/units.js';
import type { Fleet, FleetCluster, Platform } from '../fleet.js';
import { clusterRequests } from './cluster-requests.js';
import { chartOf, type AddonRequest } from './requests.js';
import { platformAddonsFor, platformAddonsIn } from './selector.js';

type PlatformAddon = Resource<'PlatformAddon'>;

/** A team's own chart may have the name of a catalog entry, and is another thing. */
export function catalogChartIn({ releases }: FleetCluster, addon: string): RemoteChart | undefined {
  const chart = releases.find(({ name }) => name === addon)?.chart;
  return chart === 'objects' || chart?.ownSource ? undefined : chart;
}

/** Without its `v`. `undefined` if the cluster lacks the catalog's addon. */
export function versionIn(cluster: FleetCluster, addon: string): string | undefined {
  const chart = catalogChartIn(cluster, addon);
  return chart && withoutV(chart.version);
}

/** The request that sets an addon's version in a cluster, or could. */
export function versionRequestIn(platform: Platform, cluster: FleetCluster, addon: string): AddonRequest | undefined {
  const ignore = (): void => undefined;
  const requests = clusterRequests(cluster, platform, ignore).filter(({ name }) => name === addon);
  return chartOf(requests, platform, ignore)?.versionRequest;
}

/** Those that are not deleted, and have not switched the addon off. */
export const clustersOf = (fleet: Fleet, platformAddon: PlatformAddon): FleetCluster[] =>
  fleet.clusters.filter(
    (each) =>
      !isTombstone(each.cluster) &&
      catalogChartIn(each, platformAddon.spec.addon) &&
      platformAddonsIn(fleet, each.source).includes(platformAddon),
  );

/** Those of its clusters where no later PlatformAddon names a version. */
export const clustersLedBy = (fleet: Fleet, platformAddon: PlatformAddon): FleetCluster[] =>
  clustersOf(fleet, platformAddon).filter(
    ({ source }) =>
      platformAddonsIn(fleet, source).findLast(
        (each) => each === platformAddon || (each.spec.addon === platformAddon.spec.addon && each.spec.version),
      ) === platformAddon,
  );

/** The PlatformAddon that gives an addon its version in a cluster with these labels, or could. */
export function leaderFor(
  platform: Platform,
  labels: PlatformAddon['metadata']['labels'],
  addon: string,
): PlatformAddon | undefined {
  const all = platformAddonsFor(platform, labels).filter(({ spec }) => spec.addon === addon);
  return all.findLast(({ spec }) => spec.version) ?? all.at(-1);
}
