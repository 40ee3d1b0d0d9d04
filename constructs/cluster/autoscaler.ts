import { Construct } from 'constructs';
import { minorOf } from '../../lib/units.js';
import { CONFINED, CONFINED_POD } from '../confined.js';
import { mirrored } from '../image-mirror.js';
import { KubeObject } from '../kube-object.js';
import { CLUSTER_LABEL, type StringMap } from '../manifest.js';
import { allowAccounts, READ } from '../rights/rbac.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN } from '../upstream/cluster-api.js';
import type { Pool } from '../model/cluster.js';
import { kubeconfigSecretName, metadataOf } from '../model/names.js';
import { formatLabels } from '../model/node-labels.js';
import type { ClusterPartProps } from '../machines/templates.js';
import { keepsVolumesOnNodes } from '../model/volumes.js';
import type { Container, Deployment } from '../upstream/kubernetes.js';

const CAPACITY = 'capacity.cluster-autoscaler.kubernetes.io';

/** The bounds, and a description of a Node for when the pool has none to look at. */
export function autoscalingAnnotations(pool: Pool): StringMap | undefined {
  if (!pool.autoscaling) return undefined;
  const labels = formatLabels(pool.labels ?? {});
  const taints = pool.taints?.map(({ key, value = '', effect }) => `${key}=${value}:${effect}`).join(',');
  return {
    [AUTOSCALER_MIN]: String(pool.autoscaling.min),
    [AUTOSCALER_MAX]: String(pool.autoscaling.max),
    [`${CAPACITY}/cpu`]: String(pool.cpu),
    [`${CAPACITY}/memory`]: pool.memory,
    [`${CAPACITY}/ephemeral-disk`]: pool.disk,
    ...(labels && { [`${CAPACITY}/labels`]: labels }),
    ...(taints && { [`${CAPACITY}/taints`]: taints }),
  };
}

/** The release for the cluster's minor, but none older than the first that can scale v1beta2 pools from zero. */
function autoscalerVersion(kubernetesVersion: string): string {
  const minor = minorOf(kubernetesVersion);
  return minor <= 32 ? 'v1.32.3' : minor === 33 ? 'v1.33.1' : minor === 34 ? 'v1.34.0' : 'v1.35.2';
}

/**
 * Before 1.35 it guesses a template's API version from its group, and waits for ever where providers differ in theirs.
 * Cluster API's v1beta1 states the version. A newer autoscaler is no way out: it waits for kinds that only 1.34 has.
 */
const environment = (kubernetesVersion: string): { name: string; value: string }[] | undefined =>
  minorOf(kubernetesVersion) < 35 ? [{ name: 'CAPI_VERSION', value: 'v1beta1' }] : undefined;

const RULES = [
  { apiGroups: ['cluster.x-k8s.io'], resources: ['machinedeployments', 'machinesets', 'machinepools'], verbs: READ },
  { apiGroups: ['cluster.x-k8s.io'], resources: ['machines'], verbs: [...READ, 'update', 'patch'] },
  { apiGroups: ['cluster.x-k8s.io'], resources: ['machinedeployments/scale'], verbs: ['get', 'update', 'patch'] },
  { apiGroups: ['infrastructure.cluster.x-k8s.io'], resources: ['*'], verbs: READ },
];

/** Runs in the management cluster, where the machines are, and watches the tenant's pods through its kubeconfig. */
export class Autoscaler extends Construct {
  constructor(scope: Construct, id: string, { cluster, patches }: ClusterPartProps) {
    super(scope, id);
    const metadata = metadataOf(cluster, 'autoscaler');
    const { name, namespace } = metadata;
    new KubeObject(this, 'ServiceAccount', { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    for (const object of allowAccounts(metadata, RULES, metadata)) new KubeObject(this, object.kind, object);

    const labels = { 'app.kubernetes.io/name': 'cluster-autoscaler', [CLUSTER_LABEL]: cluster.metadata.name };
    const container: Container = {
      name: 'cluster-autoscaler',
      image: mirrored(
        `registry.k8s.io/autoscaling/cluster-autoscaler:${autoscalerVersion(cluster.spec.controlPlane.version)}`,
        cluster.imageMirror,
      ),
      command: ['/cluster-autoscaler'],
      args: [
        '--cloud-provider=clusterapi',
        '--kubeconfig=/etc/tenant/value',
        '--clusterapi-cloud-config-authoritative',
        `--node-group-auto-discovery=clusterapi:namespace=${namespace},clusterName=${cluster.metadata.name}`,
        // A Node that is down cannot guard a volume's last replica. The health check takes such Nodes one at a time.
        ...(keepsVolumesOnNodes(cluster) ? ['--scale-down-unready-enabled=false'] : []),
      ],
      env: environment(cluster.spec.controlPlane.version),
      volumeMounts: [{ name: 'tenant', mountPath: '/etc/tenant', readOnly: true }],
      resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '1Gi' } },
      livenessProbe: { httpGet: { path: '/health-check', port: 8085 }, initialDelaySeconds: 60 },
      securityContext: CONFINED.securityContext,
    };
    const deployment: Deployment = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        // It drains Nodes by itself, whether Cluster API is paused or not.
        replicas: cluster.spec.paused ? 0 : 1,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            serviceAccountName: name,
            securityContext: CONFINED_POD,
            containers: [container],
            volumes: [{ name: 'tenant', secret: { secretName: kubeconfigSecretName(cluster) } }],
          },
        },
      },
    };
    new KubeObject(this, 'Resource', patches.apply(deployment));
  }
}
