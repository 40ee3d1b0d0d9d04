// Azure virtual machines, through Cluster API's Azure provider.
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { SecretLocation } from '../../crds/providers/machines.js';
import { COMMUNITY_IMAGE, IMAGE_URN, takesPremiumDisks } from '../../crds/providers/azure.js';
import { toGibibytes } from '../../lib/units.js';
import { machineGroups } from '../model/cluster.js';
import { azureCloudController } from './azure-cloud-controller.js';
import { azureNetwork, resourceGroupOf, SUBNETS_CIDR, type AzureNetworkSpec } from './azure-network.js';
import type { WithSpec } from '../manifest.js';
import * as cloud from './cloud.js';
import type { Provider } from './provider.js';

export interface AzureClusterSpec {
  readonly location: string;
  readonly subscriptionID: string;
  readonly resourceGroup: string;
  readonly identityRef: { apiVersion: string; kind: typeof IDENTITY; name: string; namespace: string };
  readonly controlPlaneEnabled: boolean;
  readonly networkSpec: AzureNetworkSpec;
}

interface AzureIdentitySpec {
  readonly type: 'ServicePrincipal';
  readonly tenantID: string;
  readonly clientID: string;
  readonly clientSecret: SecretLocation;
  readonly allowedNamespaces: cloud.AllowedNamespaces;
}

type AzureImage =
  | { readonly id: string }
  | { readonly marketplace: { publisher?: string; offer?: string; sku?: string; version?: string } }
  | { readonly computeGallery: { gallery?: string; name?: string; version?: string } };

export interface AzureMachineSpec {
  readonly vmSize?: string;
  readonly image: AzureImage;
  readonly osDisk: {
    osType: 'Linux';
    diskSizeGB: number;
    managedDisk: { storageAccountType: 'Premium_LRS' | 'StandardSSD_LRS' };
  };
  readonly identity?: 'UserAssigned';
  readonly userAssignedIdentities?: [{ providerID: string }];
  readonly allocatePublicIP?: true;
  readonly disableExtensionOperations?: true;
}

const API_VERSION = 'infrastructure.cluster.x-k8s.io/v1beta1';
const IDENTITY = 'AzureClusterIdentity';
const LARGEST_DISK_GIB = 2048;

const IMAGE = {
  pattern: new RegExp(`${IMAGE_URN.source}|${COMMUNITY_IMAGE.source}|^/subscriptions/\\S+/images/\\S+$`, 'i'),
  help: "write publisher:offer:sku:version, an image's resource ID, or /CommunityGalleries/G/Images/I/Versions/V",
};

function imageOf(image: string): AzureImage {
  const [isUrn, publisher, offer, sku, release] = IMAGE_URN.exec(image) ?? [];
  if (isUrn) return { marketplace: { publisher, offer, sku, version: release } };
  const [isCommunity, gallery, name, version] = COMMUNITY_IMAGE.exec(image) ?? [];
  return isCommunity ? { computeGallery: { gallery, name, version } } : { id: image };
}

export const azure: Provider<'azure', AzureClusterSpec, AzureMachineSpec> = (settings, config, secret) => {
  const { location, subscriptionID, tenantID, clientID, machineIdentity, resourceGroup, vnetName } = settings;
  const identity = { name: config.metadata.name, namespace: config.metadata.namespace ?? SYSTEM_NAMESPACE };

  return {
    apiVersion: API_VERSION,
    kindPrefix: 'Azure',
    ...cloud.SERVICES,
    talosNode: { hasAnonymousProbe: true },
    credentials: { reservedNames: /-azure-json$/ },
    immutableSettings: ['subscriptionID', 'location', 'resourceGroup', 'vnetName', 'subnetName', 'securityGroupName'],

    sharedObjects: (): WithSpec<typeof IDENTITY, AzureIdentitySpec>[] => [
      {
        apiVersion: API_VERSION,
        kind: IDENTITY,
        metadata: identity,
        spec: {
          type: 'ServicePrincipal',
          tenantID,
          clientID,
          clientSecret: secret,
          allowedNamespaces: cloud.allowedNamespaces(config),
        },
      },
    ],

    cluster: (cluster): AzureClusterSpec => ({
      location,
      subscriptionID,
      resourceGroup: resourceGroupOf(settings, cluster),
      identityRef: { apiVersion: API_VERSION, kind: IDENTITY, ...identity },
      controlPlaneEnabled: !cloud.isHosted(cluster),
      networkSpec: azureNetwork(settings, cluster),
    }),

    machine: (cluster, group): AzureMachineSpec => ({
      vmSize: group.instanceType,
      image: imageOf(group.image),
      osDisk: {
        osType: 'Linux',
        diskSizeGB: toGibibytes(group.disk),
        managedDisk: { storageAccountType: takesPremiumDisks(group.instanceType) ? 'Premium_LRS' : 'StandardSSD_LRS' },
      },
      identity: machineIdentity ? 'UserAssigned' : undefined,
      userAssignedIdentities: machineIdentity ? [{ providerID: `azure://${machineIdentity}` }] : undefined,
      allocatePublicIP: (!vnetName && cloud.isDialledDirectly(cluster, group)) || undefined,
      // Talos has no agent to run extensions.
      disableExtensionOperations: cloud.runsTalos(cluster) || undefined,
    }),

    kubeadmNode: (_cluster, { role }, machineTemplateName) => ({
      nodeName: '{{ ds.meta_data["local_hostname"] }}',
      files: [
        {
          path: '/etc/kubernetes/azure.json',
          permissions: '0644',
          // The provider writes this Secret for each machine template.
          contentFrom: {
            secret: {
              name: `${machineTemplateName}-azure-json`,
              key: role === 'worker' ? 'worker-node-azure.json' : 'control-plane-azure.json',
            },
          },
        },
      ],
    }),

    releases: (cluster) => azureCloudController(settings, cluster),

    claims({ metadata }) {
      if (!resourceGroup) return [];
      const where = `resource group ${resourceGroup.toLowerCase()} of subscription ${subscriptionID.toLowerCase()}`;
      return [`the name ${metadata.name} in ${where}`];
    },

    *configProblems() {
      yield* cloud.cloudConfigProblems(config, IMAGE);
      yield* cloud.missingCompanions(config, settings, {
        vnetName: ['resourceGroup', 'subnetName', 'securityGroupName'],
        subnetName: ['vnetName'],
        securityGroupName: ['vnetName'],
      });
      if (!machineIdentity) {
        yield {
          severity: 'warning',
          path: ['spec', 'azure'],
          message:
            "without machineIdentity, the service principal's secret is copied to machines, where teams can read it",
          help: 'create a user-assigned managed identity, and set machineIdentity to its resource ID',
        };
      }
      if (vnetName && settings.talosAPISources) {
        yield {
          path: ['spec', 'azure', 'talosAPISources'],
          message: 'talosAPISources has no effect on an existing network',
          help: `remove it, and open port ${cloud.TALOS_API_PORT} in the subnet's security group`,
        };
      }
    },

    *clusterProblems(cluster) {
      yield* cloud.cloudClusterProblems(cluster, {
        image: IMAGE,
        instanceType: { pattern: /^Standard_[-\w]+$/, help: 'write a size such as Standard_D4s_v5' },
        failureDomain: { pattern: /^[1-9]$/, help: 'write the number of an availability zone in quotes, such as "1"' },
        machineNetwork: vnetName ? undefined : SUBNETS_CIDR,
      });
      if (cluster.metadata.name.length < 2) {
        yield {
          path: ['metadata', 'name'],
          message: 'azure refuses a name of one character',
          help: 'use a longer one',
        };
      }
      if (cloud.runsTalos(cluster) && !machineIdentity) {
        yield {
          path: ['spec', 'bootstrap'],
          message: 'the cloud controller of a Talos cluster on azure needs a managed identity',
          help: `set spec.azure.machineIdentity in ProviderConfig ${cluster.provider.metadata.name}, or use kubeadm`,
        };
      }
      for (const { group, path } of machineGroups(cluster)) {
        if (toGibibytes(group.disk) <= LARGEST_DISK_GIB) continue;
        const message = `${group.disk} is too large for a root disk on azure`;
        yield { path: [...path, 'disk'], message, help: `use at most ${LARGEST_DISK_GIB}Gi` };
      }
    },
  };
};
