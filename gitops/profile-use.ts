// Who uses which profile, and where a cluster's values come from.
import type { FleetCluster } from '../apps/fleet.js';
import { fieldName, leavesOf, toTree } from '../apps/profiles/fields.js';
import { originsIn, type Layers, type Origin } from '../apps/profiles/layers.js';
import { clustersOn, isBehind, pinnedBy, profileName, revisionOf, type Profile } from '../apps/profiles/revisions.js';
import { isTombstone } from '../constructs/model/cluster.js';
import { SYSTEM_NAMESPACE } from '../crds/kind.js';
import { identityOf, qualifiedName } from '../crds/kinds.js';
import type { LoadedFleet } from './intent/load.js';

export interface ProfileUse {
  readonly name: string;
  /** Absent if it is the platform's. */
  readonly team?: string;
  readonly revision: string;
  readonly file?: string;
  readonly spec: Profile['spec'];
  readonly clusters: readonly { name: string; revision?: string; state: 'current' | 'behind' | 'deleted' }[];
  readonly resource: Profile;
}

export function profileUse({ fleet, objects }: LoadedFleet, profile: Profile): ProfileUse {
  const { metadata, spec } = profile;
  return {
    name: profileName(metadata),
    team: metadata.namespace === SYSTEM_NAMESPACE ? undefined : metadata.namespace,
    revision: revisionOf(spec),
    file: objects.get(identityOf(profile))?.document.file.path,
    spec,
    clusters: clustersOn(profile, fleet.resources).map((each) => ({
      name: qualifiedName(each.metadata),
      revision: each.spec.profile?.revision,
      state: isTombstone(each) ? 'deleted' : isBehind(each, profile) ? 'behind' : 'current',
    })),
    resource: profile,
  };
}

export interface ProfileStanding {
  readonly name: string;
  readonly revision?: string;
  /** The revision of the profile as it is now. */
  readonly latest?: string;
  readonly isBehind: boolean;
  readonly without?: readonly string[];
}

export function standingOf({ fleet }: LoadedFleet, { source }: FleetCluster): ProfileStanding | undefined {
  if (!source.spec.profile) return undefined;
  const { name, revision, without } = source.spec.profile;
  const { profile } = pinnedBy(source, fleet.resources);
  const latest = profile && revisionOf(profile.spec);
  return { name, revision, latest, isBehind: !!profile && isBehind(source, profile), without };
}

export interface ValueOrigin {
  readonly field: string;
  readonly value: unknown;
  readonly from: Origin;
}

/** For every value of the resolved spec. A cluster with no profile has only its own, and defaults. */
export function originsOf({ source, cluster }: FleetCluster, layers?: Layers): ValueOrigin[] {
  const originAt = originsIn(layers ?? { own: source.spec, profile: {} });
  // Kept templates are thousands of lines that only Butler writes.
  return leavesOf(toTree({ ...cluster.spec, profile: undefined, templates: undefined })).map(([path, value]) => ({
    field: fieldName(path),
    value,
    from: originAt(path),
  }));
}
