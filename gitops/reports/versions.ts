// What each cluster runs, against the newest that its fleet offers it.
import coerce from 'semver/functions/coerce.js';
import lt from 'semver/functions/lt.js';
import parse from 'semver/functions/parse.js';
import { definitionOf } from '../../apps/addons/catalog.js';
import { endOfLifeOf, isEndOfLife } from '../../apps/end-of-life.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { isWithdrawn, latestImage } from '../../apps/machine-images.js';
import { DEFAULT_KUBERNETES_VERSION } from '../../constructs/cluster/resolve.js';
import { machineGroups } from '../../constructs/model/cluster.js';
import { addonData } from '../listings.js';

export interface VersionRow {
  readonly namespace: string;
  readonly cluster: string;
  readonly part: 'kubernetes' | 'image' | 'addon';
  /** The pool of an image, or the addon. */
  readonly name?: string;
  readonly version: string;
  /** Absent for a team's own chart, of which the fleet knows no other version. */
  readonly latest?: string;
  /** The worst that holds. */
  readonly status: 'end-of-life' | 'withdrawn' | 'behind' | 'current' | 'unknown';
  readonly endOfLife?: string;
}

type Part = Omit<VersionRow, 'namespace' | 'cluster'>;

function isOlder(a: string, b: string): boolean {
  const [one, other] = [a, b].map((each) => parse(each) ?? coerce(each));
  return !!one && !!other && lt(one, other);
}

const newest = (versions: readonly string[]): string => versions.reduce((a, b) => (isOlder(a, b) ? b : a));

function* partsOf({ cluster, releases }: FleetCluster, { catalog, config }: Fleet, now: Date): Generator<Part> {
  const { version } = cluster.spec.controlPlane;
  const offered = (cluster.provider.spec.images ?? []).flatMap((each) =>
    each.withdrawn ? [] : (each.kubernetesVersion ?? []),
  );
  const latest = newest([version, config.clusterDefaults?.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION, ...offered]);
  const endOfLife = endOfLifeOf(version);
  const status = isEndOfLife(version, now) ? 'end-of-life' : latest === version ? 'current' : 'behind';
  yield { part: 'kubernetes', version, latest, status, endOfLife };
  for (const {
    group: { name, image },
  } of machineGroups(cluster)) {
    const latest = latestImage(cluster, image);
    const status = isWithdrawn(cluster, image)
      ? 'withdrawn'
      : !latest
        ? 'unknown'
        : latest === image
          ? 'current'
          : 'behind';
    yield { part: 'image', name, version: image, latest, status };
  }
  for (const { name, version, chart } of addonData(releases)) {
    const known = [definitionOf(catalog, name), ...Object.values(catalog)].find(
      (each) => each?.chart.name === chart,
    )?.chart;
    const latest = known && newest([version, known.defaultVersion, ...(known.availableVersions ?? [])]);
    yield {
      part: 'addon',
      name,
      version,
      latest,
      status: !latest ? 'unknown' : latest === version ? 'current' : 'behind',
    };
  }
}

export const versionReport = (fleet: Fleet, clusters: readonly FleetCluster[], now: Date): VersionRow[] =>
  clusters.flatMap((each) => {
    const { namespace, name: cluster } = each.cluster.metadata;
    return [...partsOf(each, fleet, now)].map((part) => ({ namespace, cluster, ...part }));
  });
