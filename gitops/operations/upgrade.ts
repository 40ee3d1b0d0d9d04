import type { FleetCluster } from '../../apps/fleet.js';
import { machineGroups } from '../../constructs/model/cluster.js';
import { defaultImage } from '../../constructs/cluster/resolve.js';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { upgradeProblem } from '../gate/versions.js';
import type { IntentDraft } from './draft.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import { aboutCluster, type Operation } from './operation.js';
import { writeImpliedPool } from './pools.js';

/** An image that was built for one version gives way to the new version's. One that suits any version stays. */
export function imageAfter({ cluster: { provider, spec } }: FleetCluster, current: string, version: string): string {
  const listed = provider.spec.images?.filter(({ name }) => name === current) ?? [];
  if (listed.length === 0 || listed.some(({ kubernetesVersion = version }) => kubernetesVersion === version))
    return current;
  const next = defaultImage(provider, version, spec.bootstrap);
  if (next?.kubernetesVersion === version) return next.name;
  throw new ButlerError(
    `ProviderConfig ${provider.metadata.name} has no image for Kubernetes ${version}, and ${current} holds ${listed[0]?.kubernetesVersion}`,
    'a platform admin adds one to its spec.images; or name one with --image',
  );
}

/** Moves the control plane and every pool together, so that no pool is left unable to scale or heal. Throws before it edits. */
export function upgradeFields(draft: IntentDraft, target: FleetCluster, version: string, image?: string): void {
  const { source, cluster } = target;
  const problem = upgradeProblem(cluster.spec.controlPlane.version, version);
  if (problem) throw new ButlerError(`cluster ${qualifiedName(cluster.metadata)}: ${problem.message}`, problem.help);
  const images = machineGroups(cluster)
    .map(({ group, path }) => ({
      path: [...path, 'image'],
      current: group.image,
      next: image ?? imageAfter(target, group.image, version),
    }))
    // A pool that names no image takes the new version's by itself.
    .filter(({ path, current, next }) => next !== current && (image || getAt(source, path)));

  if (version !== cluster.spec.controlPlane.version) draft.set(source, ['spec', 'controlPlane', 'version'], version);
  if (images.length > 0) writeImpliedPool(draft, target);
  for (const { path, next } of images) draft.set(source, path, next);
}

export const upgradeCluster =
  (selector: ClusterSelector, version: string, image?: string): Operation =>
  (context) => {
    const target = findLivingCluster(context, selector);
    upgradeFields(context.draft, target, version, image);
    const { metadata } = target.cluster;
    return aboutCluster(metadata, `Upgrade ${qualifiedName(metadata)} to Kubernetes ${version}`, ['upgrade']);
  };
