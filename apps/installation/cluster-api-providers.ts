// The providers that Cluster API's operator can install, and where each is published.
import type { ProviderKind } from '../../crds/installation/components.js';
import type { ProviderType } from '../../crds/provider-config.js';
import type { ReleasedComponent } from '../releases.js';

const PREFIXES = {
  CoreProvider: '',
  BootstrapProvider: 'bootstrap-',
  ControlPlaneProvider: 'control-plane-',
  InfrastructureProvider: 'infrastructure-',
  IPAMProvider: 'ipam-',
} as const satisfies Record<ProviderKind, string>;

/** Its name in a release, which is clusterctl's label for it. */
export const providerComponent = (kind: ProviderKind, name: string): string => `${PREFIXES[kind]}${name}`;

type After<Prefix extends string, Text> = Text extends `${Prefix}${infer Rest}` ? Rest : never;

/** Only a provider whose version is in the current release can be named. */
type Named = {
  [K in ProviderKind]: { readonly kind: K; readonly name: After<(typeof PREFIXES)[K], ReleasedComponent> };
}[ProviderKind];

export type ClusterApiProvider = Named & {
  /** Upstream's own, which its RBAC and our credentials assume. */
  readonly namespace: string;
  /** On GitHub. */
  readonly repository: string;
  /** Its tag is the provider's version. */
  readonly image: string;
  /** The versions whose manifests are known, each with the further images that they name. */
  readonly versions: Readonly<Record<string, readonly string[]>>;
  /** Its manifests do not install without these. They are left empty, as each cluster brings its credentials. */
  readonly variables?: readonly string[];
  /** Its manifests request nothing, so on a busy Node it would miss its probes and lose its lease. */
  readonly lacksRequests?: boolean;
  /** The operator does not know it, and must be told where to download it. */
  readonly needsUrl?: boolean;
  /** The versions that their own release's metadata.yaml leaves out, so that the operator would refuse them. */
  readonly unlisted?: { readonly range: string; readonly contract: string };
};

const ofClusterApi = (named: Named, namespace: string, controller: string): ClusterApiProvider => ({
  ...named,
  namespace,
  repository: 'kubernetes-sigs/cluster-api',
  image: `registry.k8s.io/cluster-api/${controller}-controller`,
  versions: { 'v1.13.5': [] },
  lacksRequests: true,
});

export const CORE = ofClusterApi({ kind: 'CoreProvider', name: 'cluster-api' }, 'capi-system', 'cluster-api');

/** Installed whether used or not: else a cluster's first use of one would change a shared file. */
export const ALWAYS: readonly ClusterApiProvider[] = [
  ofClusterApi({ kind: 'BootstrapProvider', name: 'kubeadm' }, 'capi-kubeadm-bootstrap-system', 'kubeadm-bootstrap'),
  {
    kind: 'BootstrapProvider',
    name: 'talos',
    namespace: 'cabpt-system',
    repository: 'siderolabs/cluster-api-bootstrap-provider-talos',
    image: 'ghcr.io/siderolabs/cluster-api-talos-controller',
    versions: { 'v0.6.12': [] },
  },
  ofClusterApi(
    { kind: 'ControlPlaneProvider', name: 'kubeadm' },
    'capi-kubeadm-control-plane-system',
    'kubeadm-control-plane',
  ),
  {
    kind: 'ControlPlaneProvider',
    name: 'talos',
    namespace: 'cacppt-system',
    repository: 'siderolabs/cluster-api-control-plane-provider-talos',
    image: 'ghcr.io/siderolabs/cluster-api-control-plane-talos-controller',
    versions: { 'v0.5.12': [] },
  },
];

export const STEWARD: ClusterApiProvider = {
  kind: 'ControlPlaneProvider',
  name: 'steward',
  namespace: 'capi-steward-system',
  repository: 'butlerdotdev/cluster-api-control-plane-provider-steward',
  image: 'ghcr.io/butlerdotdev/capi-steward',
  versions: { 'v0.3.0': [] },
  needsUrl: true,
  unlisted: { range: '0.2 - 0.3', contract: 'v1beta1' },
};

const ofCloud = (
  name: 'aws' | 'azure' | 'gcp',
  namespace: string,
  versions: ClusterApiProvider['versions'],
): ClusterApiProvider => ({
  kind: 'InfrastructureProvider',
  name,
  namespace,
  repository: `kubernetes-sigs/cluster-api-provider-${name}`,
  image: `registry.k8s.io/cluster-api-${name}/cluster-api-${name}-controller`,
  versions,
});

/** What is installed once a fleet has a ProviderConfig of that type. */
export const FOR_TYPE: Readonly<Record<ProviderType, readonly ClusterApiProvider[]>> = {
  harvester: [
    {
      kind: 'InfrastructureProvider',
      name: 'kubevirt',
      namespace: 'capk-system',
      repository: 'kubernetes-sigs/cluster-api-provider-kubevirt',
      image: 'quay.io/capk/capk-manager',
      versions: { 'v0.11.2': [] },
      lacksRequests: true,
    },
  ],
  nutanix: [
    {
      kind: 'InfrastructureProvider',
      name: 'nutanix',
      namespace: 'capx-system',
      repository: 'nutanix-cloud-native/cluster-api-provider-nutanix',
      image: 'ghcr.io/nutanix-cloud-native/cluster-api-provider-nutanix/controller',
      versions: { 'v1.10.3': [] },
      variables: ['NUTANIX_ENDPOINT', 'NUTANIX_USER', 'NUTANIX_PASSWORD'],
    },
  ],
  proxmox: [
    {
      kind: 'InfrastructureProvider',
      name: 'proxmox',
      namespace: 'capmox-system',
      repository: 'ionos-cloud/cluster-api-provider-proxmox',
      image: 'ghcr.io/ionos-cloud/cluster-api-provider-proxmox',
      versions: { 'v0.9.0': [] },
    },
    {
      kind: 'IPAMProvider',
      name: 'in-cluster',
      namespace: 'capi-ipam-in-cluster-system',
      repository: 'kubernetes-sigs/cluster-api-ipam-provider-in-cluster',
      image: 'registry.k8s.io/capi-ipam-ic/cluster-api-ipam-in-cluster-controller',
      versions: { 'v1.1.0': [] },
    },
  ],
  aws: [{ ...ofCloud('aws', 'capa-system', { 'v2.11.1': [] }), variables: ['AWS_B64ENCODED_CREDENTIALS'] }],
  azure: [ofCloud('azure', 'capz-system', { 'v1.26.0': ['mcr.microsoft.com/k8s/azureserviceoperator:v2.18.0'] })],
  gcp: [{ ...ofCloud('gcp', 'capg-system', { 'v1.12.0': [] }), variables: ['GCP_B64ENCODED_CREDENTIALS'] }],
};

export const CLUSTER_API_PROVIDERS = [CORE, ...ALWAYS, STEWARD, ...Object.values(FOR_TYPE).flat()];
