import * as f from './fields.js';
import { immutable, integer, list, object, oneOf, optional, required, text } from './fields.js';
import { defineKind, statusWith } from './kind.js';
import { failure, machineSize } from './machine-request.js';
import { jsonPatchOperation } from './patch.js';
import { providerType } from './provider-config.js';

const nodes = object({ replicas: required(integer(0, 100), 'How many.'), ...machineSize });

export const clusterBootstrap = defineKind({
  description: 'The management cluster, which runs Talos.',
  plural: 'clusterbootstraps',
  shortNames: ['cb'],
  scope: 'Platform',
  columns: { Cluster: '.spec.cluster.name', Provider: '.spec.provider', Phase: '.status.phase' },
  spec: object({
    provider: required(immutable(providerType), 'The infrastructure.'),
    providerRef: optional(f.objectRef, 'Its ProviderConfig. Default: the only one of that type.'),
    cluster: required(
      object({
        name: required(immutable(f.dnsLabel), "The cluster's name, which starts its machines' names."),
        topology: optional(immutable(oneOf('ha', 'single-node')), 'Default: ha.'),
        controlPlaneEndpoint: optional(immutable(f.host), "The API server's stable address."),
        kubernetesVersion: optional(f.version, 'The Kubernetes version.'),
        controlPlane: optional(nodes, 'The control-plane machines.'),
        workers: optional(nodes, 'The workers.'),
      }),
      'The cluster.',
    ),
    network: optional(
      object({
        podCIDR: optional(immutable(f.cidr), 'Addresses of pods. Default: 10.244.0.0/16.'),
        serviceCIDR: optional(immutable(f.cidr), 'Addresses of Services. Default: 10.96.0.0/12.'),
        vipInterface: optional(text, 'The interface that announces the endpoint.'),
        loadBalancerPool: optional(f.addressRange, 'Addresses for LoadBalancer Services.'),
      }),
      'Its networks.',
    ),
    talos: optional(
      object({
        version: optional(f.version, 'The Talos version.'),
        schematic: optional(text, "The Image Factory schematic of the machines' image."),
        installDisk: optional(text, 'The disk to install to.'),
        configPatches: optional(list(jsonPatchOperation), "Edits to every machine's configuration."),
      }),
      'The operating system.',
    ),
    addons: optional(f.freeform, "The management cluster's addons, as Go Butler writes them."),
    paused: optional(f.flag, 'Stops work on it.'),
  }),
  status: statusWith({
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
    ...failure,
  }),
});
