import { kinds, type SpecOf } from '../../crds/kinds.js';
import { listTeams } from '../../gitops/listings.js';
import { findResource } from '../../gitops/operations/find.js';
import { createTeam, deleteTeam, updateTeam } from '../../gitops/operations/teams.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import {
  asGibibytes,
  asList,
  asNumber,
  editsOf,
  inputsOf,
  listFlag,
  NONE,
  optionsOf,
  requireSome,
  textFlag,
  type FieldFlags,
} from '../input/spec-flags.js';

const teams = new ResourceCommands('team', 'Teams');

const FIELDS = {
  displayName: textFlag('--display-name', 'Its name for people'),
  description: textFlag('--description', 'What it does'),
  providerConfigRef: textFlag('--provider', 'Where its clusters run unless they say otherwise', (name) =>
    name === NONE ? name : { name },
  ),
  'resourceLimits.maxClusters': textFlag('--max-clusters', 'The most clusters', asNumber),
  'resourceLimits.maxNodesPerCluster': textFlag('--max-nodes-per-cluster', 'The most workers in one cluster', asNumber),
  'resourceLimits.maxTotalNodes': textFlag('--max-nodes', 'The most workers in all clusters', asNumber),
  'resourceLimits.maxCPUCores': textFlag('--max-cpu', 'The most virtual CPUs', asNumber),
  'resourceLimits.maxMemory': textFlag('--max-memory', 'The most memory, such as 512Gi'),
  'resourceLimits.maxStorage': textFlag('--max-storage', 'The most root disk, such as 4Ti'),
  'resourceLimits.maxAddresses': textFlag('--max-addresses', 'The most addresses that its clusters hold', asNumber),
  'resourceLimits.allowedKubernetesVersions': listFlag(
    '--allowed-versions',
    'The only Kubernetes versions or minors',
    asList,
  ),
  'resourceLimits.allowedProviders': listFlag('--allowed-providers', 'The only providers, by name or type', asList),
  'resourceLimits.allowedAddons': listFlag('--allowed-addons', 'The only addons', asList),
  'resourceLimits.deniedAddons': listFlag('--denied-addons', 'Addons that it may not enable', asList),
  'clusterDefaults.kubernetesVersion': textFlag('--default-k8s-version', 'The version of new clusters'),
  'clusterDefaults.workerCount': textFlag('--default-workers', 'Workers in a new pool', asNumber),
  'clusterDefaults.workerCPU': textFlag('--default-cpu', 'Virtual CPUs of a worker', asNumber),
  'clusterDefaults.workerMemoryGi': textFlag('--default-memory', 'Memory of a worker, such as 16Gi', asGibibytes),
  'clusterDefaults.workerDiskGi': textFlag('--default-disk', 'Root disk of a worker, such as 100Gi', asGibibytes),
  'clusterDefaults.defaultAddons': listFlag('--default-addons', 'Addons that new clusters get', asList),
} satisfies FieldFlags<SpecOf<'Team'>>;

const teamFlags = () => ({ ...nameArgument(), ...optionsOf(FIELDS) });

const editsFrom = (flags: ReturnType<typeof teamFlags>) => editsOf(kinds.Team.spec, inputsOf(FIELDS, flags));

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
