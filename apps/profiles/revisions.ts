// A revision is named after its content, so a cluster that names one says exactly what it gets.
import { contentHash } from '../../constructs/hash.js';
import type { ClusterProfileSpec } from '../../crds/cluster-profile.js';
import { API_VERSION, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { memoized } from '../../lib/data.js';
import type { Resources } from '../intent.js';
import { effectiveSpec, type Layers } from './layers.js';

export type Profile = Resource<'ClusterProfile'>;
export type Revision = Resource<'ClusterProfileRevision'>;
type TenantCluster = Resource<'TenantCluster'>;

/** Stands in for a profile's name, in the revisions that hold pinned defaults. */
export const DEFAULTS = 'defaults';

/** It starts with a letter, so that YAML never takes it for a number. Fleets store it, so it must not change. */
export const revisionOf = memoized((spec: ClusterProfileSpec): string => `r${contentHash(spec, 9)}`);

/** As a cluster names it: `standard` is the platform's, and `web/standard` is that team's. */
export const profileName = ({ name, namespace }: Profile['metadata']): string =>
  namespace === SYSTEM_NAMESPACE ? name : `${namespace}/${name}`;

export function placeOfProfile(reference: string): { name: string; namespace: string } {
  const [name = '', namespace = SYSTEM_NAMESPACE] = reference.split('/').reverse();
  return { name, namespace };
}

export const revisionName = (profile: string, revision: string): string => `${profile}.${revision}`;

export const profileOfRevision = ({ metadata }: Revision): string => metadata.name.replace(/\.[^.]*$/, '');

export const asRevision = ({ metadata: { name, namespace }, spec }: Pick<Profile, 'metadata' | 'spec'>): Revision => ({
  apiVersion: API_VERSION,
  kind: 'ClusterProfileRevision',
  metadata: { name: revisionName(name, revisionOf(spec)), namespace },
  spec,
});

/** What a cluster's `spec.profile` leads to. */
export interface Pinned {
  /** As it is now. */
  readonly profile?: Profile;
  /** The profile itself, until `synth` has stored its revision. */
  readonly revision?: Revision | Profile;
  readonly defaults?: Revision;
}

export function pinnedBy({ metadata, spec }: Pick<TenantCluster, 'metadata' | 'spec'>, resources: Resources): Pinned {
  if (!spec.profile) return {};
  const { name, namespace } = placeOfProfile(spec.profile.name);
  const stored = (owner: string, revision: string | undefined, place: string | undefined): Revision | undefined =>
    revision ? resources.get('ClusterProfileRevision', revisionName(owner, revision), place) : undefined;
  const profile = resources.get('ClusterProfile', name, namespace);
  const isCurrent = profile && revisionOf(profile.spec) === spec.profile.revision;
  return {
    profile,
    revision: stored(name, spec.profile.revision, namespace) ?? (isCurrent ? profile : undefined),
    defaults: stored(DEFAULTS, spec.profile.defaults, metadata.namespace),
  };
}

/** For a cluster that is not in the fleet yet. If its revision is not either, the profile as it is now stands in. */
export function layersOf(cluster: TenantCluster, resources: Resources): Layers | undefined {
  const { profile, revision = profile, defaults } = pinnedBy(cluster, resources);
  return revision && { own: cluster.spec, profile: revision.spec, defaults: defaults?.spec };
}

export function withProfile(cluster: TenantCluster, resources: Resources): TenantCluster {
  const layers = layersOf(cluster, resources);
  return layers ? { ...cluster, spec: effectiveSpec(layers) } : cluster;
}

/** The profiles whose present revision is not stored. */
export const unstoredProfiles = (resources: Resources): Profile[] =>
  resources.all('ClusterProfile').filter((profile) => {
    const { name, namespace } = asRevision(profile).metadata;
    return !resources.get('ClusterProfileRevision', name, namespace);
  });

/** Tombstones count, since they are still rendered. */
export const clustersOn = (profile: Profile, resources: Resources): TenantCluster[] =>
  resources.all('TenantCluster').filter(({ spec }) => spec.profile?.name === profileName(profile.metadata));

export const isBehind = ({ spec }: TenantCluster, profile: Profile): boolean =>
  spec.state !== 'Deleted' && spec.profile?.revision !== revisionOf(profile.spec);
