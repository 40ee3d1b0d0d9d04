// Cluster API's operator, and the providers that it installs.
import satisfies from 'semver/functions/satisfies.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { providerMetadata } from '../../constructs/installation/provider-metadata.js';
import type { Manifest } from '../../constructs/manifest.js';
import { configMap, namespaceObject, type Container, type Secret } from '../../constructs/upstream/kubernetes.js';
import { toYaml } from '../../lib/yaml.js';
import { OPERATOR_API } from '../../crds/installation/components.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { suggest } from '../../lib/problem.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease } from './charts.js';
import {
  ALWAYS,
  CORE,
  FOR_TYPE,
  providerComponent,
  STEWARD,
  type ClusterApiProvider,
} from './cluster-api-providers.js';
import type { Context } from './model.js';
import { isPresent } from './parts.js';

interface ProviderSpec {
  readonly version: string;
  readonly configSecret?: { name: string; namespace: string };
  readonly fetchConfig?: { oci: string } | { url: string };
  readonly manager?: { featureGates: Readonly<Record<string, boolean>> };
  readonly deployment?: { containers: Container[] };
}

function metadataCorrection(
  context: Context,
  { kind, name, namespace, unlisted }: ClusterApiProvider,
  version: string,
): Manifest[] {
  if (!unlisted || !satisfies(version, unlisted.range)) return [];
  const image = mirrored(`registry.k8s.io/kubectl:${context.versionOf('kubectl')}`, context.spec.imageMirror);
  const component = providerComponent(kind, name);
  return providerMetadata({ component, namespace, version, contract: unlisted.contract, image });
}

/** Beside the charts, if that is in a registry: the operator reads no Helm repository. */
const manifestsMirrorOf = ({ chartMirror, imageMirror }: Context['spec']): string | undefined =>
  chartMirror?.match(/^oci:\/\/(.*?)\/?$/)?.[1] ?? (imageMirror && `${imageMirror}/charts`);

const MANAGER = { name: 'manager', resources: { requests: { cpu: '100m', memory: '128Mi' } } };

function objectsOf(context: Context, provider: ClusterApiProvider): Manifest[] {
  const { kind, name, namespace, repository, variables = [], lacksRequests, needsUrl } = provider;
  const component = providerComponent(kind, name);
  const settings = context.parts.clusterApi?.providers?.[component] ?? {};
  const { version = context.versionOf(component), configSecretRef, featureGates } = settings;
  const blanks = !configSecretRef && variables.length > 0 ? { name: 'butler-variables', namespace } : undefined;
  const mirror = manifestsMirrorOf(context.spec);
  const url = `https://github.com/${repository}/releases/${version}/${providerComponent(kind, 'components.yaml')}`;
  const download = needsUrl ? { url } : undefined;
  const spec: ProviderSpec = {
    version,
    configSecret: configSecretRef ? { namespace: SYSTEM_NAMESPACE, ...configSecretRef } : blanks,
    fetchConfig: mirror ? { oci: `${mirror}/${component}:${version}` } : download,
    manager: featureGates && { featureGates },
    deployment: lacksRequests ? { containers: [MANAGER] } : undefined,
  };
  const data = Object.fromEntries(variables.map((variable) => [variable, '']));
  const secrets: Secret[] = blanks ? [{ apiVersion: 'v1', kind: 'Secret', metadata: blanks, data }] : [];
  const resource = { apiVersion: OPERATOR_API, kind, metadata: { name, namespace }, spec };
  return [namespaceObject(namespace), ...secrets, resource, ...metadataCorrection(context, provider, version)];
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
  const config = configMap({ name: 'butler-clusterctl', namespace }, data);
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
