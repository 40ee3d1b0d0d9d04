import { minorOf } from '../../lib/units.js';
import { objectsRelease, type Release } from '../addons/release.js';
import type { Cluster } from '../model/cluster.js';
import { routeEnv } from '../model/exposure.js';
import { mirrored } from '../image-mirror.js';
import type { PodPatch, Secret, Toleration } from '../upstream/kubernetes.js';
import { azureNetwork } from './azure-network.js';
import * as cloud from './cloud.js';
import type { Settings } from './provider.js';

const CHARTS = 'https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo';
const VERSIONS = {
  30: 'v1.30.15',
  31: 'v1.31.12',
  32: 'v1.32.17',
  33: 'v1.33.12',
  34: 'v1.34.9',
  35: 'v1.35.4',
  36: 'v1.36.0',
};
const CONFIG_SECRET = 'azure-cloud-provider';

function tolerations(cluster: Cluster): Toleration[] {
  const ofPools = cloud.isHosted(cluster) ? cluster.spec.machinePools.flatMap(({ taints = [] }) => taints) : [];
  return cloud.tolerating(ofPools.map(({ key }) => key).sort());
}

/** What kubeadm machines have in azure.json. It names the machines' identity, and so holds nothing secret. */
function configRelease(settings: Settings<'azure'>, cluster: Cluster): Release {
  const { vnet, subnets } = azureNetwork(settings, cluster);
  const [workers] = subnets;
  const config = {
    cloud: 'AzurePublicCloud',
    tenantId: settings.tenantID,
    subscriptionId: settings.subscriptionID,
    location: settings.location,
    resourceGroup: vnet.resourceGroup,
    vnetName: vnet.name,
    subnetName: workers.name,
    securityGroupName: workers.securityGroup.name,
    vmType: 'standard',
    loadBalancerSku: 'Standard',
    useInstanceMetadata: true,
    useManagedIdentityExtension: true,
    userAssignedIdentityID: settings.machineIdentity,
  };
  const metadata = { name: CONFIG_SECRET, namespace: 'kube-system' };
  const stringData = { 'cloud-config': JSON.stringify(config) };
  const secret: Secret = { apiVersion: 'v1', kind: 'Secret', metadata, stringData };
  return objectsRelease('cloud-config', { config: secret });
}

/** The chart has no value for a container's environment. */
function environmentPatches(cluster: Cluster): PodPatch[] {
  const env = routeEnv(cluster);
  const patch = (kind: PodPatch['kind'], name: string): PodPatch => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: 'kube-system' },
    spec: { template: { spec: { containers: [{ name, env }] } } },
  });
  return env ? [patch('Deployment', 'cloud-controller-manager'), patch('DaemonSet', 'cloud-node-manager')] : [];
}

export function azureCloudController(settings: Settings<'azure'>, cluster: Cluster): Release[] {
  const config = cloud.runsTalos(cluster) ? [configRelease(settings, cluster)] : [];
  // The chart would pick these from the live version, but an upgrade of Kubernetes does not make Flux render it again.
  const folder = minorOf(cluster.spec.controlPlane.version) < 32 ? 'oss' : 'oss/v2';
  const image = {
    imageRepository: mirrored(`mcr.microsoft.com/${folder}/kubernetes`, cluster.imageMirror),
    imageTag: cloud.forMinor(VERSIONS, cluster),
  };
  const controller: Release = {
    ...cloud.controllerChart(CHARTS, 'cloud-provider-azure', '1.36.0'),
    patches: environmentPatches(cluster),
    dependsOn: config.map(({ name }) => name),
    values: {
      infra: { clusterName: cluster.metadata.name },
      cloudControllerManager: {
        ...image,
        ...(config.length > 0 && {
          cloudConfig: '',
          cloudConfigSecretName: CONFIG_SECRET,
          enableDynamicReloading: 'true',
        }),
        clusterCIDR: cluster.spec.networking.podCIDR,
        // The controller manager gives Nodes their ranges, and Cilium tunnels between them.
        allocateNodeCidrs: 'false',
        configureCloudRoutes: 'false',
        nodeSelector: cloud.cloudControllerNodes(cluster),
        tolerations: tolerations(cluster),
        // Two cannot share a Node's port.
        updateStrategy: { type: 'Recreate' },
      },
      cloudNodeManager: image,
    },
  };
  return [...config, controller];
}
