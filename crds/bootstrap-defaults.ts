// What a ClusterBootstrap means where it is silent. Machines were made from these values, so they never change:
// a newer default is one that `butleradm bootstrap` writes out.
import { address } from './fields.js';
import type { Resource, SpecOf } from './kinds.js';
import { traitsOf } from './provider-config.js';
import { talosMirrorsAt } from './registry-mirror.js';

export type BootstrapSpec = SpecOf<'ClusterBootstrap'>;
type Provider = Pick<Resource<'ProviderConfig'>, 'metadata' | 'spec'>;
type With<T, K extends keyof NonNullable<T>> = NonNullable<T> & Required<Pick<NonNullable<T>, K>>;

export interface FullBootstrapSpec extends BootstrapSpec {
  readonly providerRef: NonNullable<BootstrapSpec['providerRef']>;
  readonly cluster: With<BootstrapSpec['cluster'], 'topology' | 'kubernetesVersion' | 'controlPlane'>;
  readonly network: With<BootstrapSpec['network'], 'podCIDR' | 'serviceCIDR' | 'virtualIP'>;
  readonly talos: With<BootstrapSpec['talos'], 'version' | 'installDisk'>;
}

/** A cloud's machines get their configuration as user data, and its network carries no virtual IP. */
export const isInCloud = ({ provider }: BootstrapSpec): boolean => traitsOf(provider).isCloud;

export function installerOf({ installerImage, schematic, version }: FullBootstrapSpec['talos']): string {
  const repository = schematic ? `factory.talos.dev/installer/${schematic}` : 'ghcr.io/siderolabs/installer';
  return installerImage ?? `${repository}:${version}`;
}

/** Only for a mirror: KIND's own default differs by its version, so a site could not know what to copy. */
export const KIND_NODE_IMAGE = 'kindest/node:v1.34.3';

/** The ProviderConfigs that it may mean. It is valid with exactly one. */
export const providersFor = <T extends Provider>({ provider, providerRef }: BootstrapSpec, all: readonly T[]): T[] =>
  all.filter(({ metadata, spec }) => (providerRef ? metadata.name === providerRef.name : spec.type === provider));

/** The spec with every default written out. `imageMirror` is the ButlerInstallation's. */
export function withBootstrapDefaults(
  spec: BootstrapSpec,
  provider: Provider,
  imageMirror?: string,
): FullBootstrapSpec {
  const { cluster, network, talos } = spec;
  const topology = cluster.topology ?? 'ha';
  const listed = provider.spec.images?.find(({ name, talosVersion }) =>
    talos?.image ? name === talos.image : talosVersion && talosVersion === (talos?.version ?? talosVersion),
  );
  return {
    ...spec,
    providerRef: spec.providerRef ?? { name: provider.metadata.name },
    cluster: {
      ...cluster,
      topology,
      kubernetesVersion: cluster.kubernetesVersion ?? 'v1.34.3',
      controlPlane: cluster.controlPlane ?? { replicas: topology === 'ha' ? 3 : 1, cpu: 4, memoryMB: 8192, diskGB: 50 },
    },
    network: {
      podCIDR: '10.244.0.0/16',
      serviceCIDR: '10.96.0.0/12',
      virtualIP: !isInCloud(spec) && address.safeParse(cluster.controlPlaneEndpoint).success,
      ...network,
    },
    talos: {
      version: listed?.talosVersion ?? 'v1.12.6',
      ...(listed && { image: listed.name }),
      installDisk: traitsOf(spec.provider).rootDevice(provider.spec[spec.provider]),
      ...(imageMirror && { registryMirrors: talosMirrorsAt(imageMirror) }),
      ...talos,
    },
  };
}
