// The role that each change to an object takes.
import { isDeepStrictEqual } from 'node:util';
import { matchesSelector } from '../../apps/addons/selector.js';
import { copiesByNamespace, COPY_PREFIX } from '../../apps/secrets/platform-values.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { Manifest } from '../../constructs/manifest.js';
import { differences, getAt } from '../../lib/data.js';
import { ownerNameOf } from '../../crds/imported.js';
import { clusterOf, isTeamKind, type Resource, type TeamKind } from '../../crds/kinds.js';
import { formatPath, startsWith, type Path } from '../../lib/problem.js';
import { GENERATED_FOLDER, isUnder, teamFolder, teamOfFile } from '../layout.js';
import type { Pair } from '../plan/rendered-diff.js';
import { importDeeds, referenceDeeds } from './author-imported.js';
import { guardedChanges, type Setting } from './guarded-settings.js';
import { followsPlatform } from './profiles.js';
import type { ChangeUnderReview } from './rule.js';
import { fieldName } from '../../apps/profiles/fields.js';
import { leavesToSet } from '../../apps/rollouts/fields.js';

/** The least role in a team that will do. Without one, only a platform admin will. */
export interface Need {
  readonly team?: string;
  readonly role?: 'operator' | 'admin';
}

export interface Act extends Need {
  /** Completes "may not …". */
  readonly action: string;
  readonly path: Path;
}

export interface ChangedObject {
  readonly identity: string;
  readonly object: Manifest;
  readonly objects: Pair<Manifest>;
  readonly files: Pair<string>;
}

const NAME = ['metadata', 'name'];
const ACCESS = ['spec', 'access'];

/** The role in its team that it takes to add, change or remove one. */
const LEAST_ROLE: Readonly<Record<TeamKind | 'Secret', NonNullable<Need['role']>>> = {
  TenantCluster: 'operator',
  TenantAddon: 'operator',
  ClusterAccess: 'admin',
  ClusterProfile: 'operator',
  ClusterProfileRevision: 'operator',
  Rollout: 'operator',
  Secret: 'operator',
};

export function* changedObjects({ before, after }: ChangeUnderReview): Generator<ChangedObject> {
  for (const [identity, { object }] of new Map([...before.objects, ...after.objects])) {
    const [old, now] = [before.objects.get(identity), after.objects.get(identity)];
    if (old?.document === now?.document && old?.object === now?.object) continue;
    const files = { before: old?.document.file.path, after: now?.document.file.path };
    if (files.before === files.after && isDeepStrictEqual(old?.object, now?.object)) continue;
    yield { identity, object, files, objects: { before: old?.object, after: now?.object } };
  }
}

/** These take the same role in a team's profile as in a cluster, or a rollout would carry them past the gate. */
function* specActs(
  { identity, objects }: ChangedObject,
  isApproved: (read: Setting) => boolean = () => false,
): Generator<Act> {
  const { before, after } = objects as Pair<Resource<'TenantCluster' | 'ClusterProfile'>>;
  if (!after) return;
  const team = ownerNameOf((before ?? after) as Resource<'TenantCluster'>);
  for (const { action, path, read, role } of guardedChanges(before?.spec ?? {}, after.spec))
    if (role || !isApproved(read)) yield { action: `${action} ${identity}`, path, team, role };
}

/** A scheduled job makes the waves with a platform admin's rights, so they are judged when the rollout is written. */
function* rolloutActs({ identity, object, objects }: ChangedObject): Generator<Act> {
  const { before, after } = objects as Pair<Resource<'Rollout'>>;
  if (!after?.spec.goal.set || isDeepStrictEqual(before?.spec.goal, after.spec.goal)) return;
  for (const [path] of leavesToSet(after.spec.goal.set)) {
    const act = {
      action: `set ${fieldName(path)} in ${identity}`,
      path: ['spec', 'goal'],
      team: object.metadata.namespace,
    };
    if (path[0] === 'patches' || (path[0] === 'addons' && path[2] === 'enabled')) yield act;
    if (path[0] === 'deletionProtection') yield { ...act, role: 'admin' };
  }
}

function* teamActs({ identity, object, objects }: ChangedObject): Generator<Act, void, void> {
  const team = object.metadata.name;
  const fields = differences(objects.before, objects.after).map(({ path }) => path);
  if (fields.some((path) => startsWith(path, ACCESS)))
    yield { action: `change the members of ${identity}`, path: ACCESS, team, role: 'admin' };
  for (const path of fields.filter((each) => !startsWith(each, ACCESS)))
    yield { action: `change ${formatPath(path)} of ${identity}`, path, team };
}

/** A cluster's admins can read its addons' values, so a label would be all that it takes to get another environment's. */
function* secretActs(
  { identity, object, objects }: ChangedObject,
  { before, after }: ChangeUnderReview,
): Generator<Act> {
  const { namespace: team = '', labels } = object.metadata;
  const known = copiesByNamespace(before.fleet).get(team) ?? [];
  for (const { metadata, spec } of after.fleet.resources.all('PlatformAddon')) {
    const { clusterSelector = {}, valuesFrom = [] } = spec;
    const had = objects.before && matchesSelector(clusterSelector, objects.before.metadata.labels);
    // What a cluster gets without any label is meant for every team.
    if (had || !matchesSelector(clusterSelector, labels) || matchesSelector(clusterSelector)) continue;
    if (valuesFrom.every(({ name }) => known.includes(COPY_PREFIX + name))) continue;
    const action = `label ${identity} so that its team first gets the secret values of PlatformAddon ${metadata.name}`;
    yield { action, path: ['metadata', 'labels'], team };
  }
}

/** What in a cluster is not its operators' to change. */
function* clusterActs(changed: ChangedObject, change: ChangeUnderReview): Generator<Act> {
  const { identity, object, objects } = changed;
  const { before, after } = objects as Pair<Resource<'TenantCluster'>>;
  const team = object.metadata.namespace;
  if (!after) {
    // That frees its addresses for other teams, so someone must have seen that its machines are gone.
    if (before && isTombstone(before)) yield { action: `remove the tombstone of ${identity}`, path: NAME, team };
    return;
  }
  yield* specActs(changed, (read) => followsPlatform({ before, after }, change, read));
  // Quotas count a pool's stated size, and a kept template can hold whatever a patch can. Anyone may give one up.
  for (const [pool, kept] of Object.entries(after.spec.templates ?? {})) {
    if (isDeepStrictEqual(getAt(before?.spec.templates, [pool]), kept)) continue;
    yield { action: `write the templates of pool ${pool} in ${identity}`, path: ['spec', 'templates', pool], team };
  }
  if (!before) return;
  for (const { metadata, spec } of change.after.fleet.resources.all('PlatformAddon')) {
    const [had, has] = [before, after].map((each) => matchesSelector(spec.clusterSelector ?? {}, each.metadata.labels));
    const action = `relabel ${identity} so that it loses PlatformAddon ${metadata.name}`;
    if (had && !has) yield { action, path: ['metadata', 'labels'], team };
  }
}

/** A grant that goes with its deleted cluster gives nobody anything. */
function isSpentGrant({ object, objects }: ChangedObject, { after }: ChangeUnderReview): boolean {
  const { metadata, spec } = object as Resource<'ClusterAccess'>;
  const cluster = after.fleet.resources.get('TenantCluster', spec.clusterRef.name, metadata.namespace);
  return !objects.after && !!cluster && isTombstone(cluster);
}

/** The teams that it is of, before and after. The base says whose a cluster is, and its parts go with it. */
function ownersOf({ objects }: ChangedObject, { before }: ChangeUnderReview): Set<string> {
  const owners = [objects.before ?? [], objects.after ?? []].flat().map((object) => {
    const [namespace = '', name = ''] = clusterOf(object)?.split('/') ?? [object.metadata.namespace];
    const cluster = before.fleet.resources.get('TenantCluster', name, namespace);
    return cluster ? ownerNameOf(cluster) : namespace;
  });
  return new Set(owners);
}

/** The most general act comes first. */
export function* actsOn(changed: ChangedObject, change: ChangeUnderReview): Generator<Act, void, void> {
  const { identity, object, objects, files } = changed;
  const verb = !objects.before ? 'add' : !objects.after ? 'remove' : files.before === files.after ? 'change' : 'move';
  const whole = { action: `${verb} ${identity}`, path: NAME };
  const places = [files.before, files.after].filter((file) => file !== undefined);
  if (places.some((file) => isUnder(file, GENERATED_FOLDER)))
    return yield { ...whole, action: `${whole.action}, which a TypeScript app defines` };
  const { kind } = object;
  if (kind === 'Team') return yield* verb === 'change' ? teamActs(changed) : [whole];
  if (!isTeamKind(kind) && kind !== 'Secret') return yield whole;

  const [team = '', ...others] = ownersOf(changed, change);
  if (others.length > 0 || !change.before.fleet.resources.get('Team', team))
    return yield { ...whole, action: `${whole.action}, which belongs to no team` };
  // The folder decides which key decrypts a Secret, and whom the forge asks for a review.
  if (places.some((file) => teamOfFile(file) !== team))
    return yield { ...whole, action: `${whole.action} outside ${teamFolder(team)}/`, team };
  const isSpent = kind === 'ClusterAccess' && isSpentGrant(changed, change);
  yield { ...whole, team, role: isSpent ? 'operator' : LEAST_ROLE[kind] };
  const deeds = [
    ...(kind === 'TenantCluster' ? importDeeds(objects as Pair<Resource<'TenantCluster'>>) : []),
    ...(team === object.metadata.namespace ? [] : referenceDeeds(objects as Pair<Resource>)),
  ];
  for (const [action, path] of deeds) yield { action: `${action} ${identity}`, path, team };
  if (kind === 'Rollout') yield* rolloutActs(changed);
  if (kind === 'ClusterProfile') yield* specActs(changed);
  if (kind !== 'TenantCluster') return;
  yield* clusterActs(changed, change);
  if (objects.after) yield* secretActs(changed, change);
}
