// How the management cluster differs from what is merged.
import { compareText, groupBy, type Difference } from '../../lib/data.js';
import { identityOf, isTeamKind, APPLIED_KINDS, TEAM_KINDS } from '../../crds/kinds.js';
import { CLUSTER_LABEL } from '../../crds/labels.js';
import { formatPath } from '../../lib/problem.js';
import { butlerType, HELM_RELEASE, MACHINE_DEPLOYMENT, type KubeClient, type LiveObject } from '../index.js';
import { departures } from './compare.js';
import { FORBIDDEN, listVisible, mapFewAtOnce, tryGet, tryList, type Scope } from './reads.js';

/** A value is absent where it is not set, and `(hidden)` where it is long or could be secret. */
export interface FieldDrift {
  readonly field: string;
  readonly git?: unknown;
  readonly live?: unknown;
}

export interface Drift {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly state: 'Changed' | 'Missing' | 'NotInGit';
  readonly fields: readonly FieldDrift[];
}

export interface DriftReport {
  readonly drift: readonly Drift[];
  readonly checked: number;
  /** Objects in Git that the caller may not read. */
  readonly unreadable: number;
}

const SENSITIVE =
  /^(data|stringData|binaryData)\b|values|passw|secret|token|credential|key\b|content|\benv\b|args|command/i;

function fieldDrift({ path, before, after }: Difference): FieldDrift {
  const field = formatPath(path);
  const shown = (value: unknown): unknown => {
    if (value === undefined) return undefined;
    const isPlain =
      typeof value !== 'object' && !SENSITIVE.test(field) && !/^.{81}|\p{Cc}|:\/\/[^/]*@/su.test(JSON.stringify(value));
    return isPlain ? value : '(hidden)';
  };
  return { field, git: shown(before), live: shown(after) };
}

const driftOf = (
  { kind, metadata: { namespace, name } }: LiveObject,
  state: Drift['state'],
  fields: FieldDrift[] = [],
): Drift => ({ kind, namespace, name, state, fields });

/** Few are read by name, which is also all that a member may do with some. Secrets are never listed. */
const FEW = 3;

type Found = LiveObject | undefined | typeof FORBIDDEN;

/** The objects are of one kind and namespace. */
async function counterparts(client: KubeClient, objects: readonly LiveObject[]): Promise<Found[]> {
  const [first] = objects;
  if (!first || objects.length <= FEW || first.kind === 'Secret')
    return mapFewAtOnce(objects, (each) => tryGet(client, each, each.metadata));
  const listed = await tryList(client, first, first.metadata.namespace);
  if (listed === FORBIDDEN) return objects.map(() => FORBIDDEN);
  const byName = new Map(listed.map((each) => [each.metadata.name, each]));
  return objects.map(({ metadata }) => byName.get(metadata.name));
}

export interface DriftScope extends Scope {
  /** Only what belongs to the cluster of this name. */
  readonly cluster?: string;
}

/** The bootstrap controller makes MachineRequests, so Git has none. */
const PLATFORM_KINDS = APPLIED_KINDS.filter((kind) => !isTeamKind(kind) && kind !== 'MachineRequest');

function belongsTo(cluster: string, { kind, metadata, spec }: LiveObject): boolean {
  const { clusterRef } = (spec ?? {}) as { clusterRef?: { name: string } };
  return (
    cluster === (kind === 'TenantCluster' ? metadata.name : (clusterRef?.name ?? metadata.labels?.[CLUSTER_LABEL]))
  );
}

/** Intent that was applied by hand, and pools or addons that outlived their manifest. */
async function strays(client: KubeClient, wanted: readonly LiveObject[], scope: DriftScope): Promise<Drift[]> {
  const known = new Set(wanted.map(identityOf));
  const lists = await Promise.all([
    ...TEAM_KINDS.map((kind) => listVisible(client, butlerType(kind), scope)),
    ...[MACHINE_DEPLOYMENT, HELM_RELEASE].map((type) => listVisible(client, type, scope, CLUSTER_LABEL)),
    ...(scope.isExact ? [] : PLATFORM_KINDS).map((kind) => listVisible(client, butlerType(kind), { namespaces: [] })),
  ]);
  return lists
    .flatMap(({ items }) => items)
    .filter((each) => !known.has(identityOf(each)) && !each.metadata.deletionTimestamp)
    .filter((each) => !scope.cluster || belongsTo(scope.cluster, each))
    .map((each) => driftOf(each, 'NotInGit'));
}

export async function findDrift(
  client: KubeClient,
  wanted: readonly LiveObject[],
  scope: DriftScope,
): Promise<DriftReport> {
  const groups = groupBy(wanted, ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.namespace}`);
  const drift = await strays(client, wanted, scope);
  let unreadable = 0;
  await mapFewAtOnce([...groups.values()], async (objects) => {
    const found = await counterparts(client, objects);
    for (const [index, object] of objects.entries()) {
      const live = found[index];
      if (live === FORBIDDEN) unreadable++;
      else if (!live) drift.push(driftOf(object, 'Missing'));
      else {
        const fields = departures(object, live).map(fieldDrift);
        if (fields.length > 0) drift.push(driftOf(object, 'Changed', fields));
      }
    }
  });
  const order = ({ namespace = '', kind, name }: Drift): string => `${namespace} ${kind} ${name}`;
  return {
    drift: drift.sort((a, b) => compareText(order(a), order(b))),
    checked: wanted.length - unreadable,
    unreadable,
  };
}
