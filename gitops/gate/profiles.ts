import { isDeepStrictEqual } from 'node:util';
import { pinnedBy, profileName, revisionOf, unstoredProfiles } from '../../apps/profiles/revisions.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, type Resource } from '../../crds/kinds.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import type { Diagnostic } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import type { Pair } from '../plan/rendered-diff.js';
import type { ChangeUnderReview, Rule } from './rule.js';

/** Without its revision, the next edit of a profile would take away what its clusters have. */
export const missingRevisions = (loaded: LoadedFleet): Diagnostic[] =>
  unstoredProfiles(loaded.fleet.resources).map((profile) =>
    loaded.diagnose(profile, {
      path: ['metadata', 'name'],
      message: `revision ${revisionOf(profile.spec)} of profile ${profileName(profile.metadata)} is not stored yet`,
      help: 'run `butlerctl synth`, and commit the result',
    }),
  );

/** Its name alone does not prove that a revision is the same: the hash is short. */
export const revisionRule: Rule = function* ({ before, after }) {
  for (const revision of after.fleet.resources.all('ClusterProfileRevision')) {
    const { name, namespace } = revision.metadata;
    const old = before.fleet.resources.get('ClusterProfileRevision', name, namespace);
    if (!old || isDeepStrictEqual(old.spec, revision.spec)) continue;
    const help = 'put it back as it was, and edit the profile instead';
    yield after.diagnose(revision, { path: ['spec'], message: `${identityOf(revision)} cannot change`, help });
  }
};

/**
 * Whether a setting that takes a platform admin only follows a profile of the platform, and so has an admin's word
 * already. Leaving that profile does not shed the setting, and an earlier revision cannot bring one back.
 */
export function followsPlatform(
  { before, after }: Pair<Resource<'TenantCluster'>>,
  change: ChangeUnderReview,
  read: (spec: TenantClusterSpec) => unknown,
): boolean {
  const { profile } = after ? pinnedBy(after, change.after.fleet.resources) : {};
  if (!after || profile?.metadata.namespace !== SYSTEM_NAMESPACE) return false;
  const isAsIn = (spec: TenantClusterSpec, source: TenantClusterSpec): boolean =>
    isDeepStrictEqual(read(spec), read(source));
  if (!isAsIn(after.spec, profile.spec)) return false;
  if (!before || isAsIn(before.spec, {})) return true;
  const { revision } = pinnedBy(before, change.before.fleet.resources);
  return before.spec.profile?.name === after.spec.profile?.name && !!revision && isAsIn(before.spec, revision.spec);
}
