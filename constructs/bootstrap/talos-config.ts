// What we add to the configuration that Talos's bootstrap provider generates. Any change here replaces machines.
import { mergeValues, unlessEmpty, type Mapping } from '../../lib/data.js';
import type { Image } from '../../crds/provider-config.js';
import { talosMirrorsAt, talosRegistries } from '../../crds/registry-mirror.js';
import type { Cluster, MachineGroup } from '../model/cluster.js';
import { kubeletLabels } from '../model/node-labels.js';
import { infrastructureOf } from '../providers/index.js';
import type { TalosNodeSetup } from '../providers/provider.js';
import { patchesNeedAuthenticationFile, TALOS_TRUST, TALOS_TRUST_FILE } from '../rights/authentication.js';
import { toYaml } from '../../lib/yaml.js';

export interface TalosConfigSpec {
  readonly generateType: 'controlplane' | 'worker';
  readonly talosVersion?: string;
  readonly hostname?: { readonly source: 'InfrastructureName' };
  readonly strategicPatches: string[];
}

const LONGHORN_DATA = '/var/lib/longhorn';

export const listedImage = ({ provider }: Cluster, group: MachineGroup): Image | undefined =>
  provider.spec.images?.find(({ name }) => name === group.image);

/** It has no default, since a new default would replace machines. */
export const talosVersionOf = (cluster: Cluster, group: MachineGroup): string | undefined =>
  cluster.spec.talos?.version ?? listedImage(cluster, group)?.talosVersion;

export const talosNodeOf = ({ provider }: Cluster): TalosNodeSetup => infrastructureOf(provider).talosNode ?? {};

function everyMachine(cluster: Cluster): Mapping {
  const { imageMirror } = cluster;
  const { talos, timeServers, networking } = cluster.spec;
  const { installDisk, hasCloudController } = infrastructureOf(cluster.provider);
  const { keepsHostName, needsTalosCloudController } = talosNodeOf(cluster);
  return {
    machine: {
      install: { disk: talos?.installDisk ?? installDisk, image: talos?.installerImage },
      time: unlessEmpty({ servers: unlessEmpty(timeServers) }),
      kubelet: keepsHostName ? { registerWithFQDN: true } : undefined,
      registries: imageMirror && talosRegistries(talosMirrorsAt(imageMirror)),
    },
    cluster: {
      network: { podSubnets: [networking.podCIDR], serviceSubnets: [networking.serviceCIDR] },
      externalCloudProvider: hasCloudController || needsTalosCloudController ? { enabled: true } : undefined,
      // Its service is on the internet.
      discovery: imageMirror && { enabled: false },
    },
  };
}

function controlPlaneMachine(cluster: Cluster): Mapping {
  const { controlPlane, addons } = cluster.spec;
  const { address, certSANs } = controlPlane;
  // Naming an interface turns its default DHCP off.
  const dhcp = !infrastructureOf(cluster.provider).needsNodeAddresses;
  const readsTalosApi = { enabled: true, allowedRoles: ['os:reader'], allowedKubernetesNamespaces: ['kube-system'] };
  const needsFile = patchesNeedAuthenticationFile(cluster);
  const apiServer = mergeValues(
    { certSANs: unlessEmpty(certSANs), ...(needsFile && TALOS_TRUST) },
    // As under kubeadm: RBAC lets such calls read the health and version, and nothing else.
    talosNodeOf(cluster).hasAnonymousProbe ? { extraArgs: { 'anonymous-auth': 'true' } } : {},
  );
  return {
    machine: {
      network: address && { interfaces: [{ deviceSelector: { physical: true }, dhcp, vip: { ip: address } }] },
      features: talosNodeOf(cluster).needsTalosCloudController && { kubernetesTalosAPIAccess: readsTalosApi },
      files: needsFile ? [TALOS_TRUST_FILE] : undefined,
    },
    cluster: {
      network: { cni: { name: 'none' } },
      // Cilium does its job. Another CNI may well rely on it.
      proxy: { disabled: addons?.cni?.enabled !== false },
      apiServer: unlessEmpty(apiServer),
    },
  };
}

const workerMachine = (group: MachineGroup): Mapping => ({
  machine: {
    nodeLabels: unlessEmpty(kubeletLabels(group)),
    kubelet: {
      // A worker may taint itself only while it registers, so machine.nodeTaints would be refused.
      extraConfig: unlessEmpty({ registerWithTaints: unlessEmpty(group.taints) }),
      // Even where Longhorn is off, so that turning it on replaces no machine.
      extraMounts: [
        { source: LONGHORN_DATA, destination: LONGHORN_DATA, type: 'bind', options: ['bind', 'rshared', 'rw'] },
      ],
    },
  },
});

export function talosConfig(cluster: Cluster, group: MachineGroup): TalosConfigSpec {
  const isWorker = group.role === 'worker';
  const patch = mergeValues(everyMachine(cluster), isWorker ? workerMachine(group) : controlPlaneMachine(cluster));
  return {
    generateType: isWorker ? 'worker' : 'controlplane',
    talosVersion: talosVersionOf(cluster, group),
    hostname: talosNodeOf(cluster).keepsHostName ? undefined : { source: 'InfrastructureName' },
    // Not configPatches: JSON patches fail on the several documents that Talos 1.12 generates.
    strategicPatches: [toYaml(patch)],
  };
}
