import type { Engine } from '../../constructs/engines/engine.js';
import { NO_SUBSTITUTION } from '../../constructs/manifest.js';
import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import { ACCESS_RELEASE, INSIDE } from '../../constructs/rights/tenant.js';
import { getAt } from '../../crds/data.js';
import { identityOf } from '../../crds/kinds.js';
import { PARTS_ANNOTATION } from '../../crds/parts.js';
import { formatPath } from '../../crds/problem.js';
import { formatSize, toMebibytes, type AddressRange } from '../../crds/units.js';
import { accessChanges, accessRating, expiryNotes, isToldAsAccess } from './access.js';
import { addonChanges } from './addons.js';
import { actionOf, differencesAt, fieldChanges, givesUpAddresses, toFieldChange } from './fields.js';
import { issuerCauses } from './issuer.js';
import {
  NO_EFFECTS,
  PRESENT,
  worst,
  type AddonChange,
  type Change,
  type FieldChange,
  type PoolChange,
  type Rating,
} from './plan.js';
import { poolChanges } from './pools.js';
import type { ObjectDiff, Pair } from './rendered-diff.js';

const VERSION = 'spec.controlPlane.version';

const isDeleted = (cluster: unknown): boolean => getAt(cluster, ['spec', 'state']) === 'Deleted';

const poolRating = ({ machinesRemoved, machinesReplaced }: PoolChange): Rating =>
  machinesRemoved > 0 ? 'destructive' : machinesReplaced > 0 ? 'disruptive' : 'safe';

function restartCauses(objects: ObjectDiff): FieldChange[] {
  const [pair] = objects.pairs('StewardControlPlane').filter((each) => actionOf(each) === 'update');
  if (!pair) return [];
  const ofIssuer = issuerCauses(pair);
  const isOfIssuer = (path: string): boolean =>
    ofIssuer.length > 0 && /^(deployment(\.extraVolumes.*)?|apiServer(\.extra.*)?)$/.test(path);
  const others = differencesAt(pair, ['spec'])
    .map((difference) => toFieldChange(difference, formatPath(difference.path.slice(1))))
    .filter(({ field }) => field !== 'replicas' && !isOfIssuer(field));
  return [...ofIssuer, ...others.map((each) => (each.field === 'version' ? { ...each, field: VERSION } : each))];
}

function peakExtra(pools: readonly PoolChange[]): Change['peakExtra'] {
  const sum = (amount: (machine: NonNullable<PoolChange['machine']>) => number): number =>
    pools.reduce((total, { surge, machine }) => total + (machine ? surge * amount(machine) : 0), 0);
  const cpu = sum((machine) => machine.cpu);
  return cpu > 0 ? { cpu, memory: formatSize(sum(({ memory }) => toMebibytes(memory))) } : undefined;
}

/** Butler writes these itself, for what the plan tells in other words. */
const OWN_ANNOTATIONS = [PARTS_ANNOTATION, ...Object.keys(NO_SUBSTITUTION)];

/** What else changed, so that nothing rendered differently goes unmentioned. */
function otherFields(
  objects: ObjectDiff,
  cluster: Pair,
  told: readonly FieldChange[],
  isAccessTold: boolean,
): FieldChange[] {
  const own = fieldChanges(cluster, ['metadata'], ['spec'])
    .filter(({ field }) => !OWN_ANNOTATIONS.some((key) => field.endsWith(key)))
    .map((change) => ({
      ...change,
      field: change.field.replace(/^spec\.machinePools\.([^.]+)/, 'spec.machinePools[$1]'),
    }))
    .filter(
      ({ field }) =>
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

function nodeAddressNotes(cluster: Pair): string[] {
  const [before, after] = [cluster.before, cluster.after].map(
    (each) => getAt(each, ['spec', 'networking', 'nodeAddresses']) as AddressRange | undefined,
  );
  return before && after && givesUpAddresses(before, after)
    ? ['Cluster API refuses the new nodeAddresses for as long as a machine has an address outside them']
    : [];
}

export function clusterChange(qualified: string, objects: ObjectDiff, platform: ObjectDiff, engine: Engine): Change {
  const [namespace, name = ''] = qualified.split('/');
  const [cluster = {}] = objects.pairs('TenantCluster');
  const providerName = getAt(cluster.after, ['spec', 'providerConfigRef', 'name']);
  const provider = platform.pairs('ProviderConfig').find(({ after }) => after?.metadata.name === providerName);
  const [installation] = platform.pairs('ButlerInstallation');
  const pools = poolChanges(objects, { cluster, provider, installation });
  const common = { ...NO_EFFECTS, kind: 'TenantCluster', namespace, name, pools };

  if (isDeleted(cluster.before) && !cluster.after) {
    return {
      ...common,
      action: 'delete',
      rating: 'safe',
      notes: ['its tombstone is removed, which frees its name and addresses'],
    };
  }
  if (cluster.before && !cluster.after) {
    const note = 'it is removed from Git without a tombstone: its machines would run on with nothing to manage them';
    return { ...common, action: 'delete', rating: 'destructive', notes: [note] };
  }
  if (isDeleted(cluster.after) && !isDeleted(cluster.before)) {
    const note = 'the cluster is destroyed, with its control plane and all data on its machines';
    return { ...common, action: 'delete', rating: 'destructive', notes: [note] };
  }

  const access = accessChanges(objects);
  const isTold = ({ name }: AddonChange): boolean =>
    name === AUTHENTICATION_RELEASE || (name === ACCESS_RELEASE && (access.length > 0 || isDeleted(cluster.after)));
  const isOurs = (addon: AddonChange): boolean => !(addon.before ?? addon.after) && isTold(addon);
  const releases = addonChanges(objects);
  const addons = releases.filter((addon) => !isOurs(addon));
  const reloads =
    releases.some((addon) => isOurs(addon) && addon.name === AUTHENTICATION_RELEASE) && !isDeleted(cluster.after);
  if (cluster.after && !cluster.before) {
    const [version, type] = ['version', 'type'].map((field) =>
      String(getAt(cluster.after, ['spec', 'controlPlane', field])),
    );
    const notes = [`Kubernetes ${version} on ${String(providerName)}, with a ${type} control plane`];
    const expiry = getAt(cluster.after, ['spec', 'expiresAt']);
    if (typeof expiry === 'string')
      notes.push(`it expires at ${expiry}, when \`butleradm sweep\` can propose deleting it`);
    return { ...common, action: 'create', rating: 'safe', addons, access, notes };
  }
  const controlPlaneRestartedBy = restartCauses(objects);
  const fields = otherFields(
    objects,
    cluster,
    pools.flatMap(({ scaledBy, replacedBy }) => [...scaledBy, ...replacedBy]),
    access.some(({ to }) => to === INSIDE),
  );
  const isPatched = [cluster, provider ?? {}].some((pair) => differencesAt(pair, ['spec', 'patches']).length > 0);
  const isUnexplained =
    pools.length === 0 && (fields.length === 0 || differencesAt(cluster, ['spec', 'templates']).length > 0);
  const ofAddresses = nodeAddressNotes(cluster);
  const ratings = [...pools.map(poolRating), ...addons.map(({ rating }) => rating), ...access.map(accessRating)];
  return {
    ...common,
    action: 'update',
    rating: worst([...ratings, controlPlaneRestartedBy.length + ofAddresses.length > 0 ? 'disruptive' : 'safe']),
    controlPlaneRestartedBy,
    addons,
    access,
    peakExtra: peakExtra(pools),
    fields: isPatched || isUnexplained ? [...fields, ...inPlaceFields(objects)] : fields,
    notes: [
      ...(reloads && pools.length === 0 ? ['its API servers reload whose tokens they accept'] : []),
      ...ofAddresses,
      ...expiryNotes(objects),
      ...(engine.prunesOwnedObjects ? [] : leftoverNotes(objects)),
    ],
  };
}
