// The releases of Butler that this tool knows, and those that a fleet pins.
import type { InstallationSpec } from '../crds/butler-installation.js';
import { customResourceDefinition, type CustomResourceDefinition } from '../crds/custom-resource-definition.js';
import { APPLIED_KINDS } from '../crds/kinds.js';
import type { OwnComponent, ReleaseManifest } from '../crds/release-manifest.js';

/** Once published, a release never changes, and stays in the list below: fleets name it by its version alone. */
const RELEASE_0_1_0 = {
  format: 1,
  version: '0.1.0',
  kubernetes: { management: { min: '1.33', max: '1.35' }, tenants: { min: '1.30', max: '1.35' } },
  components: {
    cilium: '1.19.6',
    metallb: '0.16.1',
    longhorn: '1.11.3',
    'cert-manager': 'v1.19.6',
    traefik: '41.3.0',
    'ingress-nginx': '4.15.1',
    steward: '0.4.0',
    'cluster-api-operator': '0.28.0',
    'cluster-api': 'v1.13.5',
    'bootstrap-kubeadm': 'v1.13.5',
    'bootstrap-talos': 'v0.6.12',
    'control-plane-kubeadm': 'v1.13.5',
    'control-plane-talos': 'v0.5.12',
    'control-plane-steward': 'v0.3.0',
    'infrastructure-kubevirt': 'v0.11.2',
    'infrastructure-nutanix': 'v1.10.3',
    'infrastructure-proxmox': 'v0.9.0',
    'infrastructure-aws': 'v2.11.1',
    'infrastructure-azure': 'v1.26.0',
    'infrastructure-gcp': 'v1.12.0',
    'ipam-in-cluster': 'v1.1.0',
    dex: '0.24.0',
    'prometheus-operator': '88.5.3',
    'victoria-metrics-single': '0.44.0',
    loki: '18.11.0',
    'vector-agent': '0.56.0',
    minio: '5.4.0',
    velero: '12.1.0',
    'velero-plugin-for-aws': 'v1.14.0',
    etcd: 'v3.6.5',
    kubectl: 'v1.34.1',
    rclone: '1.71.2',
  },
} satisfies ReleaseManifest;

const RELEASE_0_2_0 = {
  ...RELEASE_0_1_0,
  version: '0.2.0',
  kubernetes: { ...RELEASE_0_1_0.kubernetes, tenants: { min: '1.30', max: '1.36' } },
};

export const CURRENT_RELEASE: ReleaseManifest = RELEASE_0_2_0;

/** What the current release has a version of. */
export type ReleasedComponent = keyof typeof RELEASE_0_2_0.components;

export const BUILT_IN_RELEASES: readonly ReleaseManifest[] = [RELEASE_0_1_0, CURRENT_RELEASE];

/** Cluster API's operator refuses to take one of these components back to an earlier version. */
export const isClusterApiProvider = (component: string): boolean =>
  /^(cluster-api$|(bootstrap|control-plane|infrastructure|ipam)-)/.test(component);

/** The fleet's own entry wins over a built-in one. */
export const releaseOf = ({ releases = [] }: InstallationSpec, version: string): ReleaseManifest | undefined =>
  [...releases, ...BUILT_IN_RELEASES].find((release) => release.version === version);

export const versionOf = (spec: InstallationSpec, component: OwnComponent): string =>
  spec.pins?.[component] ?? spec.version;

let ownDefinitions: CustomResourceDefinition[] | undefined;

/** The CRDs that are rendered for a release: those that it brings, and this tool's for the other kinds. */
export function definitionsOf({ crds = [] }: Pick<ReleaseManifest, 'crds'>): CustomResourceDefinition[] {
  ownDefinitions ??= APPLIED_KINDS.map(customResourceDefinition);
  const all = [...ownDefinitions, ...(crds as unknown as CustomResourceDefinition[])];
  return [...new Map(all.map((definition) => [definition.metadata.name, definition])).values()];
}
