// What a ProviderConfig means for machines: their image, and where its credentials are.
import { SYSTEM_NAMESPACE } from '../kind.js';
import type { Resource } from '../kinds.js';
import { traitsOf } from '../provider-config.js';

type Config = Pick<Resource<'ProviderConfig'>, 'metadata' | 'spec'>;

/** The first Talos image, else the stock image, as Go Butler names Talos's. */
export const machineImage = (spec: Config['spec']): string | undefined =>
  spec.images?.find((image) => image.talosVersion)?.name ?? traitsOf(spec.type).stockImage?.(spec[spec.type]);

export function credentialsLocation(config: Config): SecretLocation | undefined {
  const reference = config.spec[config.spec.type]?.credentialsRef;
  return reference && locate(reference, config);
}

export interface SecretLocation {
  readonly name: string;
  readonly namespace: string;
}

export const locate = (reference: { name: string; namespace?: string }, config: Config): SecretLocation => ({
  name: reference.name,
  namespace: reference.namespace ?? config.metadata.namespace ?? SYSTEM_NAMESPACE,
});
