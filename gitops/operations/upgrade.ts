import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../apps/fleet.js';
import { isSameFamily, isWithdrawn, latestImage } from '../../apps/machine-images.js';
import { caughtUp } from '../../constructs/imported/parts.js';
import { machineGroups, type Cluster } from '../../constructs/model/cluster.js';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { upgradeProblem } from '../gate/versions.js';
import type { IntentDraft } from './draft.js';
import type { ClusterSelector } from './find.js';
import { aboutCluster, onCluster, type Operation } from './operation.js';
import { importedShape, writeImpliedPool } from './pools.js';

/** An image that is withdrawn, or was built for another version, gives way to the new version's. */
export function imageAfter(cluster: Cluster, current: string, version: string): string {
  const { metadata, spec } = cluster.provider;
  const listed = spec.images?.filter(({ name }) => name === current) ?? [];
  const isFit = listed.length === 0 || listed.some(({ kubernetesVersion = version }) => kubernetesVersion === version);
  if (isFit && !isWithdrawn(cluster, current)) return current;
  // Nothing says that an image for any version can stand in for one that holds Kubernetes itself.
  const isMadeFor = (image: string): boolean =>
    !!spec.images?.some(({ name, kubernetesVersion }) => name === image && kubernetesVersion === version);
  const next = latestImage(cluster, current, version);
  if (next && (isMadeFor(next) || (isFit && (listed.length > 0 || isSameFamily(next, current))))) return next;
  throw new ButlerError(
    `ProviderConfig ${metadata.name} has no image for Kubernetes ${version}, and ${current} ${isFit ? 'is withdrawn' : `holds ${listed[0]?.kubernetesVersion}`}`,
    'a platform admin adds one to its spec.images; or name the image to use (--image)',
  );
}

/** Moves the control plane and every pool together, so that no pool is left unable to scale or heal. Throws before it edits. */
export function upgradeFields(draft: IntentDraft, target: FleetCluster, version: string, image?: string): void {
  const { source, cluster } = target;
  const problem = upgradeProblem(cluster.spec.controlPlane.version, version);
  if (problem) throw new ButlerError(`cluster ${qualifiedName(cluster.metadata)}: ${problem.message}`, problem.help);
  const { imported } = cluster.spec;
  if (image && imported && machineGroups(cluster).length === 0) throw importedShape(target, 'the pools');
  const images = machineGroups(cluster)
    .map(({ group, path }) => ({
      path: [...path, 'image'],
      current: group.image,
      next: image ?? imageAfter(cluster, group.image, version),
    }))
    // A pool that names no image takes the new version's by itself.
    .filter(({ path, current, next }) => next !== current && (image || getAt(source, path)));

  if (version !== cluster.spec.controlPlane.version) draft.set(source, ['spec', 'controlPlane', 'version'], version);
  if (imported && !isDeepStrictEqual(imported, caughtUp(imported)))
    draft.set(source, ['spec', 'imported'], caughtUp(imported));
  if (images.length > 0) writeImpliedPool(draft, target);
  for (const { path, next } of images) draft.set(source, path, next);
}

export const upgradeCluster = (selector: ClusterSelector, version: string, image?: string): Operation =>
  onCluster(selector, (context, target) => {
    upgradeFields(context.draft, target, version, image);
    const { metadata } = target.cluster;
    return aboutCluster(metadata, `Upgrade ${qualifiedName(metadata)} to Kubernetes ${version}`, ['upgrade']);
  });
