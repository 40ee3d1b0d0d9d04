// A proposal's edit, as it would be made on today's base.
import type { Resource } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { CommitTree } from '../git/commit-tree.js';
import type { Merge } from '../git/merge.js';
import type { LoadedFleet } from '../intent/load.js';
import type { FileChanges } from '../layout.js';
import { carryOver, isIntent } from '../merge/carry.js';
import { listed } from './effects.js';
import { reallocate } from './reallocate.js';
import { withRevisions } from './revisions.js';

export class ProposalConflict extends ButlerError {}

export async function carryProposal(head: CommitTree, start: string, base: CommitTree, branch: string): Promise<Merge> {
  const { reason, ...carried } = await carryOver(head, start, base);
  if (carried.conflicts.length === 0) return carried;
  throw new ProposalConflict(
    `the proposal conflicts with ${branch}, which has changed the same thing since, in ${carried.conflicts.join(', ')}${reason ? `: ${listed([reason])}` : ''}`,
    'propose it again if it should win, or close it',
  );
}

/** Of the carried changes, those to intent, with the revisions and addresses that they need by now. */
export async function editsOnBase(
  base: LoadedFleet,
  head: CommitTree,
  changes: FileChanges,
  proposed: () => Promise<Resource[]>,
): ReturnType<typeof reallocate> {
  const intent = new Map([...changes].filter(([path]) => isIntent(path)));
  return reallocate(base, await withRevisions(base, head, intent), proposed);
}
