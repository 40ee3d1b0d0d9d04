// Cluster API's operator, and the providers that it installs.
import satisfies from 'semver/functions/satisfies.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { providerMetadata } from '../../constructs/installation/provider-metadata.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { toYaml } from '../../lib/yaml.js';
import { OPERATOR_API, type ProviderKind } from '../../crds/installation/components.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { suggest } from '../../lib/problem.js';
import type { ProviderType } from '../../crds/provider-config.js';
import { chartRelease, namespaceObject } from './charts.js';
import type { Context, InstallationLayer } from './model.js';
import { isPresent } from './parts.js';

interface Provider {
  readonly kind: ProviderKind;
  readonly name: string;
  /** Upstream's own, which its RBAC and our credentials assume. */
  readonly namespace: string;
  /** Its manifests do not install without these. They are left empty, as each cluster brings its credentials. */
  readonly variables?: readonly string[];
  /** For one that the operator does not know. */
  readonly url?: (version: string) => string;
  /** The versions that their own release's metadata.yaml leaves out, so that the operator would refuse them. */
  readonly unlisted?: { readonly range: string; readonly contract: string };
}

const PREFIXES: Readonly<Record<string, string>> = {
  CoreProvider: '',
  BootstrapProvider: 'bootstrap-',
  ControlPlaneProvider: 'control-plane-',
  InfrastructureProvider: 'infrastructure-',
  IPAMProvider: 'ipam-',
} satisfies Record<ProviderKind, string>;

/** Its name in a release, which is clusterctl's label for it. */
export const providerComponent = (kind: string, name: string): string => `${PREFIXES[kind]}${name}`;

const CORE: Provider = { kind: 'CoreProvider', name: 'cluster-api', namespace: 'capi-system' };

/** Installed whether used or not: else a cluster's first use of one would change a shared file. */
const ALWAYS: readonly Provider[] = [
  { kind: 'BootstrapProvider', name: 'kubeadm', namespace: 'capi-kubeadm-bootstrap-system' },
  { kind: 'BootstrapProvider', name: 'talos', namespace: 'cabpt-system' },
  { kind: 'ControlPlaneProvider', name: 'kubeadm', namespace: 'capi-kubeadm-control-plane-system' },
  { kind: 'ControlPlaneProvider', name: 'talos', namespace: 'cacppt-system' },
];

const STEWARD: Provider = {
  kind: 'ControlPlaneProvider',
  name: 'steward',
  namespace: 'capi-steward-system',
  url: (version) =>
    `https://github.com/butlerdotdev/cluster-api-control-plane-provider-steward/releases/${version}/control-plane-components.yaml`,
  unlisted: { range: '0.2 - 0.3', contract: 'v1beta1' },
};

const infrastructure = (name: string, namespace: string, ...variables: string[]): Provider => ({
  kind: 'InfrastructureProvider',
  name,
  namespace,
  variables,
});

const FOR_TYPE: Readonly<Record<ProviderType, readonly Provider[]>> = {
  harvester: [infrastructure('kubevirt', 'capk-system')],
  nutanix: [infrastructure('nutanix', 'capx-system', 'NUTANIX_ENDPOINT', 'NUTANIX_USER', 'NUTANIX_PASSWORD')],
  proxmox: [
    infrastructure('proxmox', 'capmox-system'),
    { kind: 'IPAMProvider', name: 'in-cluster', namespace: 'capi-ipam-in-cluster-system' },
  ],
  aws: [infrastructure('aws', 'capa-system', 'AWS_B64ENCODED_CREDENTIALS')],
  azure: [infrastructure('azure', 'capz-system')],
  gcp: [infrastructure('gcp', 'capg-system', 'GCP_B64ENCODED_CREDENTIALS')],
};

function metadataCorrection(
  context: Context,
  { kind, name, namespace, unlisted }: Provider,
  version: string,
): LooseManifest[] {
  if (!unlisted || !satisfies(version, unlisted.range)) return [];
  const image = mirrored(`registry.k8s.io/kubectl:${context.versionOf('kubectl')}`, context.spec.imageMirror);
  const component = providerComponent(kind, name);
  return providerMetadata({ component, namespace, version, contract: unlisted.contract, image });
}

/** Beside the charts, if that is in a registry: the operator reads no Helm repository. */
const manifestsMirrorOf = ({ chartMirror, imageMirror }: Context['spec']): string | undefined =>
  chartMirror?.match(/^oci:\/\/(.*?)\/?$/)?.[1] ?? (imageMirror && `${imageMirror}/charts`);

/** Their manifests request nothing, so on a busy Node they miss their probes and lose their leases. */
const WITHOUT_REQUESTS = ['cluster-api', 'bootstrap-kubeadm', 'control-plane-kubeadm', 'infrastructure-kubevirt'];
const MANAGER = { name: 'manager', resources: { requests: { cpu: '100m', memory: '128Mi' } } };

function objectsOf(context: Context, provider: Provider): LooseManifest[] {
  const { kind, name, namespace, variables = [], url } = provider;
  const component = providerComponent(kind, name);
  const settings = context.parts.clusterApi?.providers?.[component] ?? {};
  const { version = context.versionOf(component), configSecretRef, featureGates } = settings;
  const blanks = !configSecretRef && variables.length > 0 ? { name: 'butler-variables', namespace } : undefined;
  const mirror = manifestsMirrorOf(context.spec);
  const spec = {
    version,
    configSecret: configSecretRef ? { namespace: SYSTEM_NAMESPACE, ...configSecretRef } : blanks,
    fetchConfig: mirror ? { oci: `${mirror}/${component}:${version}` } : url && { url: url(version) },
    manager: featureGates && { featureGates },
    deployment: WITHOUT_REQUESTS.includes(component) ? { containers: [MANAGER] } : undefined,
  };
  const data = Object.fromEntries(variables.map((variable) => [variable, '']));
  return [
    namespaceObject(namespace),
    ...(blanks ? [{ apiVersion: 'v1', kind: 'Secret', metadata: blanks, data }] : []),
    { apiVersion: OPERATOR_API, kind, metadata: { name, namespace }, spec },
    ...metadataCorrection(context, provider, version),
  ];
}

/** The operator moves the images of every provider as its clusterctl.yaml says. Lists replace the chart's own. */
function operatorLayer(context: Context): Pick<InstallationLayer, 'releases' | 'objects'> {
  const { imageMirror } = context.spec;
  // It holds every provider's manifests in memory, and at the chart's 100m it can miss its probes and its lease.
  const resources = { manager: { requests: { cpu: '100m', memory: '256Mi' }, limits: { cpu: '1', memory: '1Gi' } } };
  const values = !imageMirror
    ? {}
    : {
        volumes: [
          { name: 'cert', secret: { secretName: 'capi-operator-webhook-service-cert' } },
          { name: 'clusterctl', configMap: { name: 'butler-clusterctl' } },
        ],
        volumeMounts: {
          manager: [
            { name: 'cert', mountPath: '/tmp/k8s-webhook-server/serving-certs', readOnly: true },
            { name: 'clusterctl', mountPath: '/config', readOnly: true },
          ],
        },
      };
  const part = context.parts.clusterApi ?? {};
  const release = chartRelease(context, 'cluster-api-operator', part, { values: { resources, ...values } });
  const { namespace } = release;
  const data = { 'clusterctl.yaml': toYaml({ images: { all: { repository: `${imageMirror}/cluster-api` } } }) };
  const config = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'butler-clusterctl', namespace }, data };
  return { releases: [release], objects: [namespaceObject(namespace), ...(imageMirror ? [config] : [])] };
}

export function clusterApiLayers(context: Context): InstallationLayer[] {
  const { clusterApi } = context.parts;
  if (!clusterApi) return [];
  const types = new Set(context.platform.resources.all('ProviderConfig').map(({ spec }) => spec.type));
  const providers = [
    ...ALWAYS,
    ...(isPresent(context, 'steward') ? [STEWARD] : []),
    ...[...types].sort().flatMap((type) => FOR_TYPE[type]),
  ];
  const installed = [CORE, ...providers].map(({ kind, name }) => providerComponent(kind, name));
  for (const name of Object.keys(clusterApi.providers ?? {}).filter((each) => !installed.includes(each))) {
    context.refuse(['clusterApi', 'providers', name], `this fleet has no provider ${name}`, suggest(name, installed));
  }
  return [
    { name: 'cluster-api-operator', after: ['cert-manager'], isKept: true, ...operatorLayer(context) },
    { name: 'cluster-api', after: ['cluster-api-operator'], isKept: true, objects: objectsOf(context, CORE) },
    {
      name: 'cluster-api-providers',
      after: ['cluster-api', 'datastores'],
      isKept: true,
      objects: providers.flatMap((provider) => objectsOf(context, provider)),
    },
  ];
}
