import { fieldName, has, toSpec, toTree, withoutField } from '../../apps/profiles/fields.js';
import { effectiveSpec } from '../../apps/profiles/layers.js';
import { clustersOn, placeOfProfile, profileName, type Profile } from '../../apps/profiles/revisions.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { ClusterProfileSpec } from '../../crds/cluster-profile.js';
import { API_VERSION, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { withValue } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import { someOf } from '../../lib/text.js';
import { requireValid } from '../diagnostic.js';
import type { SourceFile } from '../intent/source-file.js';
import { readGiven, storeGiven } from './apply.js';
import { findResource } from './find.js';
import { homeFile } from './home-file.js';
import type { Operation, OperationContext, Summary } from './operation.js';
import { findProfile, mainPool } from './profile-pins.js';
import { describeEdits, requireReadable, topicOfEdits, type FieldEdit } from './spec-edits.js';

export interface ProfileSelector {
  /** `NAME`, or `TEAM/NAME`. */
  readonly name: string;
  readonly team?: string;
}

/** Where a new profile goes: to the team, or else to the platform. */
export function placeFor({ fleet }: OperationContext, { name: reference, team }: ProfileSelector): Profile['metadata'] {
  const place = placeOfProfile(reference.includes('/') || !team ? reference : `${team}/${reference}`);
  if (place.namespace !== SYSTEM_NAMESPACE) findResource(fleet, 'Team', place.namespace);
  if (!fleet.resources.get('ClusterProfile', place.name, place.namespace)) return place;
  throw new ButlerError(`profile ${profileName(place)} already exists`, 'change it with `butlerctl profile update`');
}

export function addProfile(
  context: OperationContext,
  metadata: Profile['metadata'],
  spec: ClusterProfileSpec,
): Profile {
  const profile: Profile = { apiVersion: API_VERSION, kind: 'ClusterProfile', metadata, spec };
  requireReadable(profile.kind, profile);
  context.draft.add(homeFile(context.fleet, profile), profile);
  return profile;
}

function about(verb: 'create' | 'update' | 'delete', metadata: Profile['metadata'], ...details: string[]): Summary {
  const name = profileName(metadata);
  const title = `${{ create: 'Add', update: 'Update', delete: 'Remove' }[verb]} profile ${name}`;
  return { title, topic: [verb, 'profile', name, ...details] };
}

/**
 * Each edit has a path in which a pool goes by its name, and `undefined` in place of that stands for the main pool: the
 * only one, or the one named default.
 */
export type ProfileEdit = readonly [path: readonly (Path[number] | undefined)[], value: unknown];

function edited(spec: ClusterProfileSpec, edits: readonly ProfileEdit[]): [ClusterProfileSpec, FieldEdit[]] {
  const main = (): string => mainPool(spec);
  const named = edits.map(([path, value]): FieldEdit => [path.map((step) => step ?? main()), value]);
  const removed = named.filter(([, value]) => value === undefined).map(([path]) => path);
  const absent = removed.find((path) => !has(toTree(spec), path));
  if (absent)
    throw new ButlerError(
      `the profile has no ${fieldName(absent)} to remove`,
      '`butlerctl profile get` shows what it has',
    );
  const set = named.filter(([, value]) => value !== undefined);
  const own = toSpec(set.reduce((tree, [path, value]) => withValue(tree, path, value), {}));
  // As a cluster's fields go over a profile's, so that replicas take the place of autoscaling.
  return [effectiveSpec({ own, profile: toSpec(removed.reduce(withoutField, toTree(spec))) }), named];
}

export const createProfile =
  (selector: ProfileSelector, edits: readonly ProfileEdit[]): Operation =>
  (context) =>
    about('create', addProfile(context, placeFor(context, selector), edited({}, edits)[0]).metadata);

export const updateProfile =
  ({ name, team }: ProfileSelector, edits: readonly ProfileEdit[]): Operation =>
  ({ fleet, draft }) => {
    const profile = findProfile(fleet, name, team);
    const [spec, named] = edited(profile.spec, edits);
    requireReadable(profile.kind, { ...profile, spec });
    draft.setSpec(profile, spec);
    const { topic } = about('update', profile.metadata, topicOfEdits(named));
    return { title: `Set ${describeEdits(named)} of profile ${profileName(profile.metadata)}`, topic };
  };

/** From a file that holds one ClusterProfile. */
export const saveProfile =
  (verb: 'create' | 'update', files: readonly SourceFile[], { name, team }: Partial<ProfileSelector>): Operation =>
  (context) => {
    const existing = verb === 'update' && name ? findProfile(context.fleet, name, team) : undefined;
    const namespace = existing?.metadata.namespace ?? (name?.includes('/') ? placeOfProfile(name).namespace : team);
    const { given, faults } = readGiven(context, { files, namespace });
    const object = given[0]?.object;
    if (object?.kind !== 'ClusterProfile' || given.length > 1) {
      requireValid(faults);
      throw new ButlerError(
        'the file must hold one ClusterProfile and nothing else',
        'propose anything more with `butlerctl apply -f`',
      );
    }
    const own = qualifiedName(object.metadata);
    const wanted = name && { name: placeOfProfile(name).name, namespace: namespace ?? object.metadata.namespace };
    if (wanted && qualifiedName(wanted) !== own)
      throw new ButlerError(
        `the file is for ${profileName(object.metadata)}, not ${profileName(wanted)}`,
        'make the names agree',
      );
    if (verb === 'update') findProfile(context.fleet, own);
    else placeFor(context, { name: own });
    storeGiven(context, given, faults);
    return about(verb, object.metadata);
  };

export const deleteProfile =
  ({ name, team }: ProfileSelector): Operation =>
  ({ fleet, draft }) => {
    const profile = findProfile(fleet, name, team);
    const users = clustersOn(profile, fleet.resources);
    if (users.length > 0) {
      const names = users.map((each) => qualifiedName(each.metadata) + (isTombstone(each) ? ' (tombstone)' : ''));
      throw new ButlerError(
        `profile ${profileName(profile.metadata)} is used by ${someOf(names)}`,
        'take clusters off it with `butlerctl profile detach`, and let `butleradm sweep` remove tombstones',
      );
    }
    draft.remove(profile);
    return about('delete', profile.metadata);
  };
