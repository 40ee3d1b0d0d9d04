import * as f from './fields.js';
import { immutable, integer, list, object, oneOf, optional, required, section, sections, text } from './fields.js';
import { defineKind, statusWith, type StateOf } from './kind.js';

export const machineSize = {
  cpu: required(integer(1, 128), 'Virtual CPUs.'),
  memoryMB: required(integer(1024), 'Memory, in MiB.'),
  diskGB: required(integer(10), 'Root disk, in GiB.'),
  instanceType: optional(text, 'Clouds only. Default: the smallest that has that many CPUs and that much memory.'),
  extraDisks: sections('More disks.', {
    sizeGB: required(integer(1), 'Its size, in GiB.'),
    storageClass: optional(text, "Where it is stored. Default: the provider's."),
  }),
  labels: optional(f.labels, 'Labels of the virtual machine.'),
};

export const failure = {
  failureReason: optional(text, 'Why it failed, in one word.'),
  failureMessage: optional(text, 'Why it failed, for people.'),
};

const spec = object({
  id: optional(
    immutable(f.matching(/^[a-z0-9][-a-z0-9]{6,46}[a-z0-9]$/, 'use 8 to 48 lower-case letters, digits and hyphens')),
    'Marks the virtual machine as its own, so a copy of the request finds the same one. Default: the controller sets a random one.',
  ),
  providerRef: required(immutable(f.objectRef), 'The ProviderConfig that makes it.'),
  machineName: required(immutable(f.dnsLabel), "The virtual machine's name."),
  role: required(
    immutable(oneOf('control-plane', 'worker')),
    'What it will be. The controller never deletes a control-plane machine.',
  ),
  ...machineSize,
  image: optional(
    text,
    "The image that it is made from. Default: the provider's first Talos image, else its stock image.",
  ),
  userDataRef: optional(
    f.nameRef.extend({ key: required(text, 'The entry to read.') }),
    'Clouds only: a Secret in the same namespace, with data for the first boot.',
  ),
  publicAddress: optional(f.flag, 'Clouds only: gives it a public address too. Default: false.'),
  loadBalancerTarget: optional(
    text,
    "Clouds only: what it joins. A target group's ARN, a backend pool's ID, or the name of an instance group in its zone.",
  ),
  sharedAddresses: optional(list(f.address), 'Addresses that it may hold but that are not its own, such as a VIP.'),
  paused: optional(f.flag, 'Stops work on it.'),
  deletionPolicy: optional(
    oneOf('Delete', 'Orphan'),
    "What deleting a worker's request does to its machine. Default: Delete.",
  ),
});

const status = {
  phase: optional(oneOf('Pending', 'Creating', 'Running', 'Failed', 'Deleting'), 'Where it is in its life.'),
  providerID: optional(text, "The provider's id of the machine, once it has run."),
  ipAddress: optional(text, 'Its address.'),
  publicAddress: optional(text, 'Its public address.'),
  operation: section('The work under way. The controller recovers without it.', {
    attempt: optional(integer(0), 'How many tasks have failed. It is a part of the idempotency key.'),
    task: optional(text, "The provider's task that is awaited."),
    slot: optional(text, 'The id chosen for the machine, where the client has to choose.'),
    createSentAt: optional(f.timestamp, 'When a call to create it was sent, while the outcome is not known.'),
  }),
  ...failure,
};
export type MachineRequestState = StateOf<typeof status>;

/** A machine is made once, so an edit would have no effect. */
const FIXED_FIELDS = [...Object.keys(machineSize), 'publicAddress', 'loadBalancerTarget'];

// The API server cannot estimate the cost of comparing two optional values.
const isUnchanged = (field: string): string =>
  `has(self.${field}) == has(oldSelf.${field}) && (!has(self.${field}) || self.${field} == oldSelf.${field})`;

const RULES = [
  { rule: '!has(oldSelf.id) || has(self.id)', message: 'id cannot be removed' },
  ...FIXED_FIELDS.map((field) => ({ rule: isUnchanged(field), message: `${field} is immutable` })),
];

export const machineRequest = defineKind({
  description: 'One virtual machine of the management cluster.',
  plural: 'machinerequests',
  shortNames: ['mr'],
  scope: 'Platform',
  columns: { Machine: '.spec.machineName', Role: '.spec.role', Phase: '.status.phase', IP: '.status.ipAddress' },
  spec: spec.meta({ 'x-kubernetes-validations': RULES }),
  status: statusWith(status),
});

/** The fields of a request that have an effect only in a cloud. */
export const CLOUD_ONLY_FIELDS = ['instanceType', 'publicAddress', 'userDataRef', 'loadBalancerTarget'] as const;
