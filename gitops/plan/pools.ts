// Cluster API's rules for when machines come, go and are replaced.
import { isDeepStrictEqual } from 'node:util';
import { MACHINE_OWNERS, ownerFieldsOf, poolOf, type MachineOwner } from '../../constructs/machines/machine-owners.js';
import { CONTROL_PLANE_POOL } from '../../constructs/model/cluster.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN } from '../../constructs/upstream/cluster-api.js';
import { getAt, type Difference } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { causesOf, machineFieldsOf, type CauseSources } from './causes.js';
import { actionOf, differencesAt, isLater } from './fields.js';
import type { FieldChange, PoolChange, PoolSize, Reason } from './plan.js';
import { objectOf, type ObjectDiff, type Pair } from './rendered-diff.js';
import { destructive, disruptive } from './rules.js';
import { TOPOLOGY_OWNER, topologyOwners } from './topology.js';

function sizeOf(owner: LooseManifest | undefined): PoolSize | undefined {
  if (!owner) return undefined;
  const replicas = getAt(owner, ['spec', 'replicas']);
  if (typeof replicas === 'number') return { min: replicas, max: replicas };
  const { [AUTOSCALER_MIN]: min = 1, [AUTOSCALER_MAX]: max = 1 } = owner.metadata.annotations ?? {};
  return { min: Number(min), max: Number(max) };
}

/** What differs for the machines. Where a reference has moved to another template, what differs between those. */
function replacingDifferences(objects: ObjectDiff, owner: Pair, replacing: readonly Path[]): Difference[] {
  return replacing.flatMap((path) => {
    const [before, after] = [getAt(owner.before, path), getAt(owner.after, path)];
    if (isDeepStrictEqual(before, after)) return [];
    // Machines that are older than `rollout.after` are replaced, so an earlier time, or none, adds no machine to those.
    if (/^(after|rolloutAfter)$/.test(String(path.at(-1))) && !isLater(after, before)) return [];
    const templates = { before: objects.follow('before', before), after: objects.follow('after', after) };
    const inside = templates.before && templates.after ? differencesAt(templates, ['spec', 'template', 'spec']) : [];
    const [kind = '', found] =
      inside.length > 0 ? [templates.after?.kind, inside] : [owner.after?.kind, differencesAt(owner, path)];
    // Templates that differ in name or order alone replace machines all the same.
    return (found.length > 0 ? found : [{ path, before, after }]).map((each) => ({
      ...each,
      path: [kind, ...each.path],
    }));
  });
}

function scaleCauses(name: string, before: PoolSize | undefined, after: PoolSize | undefined): FieldChange[] {
  if (!before || !after || isDeepStrictEqual(before, after)) return [];
  const isFixed = [before, after].every(({ min, max }) => min === max);
  const show = ({ min, max }: PoolSize): number | string => (min === max ? min : `${min}..${max}`);
  const pool = name === CONTROL_PLANE_POOL ? 'spec.controlPlane' : `spec.machinePools[${name}]`;
  return [{ field: `${pool}.${isFixed ? 'replicas' : 'autoscaling'}`, before: show(before), after: show(after) }];
}

function poolChange(objects: ObjectDiff, owner: Pair, fields: MachineOwner, sources: CauseSources): PoolChange[] {
  const { replacing, surge: surgePath } = fields;
  const name = poolOf(objectOf(owner));
  const [before, after] = [sizeOf(owner.before), sizeOf(owner.after)];
  const found = before && after ? replacingDifferences(objects, owner, replacing) : [];
  const scaledBy = scaleCauses(name, before, after);
  if (before && after && found.length === 0 && scaledBy.length === 0) return [];

  const [was, will] = [before ?? { min: 0, max: 0 }, after ?? { min: 0, max: 0 }];
  const machinesReplaced = found.length > 0 ? Math.min(was.max, will.max) : 0;
  const maxSurge = String((getAt(owner.after, surgePath) as string | number | undefined) ?? 1);
  const surge = maxSurge.endsWith('%') ? Math.ceil((will.max * parseInt(maxSurge)) / 100) : Number(maxSurge);
  return [
    {
      name,
      action: actionOf(owner),
      machinesAdded: Math.max(0, will.min - was.min),
      machinesRemoved: Math.max(0, was.max - will.max),
      machinesReplaced,
      before,
      after,
      isUpperBound: was.min !== was.max,
      machine: after && machineFieldsOf(sources.cluster.after, name),
      scaledBy,
      replacedBy: found.length > 0 ? causesOf(found, name, owner, sources) : [],
      surge: Math.min(surge, machinesReplaced),
    },
  ];
}

export function poolVerdicts({ name, machinesRemoved, machinesReplaced }: PoolChange): Reason[] {
  return [
    ...(machinesRemoved > 0 ? [destructive(`pool ${name} loses machines`)] : []),
    ...(machinesReplaced > 0 ? [disruptive(`the machines of pool ${name} are replaced`)] : []),
  ];
}

/** Nothing goes at the merge, so the counts do not show it. */
export const autoscalerVerdicts = ({ name, before, after }: PoolChange): Reason[] =>
  before && after && after.min < Math.min(before.min, after.max)
    ? [disruptive(`the autoscaler may drain and remove machines of pool ${name}, down to ${after.min}`)]
    : [];

/** A ClusterClass may give a variable to only some of its templates, or to none. */
const mayBeSpared = ({ machinesReplaced, replacedBy }: PoolChange): boolean =>
  machinesReplaced > 0 && !replacedBy.some(({ field }) => field === 'spec.controlPlane.version');

export const poolChanges = (objects: ObjectDiff, sources: CauseSources): PoolChange[] => [
  ...Object.entries(MACHINE_OWNERS).flatMap(([kind, usual]) =>
    objects
      .pairs(kind)
      .flatMap((owner) => poolChange(objects, owner, ownerFieldsOf(objectOf(owner)) ?? usual, sources)),
  ),
  ...objects
    .pairs('Cluster')
    .flatMap((cluster) => topologyOwners(cluster, sources.cluster))
    .flatMap((owner) => poolChange(objects, owner, TOPOLOGY_OWNER, sources))
    .map((pool) => ({ ...pool, isUpperBound: pool.isUpperBound || mayBeSpared(pool) })),
];
