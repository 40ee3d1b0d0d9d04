import type { Fleet, FleetCluster } from '../../../apps/fleet.js';
import { isSameFamily, latestImage, suitableImages } from '../../../apps/machine-images.js';
import { machineGroups } from '../../../constructs/model/cluster.js';
import { infrastructureOf } from '../../../constructs/providers/index.js';
import { ButlerError } from '../../../lib/errors.js';
import { suggest, type Path } from '../../../lib/problem.js';
import { writeImpliedPool } from '../../operations/pools.js';
import type { Goal } from './goal.js';

const LATEST = 'latest';

/** The pools that the image is for, each with what it should have. Nothing if no image suits the cluster. */
function targetsIn(
  { cluster }: FleetCluster,
  image: string,
  isSpecial: boolean,
): { path: Path; now: string; next: string }[] {
  const groups = machineGroups(cluster).map(({ group, path }) => ({ path: [...path, 'image'], now: group.image }));
  const suitable = suitableImages(cluster);
  if (image === LATEST && suitable.length > 0)
    return groups.map((each) => ({ ...each, next: latestImage(cluster, each.now) ?? each.now }));
  if (!suitable.includes(image)) return [];
  const alike = groups.filter(({ now }) => isSameFamily(now, image));
  return (alike.length > 0 || isSpecial ? alike : groups).map((each) => ({ ...each, next: image }));
}

export function imageGoal({ providers, clusters }: Fleet, image: string): Goal {
  const listed = [...providers.values()].flatMap((each) => [
    ...(each.spec.images ?? []).flatMap(({ name, withdrawn }) => (withdrawn ? [] : name)),
    ...[infrastructureOf(each).stockImage ?? []].flat(),
  ]);
  if (image !== LATEST && !listed.includes(image))
    throw new ButlerError(
      `no ProviderConfig offers the image ${image}`,
      suggest(image, listed, 'add it to spec.images first'),
    );
  // One that some cluster has beside another, as for GPUs, is not meant for every pool.
  const isSpecial = clusters.some(
    ({ cluster }) =>
      new Set(
        cluster.spec.machinePools.flatMap((pool) => (pool.image === undefined ? [] : isSameFamily(pool.image, image))),
      ).size > 1,
  );
  function isReached(cluster: FleetCluster): boolean {
    const targets = targetsIn(cluster, image, isSpecial);
    return targets.length > 0 && targets.every(({ now, next }) => now === next);
  }
  return {
    label: image === LATEST ? 'the latest image' : `image ${image}`,
    isReached,
    whyUnaffected(each) {
      if (each.cluster.spec.imported && machineGroups(each.cluster).length === 0)
        return 'its machines were imported, and only a patch changes their image';
      if (isReached(each)) return 'it has the image already';
      if (image === LATEST || targetsIn(each, image, isSpecial).length > 0) return undefined;
      const { provider, spec } = each.cluster;
      return suitableImages(each.cluster).includes(image)
        ? 'it has no pool with a build of that image'
        : `ProviderConfig ${provider.metadata.name} does not list the image for ${spec.bootstrap} at ${spec.controlPlane.version}`;
    },
    move(draft, each) {
      const { provider, spec } = each.cluster;
      const targets = targetsIn(each, image, isSpecial);
      if (targets.length === 0)
        throw new ButlerError(
          `ProviderConfig ${provider.metadata.name} lists no image for Kubernetes ${spec.controlPlane.version}`,
          'add one to its spec.images',
        );
      writeImpliedPool(draft, each);
      for (const { path, now, next } of targets) if (now !== next) draft.set(each.source, path, next);
    },
  };
}
