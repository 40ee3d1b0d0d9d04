import * as z from 'zod';
import * as f from './fields.js';
import { integer, list, object, oneOf, optional, required, section, text } from './fields.js';
import { defineKind } from './kind.js';
import { patch } from './patch.js';
import { aws } from './providers/aws.js';
import { azure } from './providers/azure.js';
import { gcp } from './providers/gcp.js';
import { harvester } from './providers/harvester.js';
import { nutanix } from './providers/nutanix.js';
import type { ProviderTraits } from './providers/provider.js';
import { proxmox } from './providers/proxmox.js';

const providers = { harvester, nutanix, proxmox, aws, azure, gcp };

export type ProviderType = keyof typeof providers;
export const PROVIDER_TYPES = Object.keys(providers) as ProviderType[];
export const providerType = oneOf(...PROVIDER_TYPES);

/** Without an argument, those of any provider. */
export type Settings<T extends ProviderType = ProviderType> = z.output<(typeof providers)[T]['settings']>;

/** Its functions take the settings of that same type. */
export const traitsOf = (type: ProviderType): ProviderTraits<Settings> => providers[type];

const settings = Object.fromEntries(
  PROVIDER_TYPES.map((type) => [type, optional(providers[type].settings, `For type ${type}.`)]),
) as { [T in ProviderType]: z.ZodOptional<(typeof providers)[T]['settings']> };

const image = object({
  name: required(text, 'The image, as the provider names it.'),
  kubernetesVersion: optional(f.version, 'The version of kubeadm and kubelet that it holds. Default: it suits any.'),
  talosVersion: optional(f.version, 'Marks a Talos image, and gives its version.'),
  storageClassName: optional(text, "Harvester only: the image's StorageClass. Default: butler-provider looks it up."),
  withdrawn: optional(
    f.flag,
    'No cluster gets it any more. Those that have it are reported, and an upgrade replaces it.',
  ),
});
export type Image = z.output<typeof image>;

const instanceType = object({
  name: required(f.matching(/^[\w.-]{1,100}$/, 'write its name, such as m7i.48xlarge'), 'As the cloud names it.'),
  cpu: required(integer(1, 1024), 'Its virtual CPUs.'),
  memory: required(f.size, 'Its memory.'),
});

const network = object({
  poolRefs: optional(
    list(f.nameRef.extend({ priority: optional(integer(0), 'Lower goes first. Default: the order given.') })),
    'The NetworkPools that its clusters take addresses from. Default: all that name no network.',
  ),
  subnet: optional(f.cidr, 'Where machines have fixed addresses: their network.'),
  gateway: optional(f.address, 'Where machines have fixed addresses: their router.'),
  dnsServers: optional(list(f.address), 'Name servers of machines.'),
  timeServers: optional(list(f.host), "NTP servers of machines. Default: the platform's."),
  loadBalancer: section('Load-balancer ranges.', {
    defaultPoolSize: optional(integer(1, 4096), "Addresses that a cluster gets. Default: the pool's."),
  }),
});

const price = z.number().min(0);

const prices = object({
  currency: required(f.matching(/^[A-Z]{3}$/, 'write a code such as EUR or USD'), 'Its three-letter code.'),
  cpu: optional(price, 'Of one virtual CPU.'),
  memoryGi: optional(price, 'Of 1Gi of memory.'),
  diskGi: optional(price, 'Of 1Gi of root disk.'),
  instanceTypes: optional(
    z.record(instanceType.shape.name, price),
    'By name: of one machine, in place of its CPUs and memory.',
  ),
  hostedControlPlane: optional(price, 'Of one hosted control plane.'),
});
export type Prices = z.output<typeof prices>;

export const providerConfig = defineKind({
  description: 'A place where machines can run.',
  plural: 'providerconfigs',
  shortNames: ['pc'],
  scope: 'Platform',
  columns: { Type: '.spec.type', Scope: '.spec.scope.type' },
  spec: object({
    type: required(f.immutable(providerType), 'The infrastructure. Its settings go in the field of that name.'),
    ...settings,
    images: optional(list(image), 'Images for Kubernetes versions. The first that suits a cluster is its default.'),
    instanceTypes: optional(
      list(instanceType),
      'Clouds only: sizes that pools may name, besides those that Butler knows.',
    ),
    network: optional(network, "Its machines' network."),
    scope: section('Who may use it.', {
      type: optional(oneOf('platform', 'team'), 'Default: platform.'),
      teamRef: optional(f.nameRef, 'For type team: the only team that may use it.'),
    }),
    limits: section('How much of it one team may use.', {
      maxClustersPerTeam: optional(integer(0), 'Clusters.'),
      maxNodesPerTeam: optional(integer(0), 'Workers.'),
    }),
    prices: optional(prices, 'What things cost for a month. Plans and reports show no cost without them.'),
    patches: optional(list(patch), 'Edits to the Cluster API objects of all its clusters.'),
  }),
});
