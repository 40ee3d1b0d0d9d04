// Revisions are written and dropped only by a change that their owner makes anyway, so no team touches another's folder.
import type { Fleet } from '../../apps/fleet.js';
import {
  asRevision,
  DEFAULTS,
  placeOfProfile,
  profileOfRevision,
  revisionName,
} from '../../apps/profiles/revisions.js';
import { revisionOf, unstoredProfiles, type Revision } from '../../apps/profiles/revisions.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import { isGenerated, type LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { IntentDraft } from './draft.js';
import { homeFile } from './home-file.js';

const HEADING = '# Written by Butler, and named after its content. Edit the profile or the cluster instead.\n';

export function storeRevision(draft: IntentDraft, fleet: Fleet, revision: Revision): void {
  const { name, namespace } = revision.metadata;
  if (fleet.resources.get('ClusterProfileRevision', name, namespace)) return;
  draft.write(homeFile(fleet, revision), HEADING + toYamlInOrder(revision));
}

/** The revisions that these clusters name, as `namespace/name`. */
export function revisionsInUse(resources: readonly Resource[]): Set<string> {
  return new Set(
    resources.flatMap((each) => {
      if (each.kind !== 'TenantCluster' || !each.spec.profile) return [];
      const { name, revision = '', defaults } = each.spec.profile;
      const place = placeOfProfile(name);
      const pinned = defaults ? [`${each.metadata.namespace}/${revisionName(DEFAULTS, defaults)}`] : [];
      return [`${place.namespace}/${revisionName(place.name, revision)}`, ...pinned];
    }),
  );
}

const profileOf = (revision: Revision, { resources }: Fleet): Resource<'ClusterProfile'> | undefined =>
  resources.get('ClusterProfile', profileOfRevision(revision), revision.metadata.namespace);

const currentOf = (revision: Revision, fleet: Fleet): string | undefined => {
  const profile = profileOf(revision, fleet);
  return profile && asRevision(profile).metadata.name;
};

/** Those of the fleet's revisions that are neither current nor in use, and that `mayGo`. */
function unused({ fleet }: LoadedFleet, mayGo: (revision: Revision) => boolean): Revision[] {
  const candidates = fleet.resources.all('ClusterProfileRevision').filter(mayGo);
  const used = candidates.length > 0 ? revisionsInUse(fleet.intent.resources) : undefined;
  return candidates.filter(
    (each) => !used?.has(qualifiedName(each.metadata)) && each.metadata.name !== currentOf(each, fleet),
  );
}

function settle(loaded: LoadedFleet, stored: readonly Revision[], dropped: readonly Revision[]): FileChanges {
  const draft = new IntentDraft(loaded);
  for (const revision of stored) storeRevision(draft, loaded.fleet, revision);
  for (const revision of dropped) if (!isGenerated(loaded, revision)) draft.remove(revision);
  return draft.changes();
}

/** For `synth`, which tells an edited profile by the revision that it lacks. */
export function revisionsForTree(loaded: LoadedFleet): FileChanges {
  const { fleet } = loaded;
  const edited = unstoredProfiles(fleet.resources);
  const dropped = unused(loaded, (each) => {
    const profile = profileOf(each, fleet);
    return profile ? edited.includes(profile) : profileOfRevision(each) !== DEFAULTS;
  });
  return settle(loaded, edited.map(asRevision), dropped);
}

/** For a change. What an open proposal names stays, as long as its profile does. */
export async function revisionsForChange(
  before: LoadedFleet,
  after: LoadedFleet,
  proposed: () => Promise<Resource[]>,
): Promise<FileChanges> {
  const unstored = unstoredProfiles(after.fleet.resources);
  if (unstored.length + after.fleet.resources.all('ClusterProfileRevision').length === 0) return new Map();
  const [was, now] = [revisionsInUse(before.fleet.intent.resources), revisionsInUse(after.fleet.intent.resources)];
  const stored = unstored.map(asRevision).filter((each) => {
    const old = profileOf(each, before.fleet);
    return !old || revisionOf(old.spec) !== revisionOf(each.spec) || now.has(qualifiedName(each.metadata));
  });
  const isDefaults = (each: Revision): boolean => profileOfRevision(each) === DEFAULTS;
  const spare = unused(after, (each) =>
    isDefaults(each)
      ? was.has(qualifiedName(each.metadata)) || !before.objects.has(identityOf(each))
      : currentOf(each, before.fleet) !== currentOf(each, after.fleet),
  );
  const awaited = revisionsInUse(spare.length > 0 ? await proposed() : []);
  const isAwaited = (each: Revision): boolean =>
    awaited.has(qualifiedName(each.metadata)) && (isDefaults(each) || !!profileOf(each, after.fleet));
  return settle(
    after,
    stored,
    spare.filter((each) => !isAwaited(each)),
  );
}
