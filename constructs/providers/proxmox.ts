// Proxmox VE, through Cluster API's Proxmox provider (CAPMOX).
import { templateSource, type TemplateSource } from '../../crds/providers/proxmox.js';
import { formatRange, toGibibytes, toMebibytes } from '../../lib/units.js';
import { nodeRangesOf } from '../model/node-addresses.js';
import { ownCredentials, trustProblems, virtualEndpoint, type Endpoint } from './hypervisor.js';
import type { Provider } from './provider.js';
import { clusterProblems, settingsProblems } from './proxmox-rules.js';

export interface ProxmoxClusterSpec {
  readonly controlPlaneEndpoint?: Endpoint;
  readonly externalManagedControlPlane: boolean;
  readonly credentialsRef: { name: string };
  readonly allowedNodes: readonly string[];
  readonly schedulerHints?: { memoryAdjustment: number };
  readonly dnsServers?: readonly string[];
  readonly ipv4Config?: { addresses: string[]; prefix: number; gateway?: string };
}

export type ProxmoxMachineSpec = Partial<TemplateSource> & {
  readonly full: true;
  readonly storage: string;
  readonly pool?: string;
  readonly vmIDRange?: { start: number; end: number };
  readonly numSockets: 1;
  readonly numCores: number;
  readonly memoryMiB: number;
  readonly disks: { bootVolume: { disk: string; sizeGb: number } };
  readonly network: {
    networkDevices: [{ name: 'net0'; model: 'virtio'; bridge: string; vlan?: number; defaultIPv4: true }];
  };
  readonly checks: { skipQemuGuestAgent: true; skipCloudInitStatus: true };
  readonly metadataSettings: { providerIDInjection: true };
};

export const proxmox: Provider<'proxmox', ProxmoxClusterSpec, ProxmoxMachineSpec> = (settings, config) => {
  const { bootDisk = 'scsi0', bridge = 'vmbr0', vlan, memoryPercent } = settings;
  const { subnet, gateway, dnsServers } = config.spec.network ?? {};

  return {
    apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha2',
    kindPrefix: 'Proxmox',
    needsNodeAddresses: true,
    talosNode: { needsTalosCloudController: true },
    credentials: {
      derive: () => ({
        // CAPMOX appends the API's path itself.
        url: settings.endpoint.replace(/(\/api2\/json)?\/*$/, ''),
        // Without this entry it checks no certificate.
        insecure: String(settings.insecure ?? false),
        ...(settings.caBundle && { root_ca: settings.caBundle }),
      }),
      copiesFor: (cluster) => [ownCredentials(cluster)],
      reservedNames: /-proxmox-credentials$/,
    },
    immutableSettings: [],

    cluster(cluster): ProxmoxClusterSpec {
      const { nodeAddresses } = cluster.spec.networking;
      return {
        controlPlaneEndpoint: virtualEndpoint(cluster),
        externalManagedControlPlane: cluster.spec.controlPlane.type === 'hosted',
        credentialsRef: { name: ownCredentials(cluster).name },
        // Here and not in the machine template, so that adding a node replaces nothing.
        allowedNodes: settings.nodes,
        schedulerHints: memoryPercent ? { memoryAdjustment: memoryPercent } : undefined,
        dnsServers,
        ipv4Config: nodeAddresses && {
          addresses: nodeRangesOf(cluster).map(formatRange),
          prefix: Number(subnet?.split('/')[1] ?? 0),
          gateway,
        },
      };
    },

    machine: (_cluster, group): ProxmoxMachineSpec => ({
      ...templateSource(group.image, settings),
      // A linked clone cannot choose its storage, and would keep its template from being deleted.
      full: true,
      storage: settings.storage,
      pool: settings.pool,
      vmIDRange: settings.vmidRange,
      numSockets: 1,
      numCores: group.cpu,
      memoryMiB: toMebibytes(group.memory),
      disks: { bootVolume: { disk: bootDisk, sizeGb: toGibibytes(group.disk) } },
      network: { networkDevices: [{ name: 'net0', model: 'virtio', bridge, vlan, defaultIPv4: true }] },
      // They need a guest agent that runs commands, which few images have. The health check finds a failed boot.
      checks: { skipQemuGuestAgent: true, skipCloudInitStatus: true },
      metadataSettings: { providerIDInjection: true },
    }),

    kubeadmNode: () => ({ kubeletArgs: { 'provider-id': 'proxmox://{{ ds.meta_data.instance_id }}' } }),
    configProblems: () => [...settingsProblems(settings, config), ...trustProblems(config, settings)],
    clusterProblems: (cluster) => clusterProblems(settings, cluster),
  };
};
