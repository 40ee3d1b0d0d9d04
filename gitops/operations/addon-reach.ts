// A PlatformAddon asks for a version, and a cluster's own pin or a later PlatformAddon can give it another.
import { isEarlier } from '../../apps/addons/requests.js';
import { formatSelector } from '../../apps/addons/selector.js';
import { catalogChartIn, clustersLedBy, clustersOf, versionIn } from '../../apps/addons/versions.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { qualifiedName, type Resource } from '../../crds/kinds.js';
import { compareText, groupBy } from '../../lib/data.js';
import { shellQuoted } from '../../lib/text.js';

export interface AddonReach {
  /** What its clusters have in Git, earliest first. */
  readonly versions: readonly { readonly version: string; readonly clusters: readonly string[] }[];
  /** The command that moves those that are pinned to an earlier version than it asks for. */
  readonly rollout?: string;
}

export const namesOf = (clusters: readonly FleetCluster[]): string[] =>
  clusters.map(({ cluster }) => qualifiedName(cluster.metadata)).sort(compareText);

export function selectorFlag({ spec }: Resource<'PlatformAddon'>, otherwise: string): string {
  const text = formatSelector(spec.clusterSelector);
  return text ? `-l ${/^[\w./=,-]+$/.test(text) ? text : shellQuoted(text)}` : otherwise;
}

export function reachOf(fleet: Fleet, platformAddon: Resource<'PlatformAddon'>): AddonReach {
  const { addon, version: wanted } = platformAddon.spec;
  const clusters = clustersOf(fleet, platformAddon);
  const versions = [...groupBy(clusters, (each) => catalogChartIn(each, addon)?.version ?? '')]
    .map(([version, same]) => ({ version, clusters: namesOf(same) }))
    .sort((a, b) => (isEarlier(a.version, b.version) ? -1 : 1));

  const earlier = clusters.filter((each) => isEarlier(versionIn(each, addon), wanted));
  const led = new Set(clustersLedBy(fleet, platformAddon));
  if (!earlier.some((each) => led.has(each))) return { versions };
  const flags = [
    selectorFlag(platformAddon, '--all'),
    `--addon ${addon} --version ${wanted}`,
    ...namesOf(earlier.filter((each) => !led.has(each))).map((name) => `--exclude ${name}`),
  ];
  return { versions, rollout: `butleradm rollout ${flags.join(' ')}` };
}
