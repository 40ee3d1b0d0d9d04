import * as z from 'zod';
import { controlPlaneResources, controlPlaneType, exposure } from './control-plane.js';
import * as f from './fields.js';
import {
  immutable,
  integer,
  list,
  object,
  oneOf,
  optional,
  required,
  requiredSection,
  section,
  sections,
  text,
} from './fields.js';
import { imported } from './imported.js';
import { keptTemplates } from './kept-templates.js';
import { defineKind, statusWith, type StateOf } from './kind.js';
import { patch } from './patch.js';

const machine = {
  cpu: optional(integer(1, 1024), 'Virtual CPUs of each machine. Default: 4.'),
  memory: optional(f.size, 'Memory of each machine. Default: 8Gi.'),
  disk: optional(f.size, 'Root disk of each machine. Default: 50Gi.'),
  instanceType: optional(text, 'Where machines come in named sizes. Default: the smallest that fits cpu and memory.'),
  image: optional(text, "The image that machines boot from. Default: the provider's image for the cluster's version."),
};

/** The fields that say what one machine is, in a pool or a standalone control plane. */
export const MACHINE_FIELDS = Object.keys(machine) as (keyof typeof machine)[];
export type MachineShape = Pick<MachinePool, keyof typeof machine>;

export const machineShapeOf = <T extends MachineShape>(source: T): Pick<T, keyof MachineShape> =>
  Object.fromEntries(MACHINE_FIELDS.map((field) => [field, source[field]]));

export const machinePool = object({
  name: required(f.dnsLabel, 'Its name. Changing it removes the pool and makes another.'),
  replicas: optional(integer(0, 5000), 'Machines to keep running. Default: 1, unless the pool autoscales.'),
  autoscaling: section('Leaves the number of machines to the cluster autoscaler.', {
    min: required(integer(0, 5000), 'The fewest machines.'),
    max: required(integer(1, 5000), 'The most machines.'),
  }),
  ...machine,
  labels: optional(f.labels, 'Labels of its Nodes.'),
  taints: sections('Taints of its Nodes.', {
    key: required(f.labelKey, 'The key.'),
    value: optional(f.labelValue, 'The value.'),
    effect: required(oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute'), 'What it does to other pods.'),
  }),
  failureDomain: optional(text, "The provider's zone to place its machines in."),
  rollout: section('How its machines are replaced.', {
    strategy: optional(
      f.oneOf('RollingUpdate'),
      'Always RollingUpdate. OnDelete is not offered, because the old template leaves Git with the change.',
    ),
    maxSurge: optional(f.countOrPercent, 'Extra machines while replacing. Default: 1.'),
    maxUnavailable: optional(f.countOrPercent, 'Machines that may be missing while replacing. Default: 0.'),
    drainTimeout: optional(f.duration, 'How long a Node may take to drain. Default: no limit with Longhorn, else 10m.'),
  }),
});
export type MachinePool = z.output<typeof machinePool>;

const controlPlane = object({
  type: optional(
    immutable(controlPlaneType),
    'hosted runs as pods in the management cluster, standalone on machines of its own. Default: hosted.',
  ),
  version: optional(f.version, "The cluster's Kubernetes version. Default: the team's, then the platform's."),
  replicas: optional(integer(1, 9), 'Copies of the control plane. Default: 2 hosted, 3 standalone.'),
  address: optional(
    immutable(f.address),
    "The API server's fixed address: of its Service when hosted, announced by its machines when standalone.",
  ),
  certSANs: optional(list(f.host), "More names for the API server's certificate."),
  certificatesIssuedAfter: optional(
    f.timestamp,
    'Its certificates are renewed if they are older than this. `butlerctl cluster certs rotate` sets it.',
  ),
  dataStoreRef: optional(f.nameRef, 'Hosted only: the Steward DataStore that holds its data. Default: default.'),
  exposure: optional(exposure, "Hosted only: how the API server is reached. Default: the platform's."),
  resources: optional(controlPlaneResources, "Hosted only: CPU and memory of its pods. Default: the platform's."),
  ...machine,
  cpu: machine.cpu.describe('Standalone only: virtual CPUs of each machine. Default: 2.'),
  memory: machine.memory.describe('Standalone only: memory of each machine. Default: 4Gi.'),
});

const platformAddon = {
  enabled: optional(f.flag, 'Only a platform admin may switch it off. Default: true where the provider needs it.'),
  version: optional(f.chartVersion, "The chart's version. Default: the catalog's."),
  values: optional(f.freeform, "Helm values, merged over the catalog's."),
};
const providedBy = <const T extends string>(
  provider: T,
): z.ZodObject<typeof platformAddon & { provider: z.ZodOptional<z.ZodType<T>> }, z.core.$strict> =>
  object({ provider: optional(oneOf(provider), `Always ${provider}.`), ...platformAddon });

const gitops = object({
  provider: optional(oneOf('fluxcd'), 'Always fluxcd.'),
  version: platformAddon.version,
  values: platformAddon.values,
  repository: requiredSection("The team's applications.", {
    url: required(
      f.matching(
        /^(https?:\/\/[^\s@/]+|ssh:\/\/[^\s:/]+(:\d+)?)\/\S+$/,
        'write an https:// or ssh:// URL with no password',
      ),
      'The clone URL.',
    ),
    branch: optional(text, 'The branch to follow. Default: main.'),
    path: optional(text, 'The folder to apply. Default: the root.'),
    secretRef: optional(f.nameRef, "A Secret in the cluster's namespace with Flux's Git credentials."),
  }),
});

const addons = object({
  cni: optional(providedBy('cilium'), 'The pod network.'),
  loadBalancer: optional(providedBy('metallb'), 'Addresses for LoadBalancer Services, on premises.'),
  certManager: optional(providedBy('cert-manager'), 'Certificates.'),
  storage: optional(providedBy('longhorn'), 'Persistent volumes.'),
  ingress: optional(providedBy('traefik'), 'The ingress controller.'),
  gitops: optional(gitops, "Installs Flux in the cluster, to deploy the team's own repository."),
});
export type ClusterAddons = z.output<typeof addons>;

export const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const;

const maintenanceWindow = object({
  days: optional(
    list(oneOf(...WEEKDAYS)).min(1, 'list a day, or remove it'),
    'The days on which it opens. Default: all.',
  ),
  start: required(f.matching(/^([01]\d|2[0-3]):[0-5]\d$/, 'quote a time of day, as in "02:00"'), 'When it opens.'),
  duration: required(f.duration, 'How long it stays open.'),
  timeZone: optional(text, 'Such as Europe/Berlin. Default: UTC.'),
});
export type MaintenanceWindow = z.output<typeof maintenanceWindow>;

const revision = f.matching(/^r[0-9a-f]{9}$/, 'write a revision as `butlerctl profile list` shows it');

const spec = object({
  profile: section('The ClusterProfile that gives it every field which it does not write itself.', {
    name: required(
      f.matching(/^([-a-z0-9]+\/)?[-a-z0-9]+$/, "write NAME for a profile of the platform, or TEAM/NAME for a team's"),
      "NAME for a profile of the platform, or TEAM/NAME for one of its own team's.",
    ),
    revision: optional(revision, 'The revision of the profile that it has. Commands write it, and a rollout moves it.'),
    defaults: optional(revision, 'The defaults that it has pinned where the profile says nothing. Commands write it.'),
    without: optional(list(text), "The profile's fields and pools that it does without, such as machinePools.gpu."),
  }),
  providerConfigRef: optional(
    f.objectRef,
    "Where its machines run. Default: the team's, the platform's, or the only one.",
  ),
  teamRef: optional(f.nameRef, 'The team that owns it, which is also its namespace unless it is imported.'),
  state: optional(
    oneOf('Active', 'Deleted', 'Released'),
    'Deleted destroys the cluster, and is final. Released leaves it running without Butler. Default: Active.',
  ),
  deletionProtection: optional(f.flag, 'Refuses deletion until an earlier pull request has lifted it.'),
  expiresAt: optional(f.timestamp, 'After this time, `butleradm sweep` proposes deleting it.'),
  paused: optional(
    f.flag,
    'Nothing changes or repairs its machines, control plane or addons. Changes of access still take effect.',
  ),
  restarts: optional(
    z.record(f.dnsLabel, f.timestamp),
    'By pool: its machines are replaced if they are older than this. `butlerctl cluster restart` sets it.',
  ),
  replacements: optional(
    z.record(
      f.dnsName,
      object({
        pool: required(f.dnsLabel, 'Its pool, or control-plane.'),
        createdBefore: required(f.timestamp, 'A Machine of this name from a later time is left alone.'),
      }),
    ),
    'By name: the Machines to drain and replace. `butlerctl cluster machine replace` sets it.',
  ),
  maintenanceWindow: optional(
    maintenanceWindow,
    'When a disruptive wave of a rollout may merge. Default: at any time.',
  ),
  bootstrap: optional(immutable(oneOf('kubeadm', 'talos')), 'What turns machines into Nodes. Default: kubeadm.'),
  talos: section('For Talos machines.', {
    version: optional(f.version, "Selects Talos's configuration format; the image decides what runs."),
    installDisk: optional(text, "The disk to install to. Default: the provider's first."),
    installerImage: optional(text, 'The installer, where it must carry extensions.'),
  }),
  controlPlane: optional(controlPlane, 'The control plane.'),
  machinePools: optional(list(machinePool), 'The workers. Default: one pool, named default.'),
  networking: section('Its networks.', {
    podCIDR: optional(immutable(f.cidr), 'Addresses of pods. Default: 10.244.0.0/16.'),
    serviceCIDR: optional(immutable(f.cidr), 'Addresses of Services. Default: 10.96.0.0/12.'),
    loadBalancerPool: optional(f.addressRange, 'Addresses for LoadBalancer Services, on premises.'),
    lbPoolSize: optional(integer(1, 4096), 'How many addresses a command takes from a NetworkPool for that range.'),
    nodeAddresses: optional(f.addressRange, 'Addresses for machines, where the provider has no DHCP.'),
    extraNodeAddresses: optional(
      list(f.addressRange),
      'More ranges for machines. Commands add one when the cluster grows and nodeAddresses cannot.',
    ),
  }),
  addons: optional(addons, 'The platform addons, which every cluster gets.'),
  minAddonVersions: optional(
    f.chartVersions,
    'By addon: the version that a rollout has raised it to. It installs nothing, and gives way to a later version.',
  ),
  timeServers: optional(list(f.host), "NTP servers of its machines. Default: the provider's, then the platform's."),
  sshAuthorizedKey: optional(
    text,
    "An SSH public key for the user `butler` on kubeadm machines. Default: the platform's.",
  ),
  patches: optional(list(patch), "For platform admins only: edits to its Cluster API objects, after the provider's."),
  templates: optional(
    keptTemplates,
    "By pool, or control-plane: templates that are rendered as they are, in place of Butler's own. `butleradm upgrade` and `butlerctl cluster import` write them.",
  ),
  imported: optional(
    imported,
    'For platform admins only: the objects of a cluster that Butler did not make. `butlerctl cluster import` writes them.',
  ),
});
export type TenantClusterSpec = z.output<typeof spec>;

export const CLUSTER_PHASES = [
  'Pending',
  'Creating',
  'Provisioning',
  'Installing',
  'Running',
  'Updating',
  'Deleting',
  'Failed',
] as const;
export type ClusterPhase = (typeof CLUSTER_PHASES)[number];

const status = {
  phase: optional(oneOf(...CLUSTER_PHASES), 'Where it is in its life.'),
  reason: optional(text, 'Why it is in that phase, in one word. The Ready condition says more.'),
  controlPlaneEndpoint: optional(text, "The API server's URL."),
  certificateAuthority: optional(text, "The PEM certificate of the API server's CA, for those who can read no Secret."),
  kubernetesVersion: optional(text, 'The version that its control plane runs.'),
  workerNodesReady: optional(integer(0), 'Workers that are ready.'),
  workerNodesDesired: optional(integer(0), 'Workers that are wanted.'),
};
export type TenantClusterState = StateOf<typeof status>;

export const tenantCluster = defineKind({
  description: 'A Kubernetes cluster for workloads.',
  plural: 'tenantclusters',
  shortNames: ['tc'],
  scope: 'Team',
  columns: {
    Phase: '.status.phase',
    Reason: '.status.reason',
    Version: '.spec.controlPlane.version',
    Provider: '.spec.providerConfigRef.name',
    Ready: '.status.workerNodesReady',
    Desired: '.status.workerNodesDesired',
    Endpoint: '.status.controlPlaneEndpoint',
  },
  spec: f.withRule(
    spec,
    "!has(oldSelf.state) || oldSelf.state != 'Deleted' || (has(self.state) && self.state == 'Deleted')",
    'state Deleted is final',
  ),
  status: statusWith(status),
});
