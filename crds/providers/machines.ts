// What a ProviderConfig means for the management cluster's machines.
import { SYSTEM_NAMESPACE } from '../kind.js';
import type { Resource, SpecOf } from '../kinds.js';
import { traitsOf } from '../provider-config.js';

type Spec = SpecOf<'ProviderConfig'>;

/** The Talos image of that version, else the first Talos image, else the stock image, as Go Butler names Talos's. */
export function machineImage(spec: Spec, talosVersion?: string): string | undefined {
  const talos = spec.images?.filter((image) => image.talosVersion) ?? [];
  const chosen = talos.find((image) => image.talosVersion === talosVersion) ?? talos[0];
  return chosen?.name ?? traitsOf(spec.type).stockImage?.(spec[spec.type]);
}

export function credentialsLocation({
  metadata,
  spec,
}: Pick<Resource<'ProviderConfig'>, 'metadata' | 'spec'>): { name: string; namespace: string } | undefined {
  const reference = spec[spec.type]?.credentialsRef;
  return (
    reference && { name: reference.name, namespace: reference.namespace ?? metadata.namespace ?? SYSTEM_NAMESPACE }
  );
}
