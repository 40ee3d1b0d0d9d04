// Puts a cluster on a profile's present revision: what the two leave open is pinned, and only the rest is overridden.
import type { Fleet } from '../../apps/fleet.js';
import { completed, filled, has, leavesOf, POOLS, toSpec, toTree, type Leaf } from '../../apps/profiles/fields.js';
import { overridesFor, type Layers } from '../../apps/profiles/layers.js';
import { asRevision, DEFAULTS, placeOfProfile, profileName, revisionOf } from '../../apps/profiles/revisions.js';
import type { Profile } from '../../apps/profiles/revisions.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { unlessEmpty, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { startsWith, suggest } from '../../lib/problem.js';
import type { IntentDraft } from './draft.js';
import { storeRevision } from './revisions.js';

/** A bare name is the team's own profile if it has one, and else the platform's. Without a team it must be unique. */
export function findProfile({ resources }: Fleet, reference: string, team?: string): Profile {
  const { name, namespace } = placeOfProfile(reference);
  const all = resources.all('ClusterProfile');
  const named = all.filter(({ metadata }) => metadata.name === name);
  const inPlace = (place: string | undefined): Profile | undefined => resources.get('ClusterProfile', name, place);
  const [only] = !team && named.length === 1 ? named : [];
  const found = reference.includes('/') ? inPlace(namespace) : (inPlace(team) ?? inPlace(SYSTEM_NAMESPACE) ?? only);
  if (found) return found;
  const names = (named.length > 0 ? named : all).map(({ metadata }) => profileName(metadata));
  throw new ButlerError(
    `there is no profile ${reference}${team && !reference.includes('/') ? ` for ${team}` : ''}`,
    `${suggest(reference, names, 'add one with `butlerctl profile create`')} (one that is only proposed must be merged first)`,
  );
}

export interface Pinning {
  readonly namespace: string;
  readonly profile: Profile;
  /** The tree of the spec that the cluster is to have. */
  readonly wanted: Mapping;
  /** Whether a value is there only so that a change of defaults cannot move it. */
  readonly isDefault: (leaf: Leaf) => boolean;
  /** What the cluster goes on writing, even where the profile says the same. */
  readonly kept?: TenantClusterSpec;
}

/** Clusters with the same defaults share one file of them, in their own team's folder. */
export function pinTo(draft: IntentDraft, fleet: Fleet, pinning: Pinning): Layers {
  const { namespace, profile, wanted, isDefault, kept = {} } = pinning;
  const given = toTree(profile.spec);
  // Taking a pool or Flux out of the cluster's file must not leave a part of it behind.
  const isOwn = ([path]: Leaf): boolean =>
    path[0] === POOLS
      ? !has(given[POOLS] ? given : { [POOLS]: { default: {} } }, path.slice(0, 2))
      : startsWith(path, ['addons', 'gitops']) && !has(given, ['addons', 'gitops']);
  const open = leavesOf(wanted).filter((leaf) => !has(given, leaf[0]) && !isOwn(leaf) && isDefault(leaf));
  const defaults = open.length > 0 ? toSpec(completed(filled({}, open), wanted)) : undefined;
  if (defaults) storeRevision(draft, fleet, asRevision({ metadata: { name: DEFAULTS, namespace }, spec: defaults }));

  const reference = {
    name: profileName(profile.metadata),
    revision: revisionOf(profile.spec),
    ...(defaults && { defaults: revisionOf(defaults) }),
    ...unlessEmpty({ without: kept.profile?.without }),
  };
  const layers = { own: { ...kept, profile: reference }, profile: profile.spec, defaults };
  return { ...layers, own: overridesFor(layers, toSpec(wanted)) };
}

/** The pool that flags such as --workers are for. */
export function mainPool({ machinePools = [] }: TenantClusterSpec): string {
  const names = machinePools.map(({ name }) => name);
  if (names.length < 2 || names.includes('default')) return names.length === 1 ? names.join() : 'default';
  throw new ButlerError(
    `the profile has the pools ${names.join(', ')}`,
    `say which, as in --pool ${names[0]},workers=3`,
  );
}
