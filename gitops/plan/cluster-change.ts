import { isDeepStrictEqual } from 'node:util';
import type { Engine } from '../../constructs/engines/engine.js';
import { MACHINE_OWNERS } from '../../constructs/machines/machine-owners.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import { ACCESS_RELEASE, INSIDE } from '../../constructs/rights/tenant.js';
import { compareText, getAt } from '../../lib/data.js';
import { hasTopology } from '../../crds/imported.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { formatPath, startsWith } from '../../lib/problem.js';
import { formatSize, toMebibytes } from '../../lib/units.js';
import { accessChanges, accessVerdict, expiryNotes, isToldAsAccess } from './access.js';
import { addonEffects, isToldAsAddon, together, type AddonEffect } from './addons.js';
import { ofProvider, type CauseSources } from './causes.js';
import { renewalNotes, renewalRestarts } from './certificates.js';
import { actionOf, differencesAt, fieldChanges, toFieldChange } from './fields.js';
import { ownFieldsOf, type OwnFields } from './no-effect.js';
import { isSyncObject, objectVerdicts, replicas, rulesInCluster, rulesOfResource } from './object-rules.js';
import { NO_EFFECTS, PRESENT, type Change, type FieldChange, type PoolChange } from './plan.js';
import { autoscalerVerdicts, poolChanges, poolVerdicts } from './pools.js';
import { objectOf, type ObjectDiff, type Pair, type RenderedDiff } from './rendered-diff.js';
import { destructive, disruptive, FieldRules, INDIRECT, rated, reasonsAmong, verdictOf } from './rules.js';
import type { Verdict } from './rules.js';
import { idleAmong } from './trial.js';
import { isReplacer, replacementNotes, withReplacements } from './replacements.js';

const isDeleted = (cluster: unknown): boolean => getAt(cluster, ['spec', 'state']) === 'Deleted';

/** Even `replicas` is in its pods: Steward gives it to Konnectivity's server as an argument. */
function restartCauses(objects: ObjectDiff, cluster: Pair): FieldChange[] {
  const { spec = {} } = (cluster.after ?? {}) as Partial<Resource<'TenantCluster'>>;
  if (hasTopology(spec) && spec.controlPlane?.type === 'hosted')
    return fieldChanges(cluster, ['spec', 'controlPlane', 'version'], ['spec', 'controlPlane', 'replicas']);
  const [pair] = objects.pairs('StewardControlPlane').filter((each) => actionOf(each) === 'update');
  if (!pair) return [];
  return differencesAt(pair, ['spec'])
    .map((difference) => toFieldChange(difference, formatPath(difference.path.slice(1))))
    .map((each) => ({ ...each, field: each.field.replace(/^(version|replicas)$/, 'spec.controlPlane.$1') }));
}

function peakExtra(pools: readonly PoolChange[]): Change['peakExtra'] {
  const sum = (amount: (machine: NonNullable<PoolChange['machine']>) => number): number =>
    pools.reduce((total, { surge, machine }) => total + (machine ? surge * amount(machine) : 0), 0);
  const cpu = sum((machine) => machine.cpu);
  return cpu > 0 ? { cpu, memory: formatSize(sum(({ memory }) => toMebibytes(memory))) } : undefined;
}

/** The cluster's own fields that neither its pools, its addons nor `told` tell of. */
const untoldFields = (own: readonly FieldChange[], told: readonly FieldChange[]): FieldChange[] =>
  own
    .filter(
      ({ field }) =>
        field.startsWith('spec.addons.gitops.repository.') ||
        !/^spec\.(addons\b|(templates|replacements|imported\.(pools|cluster|infrastructure|controlPlane|healthChecks))\b.*|machinePools(\[[^\]]+\](\.(replicas|autoscaling)\b.*)?)?$)/.test(
          field,
        ),
    )
    .filter(({ field }) => !told.some((other) => field === other.field || other.field.startsWith(`${field}.`)));

const IS_TOLD =
  /^(Tenant(Cluster|Addon)|HelmRelease|ConfigMap|.*(Template|ControlPlane)|Machine(Deployment|HealthCheck))$/;

const nameOf = (pair: Pair): string => `${objectOf(pair).kind} ${objectOf(pair).metadata.name}`;

const namedFields = (pair: Pair, isShown: (change: FieldChange) => boolean = () => true): FieldChange[] =>
  fieldChanges(pair, [])
    .filter(isShown)
    .map((change) => ({ ...change, field: `${nameOf(pair)}: ${change.field}` }));

/** Told with the pools. */
const OF_TOPOLOGY = /^spec\.topology\.(version|(controlPlane|workers\.machineDeployments\.[^.]+)\.replicas)$/;

/** What changed in its other objects, so that nothing rendered differently goes unmentioned. */
function otherFields(changed: readonly Pair[], isAccessTold: boolean): Omit<OwnFields, 'idle'> {
  const all = changed.map((pair) => {
    const { kind } = objectOf(pair);
    const [isGrant, isUpdate] = [kind === 'ClusterAccess', actionOf(pair) === 'update'];
    if (isGrant && isUpdate) return ownFieldsOf(pair, undefined, `${nameOf(pair)}: `);
    if (IS_TOLD.test(kind) || isToldAsAccess(pair) || (isGrant && isAccessTold)) return { acting: [], notes: [] };
    const whole = { field: nameOf(pair), before: pair.before && PRESENT, after: pair.after && PRESENT };
    return { acting: isUpdate ? namedFields(pair, ({ field }) => !OF_TOPOLOGY.test(field)) : [whole], notes: [] };
  });
  return { acting: all.flatMap(({ acting }) => acting), notes: all.flatMap(({ notes }) => notes) };
}

/** Told with the pools, as what scales or replaces them. */
const OF_MACHINES =
  /^spec\.(replicas|version|template\.spec\.(version|infrastructureRef|bootstrap|failureDomain)|machineTemplate(\.spec)?\.infrastructureRef|infrastructureTemplate|kubeadmConfigSpec|controlPlaneConfig)\b/;

/** What a patch, or another version of Butler, changes in place. No field of the cluster's own would tell of it. */
const inPlaceFields = (objects: ObjectDiff): FieldChange[] =>
  [...Object.keys(MACHINE_OWNERS), 'MachineHealthCheck']
    .flatMap((kind) => objects.pairs(kind))
    .filter((pair) => actionOf(pair) === 'update')
    .flatMap((pair) => namedFields(pair, ({ field }) => !OF_MACHINES.test(field)));

const leftoverNotes = (changed: readonly Pair[]): string[] =>
  changed.flatMap(({ before, after }) =>
    before && !after && /Template$|^Machine(Deployment|HealthCheck)$/.test(before.kind)
      ? `the engine leaves ${identityOf(before)} behind, as it has an owner: delete it once no machine uses it`
      : [],
  );

/** Any change of its spec is rated as a restart of its pods, too. */
const HOSTED = new FieldRules({
  spec: ({ before, after }) => {
    const counts = { before: getAt(before, ['replicas']), after: getAt(after, ['replicas']) };
    return counts.before === counts.after ? INDIRECT : verdictOf(replicas('the control plane'), counts);
  },
});

const PATCHED = disruptive('a patch changes the objects of a running cluster, and no rule says that a patch is safe');

/** On all that is not rated as an addon or as access. */
function verdictsOnObjects({ changed, sources: { cluster }, common: { name } }: Subject): Verdict[] {
  const isSpecChanged = !isDeepStrictEqual(cluster.before?.spec, cluster.after?.spec);
  return changed.flatMap((pair) => {
    const object = objectOf(pair);
    if (isToldAsAddon(pair) || isToldAsAccess(pair)) return [];
    const rules =
      object.kind === 'StewardControlPlane' ? { fields: HOSTED } : rulesInCluster(object, name, isSpecChanged);
    return objectVerdicts(pair, rules, `its ${object.kind}`);
  });
}

type Common = Omit<Change, 'rating' | 'reasons' | 'action'>;

function deletion(common: Common, { before, after }: Pair): Change {
  const change = { ...common, action: 'delete' } as const;
  if (isDeleted(before))
    return rated({ ...change, notes: ['its tombstone is removed, which frees its name and addresses'] }, []);
  const reason = after
    ? 'the cluster is destroyed, with its control plane and all data on its machines'
    : 'it is removed from Git without a tombstone: its machines would run on with nothing to manage them';
  return rated(change, [], [destructive(reason)]);
}

/** Butler's releases for access are told as access, unless there is more to them. */
function shownAddons(objects: ObjectDiff, isAccessTold: boolean, isNew: boolean): [AddonEffect[], boolean] {
  const isOurs = ({ change, others }: AddonEffect, name: string): boolean =>
    change?.name === name && !(change.before ?? change.after) && others.length === 0;
  const all = addonEffects(objects, isNew);
  const shown = all.filter(
    (each) => !isOurs(each, AUTHENTICATION_RELEASE) && !(isAccessTold && isOurs(each, ACCESS_RELEASE)),
  );
  return [shown, all.some((each) => isOurs(each, AUTHENTICATION_RELEASE))];
}

function creation(common: Common, objects: ObjectDiff, { spec }: LooseManifest): Change {
  const [version, type] = ['version', 'type'].map((field) => String(getAt(spec, ['controlPlane', field])));
  const provider = String(getAt(spec, ['providerConfigRef', 'name']));
  const notes = [`Kubernetes ${version} on ${provider}, with a ${type} control plane`];
  const expiry = getAt(spec, ['expiresAt']);
  if (typeof expiry === 'string')
    notes.push(`it expires at ${expiry}, when \`butleradm sweep\` can propose deleting it`);
  const access = accessChanges(objects);
  const { addons } = together(shownAddons(objects, access.length > 0, true)[0]);
  // Nothing runs yet, unless the base already has the engine apply this folder.
  const isNew = objects.pairs().some((pair) => !pair.before && isSyncObject(objectOf(pair)));
  const doubt = disruptive(
    "the base's manifests of it are missing or unreadable, so it may be running in another shape",
  );
  return rated({ ...common, action: 'create', addons, access, notes }, [], isNew ? [] : [doubt]);
}

/** The management cluster refuses it unless each object is there, with this very spec. */
function arrival(common: Common, objects: ObjectDiff, { spec }: LooseManifest): Change {
  const [version, type] = ['version', 'type'].map((field) => String(getAt(spec, ['controlPlane', field])));
  const sizes = common.pools
    .toSorted((a, b) => compareText(a.name, b.name))
    .map(({ name, after }) => `${name} (${[...new Set([after?.min, after?.max])].join(' to ')})`);
  const notes = [
    `Kubernetes ${version}, with a ${type} control plane`,
    ...(sizes.length > 0 ? [`its machines stay as they are: ${sizes.join(', ')}`] : []),
  ];
  const access = accessChanges(objects);
  const { addons } = together(shownAddons(objects, access.length > 0, true)[0]);
  const ofAddons = disruptive('Helm installs its addons in the running cluster, or upgrades those that are there');
  return rated(
    { ...common, action: 'import', pools: [], addons, access, notes },
    [],
    addons.length > 0 ? [ofAddons] : [],
  );
}

const RELEASED = disruptive(
  'it goes on running with its addons, but Butler no longer changes it, guards it or lets anyone in',
);

/** Whatever it holds is suspended, or only a record. */
const isInert = ({ after }: Pair): boolean =>
  !after ||
  getAt(after, ['spec', 'suspend']) === true ||
  /^(TenantCluster|ConfigMap|HelmRepository|Role(Binding)?)$/.test(after.kind);

interface Subject {
  readonly common: Common;
  readonly objects: ObjectDiff;
  /** Those of the objects that differ. */
  readonly changed: readonly Pair[];
  readonly sources: CauseSources;
}

/** The edits of the cluster and of its provider's patches, sorted by whether they do anything to it. */
function editsOf({ objects, changed, sources }: Subject, diff: RenderedDiff): OwnFields & { isPatched: boolean } {
  const { cluster, provider = {} } = sources;
  const isAlone = changed.every((pair) => rulesOfResource(objectOf(pair)));
  const patches = differencesAt(provider, ['spec', 'patches']).map(
    ({ path }) => ofProvider(provider) + formatPath(path),
  );
  let arePatchesIdle = true;
  const own = ownFieldsOf(cluster, (paths) => {
    // Kept templates matter later, by keeping machines. A team and a range count towards quotas.
    // Butler's controller reads a renewal and a replacement from the TenantCluster itself.
    const tried = paths.filter(
      (path) =>
        !/^(templates|teamRef|networking|replacements)$/.test(String(path[1])) && !startsWith(path, ISSUED_AFTER),
    );
    // In one trial, since a patch of the provider and one of the cluster can each make the other needless.
    if (patches.length > 0) tried.push(['provider', 'spec', 'patches']);
    const idle = isAlone ? tried : idleAmong(tried, sources, objects, diff.platformAfter);
    arePatchesIdle = patches.length === 0 || idle.some(([first]) => first === 'provider');
    // It only asks for a range, and a new range is told by itself.
    return [...paths.filter((path) => path.at(-1) === 'lbPoolSize'), ...idle];
  });
  return {
    ...own,
    idle: [...own.idle, ...(arePatchesIdle ? patches : []).map((field) => ({ field }))],
    isPatched: !isAlone && (!arePatchesIdle || own.acting.some(({ field }) => field.startsWith('spec.patches'))),
  };
}

function imageNotes(cluster: Pair): string[] {
  const [upgrade] = getAt(cluster.after, ['spec', 'imported'])
    ? fieldChanges(cluster, ['spec', 'controlPlane', 'version'])
    : [];
  return upgrade
    ? [`Butler does not choose the image of imported machines: it must hold or install ${String(upgrade.after)}`]
    : [];
}

function update(subject: Subject, diff: RenderedDiff, engine: Engine): Change {
  const { common, objects, changed, sources } = subject;
  const { acting, idle, notes: idleNotes, isPatched } = editsOf(subject, diff);
  const ofManifests = poolChanges(objects, { ...sources, idle: idle.map(({ field }) => field) });
  const pools = withReplacements(ofManifests, sources.cluster);
  const access = accessChanges(objects);
  const [shown, reloads] = shownAddons(objects, access.length > 0, false);
  const { addons, told, others, notes } = together(shown);
  const controlPlaneRestartedBy = [...restartCauses(objects, sources.cluster), ...renewalRestarts(sources.cluster)];
  const causes = [
    ...pools.flatMap(({ scaledBy, replacedBy }) => [...scaledBy, ...replacedBy]),
    ...controlPlaneRestartedBy,
  ];
  const isAccessTold = access.some(({ to }) => to === INSIDE);
  const rest = otherFields(changed, isAccessTold);
  const fields = [...untoldFields(acting, causes), ...rest.acting];
  const isUnexplained =
    pools.length === 0 &&
    (fields.length === 0 || acting.some(({ field }) => /^spec\.(templates|imported)\b/.test(field)));

  const toldVerdicts = [
    ...pools.flatMap(poolVerdicts),
    ...(controlPlaneRestartedBy.length > 0 ? [disruptive('the pods of the control plane restart')] : []),
    ...told,
    ...access.map(accessVerdict),
  ];
  const verdicts = [...others, ...pools.flatMap(autoscalerVerdicts), ...verdictsOnObjects(subject)];
  if (isPatched && reasonsAmong([...toldVerdicts, ...verdicts]).length === 0) verdicts.push(PATCHED);
  const change = {
    ...{ ...common, pools, controlPlaneRestartedBy, addons, access },
    action: 'update',
    peakExtra: peakExtra(pools),
    fields: isPatched || isUnexplained ? [...fields, ...inPlaceFields(objects)] : fields,
    notes: [
      ...(reloads && pools.length === 0 ? ['its API servers reload whose tokens they accept'] : []),
      ...imageNotes(sources.cluster),
      ...renewalNotes(sources.cluster, pools),
      ...replacementNotes(sources.cluster),
      ...idleNotes,
      ...rest.notes,
      ...notes,
      ...expiryNotes(objects),
      ...(engine.prunesOwnedObjects ? [] : leftoverNotes(changed)),
    ],
  } as const;
  return rated(change, toldVerdicts, verdicts);
}

export function clusterChange(
  qualified: string,
  objects: ObjectDiff,
  diff: RenderedDiff,
  engine: Engine,
  isReleased: boolean,
): Change {
  const [namespace, name = ''] = qualified.split('/');
  const [cluster = {}] = objects.pairs('TenantCluster');
  const providerName = getAt(cluster.after, ['spec', 'providerConfigRef', 'name']);
  const provider = diff.platform.pairs('ProviderConfig').find(({ after }) => after?.metadata.name === providerName);
  const sources = { cluster, provider, installation: diff.platform.pairs('ButlerInstallation')[0] };
  const common = { ...NO_EFFECTS, kind: 'TenantCluster', namespace, name };
  const withPools = (): Common => ({ ...common, pools: poolChanges(objects, sources) });

  const changed = objects
    .pairs()
    .filter((pair) => !isDeepStrictEqual(pair.before, pair.after) && !isReplacer(objectOf(pair), name));
  if (isDeleted(cluster.before) && isDeleted(cluster.after) && changed.every(isInert))
    return rated({ ...common, action: 'update', notes: ['it is deleted, so this has no effect on it'] }, []);
  if (isReleased && !isDeleted(cluster.before))
    return rated({ ...common, action: 'release', access: accessChanges(objects) }, [], [RELEASED]);
  if ((cluster.before && !cluster.after) || (isDeleted(cluster.after) && !isDeleted(cluster.before)))
    return deletion(withPools(), cluster);
  if (cluster.after && !cluster.before)
    return (getAt(cluster.after, ['spec', 'imported']) ? arrival : creation)(withPools(), objects, cluster.after);
  return update({ common, objects, changed, sources }, diff, engine);
}
