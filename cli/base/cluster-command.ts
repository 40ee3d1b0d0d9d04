// What the commands on clusters share.
import type { SpecOf } from '../../crds/kinds.js';
import type { MachinePool, MachineShape } from '../../crds/tenant-cluster.js';
import { namespaceOption } from '../input/options.js';
import { countFlag, optionsOf, textFlag, type FieldFlags } from '../input/spec-flags.js';
import { nameArgument, ResourceCommands } from './resource-commands.js';

export const clusters = new ResourceCommands('cluster', 'Clusters');

export const clusterFlags = () => ({ ...nameArgument(), namespace: namespaceOption() });

/** How many machines a pool has, and of what size. Every field of a machine needs a flag. */
export const POOL_FIELDS = {
  replicas: countFlag('-w,--workers,--replicas', 'Machines in the pool'),
  'autoscaling.min': countFlag('--min', 'Autoscale, down to this many'),
  'autoscaling.max': countFlag('--max', 'Autoscale, up to this many'),
  cpu: countFlag('--cpu', 'Virtual CPUs of each machine'),
  memory: textFlag('--memory', 'Memory of each machine, such as 16Gi'),
  disk: textFlag('--disk', 'Root disk of each machine, such as 100Gi'),
  instanceType: textFlag('--instance-type', 'A named size, in a cloud'),
  image: textFlag('--image', 'The image that machines boot from'),
} satisfies FieldFlags<MachinePool> & Record<keyof MachineShape, unknown>;

/** What a cluster and a profile can both say. */
export const SHARED_FIELDS = {
  'providerConfigRef.name': textFlag(
    '-p,--provider',
    "A ProviderConfig. Default: the team's, the platform's, or the only one",
  ),
  'controlPlane.version': textFlag('--k8s-version,--kubernetes-version,--version', 'The Kubernetes version'),
  'controlPlane.type': textFlag('--control-plane', 'hosted or standalone'),
  'controlPlane.replicas': countFlag('--control-plane-replicas', 'Copies of the control plane'),
  bootstrap: textFlag('--bootstrap', 'kubeadm or talos'),
  'networking.podCIDR': textFlag('--pod-cidr', 'Addresses of pods'),
  'networking.serviceCIDR': textFlag('--service-cidr', 'Addresses of Services'),
  'networking.lbPoolSize': countFlag('--lb-pool-size', 'How many addresses to take from a NetworkPool'),
} satisfies FieldFlags<SpecOf<'ClusterProfile'>>;

export const poolFlags = () => ({ namespace: namespaceOption(), ...optionsOf(POOL_FIELDS) });
