import { posix } from 'node:path';
import { unlessEmpty } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Cluster } from '../model/cluster.js';
import { kubeconfigSecretName, partName } from '../model/names.js';
import { contentHash } from '../hash.js';
import { ADDON_LABEL, CLUSTER_LABEL, NO_SUBSTITUTION, type Manifest, type ObjectMeta } from '../manifest.js';
import { FLEET_SOURCE, HELM_API, type HelmRelease, type SourceRef, type ValuesReference } from '../upstream/flux.js';
import { toYaml } from '../../lib/yaml.js';
import { configMap, type ConfigMap } from '../upstream/kubernetes.js';
import { chartSource, sharedSourceOf } from './chart-source.js';
import { OBJECTS_CHART_FOLDER, type Release } from './release.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';

// A new cluster has no API server, and then no Nodes, for as long as its machines take to boot.
const KEEP_TRYING = { strategy: { name: 'RetryOnFailure', retryInterval: '1m' }, crds: 'CreateReplace' } as const;

type ChartFields = Pick<HelmRelease['spec'], 'chart' | 'chartRef'>;

function chartOf({ chart }: Release, metadata: ObjectMeta, fleetPath: string, objectsChart?: SourceRef): ChartFields {
  if (chart === 'objects') {
    if (objectsChart) return { chartRef: objectsChart };
    return { chart: { spec: { chart: `./${posix.join(fleetPath, OBJECTS_CHART_FOLDER)}`, sourceRef: FLEET_SOURCE } } };
  }
  const { name, namespace } = chart.ownSource ? metadata : sharedSourceOf(chart.repository);
  const sourceRef = { kind: 'HelmRepository', name, namespace } as const;
  return { chart: { spec: { chart: chart.name, version: chart.version, sourceRef } } };
}

const ownSourceOf = ({ chart }: Release, metadata: ObjectMeta): Manifest[] =>
  chart !== 'objects' && chart.ownSource ? [chartSource(chart.repository, chart.ownSource.secretName, metadata)] : [];

/** As text, because Kustomize drops `null`; under a hashed name, so that a change makes Flux upgrade at once. */
function valuesOf({ values }: Release, metadata: ObjectMeta): ConfigMap[] {
  if (!unlessEmpty(values)) return [];
  const text = toYaml(values);
  const name = `${metadata.name}-values-${contentHash(text)}`;
  return [configMap({ annotations: NO_SUBSTITUTION, ...metadata, name }, { 'values.yaml': text })];
}

/** A HelmRelease, after the objects that it reads. Without a `cluster`, it installs in the management cluster. */
export function releaseObjects(
  release: Release,
  { path = '' }: FleetSettings,
  cluster?: Cluster,
  objectsChart?: SourceRef,
): Manifest[] {
  const nameOf = (addon: string): string => (cluster ? partName(cluster, addon) : addon);
  const metadata: ObjectMeta = {
    name: nameOf(release.name),
    namespace: cluster?.metadata.namespace ?? SYSTEM_NAMESPACE,
    labels: { [ADDON_LABEL]: release.name, ...(cluster && { [CLUSTER_LABEL]: cluster.metadata.name }) },
  };
  const values = valuesOf(release, metadata);
  const plainValues = values.map((each): ValuesReference => ({ kind: 'ConfigMap', name: each.metadata.name }));
  const secretValues = (release.valuesFrom ?? []).map((source) => ({
    ...source,
    kind: 'Secret' as const,
    // Else it is read as `helm --set` would, which splits a password at a comma and makes 123 a number.
    literal: source.targetPath ? true : undefined,
  }));
  const action = {
    // Waiting for a team's repository to become ready would hold one of the few workers that all clusters share.
    disableWait: release.chart === 'objects' || undefined,
    // Helm would fetch any URL, and read any file, that the chart's values.schema.json refers to.
    disableSchemaValidation: release.isTeamChart || undefined,
    ...KEEP_TRYING,
  };
  const patches = unlessEmpty([
    ...(release.patches ?? []).map((patch) => ({ patch: toYaml(patch) })),
    ...(release.patternPatches ?? []).map((patch) => ({
      target: { kind: patch.kind, name: patch.metadata.name },
      patch: toYaml(patch),
    })),
  ]);
  const helmRelease: HelmRelease = {
    apiVersion: HELM_API,
    kind: 'HelmRelease',
    metadata,
    spec: {
      releaseName: release.releaseName,
      // Both would default to the release's own namespace, which a tenant does not have.
      targetNamespace: release.namespace,
      storageNamespace: release.storageNamespace ?? release.namespace,
      kubeConfig: cluster && { secretRef: { name: kubeconfigSecretName(cluster), key: 'value' } },
      interval: '30m',
      timeout: release.timeout ?? '10m',
      suspend: release.suspended || undefined,
      dependsOn: unlessEmpty(release.dependsOn.map((addon) => ({ name: nameOf(addon) }))),
      install: { createNamespace: release.createNamespace ?? true, ...action },
      upgrade: action,
      // Other charts have controllers that rewrite their own objects, which Flux would undo for ever.
      driftDetection: release.chart === 'objects' ? { mode: 'enabled' } : undefined,
      valuesFrom: unlessEmpty([...plainValues, ...secretValues]),
      postRenderers: patches && [{ kustomize: { patches } }],
      ...chartOf(release, metadata, path, objectsChart),
    },
  };
  return [...ownSourceOf(release, metadata), ...values, helmRelease];
}
