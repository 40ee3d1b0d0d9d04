// Which of its provider's images a cluster should have.
import { imagesFor } from '../constructs/cluster/resolve.js';
import { isTombstone, machineGroups, type Cluster } from '../constructs/model/cluster.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import { qualifiedName } from '../crds/kinds.js';
import { groupBy } from '../lib/data.js';
import { count, someOf } from '../lib/text.js';
import type { Fleet } from './fleet.js';
import type { Report } from './intent.js';

/** Builds of one image differ only in their numbers, as rocky-v1.33.5-b1 and rocky-v1.34.3-b2 do. */
export const isSameFamily = (a: string, b: string): boolean => a.replace(/\d+/g, '0') === b.replace(/\d+/g, '0');

/** Its provider's images for its machines at a version. The first is the default. */
export function suitableImages({ provider, spec }: Cluster, version = spec.controlPlane.version): string[] {
  return imagesFor(provider, version, spec.bootstrap).map(({ name }) => name);
}

/** The first build of the same image, so that a pool with an image for GPUs keeps its drivers. Else the default. */
export function latestImage(cluster: Cluster, current: string, version?: string): string | undefined {
  const suitable = suitableImages(cluster, version);
  return suitable.find((name) => isSameFamily(name, current)) ?? suitable[0];
}

/** It is marked so, or is missing from a list that its provider keeps for machines like these. */
export function isWithdrawn({ provider, spec }: Cluster, image: string): boolean {
  const { images = [] } = provider.spec;
  const listed = images.filter(({ name }) => name === image);
  if (listed.length > 0) return listed.every(({ withdrawn }) => withdrawn);
  return (
    ![infrastructureOf(provider).stockImage, ''].includes(image) &&
    images.some((each) => !!each.talosVersion === (spec.bootstrap === 'talos'))
  );
}

export const withdrawnImagesOf = (cluster: Cluster): string[] =>
  isTombstone(cluster)
    ? []
    : [...new Set(machineGroups(cluster).map(({ group }) => group.image))].filter((each) => isWithdrawn(cluster, each));

/** At the provider, so that the change which withdraws an image is told who still has it. */
export function checkWithdrawnImages({ clusters, resources }: Fleet, report: Report): void {
  const uses = clusters.flatMap(({ cluster }) => withdrawnImagesOf(cluster).map((image) => ({ cluster, image })));
  for (const same of groupBy(uses, ({ cluster, image }) => `${cluster.provider.metadata.name} ${image}`).values()) {
    const provider = resources.get('ProviderConfig', same[0]?.cluster.provider.metadata.name ?? '');
    const names = same.map(({ cluster }) => qualifiedName(cluster.metadata));
    if (!provider) continue;
    report(provider, {
      severity: 'warning',
      path: ['spec', 'images'],
      message: `image ${same[0]?.image} is withdrawn, but is in use in ${count(names.length, 'cluster')}: ${someOf(names)}`,
      help: 'keep it listed with `withdrawn: true` until `butleradm rollout --all --image latest` has moved them',
    });
  }
}
