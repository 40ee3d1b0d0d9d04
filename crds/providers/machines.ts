// What a ProviderConfig means for the management cluster's machines.
import { SYSTEM_NAMESPACE } from '../kind.js';
import type { Resource, SpecOf } from '../kinds.js';
import type { ProviderType } from '../provider-config.js';

type Spec = SpecOf<'ProviderConfig'>;

interface Traits {
  /** A cloud takes user data, instance types and public addresses. Elsewhere a machine boots with no configuration. */
  readonly isCloud: boolean;
  /** The root disk, as Linux names it. */
  readonly rootDevice: string;
  readonly credentialKeys: readonly string[];
  stockImage(spec: Spec): string | undefined;
}

export const MACHINE_TRAITS: Readonly<Record<ProviderType, Traits>> = {
  harvester: {
    isCloud: false,
    rootDevice: '/dev/vda',
    credentialKeys: ['kubeconfig'],
    stockImage: ({ harvester }) => harvester?.imageName,
  },
  nutanix: {
    isCloud: false,
    rootDevice: '/dev/sda',
    credentialKeys: ['username', 'password'],
    stockImage: ({ nutanix }) => nutanix?.imageUUID,
  },
  proxmox: {
    isCloud: false,
    rootDevice: '/dev/sda',
    credentialKeys: ['token', 'secret'],
    stockImage: ({ proxmox }) => proxmox?.templateID?.toString(),
  },
  aws: {
    isCloud: true,
    rootDevice: '/dev/nvme0n1',
    credentialKeys: ['AccessKeyID', 'SecretAccessKey'],
    stockImage: () => undefined,
  },
  azure: {
    isCloud: true,
    rootDevice: '/dev/sda',
    credentialKeys: ['clientSecret'],
    stockImage: ({ azure }) => azure?.imageURN,
  },
  gcp: {
    isCloud: true,
    rootDevice: '/dev/sda',
    credentialKeys: ['credentials'],
    stockImage: ({ gcp }) => gcp?.image ?? (gcp?.imageFamily && `family/${gcp.imageFamily}`),
  },
};

/** The Talos image of that version, else the first Talos image, else the stock image, as Go Butler names Talos's. */
export function machineImage(spec: Spec, talosVersion?: string): string | undefined {
  const talos = spec.images?.filter((image) => image.talosVersion) ?? [];
  const chosen = talos.find((image) => image.talosVersion === talosVersion) ?? talos[0];
  return chosen?.name ?? MACHINE_TRAITS[spec.type].stockImage(spec);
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
