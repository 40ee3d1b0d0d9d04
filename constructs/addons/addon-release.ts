import { posix } from 'node:path';
import { Construct } from 'constructs';
import { unlessEmpty } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Cluster } from '../model/cluster.js';
import { kubeconfigSecretName, partName } from '../model/names.js';
import { contentHash } from '../hash.js';
import { KubeObject } from '../kube-object.js';
import { ADDON_LABEL, CLUSTER_LABEL, NO_SUBSTITUTION, type ObjectMeta } from '../manifest.js';
import { FLEET_SOURCE, HELM_API, type HelmRelease, type ValuesReference } from '../upstream/flux.js';
import { toYaml } from '../../lib/yaml.js';
import type { ConfigMap } from '../upstream/kubernetes.js';
import { ChartSource, sharedSourceOf } from './chart-source.js';
import { OBJECTS_CHART_FOLDER, type Release } from './release.js';

export interface AddonReleaseProps {
  readonly release: Release;
  /** @default the management cluster */
  readonly cluster?: Pick<Cluster, 'metadata'>;
  /** The fleet's folder in its repository. @default the root */
  readonly fleetPath?: string;
}

// A new cluster has no API server, and then no Nodes, for as long as its machines take to boot.
const KEEP_TRYING = { strategy: { name: 'RetryOnFailure', retryInterval: '1m' }, crds: 'CreateReplace' } as const;

export class AddonRelease extends Construct {
  constructor(scope: Construct, id: string, { release, cluster, fleetPath = '' }: AddonReleaseProps) {
    super(scope, id);
    const nameOf = (addon: string): string => (cluster ? partName(cluster, addon) : addon);
    const metadata: ObjectMeta = {
      name: nameOf(release.name),
      namespace: cluster?.metadata.namespace ?? SYSTEM_NAMESPACE,
      labels: { [ADDON_LABEL]: release.name, ...(cluster && { [CLUSTER_LABEL]: cluster.metadata.name }) },
    };
    const secretValues = (release.valuesFrom ?? []).map((source) => ({
      ...source,
      kind: 'Secret' as const,
      // Else it is read as `helm --set` would, which splits a password at a comma and makes 123 a number.
      literal: source.targetPath ? true : undefined,
    }));
    // Waiting for a team's repository to become ready would hold one of the few workers that all clusters share.
    const action = { disableWait: release.chart === 'objects' || undefined, ...KEEP_TRYING };
    const patches = unlessEmpty([
      ...(release.patches ?? []).map((patch) => ({ patch: toYaml(patch) })),
      ...(release.patternPatches ?? []).map((patch) => ({
        target: { kind: patch.kind, name: patch.metadata.name },
        patch: toYaml(patch),
      })),
    ]);
    new KubeObject<HelmRelease>(this, 'Resource', {
      apiVersion: HELM_API,
      kind: 'HelmRelease',
      metadata,
      spec: {
        chart: { spec: this.addChart(release, metadata, fleetPath) },
        releaseName: release.releaseName,
        // Both would default to the release's own namespace, which a tenant does not have.
        targetNamespace: release.namespace,
        storageNamespace: release.namespace,
        kubeConfig: cluster && { secretRef: { name: kubeconfigSecretName(cluster), key: 'value' } },
        interval: '30m',
        timeout: release.timeout ?? '10m',
        suspend: release.suspended || undefined,
        dependsOn: unlessEmpty(release.dependsOn.map((addon) => ({ name: nameOf(addon) }))),
        install: { createNamespace: release.createNamespace ?? true, ...action },
        upgrade: action,
        // Other charts have controllers that rewrite their own objects, which Flux would undo for ever.
        driftDetection: release.chart === 'objects' ? { mode: 'enabled' } : undefined,
        valuesFrom: unlessEmpty([...this.addValues(release, metadata), ...secretValues]),
        postRenderers: patches && [{ kustomize: { patches } }],
      },
    });
  }

  private addChart({ chart }: Release, metadata: ObjectMeta, fleetPath: string): HelmRelease['spec']['chart']['spec'] {
    if (chart === 'objects')
      return { chart: `./${posix.join(fleetPath, OBJECTS_CHART_FOLDER)}`, sourceRef: FLEET_SOURCE };
    if (chart.ownSource) new ChartSource(this, 'Source', { url: chart.repository, metadata, ...chart.ownSource });
    const { name, namespace } = chart.ownSource ? metadata : sharedSourceOf(chart.repository);
    return { chart: chart.name, version: chart.version, sourceRef: { kind: 'HelmRepository', name, namespace } };
  }

  /** As text, because Kustomize drops `null`; under a hashed name, so that a change makes Flux upgrade at once. */
  private addValues({ values }: Release, metadata: ObjectMeta): ValuesReference[] {
    if (!unlessEmpty(values)) return [];
    const text = toYaml(values);
    const name = `${metadata.name}-values-${contentHash(text)}`;
    new KubeObject<ConfigMap>(this, 'Values', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { annotations: NO_SUBSTITUTION, ...metadata, name },
      data: { 'values.yaml': text },
    });
    return [{ kind: 'ConfigMap', name }];
  }
}
