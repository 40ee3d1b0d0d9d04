// Profiles are never applied, so no manifest tells of an edit to one.
import type { Fleet } from '../../apps/fleet.js';
import { clustersOn, isBehind, profileName, revisionOf, type Profile } from '../../apps/profiles/revisions.js';
import { qualifiedName } from '../../crds/kinds.js';
import { unlessEmpty } from '../../lib/data.js';
import { fieldChanges } from './fields.js';
import type { ProfileChange } from './plan.js';
import { pairUp } from './rendered-diff.js';

export function profileChanges(before: Fleet, after: Fleet): ProfileChange[] | undefined {
  const [old, now] = [before.resources.all('ClusterProfile'), after.resources.all('ClusterProfile')];
  const changes = [...pairUp(old, now, ({ metadata }) => profileName(metadata))].flatMap(
    ([name, pair]): ProfileChange | [] => {
      const [from, to] = [pair.before, pair.after].map((each) => each && revisionOf(each.spec));
      if (from === to) return [];
      const profile = (pair.after ?? pair.before) as Profile;
      const behind = clustersOn(profile, after.resources).filter((each) => isBehind(each, profile));
      return {
        name,
        namespace: profile.metadata.namespace,
        action: !from ? 'create' : to ? 'update' : 'delete',
        before: from,
        after: to,
        fields: from && to ? fieldChanges(pair, ['spec']) : [],
        behind: behind.map(({ metadata }) => qualifiedName(metadata)),
      };
    },
  );
  return unlessEmpty(changes);
}
