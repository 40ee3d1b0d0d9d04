// What Cluster API's operator downloads for a provider.
import type { LooseManifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { providerComponent } from '../installation/cluster-api.js';
import { image, type Artifact, type Need } from './model.js';

interface Published {
  /** On GitHub. */
  readonly repository: string;
  /** Its tag is the provider's version. */
  readonly image: string;
  /** The versions whose manifests are known, each with the further images that they name. */
  readonly versions: Readonly<Record<string, readonly string[]>>;
}

const published = (repository: string, image: string, version: string, ...others: string[]): Published => ({
  repository,
  image,
  versions: { [version]: others },
});
const ofClusterApi = (name: string): Published =>
  published('kubernetes-sigs/cluster-api', `registry.k8s.io/cluster-api/${name}-controller`, 'v1.13.5');
const ofCloud = (cloud: string, version: string, ...others: string[]): Published =>
  published(
    `kubernetes-sigs/cluster-api-provider-${cloud}`,
    `registry.k8s.io/cluster-api-${cloud}/cluster-api-${cloud}-controller`,
    version,
    ...others,
  );

/** By their names in a release. */
const PROVIDERS: Readonly<Record<string, Published>> = {
  'cluster-api': ofClusterApi('cluster-api'),
  'bootstrap-kubeadm': ofClusterApi('kubeadm-bootstrap'),
  'control-plane-kubeadm': ofClusterApi('kubeadm-control-plane'),
  'bootstrap-talos': published(
    'siderolabs/cluster-api-bootstrap-provider-talos',
    'ghcr.io/siderolabs/cluster-api-talos-controller',
    'v0.6.12',
  ),
  'control-plane-talos': published(
    'siderolabs/cluster-api-control-plane-provider-talos',
    'ghcr.io/siderolabs/cluster-api-control-plane-talos-controller',
    'v0.5.12',
  ),
  'control-plane-steward': published(
    'butlerdotdev/cluster-api-control-plane-provider-steward',
    'ghcr.io/butlerdotdev/capi-steward',
    'v0.3.0',
  ),
  'infrastructure-kubevirt': published(
    'kubernetes-sigs/cluster-api-provider-kubevirt',
    'quay.io/capk/capk-manager',
    'v0.11.2',
  ),
  'infrastructure-nutanix': published(
    'nutanix-cloud-native/cluster-api-provider-nutanix',
    'ghcr.io/nutanix-cloud-native/cluster-api-provider-nutanix/controller',
    'v1.10.3',
  ),
  'infrastructure-proxmox': published(
    'ionos-cloud/cluster-api-provider-proxmox',
    'ghcr.io/ionos-cloud/cluster-api-provider-proxmox',
    'v0.9.0',
  ),
  'infrastructure-aws': ofCloud('aws', 'v2.11.1'),
  'infrastructure-azure': ofCloud('azure', 'v1.26.0', 'mcr.microsoft.com/k8s/azureserviceoperator:v2.18.0'),
  'infrastructure-gcp': ofCloud('gcp', 'v1.12.0'),
  'ipam-in-cluster': published(
    'kubernetes-sigs/cluster-api-ipam-provider-in-cluster',
    'registry.k8s.io/capi-ipam-ic/cluster-api-ipam-in-cluster-controller',
    'v1.1.0',
  ),
};

/** Of one of the operator's provider resources, as it is rendered. */
export function providerNeeds(provider: LooseManifest, imageMirror: string | undefined): Need[] {
  const { kind, metadata } = provider;
  const component = providerComponent(kind, metadata.name);
  const tag = String(getAt(provider, ['spec', 'version']));
  const subject = `the images of provider ${component} ${tag}`;
  const known = PROVIDERS[component];
  if (!known) return [{ subject, help: 'find them in the components.yaml of its release' }];

  const folder = `https://github.com/${known.repository}/releases/download/${tag}`;
  const source = `${folder}/${providerComponent(kind, '') || 'core-'}components.yaml`;
  const files = { 'metadata.yaml': `${folder}/metadata.yaml`, 'components.yaml': source };
  const mirror = getAt(provider, ['spec', 'fetchConfig', 'oci']) as string | undefined;
  const manifest: Artifact = { type: 'manifest', source, tag, mirror, files };
  const others = known.versions[tag];
  if (!others) return [manifest, { subject, help: `find them in ${source}` }];
  // The operator keeps only the last part of an image's name.
  const moved = (name: string): string | undefined =>
    imageMirror && `${imageMirror}/cluster-api/${name.split('/').at(-1)}`;
  return [manifest, ...[`${known.image}:${tag}`, ...others].map((name) => ({ ...image(name), mirror: moved(name) }))];
}
