import { Option } from 'clipanion';
import { leavesOf, POOLS, toTree } from '../../apps/profiles/fields.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { machinePool } from '../../crds/tenant-cluster.js';
import { attachProfile, detachProfile, type Selection } from '../../gitops/operations/attach-profile.js';
import { findLivingCluster, findLabelled } from '../../gitops/operations/find.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { findProfile } from '../../gitops/operations/profile-pins.js';
import { createProfile, deleteProfile, saveProfile, updateProfile } from '../../gitops/operations/profiles.js';
import type { ProfileEdit } from '../../gitops/operations/profiles.js';
import { profileUse, type ProfileUse } from '../../gitops/profile-use.js';
import { UsageMistake } from '../../lib/errors.js';
import { POOL_FIELDS, SHARED_FIELDS } from '../base/cluster-command.js';
import { nameArgument, ResourceCommands, type Given } from '../base/resource-commands.js';
import { fieldsSetBy, pathOf } from '../input/cluster-fields.js';
import { readSourceFiles } from '../input/files.js';
import { fromFlags, labelSelectorOf, poolOf, type Flag } from '../input/flags.js';
import { allNamespacesOption, namespaceOf, namespaceOption, selectorOption } from '../input/options.js';
import { inputsOf, optionsOf } from '../input/spec-flags.js';
import { describeProfile, PROFILE_COLUMNS } from '../print/profiles.js';

const profiles = new ResourceCommands('profile', 'Profiles');

const ownerFlags = () => ({
  namespace: Option.String('-n,--namespace,--team', {
    description: 'The team whose profile it is. Default: your default team, else the platform',
  }),
  isPlatforms: Option.Boolean('--platform', false, { description: "The platform's profile, whatever your team" }),
});

const teamOf = (flags: Given<ReturnType<typeof ownerFlags>>): string | undefined =>
  flags.isPlatforms ? SYSTEM_NAMESPACE : namespaceOf(flags);

const editFlags = () => ({
  name: Option.String({ required: false }),
  ...ownerFlags(),
  file: Option.String('-f,--filename', { description: 'A file with the whole ClusterProfile' }),
  ...optionsOf(SHARED_FIELDS),
  ...optionsOf(POOL_FIELDS),
  pools: Option.Array('--pool', { description: 'A pool, as NAME,workers=2,cpu=8,memory=32Gi or NAME,min=0,max=5' }),
  sets: Option.Array('--set', { description: 'Any field, as machinePools.gpu.disk=200Gi. The value is YAML' }),
  unsets: Option.Array('--unset', { description: 'A field or a pool to remove, as machinePools.gpu' }),
});
type EditFlags = Given<ReturnType<typeof editFlags>>;

function editsOf(flags: EditFlags): ProfileEdit[] {
  const machinePools = flags.pools?.map(poolOf);
  const names = (machinePools ?? []).map(({ name }, index): Flag => [
    `--pool ${String(name)}`,
    `${POOLS}.${index}`,
    undefined,
  ]);
  const spec = fromFlags(kinds.ClusterProfile.spec, [...names, ...inputsOf(SHARED_FIELDS, flags)], { machinePools });
  const main = fromFlags(machinePool.omit({ name: true }), inputsOf(POOL_FIELDS, flags));
  return [
    ...leavesOf(main).map(([path, value]): ProfileEdit => [[POOLS, undefined, ...path], value]),
    ...leavesOf(toTree(spec)),
    ...fieldsSetBy(flags.sets),
    ...(flags.unsets ?? []).map((field): ProfileEdit => [pathOf(field), undefined]),
  ];
}

async function save(verb: 'create' | 'update', flags: EditFlags): Promise<Operation> {
  const { name, file, context } = flags;
  const [edits, team] = [editsOf(flags), teamOf(flags)];
  if (!!file === edits.length > 0) throw new UsageMistake('give either a file with -f, or flags that set fields');
  if (file) return saveProfile(verb, await readSourceFiles([file], context), { name, team });
  if (!name) throw new UsageMistake("the profile's name is missing");
  return (verb === 'create' ? createProfile : updateProfile)({ name, team }, edits);
}

const clusterFlags = () => ({
  clusters: Option.Rest({ name: 'cluster' }),
  selector: selectorOption(),
  all: Option.Boolean('--all', false, { description: 'Every cluster of the team, or of the fleet' }),
  namespace: namespaceOption(),
});

function selectionOf(flags: Given<ReturnType<typeof clusterFlags>>): Selection {
  const { clusters, selector, all } = flags;
  const namespace = namespaceOf(flags);
  if ([clusters.length > 0, selector, all].filter(Boolean).length !== 1)
    throw new UsageMistake('say which clusters: either by name, with --selector, or with --all');
  if (clusters.length > 0)
    return (context) => [...new Set(clusters.map((name) => findLivingCluster(context, { name, namespace })))];
  const labels = labelSelectorOf(selector) ?? {};
  return (context) => findLabelled(context, labels, namespace);
}

const dataOf = ({ resource: _resource, ...use }: ProfileUse): object => use;

export const commands = [
  profiles.list({
    description: 'List the profiles, with how many of their clusters are behind',
    examples: [['Those that a team can use', '$0 profile list --team payments']],
    flags: () => ({ namespace: namespaceOption(), allNamespaces: allNamespacesOption() }),
    items({ loaded, fleet }, flags) {
      const team = namespaceOf(flags);
      const all = fleet.resources.all('ClusterProfile').map((profile) => profileUse(loaded, profile));
      return all.filter((each) => !team || (each.team ?? team) === team);
    },
    columns: PROFILE_COLUMNS,
    data: dataOf,
    whenEmpty: 'No profiles. Propose one with `butlerctl profile create`.',
  }),
  profiles.get({
    description: 'Print a profile, and the clusters that use it',
    examples: [['To edit, and hand to `profile update -f`', '$0 profile get standard']],
    flags: () => ({ ...nameArgument(), ...ownerFlags() }),
    find: ({ loaded, fleet }, flags) => profileUse(loaded, findProfile(fleet, flags.name, teamOf(flags))),
    describe: describeProfile,
    data: dataOf,
  }),
  profiles.change('create', {
    description: 'Propose a profile, which holds settings that clusters share',
    examples: [
      ["The platform's", '$0 profile create standard --platform --k8s-version v1.34.3 --workers 3 --memory 16Gi'],
      ["A team's, from a file", '$0 profile create -f batch.yaml --team payments'],
    ],
    flags: editFlags,
    operation: (flags) => save('create', flags),
  }),
  profiles.change('update', {
    description: 'Propose an edit of a profile, which changes no cluster until it is rolled out',
    examples: [
      ['Larger machines', '$0 profile update standard --memory 32Gi'],
      ['Any field', '$0 profile update standard --set addons.cni.values.hubble.enabled=true --unset machinePools.gpu'],
    ],
    flags: editFlags,
    operation: (flags) => save('update', flags),
  }),
  profiles.change('delete', {
    description: 'Propose removing a profile that no cluster uses',
    examples: [['Remove standard', '$0 profile delete standard']],
    flags: () => ({ ...nameArgument(), ...ownerFlags() }),
    operation: (flags) => deleteProfile({ name: flags.name, team: teamOf(flags) }),
  }),
  profiles.change('attach', {
    description: 'Move running clusters onto a profile, with no change to their machines or addons',
    details: 'Where a cluster differs from the profile, it keeps its own value.',
    examples: [
      ['Two clusters', '$0 profile attach standard shop blog'],
      ['Onto a new profile, made of what they share', '$0 profile attach prod --create -l env=prod'],
    ],
    flags: () => ({
      ...nameArgument(),
      ...clusterFlags(),
      isNew: Option.Boolean('--create', false, { description: 'Make the profile from what the clusters share' }),
      isPlatforms: ownerFlags().isPlatforms,
    }),
    operation: (flags) => attachProfile({ name: flags.name, team: teamOf(flags) }, selectionOf(flags), flags),
  }),
  profiles.change('detach', {
    description: 'Take clusters off their profile, and write all that they have from it into their own files',
    examples: [['One cluster', '$0 profile detach shop']],
    flags: clusterFlags,
    operation: (flags) => detachProfile(selectionOf(flags)),
  }),
];
