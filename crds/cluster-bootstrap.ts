import * as z from 'zod';
import * as f from './fields.js';
import { integer, list, matching, object, oneOf, optional, required, section, text } from './fields.js';
import { defineKind, statusWith, type StateOf } from './kind.js';
import { failure, machineSize } from './machine-request.js';
import { jsonPatchOperation } from './patch.js';
import { providerType } from './provider-config.js';

/** Fields of the spec that no controller can change under running machines. The gate and the CRD both refuse to. */
export const FIXED_FIELDS = [
  'provider',
  'providerRef',
  'cluster.name',
  'cluster.topology',
  'cluster.controlPlaneEndpoint',
  'cluster.kubernetesVersion',
  'cluster.controlPlane',
  'network.podCIDR',
  'network.serviceCIDR',
  'network.virtualIP',
  'network.vipInterface',
  'network.publicAddresses',
  'network.controlPlaneTarget',
  'talos',
] as const;

/** These may change only while there is no worker. */
export const WORKER_SIZE_FIELDS = Object.keys(machineSize).map((field) => `cluster.workers.${field}`);

// A rule on the field itself would not see it added or removed.
const valueAt = (root: string, field: string): string => `${root}.?${field.replaceAll('.', '.?')}`;
function isUnchanged(field: string): string {
  const [is, was] = ['self', 'oldSelf'].map((root) => `${valueAt(root, field)}.hasValue()`);
  // The API server cannot estimate the cost of comparing two optional values.
  return `${is} == ${was} && (!${is} || self.${field} == oldSelf.${field})`;
}
const hasNoWorkers = (root: string): string => `${valueAt(root, 'cluster.workers.replicas')}.orValue(0) == 0`;

const RULES = [
  ...FIXED_FIELDS.map((field) => ({ rule: isUnchanged(field), message: `${field} is immutable` })),
  ...WORKER_SIZE_FIELDS.map((field) => ({
    rule: `${hasNoWorkers('oldSelf')} || (${isUnchanged(field)})`,
    message: `${field} is immutable while there are workers`,
  })),
  {
    rule: `${hasNoWorkers('oldSelf')} || !(${hasNoWorkers('self')})`,
    message: 'the last worker cannot be removed',
  },
  {
    rule: `self.cluster.?topology.orValue('ha') == 'ha' || ${hasNoWorkers('self')}`,
    message: 'a single-node cluster has no workers',
  },
];

const cluster = object({
  name: required(
    matching(
      /^[a-z]([-a-z0-9]{0,46}[a-z0-9])?$/,
      'use at most 48 lower-case letters, digits and hyphens, from a letter',
    ),
    "The cluster's name, which starts its machines' names.",
  ),
  topology: optional(oneOf('ha', 'single-node'), 'Default: ha.'),
  controlPlaneEndpoint: optional(
    f.host,
    "The API server's stable address, on port 6443. A single node can do without: it then uses its own.",
  ),
  kubernetesVersion: optional(f.version, 'The Kubernetes version that it starts with. Default: v1.34.3.'),
  controlPlane: section(
    'The control-plane machines. Default: three, or one for single-node, with 4 CPUs, 8192 MiB and 50 GiB.',
    { replicas: required(integer(1, 9), 'How many: an odd number.'), ...machineSize },
  ),
  workers: section('The workers. Default: none, and workloads run on the control plane.', {
    replicas: required(integer(0, 100), 'How many. The highest numbers go first.'),
    ...machineSize,
    image: optional(text, 'The image that new workers boot. Existing ones keep theirs. Default: talos.image.'),
  }),
});

const network = object({
  podCIDR: optional(f.cidr, 'Addresses of pods. Default: 10.244.0.0/16.'),
  serviceCIDR: optional(f.cidr, 'Addresses of Services. Default: 10.96.0.0/12.'),
  virtualIP: optional(
    f.flag,
    'Whether the machines announce the endpoint; if not, you supply a load balancer. Default: true for an IP address outside a cloud.',
  ),
  vipInterface: optional(
    matching(/^[A-Za-z0-9][\w.-]{0,14}$/, 'name an interface, such as eth0'),
    'The interface that announces it. Default: the physical one.',
  ),
  publicAddresses: optional(f.flag, 'Clouds only: gives each machine a public address too. Default: false.'),
  controlPlaneTarget: optional(
    text,
    "Clouds only: the load balancer's target group, backend pool or instance group, which control-plane machines join.",
  ),
  loadBalancerPool: optional(f.addressRange, 'Addresses for LoadBalancer Services.'),
});

const talos = object({
  version: optional(f.version, "The Talos version. Default: that of the provider's Talos image, else v1.12.6."),
  image: optional(
    text,
    'The image to boot, as the provider names it. Default: the one that it lists for that version.',
  ),
  schematic: optional(
    matching(/^[0-9a-f]{64}$/, "write the schematic's id, which is 64 hexadecimal digits"),
    "The Image Factory schematic of the machines' image, which chooses the installer.",
  ),
  installerImage: optional(
    matching(/^[a-z0-9][\w.:/@-]*$/, 'write an image, such as ghcr.io/siderolabs/installer:v1.12.6'),
    "The installer. Default: the schematic's, else Sidero Labs' own.",
  ),
  installDisk: optional(
    matching(/^\/dev\/\S+$/, 'write a device, such as /dev/sda'),
    "The disk to install to. Default: the provider's boot disk.",
  ),
  registryMirrors: optional(
    z.record(matching(/^(\*|[a-z0-9][-a-z0-9.:]*)$/, 'name a registry, such as ghcr.io'), f.httpUrl),
    'For each registry, the URL that machines pull its images from.',
  ),
  configPatches: optional(
    list(
      jsonPatchOperation.extend({
        role: optional(oneOf('control-plane', 'worker'), 'Only these machines. Default: all.'),
      }),
    ).max(100, 'use at most 100'),
    "A JSON patch of each machine's main configuration document. A value that is JSON text is read as JSON.",
  ),
});

const machine = object({
  name: required(text, 'The name of its MachineRequest and its Node.'),
  role: required(text, 'control-plane or worker.'),
  phase: required(
    oneOf('Provisioning', 'Booting', 'Configuring', 'Configured', 'Ready', 'Draining', 'Deleting', 'Failed'),
    'How far it has come.',
  ),
  ipAddress: optional(text, 'Its address.'),
  message: optional(text, 'What it waits for, or what went wrong.'),
});

const status = {
  phase: optional(
    oneOf(
      'Pending',
      'ProvisioningMachines',
      'ConfiguringTalos',
      'BootstrappingCluster',
      'InstallingAddons',
      'Ready',
      'Failed',
    ),
    'How far it has come.',
  ),
  controlPlaneEndpoint: optional(text, "The API server's URL."),
  machines: optional(list(machine), 'Each of its machines.'),
  ...failure,
};
export type BootstrapState = StateOf<typeof status>;
export type BootstrapPhase = NonNullable<BootstrapState['phase']>;
export type BootstrapMachine = z.output<typeof machine>;
export type MachineState = BootstrapMachine['phase'];

export const clusterBootstrap = defineKind({
  description: 'The management cluster, which runs Talos.',
  plural: 'clusterbootstraps',
  shortNames: ['cb'],
  scope: 'Platform',
  columns: { Cluster: '.spec.cluster.name', Provider: '.spec.provider', Phase: '.status.phase' },
  spec: object({
    provider: required(providerType, 'The infrastructure.'),
    providerRef: optional(f.objectRef, 'Its ProviderConfig. Default: the only one of that type.'),
    cluster: required(cluster, 'The cluster.'),
    network: optional(network, 'Its networks.'),
    talos: optional(talos, 'The operating system.'),
    paused: optional(f.flag, 'Stops work on it.'),
  }).meta({ 'x-kubernetes-validations': RULES }),
  status: statusWith(status),
});
