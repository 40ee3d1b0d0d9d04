// The manifests decide whether machines are replaced. This only finds the words for it in the intent.
import { CONTROL_PLANE_POOL, type Pool } from '../../constructs/model/cluster.js';
import { kubeletLabels } from '../../constructs/model/node-labels.js';
import { machineShapeOf, type MachinePool, type TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { differences, getAt, isMapping, type Difference } from '../../lib/data.js';
import { formatPath } from '../../lib/problem.js';
import { differencesAt, fieldChanges, toFieldChange } from './fields.js';
import type { FieldChange, PoolChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

/** As rendered, which is with every default filled in. */
export interface CauseSources {
  readonly cluster: Pair;
  readonly provider?: Pair;
  readonly installation?: Pair;
  /** The names of the fields that are known to do nothing. */
  readonly idle?: readonly string[];
}

/** Whether a field of the spec shapes every machine. Those of a pool and of the control plane are told apart. */
const SHAPES_MACHINES: Record<Exclude<keyof TenantClusterSpec, 'controlPlane' | 'machinePools'>, boolean> = {
  ...{ providerConfigRef: true, talos: true, timeServers: true, sshAuthorizedKey: true, patches: true, imported: true },
  ...{ profile: false, teamRef: false, state: false, deletionProtection: false, expiresAt: false, addons: false },
  ...{ minAddonVersions: false, maintenanceWindow: false, paused: false, restarts: false, replacements: false },
  // The first two cannot change in a way that machines see, and `keptCauses` tells of the last.
  ...{ bootstrap: false, networking: false, templates: false },
};
const OF_EVERY_MACHINE = [
  ['controlPlane', 'version'],
  ...Object.entries(SHAPES_MACHINES).flatMap(([field, shapes]) => (shapes ? [[field]] : [])),
];
const OF_CONTROL_PLANE = [
  ['controlPlane', 'certSANs'],
  ['controlPlane', 'certificatesIssuedAfter'],
];

function poolIn(cluster: unknown, name: string): Pool | undefined {
  if (name === CONTROL_PLANE_POOL) return getAt(cluster, ['spec', 'controlPlane']) as Pool | undefined;
  return (getAt(cluster, ['spec', 'machinePools']) as Pool[] | undefined)?.find((pool) => pool.name === name);
}

export function machineFieldsOf(cluster: unknown, name: string): PoolChange['machine'] {
  const pool = poolIn(cluster, name);
  // Nobody may have stated the size of imported machines.
  if (!pool?.cpu || !pool.memory || !pool.disk) return undefined;
  const { image: _image, ...size } = machineShapeOf(pool);
  return size;
}

/** All of a pool's fields but those that Cluster API applies in place. */
type Shape = Record<Exclude<keyof MachinePool, 'name' | 'replicas' | 'autoscaling' | 'rollout'>, unknown>;

function shapeOf(pool: Pool | undefined): Shape | undefined {
  if (!pool) return undefined;
  // The instance type is named first, since the sizes follow from it.
  const { instanceType, ...machine } = machineShapeOf(pool);
  const { taints, failureDomain } = pool;
  return { instanceType, ...machine, labels: kubeletLabels(pool), taints, failureDomain };
}

function leaves(value: unknown): string[] {
  if (Array.isArray(value) || isMapping(value)) return Object.values(value).flatMap(leaves);
  return value === undefined ? [] : [typeof value === 'string' ? value : JSON.stringify(value)];
}

export const ofProvider = ({ after }: Pair): string => `ProviderConfig ${after?.metadata.name}: `;

/** A provider's setting is a cause if its old or new value shows in what changed for the machines. */
function providerCauses(
  provider: Pair | undefined,
  found: readonly Difference[],
  explained: readonly FieldChange[],
): FieldChange[] {
  if (!provider?.before || !provider.after) return [];
  const seen = found.flatMap(({ before, after }) => leaves([before, after]));
  const isEcho = ({ after }: Difference): boolean =>
    explained.some((cause) => cause.after !== undefined && cause.after === after);
  const shows = ({ path, before, after }: Difference): boolean =>
    path[1] === 'patches' || leaves([before, after]).some((value) => seen.includes(value));
  return differencesAt(provider, ['spec'])
    .filter((difference) => shows(difference) && !isEcho(difference))
    .map((difference) => toFieldChange(difference, ofProvider(provider) + formatPath(difference.path)));
}

const mirrorCauses = (installation: Pair): FieldChange[] =>
  differencesAt(installation, ['spec', 'imageMirror']).map((difference) =>
    toFieldChange(difference, `ButlerInstallation: ${formatPath(difference.path)}`),
  );

/** The fields of a resolved TenantCluster that shape a pool's machines, and differ. */
export function machineCausesIn(cluster: Pair<unknown>, pool: string): FieldChange[] {
  const isControlPlane = pool === CONTROL_PLANE_POOL;
  const prefix = isControlPlane ? 'spec.controlPlane' : `spec.machinePools[${pool}]`;
  const shared = [...OF_EVERY_MACHINE, ...(isControlPlane ? OF_CONTROL_PLANE : [])].map((path) => ['spec', ...path]);
  return [
    ...fieldChanges(cluster, ...shared),
    ...differences(shapeOf(poolIn(cluster.before, pool)), shapeOf(poolIn(cluster.after, pool))).map((difference) =>
      toFieldChange(difference, `${prefix}.${formatPath(difference.path)}`),
    ),
  ];
}

function keptCauses(cluster: Pair, pool: string): FieldChange[] {
  const path = ['spec', 'templates', pool];
  if (differencesAt(cluster, path).length === 0) return [];
  const [before, after] = [cluster.before, cluster.after].map((each) => (getAt(each, path) ? 'kept' : 'current'));
  return [{ field: formatPath(path), ...(before !== after && { before, after }) }];
}

/** `found` is what differs in the manifests, which is named as it is when no intent explains it. */
export function causesOf(
  found: readonly Difference[],
  pool: string,
  owner: Pair,
  { cluster, provider, installation = {}, idle = [] }: CauseSources,
): FieldChange[] {
  const own = machineCausesIn(cluster, pool);
  const causes = [
    ...own,
    ...fieldChanges(cluster, ['spec', 'restarts', pool]),
    ...providerCauses(provider, found, own),
    ...mirrorCauses(installation),
    ...keptCauses(cluster, pool),
  ].filter(({ field }) => !idle.includes(field));
  if (causes.length > 0) return causes;
  return found.map((difference) =>
    toFieldChange(difference, `${difference.path[0]}: ${formatPath(difference.path.slice(1))}`),
  );
}
