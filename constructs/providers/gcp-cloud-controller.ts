// Google publishes an image but no chart.
import { rule } from '../../crds/policy-rule.js';
import { objectsRelease, type Release } from '../addons/release.js';
import type { Cluster } from '../model/cluster.js';
import { mirrored } from '../image-mirror.js';
import { accountBinding, READ, roleOf } from '../rights/rbac.js';
import {
  configMap,
  type Container,
  type DaemonSet,
  type PodSpec,
  type RbacRole,
  type RoleBinding,
  type ServiceAccount,
} from '../upstream/kubernetes.js';
import { apiServerEnv, CLOUD_CONTROLLER, CONTROL_PLANE_ROLE, forMinor } from './cloud.js';

export interface GcpPlacement {
  readonly project: string;
  readonly network: string;
  readonly subnet?: string;
}

const IMAGE = 'registry.k8s.io/cloud-provider-gcp/cloud-controller-manager';
// Not every release of it is published as an image.
const VERSIONS = { 30: 'v30.0.0', 32: 'v32.2.5', 33: 'v33.1.1', 35: 'v35.0.0' };

const name = 'cloud-controller-manager';
const metadata = { name, namespace: 'kube-system' };
const CHANGE = ['patch', 'update'];

const binding = (kind: RbacRole['kind'], role: string): RoleBinding =>
  accountBinding(
    { name: role === name ? name : `${name}:${role}`, namespace: kind === 'Role' ? metadata.namespace : undefined },
    { kind, metadata: { name: role } },
    metadata,
  );

const RIGHTS: Record<string, ServiceAccount | RbacRole | RoleBinding> = {
  account: { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
  clusterRole: roleOf({ name }, [
    rule('', ['nodes'], ...READ, ...CHANGE, 'delete'),
    rule('', ['services'], ...READ, ...CHANGE),
    rule('', ['nodes/status', 'services/status'], ...CHANGE),
    rule('', ['events'], 'create', ...CHANGE),
  ]),
  role: roleOf(metadata, [
    // It keeps the ID that marks its load balancers in a ConfigMap.
    rule('', ['configmaps'], ...READ, 'create', 'update'),
    rule('coordination.k8s.io', ['leases'], ...READ, 'create', 'update'),
  ]),
  clusterRoleBinding: binding('ClusterRole', name),
  roleBinding: binding('Role', name),
  authDelegator: binding('ClusterRole', 'system:auth-delegator'),
  authReader: binding('Role', 'extension-apiserver-authentication-reader'),
};

function daemonSet(cluster: Cluster): DaemonSet {
  const labels = { 'app.kubernetes.io/name': name };
  const container: Container = {
    name,
    image: mirrored(`${IMAGE}:${forMinor(VERSIONS, cluster)}`, cluster.imageMirror),
    command: ['/cloud-controller-manager'],
    args: [
      '--cloud-provider=gce',
      '--cloud-config=/etc/gce/gce.conf',
      `--cluster-name=${cluster.metadata.name}`,
      // The controller manager gives Nodes their ranges, and Cilium tunnels between them.
      '--controllers=cloud-node-controller,cloud-node-lifecycle-controller,service-lb-controller',
      '--configure-cloud-routes=false',
      '--bind-address=127.0.0.1',
    ],
    env: apiServerEnv(cluster),
    resources: { requests: { cpu: '100m', memory: '64Mi' } },
    livenessProbe: {
      httpGet: { host: '127.0.0.1', port: 10258, path: '/healthz', scheme: 'HTTPS' },
      initialDelaySeconds: 60,
      timeoutSeconds: 15,
    },
    volumeMounts: [{ name: 'config', mountPath: '/etc/gce', readOnly: true }],
  };
  const pod: PodSpec = {
    serviceAccountName: name,
    priorityClassName: 'system-cluster-critical',
    hostNetwork: true,
    nodeSelector: { [CONTROL_PLANE_ROLE]: '' },
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: [{ name: 'config', configMap: { name } }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
}

export function gcpCloudController(cluster: Cluster, { project, network, subnet }: GcpPlacement): Release {
  const config = [
    '[global]',
    `project-id = ${project}`,
    `network-name = ${network}`,
    ...(subnet ? [`subnetwork-name = ${subnet}`] : []),
    // The provider tags every machine with its cluster's name. Load balancers' firewall rules aim at this tag.
    `node-tags = ${cluster.metadata.name}`,
    'multizone = true',
  ];
  const file = configMap(metadata, { 'gce.conf': `${config.join('\n')}\n` });
  return objectsRelease(CLOUD_CONTROLLER, { ...RIGHTS, config: file, controller: daemonSet(cluster) });
}
