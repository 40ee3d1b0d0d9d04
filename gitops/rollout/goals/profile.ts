import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../../apps/fleet.js';
import { effectiveSpec, type Layers } from '../../../apps/profiles/layers.js';
import { profileName, revisionOf, type Profile } from '../../../apps/profiles/revisions.js';
import { SYSTEM_NAMESPACE } from '../../../crds/kind.js';
import { identityOf } from '../../../crds/kinds.js';
import { ButlerError } from '../../../lib/errors.js';
import { guardedChanges } from '../../gate/guarded-settings.js';
import type { LoadedFleet } from '../../intent/load.js';
import { advanceProfile } from '../../operations/advance-profile.js';
import { findProfile } from '../../operations/profile-pins.js';
import type { Goal } from './goal.js';

/** An operator can write a team's rollout, and a scheduled job then makes its waves with a platform admin's rights. */
function requireOperatorsRights({ source }: FleetCluster, layers: Layers, profile: Profile): void {
  const next = effectiveSpec({ own: layers.own, profile: profile.spec });
  for (const { action, read } of guardedChanges(source.spec, next)) {
    const isPlatformsWord =
      profile.metadata.namespace === SYSTEM_NAMESPACE && isDeepStrictEqual(read(source.spec), read(layers.profile));
    if (isPlatformsWord) continue;
    throw new ButlerError(
      `a team's rollout cannot ${action} it`,
      'change that in the cluster first, or have a platform admin roll it out without --team',
    );
  }
}

export function profileGoal({ fleet, objects }: LoadedFleet, reference: string, team?: string): Goal {
  const profile = findProfile(fleet, reference, team);
  const [name, revision] = [profileName(profile.metadata), revisionOf(profile.spec)];
  const isOnIt = ({ source }: FleetCluster): boolean => source.spec.profile?.name === name;
  const isReached = (each: FleetCluster): boolean => isOnIt(each) && each.source.spec.profile?.revision === revision;
  return {
    label: `profile ${name} at ${revision}`,
    isReached,
    whyUnaffected: (each) =>
      !isOnIt(each) ? 'it is not on that profile' : isReached(each) ? 'it has that revision already' : undefined,
    move(draft, each) {
      const layers = objects.get(identityOf(each.source))?.layers;
      if (!layers) return;
      if (team) requireOperatorsRights(each, layers, profile);
      advanceProfile(draft, fleet, each, layers, profile);
    },
  };
}
