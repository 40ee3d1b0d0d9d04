import * as f from './fields.js';
import { immutable, integer, list, object, oneOf, optional, required, text } from './fields.js';
import { defineKind, statusWith } from './kind.js';

export const machineSize = {
  cpu: required(integer(1, 128), 'Virtual CPUs.'),
  memoryMB: required(integer(1024), 'Memory, in MiB.'),
  diskGB: required(integer(10), 'Root disk, in GiB.'),
  extraDisks: optional(
    list(
      object({
        sizeGB: required(integer(1), 'Its size, in GiB.'),
        storageClass: optional(text, "Where it is stored. Default: the provider's."),
      }),
    ),
    'More disks.',
  ),
  labels: optional(f.labels, 'Labels of the virtual machine.'),
};

export const failure = {
  failureReason: optional(text, 'Why it failed, in one word.'),
  failureMessage: optional(text, 'Why it failed, for people.'),
};

const machineRole = oneOf('control-plane', 'worker');

export const machineRequest = defineKind({
  description: 'One virtual machine of the management cluster.',
  plural: 'machinerequests',
  shortNames: ['mr'],
  scope: 'Platform',
  columns: { Machine: '.spec.machineName', Role: '.spec.role', Phase: '.status.phase', IP: '.status.ipAddress' },
  spec: object({
    providerRef: required(immutable(f.objectRef), 'The ProviderConfig that makes it.'),
    machineName: required(immutable(f.dnsLabel), "The virtual machine's name."),
    role: required(immutable(machineRole), 'What it will be.'),
    ...machineSize,
    image: optional(text, "The image to boot. Default: the provider's."),
    userData: optional(text, 'Data for its first boot. Anyone who can read the request can read this.'),
    networkData: optional(text, 'Network settings for its first boot.'),
  }),
  status: statusWith({
    phase: optional(oneOf('Pending', 'Creating', 'Running', 'Failed', 'Deleting'), 'Where it is in its life.'),
    providerID: optional(text, "The provider's id of the machine."),
    ipAddress: optional(text, 'Its address.'),
    ...failure,
  }),
});
