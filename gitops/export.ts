import type { Fleet, FleetCluster } from '../apps/fleet.js';
import { addonNameOf } from '../apps/addons/cluster-requests.js';
import { unlessEmpty, withValue } from '../lib/data.js';
import { GROUP } from '../crds/kind.js';
import { ButlerError } from '../lib/errors.js';
import { identityOf, qualifiedName, type Resource } from '../crds/kinds.js';
import { addressNumber } from '../lib/units.js';
import type { LoadedFleet } from './intent/load.js';
import { findCluster, type ClusterSelector } from './operations/find.js';
import { isWithin } from '../crds/imported.js';

/** What belongs to one cluster alone, and so cannot go to a copy. */
const NOT_COPIED = [
  ['state'],
  ['expiresAt'],
  ['templates'],
  ['networking', 'loadBalancerPool'],
  ['networking', 'nodeAddresses'],
  ['networking', 'extraNodeAddresses'],
  ['controlPlane', 'address'],
  ['controlPlane', 'certificatesIssuedAfter'],
];

/** A cluster and its addons in the canonical shape, fit for `apply -f`; with `newName`, as a new cluster. */
export function exportCluster({ resources }: Fleet, { source, addons }: FleetCluster, newName?: string): Resource[] {
  if (!newName) return [source, ...addons];
  if (source.spec.imported)
    throw new ButlerError(
      `cluster ${qualifiedName(source.metadata)} was imported, so Butler cannot make another like it`,
      'use `butlerctl cluster create`',
    );
  const spec = NOT_COPIED.reduce((rest, path) => withValue(rest, path, undefined), source.spec);
  const held = resources.all('NetworkPool').length > 0 ? source.spec.networking?.loadBalancerPool : undefined;
  const lbPoolSize = held && addressNumber(held.end) - addressNumber(held.start) + 1;
  // Butler's own tell of this cluster's past.
  const annotations = Object.entries(source.metadata.annotations ?? {}).filter(
    ([key]) => !key.split('/')[0]?.endsWith(GROUP),
  );
  const addonNames = new Map(addons.map((addon) => [addon.metadata.name, addonNameOf(addon)]));
  return [
    {
      ...source,
      metadata: { ...source.metadata, name: newName, annotations: unlessEmpty(Object.fromEntries(annotations)) },
      spec: withValue(spec, ['networking', 'lbPoolSize'], lbPoolSize),
    },
    ...addons.map((addon) => ({
      ...addon,
      metadata: { ...addon.metadata, name: `${newName}-${addonNameOf(addon)}` },
      spec: {
        ...addon.spec,
        clusterRef: { name: newName },
        dependsOn: addon.spec.dependsOn?.map(({ name }) => ({ name: addonNames.get(name) ?? name })),
      },
    })),
  ];
}

/** The named cluster, or else all of the namespace, or else all. */
export function exportClusters(
  loaded: LoadedFleet,
  { name, namespace }: Partial<ClusterSelector>,
  newName?: string,
): Resource[][] {
  const clusters = name
    ? [findCluster(loaded, { name, namespace })]
    : loaded.fleet.clusters.filter(({ cluster }) => isWithin(cluster, namespace));
  return clusters.map((cluster) => {
    // What a profile gives would come back as overrides.
    const spec = loaded.objects.get(identityOf(cluster.source))?.layers?.own ?? cluster.source.spec;
    return exportCluster(loaded.fleet, { ...cluster, source: { ...cluster.source, spec } }, newName);
  });
}
