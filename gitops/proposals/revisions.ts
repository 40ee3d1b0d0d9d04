// A proposal and its base can each drop or outdate a revision that the other needs.
import { DEFAULTS, profileOfRevision } from '../../apps/profiles/revisions.js';
import { qualifiedName } from '../../crds/kinds.js';
import { loadEdited, loadFleet, readSource, type LoadedFleet } from '../intent/load.js';
import type { FileChanges, Snapshot } from '../layout.js';
import { IntentDraft } from '../operations/draft.js';
import { revisionsForChange, revisionsInUse, storeRevision } from '../operations/revisions.js';

/**
 * A proposal's edits on a newer base. It keeps a revision that a cluster has taken meanwhile, brings back its team's
 * pinned defaults, and stores what two edits of one profile add up to. A dropped revision of a profile stays dropped,
 * since that is its owner's decision.
 */
export async function withRevisions(base: LoadedFleet, proposal: Snapshot, given: FileChanges): Promise<FileChanges> {
  const merged = loadEdited(base, given);
  const { resources, intent } = merged.fleet;
  if (resources.all('ClusterProfile').length === 0) return given;
  const lacking = revisionsInUse(intent.resources);
  for (const { metadata } of resources.all('ClusterProfileRevision')) lacking.delete(qualifiedName(metadata));

  const draft = new IntentDraft(merged);
  if (lacking.size > 0) {
    const own = loadFleet(await readSource(proposal)).fleet.resources.all('ClusterProfileRevision');
    const known = [
      ...base.fleet.resources.all('ClusterProfileRevision'),
      ...own.filter((each) => profileOfRevision(each) === DEFAULTS),
    ];
    for (const each of known) if (lacking.has(qualifiedName(each.metadata))) storeRevision(draft, merged.fleet, each);
  }
  const edits = new Map([...given, ...draft.changes()]);
  const more = await revisionsForChange(base, loadEdited(base, edits), () => Promise.resolve([]));
  // What the proposal has left in the base may be for other proposals, so it drops only what it has added itself.
  return new Map([...edits, ...[...more].filter(([path, text]) => text !== null || !base.source.files.has(path))]);
}
