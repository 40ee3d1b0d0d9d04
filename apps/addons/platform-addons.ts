// The addons that every cluster gets, and how they are fitted to it.
import { objectsRelease, type Release } from '../../constructs/addons/release.js';
import { bootstrapOf } from '../../constructs/bootstrap/index.js';
import type { Cluster } from '../../constructs/model/cluster.js';
import { controlPlaneOf } from '../../constructs/control-planes/index.js';
import type { WithSpec } from '../../constructs/manifest.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { PLATFORM_SLOTS, slotOf, type PlatformSlot } from '../../crds/addon-names.js';
import { mergeLayers, mergeValues, withValue, type Mapping } from '../../lib/data.js';
import { withoutV, type AddressRange } from '../../lib/units.js';
import { longhornValues } from './longhorn.js';

export { PLATFORM_SLOTS, slotOf, type PlatformSlot };

export const ADDRESS_POOL = 'metallb-pool';

export function enabledSlots({ provider, spec }: Cluster): PlatformSlot[] {
  const { hasLoadBalancers } = infrastructureOf(provider);
  return (Object.keys(PLATFORM_SLOTS) as PlatformSlot[]).filter(
    (slot) => spec.addons?.[slot]?.enabled !== false && !(slot === 'loadBalancer' && hasLoadBalancers),
  );
}

/** Values by addon name and chart version that suit this cluster better than the catalog's. */
export function fittingValues(cluster: Cluster): (addon: string, version: string) => Mapping {
  const infrastructure = infrastructureOf(cluster.provider);
  const parts = [infrastructure, bootstrapOf(cluster), controlPlaneOf(cluster)].map((part) =>
    part.addonValues?.(cluster),
  );
  const hasNoAddresses = enabledSlots(cluster).includes('loadBalancer') && !cluster.spec.networking.loadBalancerPool;
  return (addon, version) => {
    const values = mergeLayers(parts.map((part) => part?.[addon]));
    if (addon === PLATFORM_SLOTS.storage) return mergeValues(values, longhornValues(cluster, version));
    if (addon !== PLATFORM_SLOTS.ingress || !hasNoAddresses) return values;
    // Helm would wait for ever for the Service's address.
    return withValue(values, traefikServiceType(version), 'NodePort');
  };
}

/** Where Traefik's values hold the type of its Service. Chart 40 moved the key. */
export const traefikServiceType = (version: string): string[] =>
  parseInt(withoutV(version)) < 40 ? ['service', 'type'] : ['service', 'spec', 'type'];

export function addressPool(
  ranges: readonly AddressRange[],
  namespace: string,
): {
  pool: WithSpec<'IPAddressPool', { addresses: string[] }>;
  advertisement: WithSpec<'L2Advertisement', { ipAddressPools: string[] }>;
} {
  const apiVersion = 'metallb.io/v1beta1';
  const metadata = { name: 'default-pool', namespace };
  const addresses = ranges.map(({ start, end }) => `${start}-${end}`);
  return {
    pool: { apiVersion, kind: 'IPAddressPool', metadata, spec: { addresses } },
    advertisement: { apiVersion, kind: 'L2Advertisement', metadata, spec: { ipAddressPools: [metadata.name] } },
  };
}

export const addressPoolRelease = (range: AddressRange, namespace: string): Release =>
  objectsRelease(ADDRESS_POOL, addressPool([range], namespace), [PLATFORM_SLOTS.loadBalancer]);
