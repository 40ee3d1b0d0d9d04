import * as f from './fields.js';
import { integer, list, object, optional, required, role, section, sections, text } from './fields.js';
import { defineKind, statusWith } from './kind.js';
import { secretsSettings } from './secrets.js';

const access = object({
  users: sections('People.', {
    name: required(text, 'Their email address.'),
    role: optional(role, 'Default: viewer.'),
  }),
  groups: sections('Groups.', {
    name: required(text, "The group's name at the identity provider."),
    role: optional(role, 'Default: viewer.'),
    identityProvider: optional(f.dnsName, 'The IdentityProvider that it comes from. Default: any.'),
  }),
});

const clusterDefaults = object({
  kubernetesVersion: optional(f.version, 'The Kubernetes version.'),
  workerCount: optional(integer(0, 5000), 'Machines in a pool.'),
  workerCPU: optional(integer(1, 1024), 'Virtual CPUs of a worker.'),
  workerMemoryGi: optional(integer(2), 'Memory of a worker, in GiB.'),
  workerDiskGi: optional(integer(20), 'Root disk of a worker, in GiB.'),
  defaultAddons: optional(list(f.dnsLabel), 'Addons that `cluster create` adds.'),
});

const versionOrMinor = f.matching(
  /^v?\d+\.\d+(\.(\d+|[x*]))?$/,
  'write a version such as v1.34.3, or a minor such as v1.34',
);

const resourceLimits = object({
  maxClusters: optional(integer(0), 'Clusters.'),
  maxNodesPerCluster: optional(integer(0), 'Workers in one cluster.'),
  maxTotalNodes: optional(integer(0), 'Workers in all clusters.'),
  maxCPUCores: optional(f.cores, 'Virtual CPUs of all machines, with those of standalone control planes.'),
  maxMemory: optional(f.size, 'Memory of all machines.'),
  maxStorage: optional(f.size, 'Root disks of all machines.'),
  maxAddresses: optional(
    integer(0),
    'Addresses that all its clusters hold. Default: half of a shared pool, and 32 in each range unless its machines need more.',
  ),
  allowedKubernetesVersions: optional(
    list(versionOrMinor),
    'Versions such as v1.34.3, or minors such as v1.34. Default: any.',
  ),
  allowedProviders: optional(list(f.dnsName), 'Names or types of ProviderConfigs. Default: any.'),
  allowedAddons: optional(list(f.dnsLabel), 'The only addons that it may enable. Default: any.'),
  deniedAddons: optional(list(f.dnsLabel), 'Addons that it may not enable.'),
});

export const team = defineKind({
  description: 'People who share clusters. Its name is their namespace.',
  plural: 'teams',
  shortNames: ['tm'],
  scope: 'Global',
  columns: { Display: '.spec.displayName', Clusters: '.status.clusterCount', Quota: '.status.quotaStatus' },
  spec: object({
    displayName: optional(text, 'Its name for people.'),
    description: optional(text, 'What it does.'),
    access: optional(access, 'Its members.'),
    providerConfigRef: optional(f.objectRef, 'Where its clusters run unless they say otherwise.'),
    clusterDefaults: optional(clusterDefaults, "What its clusters get unless they say otherwise, over the platform's."),
    secrets: optional(secretsSettings, "Who can decrypt the team's Secrets."),
    resourceLimits: optional(resourceLimits, 'Its quota. An autoscaled pool counts at its maximum.'),
  }),
  status: statusWith({
    clusterCount: optional(integer(0), 'Its clusters.'),
    memberCount: optional(integer(0), 'Its users and groups.'),
    quotaStatus: optional(f.oneOf('OK', 'Warning', 'Exceeded'), 'How near it is to a limit.'),
    resourceUsage: section('What counts against its quota.', {
      nodes: optional(integer(0), 'Workers.'),
      cpu: optional(integer(0), 'Virtual CPUs.'),
      memory: optional(f.size, 'Memory.'),
      storage: optional(f.size, 'Root disks.'),
    }),
  }),
});
