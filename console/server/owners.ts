// Whose a change is. Its title may name all that it changes, so it is seen as a whole or not at all.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { identityOf } from '../../crds/kinds.js';
import type { CommitTree } from '../../gitops/git/commit-tree.js';
import { isIntentFile } from '../../gitops/intent/load.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER } from '../../gitops/layout.js';
import { pairUp } from '../../gitops/plan/rendered-diff.js';
import { objectsIn } from '../../gitops/proposals/proposed.js';
import { namespaceOfFile, type Owners } from './viewer.js';

/** A Team is its members' business, though its file is the platform's. Empty if these files change anything else. */
async function teamsChangedIn(head: CommitTree, since: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0 || !paths.every((path) => isUnder(path, INTENT_FOLDER) && isIntentFile(path))) return [];
  const [before, after] = await Promise.all([objectsIn(head.at(since), paths, ''), objectsIn(head, paths, '')]);
  const changed = [...pairUp(before, after, identityOf).values()]
    .filter((pair) => !isDeepStrictEqual(pair.before, pair.after))
    .flatMap((pair) => pair.after ?? pair.before ?? []);
  return changed.every(({ kind }) => kind === 'Team') ? changed.map(({ metadata }) => metadata.name) : [];
}

export async function ownersOf(head: CommitTree, since: string, fleet: Fleet): Promise<Owners> {
  const paths = [...(await head.changedSince(since)).keys()];
  // What is rendered for the platform follows from intent, also from a team's: a new chart needs a source.
  const platforms = paths.filter((path) => !namespaceOfFile(path, fleet) && !isUnder(path, RENDERED_FOLDER));
  const teams = await teamsChangedIn(head, since, platforms);
  const namespaces = new Set([...teams, ...paths.flatMap((path) => namespaceOfFile(path, fleet) ?? [])]);
  const isPlatforms = namespaces.size === 0 || (platforms.length > 0 && teams.length === 0);
  return { namespaces: [...namespaces, ...(isPlatforms ? [undefined] : [])], changesTeams: teams.length > 0 };
}

/** The first commit, and one that is not there, are the platform's. */
export async function ownersOfCommit(tree: CommitTree, fleet: Fleet): Promise<Owners> {
  const parent = await tree.git.commitOf(`${tree.commit}^`);
  return parent ? ownersOf(tree, parent, fleet) : { namespaces: [undefined], changesTeams: false };
}
