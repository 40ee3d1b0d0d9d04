import { isDeepStrictEqual } from 'node:util';
import type { Engine } from '../../constructs/engines/engine.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import { ACCESS_RELEASE, INSIDE } from '../../constructs/rights/tenant.js';
import { getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { formatPath } from '../../lib/problem.js';
import { formatSize, toMebibytes } from '../../lib/units.js';
import { accessChanges, accessVerdict, expiryNotes, isToldAsAccess } from './access.js';
import { addonEffects, isToldAsAddon, together, type AddonEffect } from './addons.js';
import { renewalNotes, renewalRestarts } from './certificates.js';
import { actionOf, differencesAt, fieldChanges, toFieldChange } from './fields.js';
import { grantFieldsOf, idleFields, isIdleAnnotation, noEffect, ownFieldsOf } from './no-effect.js';
import { isSyncObject, objectVerdicts, replicas, rulesInCluster, rulesOfResource } from './object-rules.js';
import { NO_EFFECTS, PRESENT, type Change, type FieldChange, type PoolChange } from './plan.js';
import { autoscalerVerdicts, poolChanges, poolVerdicts } from './pools.js';
import { objectOf, type ObjectDiff, type Pair } from './rendered-diff.js';
import {
  destructive,
  disruptive,
  FieldRules,
  INDIRECT,
  rated,
  reasonsAmong,
  verdictOf,
  type Verdict,
} from './rules.js';

const isDeleted = (cluster: unknown): boolean => getAt(cluster, ['spec', 'state']) === 'Deleted';

/** Even `replicas` is in its pods: Steward gives it to Konnectivity's server as an argument. */
function restartCauses(objects: ObjectDiff): FieldChange[] {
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

/** What else changed, so that nothing rendered differently goes unmentioned. */
function otherFields(
  objects: ObjectDiff,
  cluster: Pair,
  told: readonly FieldChange[],
  isAccessTold: boolean,
): FieldChange[] {
  const own = ownFieldsOf(cluster)
    .filter(
      ({ field }) =>
        field.startsWith('spec.addons.gitops.repository.') ||
        !/^spec\.(addons\b|templates\b.*|machinePools(\[[^\]]+\](\.(replicas|autoscaling)\b.*)?)?$)/.test(field),
    )
    .filter(({ field }) => !told.some((other) => field === other.field || other.field.startsWith(`${field}.`)));
  const isTold =
    /^(Tenant(Cluster|Addon)|HelmRelease|ConfigMap|.*(Template|ControlPlane)|MachineDeployment|MachineHealthCheck)$/;
  const others = objects.pairs().flatMap((pair): FieldChange[] => {
    const object = pair.after ?? pair.before;
    if (!object || isTold.test(object.kind) || isToldAsAccess(pair)) return [];
    if (object.kind === 'ClusterAccess' && isAccessTold && actionOf(pair) !== 'update') return [];
    const name = `${object.kind} ${object.metadata.name}`;
    if (actionOf(pair) !== 'update')
      return [{ field: name, before: pair.before && PRESENT, after: pair.after && PRESENT }];
    if (object.kind === 'ClusterAccess') return grantFieldsOf(pair).filter((each) => !isIdleAnnotation(each));
    return fieldChanges(pair, []).map((change) => ({ ...change, field: `${name}: ${change.field}` }));
  });
  return [...own, ...others];
}

/** Told with the pools, as what scales or replaces them. */
const OF_MACHINES =
  /^spec\.(replicas|version|template\.spec\.(version|infrastructureRef|bootstrap|failureDomain)|machineTemplate\.spec\.infrastructureRef|infrastructureTemplate|kubeadmConfigSpec|controlPlaneConfig)\b/;

/** What a patch, or another version of Butler, changes in place. No field of the cluster's own would tell of it. */
const inPlaceFields = (objects: ObjectDiff): FieldChange[] =>
  ['MachineDeployment', 'MachineHealthCheck', 'KubeadmControlPlane', 'TalosControlPlane']
    .flatMap((kind) => objects.pairs(kind))
    .filter((pair) => actionOf(pair) === 'update')
    .flatMap((pair) =>
      fieldChanges(pair, [])
        .filter(({ field }) => !OF_MACHINES.test(field))
        .map((change) => ({ ...change, field: `${pair.after?.kind} ${pair.after?.metadata.name}: ${change.field}` })),
    );

function leftoverNotes(objects: ObjectDiff): string[] {
  const leftovers = objects
    .pairs()
    .flatMap(({ before, after }) =>
      before && !after && /Template$|^Machine(Deployment|HealthCheck)$/.test(before.kind) ? [before] : [],
    );
  return leftovers.map(
    (object) => `the engine leaves ${identityOf(object)} behind, as it has an owner: delete it once no machine uses it`,
  );
}

/** Any change of its spec is rated as a restart of its pods, too. */
const HOSTED = new FieldRules({
  spec: ({ before, after }) => {
    const counts = { before: getAt(before, ['replicas']), after: getAt(after, ['replicas']) };
    return counts.before === counts.after ? INDIRECT : verdictOf(replicas('the control plane'), counts);
  },
});

const patchesIn = (resource: unknown): unknown => getAt(resource, ['spec', 'patches']) ?? [];
const PATCHED = disruptive('a patch changes the objects of a running cluster, and no rule says that a patch is safe');

/** On all that is not rated as an addon or as access. */
function verdictsOnObjects(changed: readonly Pair[], cluster: Pair, name: string): Verdict[] {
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

/** Whatever it holds is suspended, or only a record. */
const isInert = ({ after }: Pair): boolean =>
  !after ||
  getAt(after, ['spec', 'suspend']) === true ||
  /^(TenantCluster|ConfigMap|HelmRepository|Role(Binding)?)$/.test(after.kind);

export function clusterChange(qualified: string, objects: ObjectDiff, platform: ObjectDiff, engine: Engine): Change {
  const [namespace, name = ''] = qualified.split('/');
  const [cluster = {}] = objects.pairs('TenantCluster');
  const providerName = getAt(cluster.after, ['spec', 'providerConfigRef', 'name']);
  const provider = platform.pairs('ProviderConfig').find(({ after }) => after?.metadata.name === providerName);
  const [installation] = platform.pairs('ButlerInstallation');
  const pools = poolChanges(objects, { cluster, provider, installation });
  const common = { ...NO_EFFECTS, kind: 'TenantCluster', namespace, name, pools };

  const changed = objects.pairs().filter(({ before, after }) => !isDeepStrictEqual(before, after));
  if (isDeleted(cluster.before) && isDeleted(cluster.after) && changed.every(isInert))
    return rated({ ...common, action: 'update', notes: ['it is deleted, so this has no effect on it'] }, []);
  if ((cluster.before && !cluster.after) || (isDeleted(cluster.after) && !isDeleted(cluster.before)))
    return deletion(common, cluster);
  if (cluster.after && !cluster.before) return creation(common, objects, cluster.after);

  const access = accessChanges(objects);
  const [shown, reloads] = shownAddons(objects, access.length > 0, false);
  const { addons, told, others, notes } = together(shown);
  const controlPlaneRestartedBy = [...restartCauses(objects), ...renewalRestarts(cluster)];
  const idle = idleFields(changed, cluster);
  const fields = otherFields(
    objects,
    cluster,
    [...pools.flatMap(({ scaledBy, replacedBy }) => [...scaledBy, ...replacedBy]), ...controlPlaneRestartedBy, ...idle],
    access.some(({ to }) => to === INSIDE),
  );
  const toldVerdicts = [
    ...pools.flatMap(poolVerdicts),
    ...(controlPlaneRestartedBy.length > 0 ? [disruptive('the pods of the control plane restart')] : []),
    ...told,
    ...access.map(accessVerdict),
  ];
  const verdicts = [...others, ...pools.flatMap(autoscalerVerdicts), ...verdictsOnObjects(changed, cluster, name)];
  const isPatched =
    [cluster, provider ?? {}].some(({ before, after }) => !isDeepStrictEqual(patchesIn(before), patchesIn(after))) &&
    changed.some((pair) => !rulesOfResource(objectOf(pair)));
  if (isPatched && reasonsAmong([...toldVerdicts, ...verdicts]).length === 0) verdicts.push(PATCHED);
  const isUnexplained =
    pools.length === 0 && (fields.length === 0 || differencesAt(cluster, ['spec', 'templates']).length > 0);
  const change = {
    ...common,
    action: 'update',
    controlPlaneRestartedBy,
    addons,
    access,
    peakExtra: peakExtra(pools),
    fields: isPatched || isUnexplained ? [...fields, ...inPlaceFields(objects)] : fields,
    notes: [
      ...(reloads && pools.length === 0 ? ['its API servers reload whose tokens they accept'] : []),
      ...renewalNotes(cluster, pools),
      ...idle.map(noEffect),
      ...notes,
      ...expiryNotes(objects),
      ...(engine.prunesOwnedObjects ? [] : leftoverNotes(objects)),
    ],
  } as const;
  return rated(change, toldVerdicts, verdicts);
}
