import { Option } from 'clipanion';
import { kinds } from '../../crds/kinds.js';
import { listTeams } from '../../gitops/listings.js';
import { findResource } from '../../gitops/operations/find.js';
import type { FieldEdit } from '../../gitops/operations/spec-edits.js';
import { createTeam, deleteTeam, updateTeam } from '../../gitops/operations/teams.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { asGibibytes, asList, asNumber, asReference, editsOf, requireSome, textOption } from '../input/spec-flags.js';

const teams = new ResourceCommands('team', 'Teams');

const teamFlags = () => ({
  name: Option.String(),
  displayName: textOption('--display-name', 'Its name for people'),
  about: textOption('--description', 'What it does'),
  provider: textOption('--provider', 'Where its clusters run unless they say otherwise'),
  maxClusters: textOption('--max-clusters', 'The most clusters'),
  maxNodesPerCluster: textOption('--max-nodes-per-cluster', 'The most workers in one cluster'),
  maxNodes: textOption('--max-nodes', 'The most workers in all clusters'),
  maxCpu: textOption('--max-cpu', 'The most virtual CPUs'),
  maxMemory: textOption('--max-memory', 'The most memory, such as 512Gi'),
  maxStorage: textOption('--max-storage', 'The most root disk, such as 4Ti'),
  maxAddresses: textOption('--max-addresses', 'The most addresses that its clusters hold'),
  allowedVersions: Option.Array('--allowed-versions', { description: 'The only Kubernetes versions or minors' }),
  allowedProviders: Option.Array('--allowed-providers', { description: 'The only providers, by name or type' }),
  allowedAddons: Option.Array('--allowed-addons', { description: 'The only addons' }),
  deniedAddons: Option.Array('--denied-addons', { description: 'Addons that it may not enable' }),
  defaultVersion: textOption('--default-k8s-version', 'The version of new clusters'),
  defaultWorkers: textOption('--default-workers', 'Workers in a new pool'),
  defaultCpu: textOption('--default-cpu', 'Virtual CPUs of a worker'),
  defaultMemory: textOption('--default-memory', 'Memory of a worker, such as 16Gi'),
  defaultDisk: textOption('--default-disk', 'Root disk of a worker, such as 100Gi'),
  defaultAddons: Option.Array('--default-addons', { description: 'Addons that new clusters get' }),
});

const editsFrom = (flags: ReturnType<typeof teamFlags>): FieldEdit[] =>
  editsOf(kinds.Team.spec, [
    ['--display-name', 'displayName', flags.displayName],
    ['--description', 'description', flags.about],
    ['--provider', 'providerConfigRef', asReference(flags.provider)],
    ['--max-clusters', 'resourceLimits.maxClusters', asNumber(flags.maxClusters)],
    ['--max-nodes-per-cluster', 'resourceLimits.maxNodesPerCluster', asNumber(flags.maxNodesPerCluster)],
    ['--max-nodes', 'resourceLimits.maxTotalNodes', asNumber(flags.maxNodes)],
    ['--max-cpu', 'resourceLimits.maxCPUCores', asNumber(flags.maxCpu)],
    ['--max-memory', 'resourceLimits.maxMemory', flags.maxMemory],
    ['--max-storage', 'resourceLimits.maxStorage', flags.maxStorage],
    ['--max-addresses', 'resourceLimits.maxAddresses', asNumber(flags.maxAddresses)],
    ['--allowed-versions', 'resourceLimits.allowedKubernetesVersions', asList(flags.allowedVersions)],
    ['--allowed-providers', 'resourceLimits.allowedProviders', asList(flags.allowedProviders)],
    ['--allowed-addons', 'resourceLimits.allowedAddons', asList(flags.allowedAddons)],
    ['--denied-addons', 'resourceLimits.deniedAddons', asList(flags.deniedAddons)],
    ['--default-k8s-version', 'clusterDefaults.kubernetesVersion', flags.defaultVersion],
    ['--default-workers', 'clusterDefaults.workerCount', asNumber(flags.defaultWorkers)],
    ['--default-cpu', 'clusterDefaults.workerCPU', asNumber(flags.defaultCpu)],
    ['--default-memory', 'clusterDefaults.workerMemoryGi', asGibibytes('--default-memory', flags.defaultMemory)],
    ['--default-disk', 'clusterDefaults.workerDiskGi', asGibibytes('--default-disk', flags.defaultDisk)],
    ['--default-addons', 'clusterDefaults.defaultAddons', asList(flags.defaultAddons)],
  ]);

export const commands = [
  teams.list({
    description: 'List the teams',
    examples: [['As data', '$0 team list -o json']],
    items: ({ fleet }) => listTeams(fleet),
    columns: {
      NAME: ({ name }) => name,
      'DISPLAY NAME': ({ displayName }) => displayName,
      MEMBERS: ({ members }) => members,
      GROUPS: ({ groups }) => groups,
      CLUSTERS: ({ clusters }) => clusters,
      QUOTA: ({ quota }) => quota,
    },
    whenEmpty: 'No teams. Propose one with `butleradm team create NAME`.',
  }),
  teams.get({
    description: 'Print a Team, with its members and limits',
    examples: [['Who is in payments', '$0 team get payments']],
    flags: nameArgument,
    find: ({ fleet }, { name }) => findResource(fleet, 'Team', name),
  }),
  teams.change('create', {
    description: 'Propose a new team',
    examples: [['With a quota', '$0 team create payments --display-name Payments --max-clusters 5 --max-nodes 40']],
    flags: teamFlags,
    operation: (flags) => createTeam(flags.name, editsFrom(flags)),
  }),
  teams.change('update', {
    description: "Propose a change to a team's limits, defaults or names",
    examples: [
      ['Raise a limit', '$0 team update payments --max-nodes 60'],
      ['Remove one', '$0 team update payments --max-clusters none'],
    ],
    flags: teamFlags,
    operation: (flags) => updateTeam(flags.name, requireSome(editsFrom(flags))),
  }),
  teams.change('delete', {
    description: 'Propose removing a team that has no clusters, with its Secrets',
    examples: [['Remove payments', '$0 team delete payments']],
    flags: nameArgument,
    operation: ({ name }) => deleteTeam(name),
  }),
];
