import type { Cluster } from '../model/cluster.js';
import { ANYWHERE, isHosted, runsTalos, TALOS_API_PORT, uniqueName } from './cloud.js';
import type { Settings } from './provider.js';

interface SecurityRule {
  readonly name: string;
  readonly description: string;
  readonly priority: number;
  readonly direction: 'Inbound';
  readonly action: 'Allow';
  readonly protocol: 'Tcp';
  readonly source: string;
  readonly sourcePorts: '*';
  readonly destination: '*';
  readonly destinationPorts: string;
}

interface Subnet {
  readonly name: string;
  readonly role: 'node' | 'control-plane' | 'cluster';
  readonly id?: string;
  readonly securityGroup: { name: string; securityRules?: SecurityRule[] };
}

export interface AzureNetworkSpec {
  readonly vnet: { name: string; resourceGroup: string };
  /** The workers' comes first. */
  readonly subnets: readonly [Subnet, ...Subnet[]];
}

/** Both subnets of a virtual network that the Azure provider makes. */
export const SUBNETS_CIDR = '10.0.0.0/15';

export const resourceGroupOf = (settings: Settings<'azure'>, cluster: Cluster): string =>
  settings.resourceGroup ?? uniqueName(cluster);

const allow = (name: string, priority: number, port: number, source: string): SecurityRule => ({
  name,
  description: `Port ${port} from ${source}`,
  priority,
  direction: 'Inbound',
  action: 'Allow',
  protocol: 'Tcp',
  source,
  sourcePorts: '*',
  destination: '*',
  destinationPorts: String(port),
});

/** Azure allows all traffic inside a virtual network, so Cilium needs no rule. */
function controlPlaneRules({ talosAPISources = ANYWHERE }: Settings<'azure'>, cluster: Cluster): SecurityRule[] {
  const sources = runsTalos(cluster) ? talosAPISources : [];
  return [
    // Without a rule for this port, the provider opens it to the internet.
    allow('allow_ssh', 2200, 22, 'VirtualNetwork'),
    allow('allow_apiserver', 2201, 6443, '*'),
    ...sources.map((source, index) => allow(`allow_talos_${index}`, 2210 + index, TALOS_API_PORT, source)),
  ];
}

export function azureNetwork(settings: Settings<'azure'>, cluster: Cluster): AzureNetworkSpec {
  const { subscriptionID, vnetName, subnetName, securityGroupName } = settings;
  const resourceGroup = resourceGroupOf(settings, cluster);
  if (vnetName && subnetName && securityGroupName) {
    // A subnet with an ID gets no NAT gateway from the provider.
    const id = `/subscriptions/${subscriptionID}/resourceGroups/${resourceGroup}/providers/Microsoft.Network/virtualNetworks/${vnetName}/subnets/${subnetName}`;
    return {
      vnet: { name: vnetName, resourceGroup },
      subnets: [{ name: subnetName, role: 'cluster', id, securityGroup: { name: securityGroupName } }],
    };
  }
  const { name } = cluster.metadata;
  const workers: Subnet = { name: `${name}-node-subnet`, role: 'node', securityGroup: { name: `${name}-node-nsg` } };
  const controlPlane: Subnet = {
    name: `${name}-controlplane-subnet`,
    role: 'control-plane',
    securityGroup: { name: `${name}-controlplane-nsg`, securityRules: controlPlaneRules(settings, cluster) },
  };
  return {
    vnet: { name: `${name}-vnet`, resourceGroup },
    subnets: isHosted(cluster) ? [workers] : [workers, controlPlane],
  };
}
