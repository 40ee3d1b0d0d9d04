// Holds a merge to what was reviewed, where the forge merges and Butler only gives a verdict.
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { ForgeServices, PullRequest } from '../forges/forge.js';
import type { CommitTree } from '../git/commit-tree.js';
import { SETTINGS_FILE } from '../layout.js';
import type { Plan } from '../plan/plan.js';
import { dismiss, endAutoMerge } from '../proposals/consent.js';
import { effectsBeyond, listed, recordOf } from '../proposals/effects.js';
import { editHash } from '../proposals/own-edit.js';
import { historyOf, type Proposed } from '../proposals/record.js';
import { beyondCommit, unseenEffects } from '../proposals/seen.js';
import type { Connection } from '../workspace.js';

const fault = (message: string, help: string): Diagnostic[] => [fileDiagnostic(SETTINGS_FILE, message, help)];

/** What Git alone can tell. */
export async function unreviewedFaults(base: CommitTree, head: Proposed, plan: Plan): Promise<Diagnostic[]> {
  const history = await historyOf(base, head);
  if (history.isRewound) {
    return fault(
      `it was made on ${history.start.slice(0, 12)}, which has been taken off the base, and merging would bring that back`,
      'run `butlerctl pr refresh`, which keeps only its own edit',
    );
  }
  const unseen = await unseenEffects(base, head.commit, history, plan);
  if (unseen.length === 0) return [];
  const remedy = history.record ? 'run `butlerctl pr refresh`' : 'merge the base into it, run `butlerctl synth`';
  return fault(`merging it now would do more than its plan said: ${listed(unseen)}`, `${remedy}, and review it again`);
}

/** The plan that the gate's comment shows, which is the only plan that a pull request made by hand has. */
export interface Shown {
  readonly commit: string;
  readonly edit: string;
  readonly effects: string;
}

export const shownLine = ({ commit, edit, effects }: Shown): string =>
  `<!-- effects of ${commit} ${edit}: ${effects} -->`;

/** It is the comment's first line, where no user's text can be. */
export function shownIn(comment: string | undefined): Shown | undefined {
  const [, commit, edit, effects] = /^\s*<!-- effects of (\w+) (\w+): (.*) -->/.exec(comment ?? '') ?? [];
  return commit && edit && effects ? { commit, edit, effects } : undefined;
}

interface Superseding extends Pick<Connection, 'repository' | 'base'> {
  readonly services: ForgeServices;
  readonly pullRequest: PullRequest;
  readonly head: Proposed;
  readonly plan: Plan;
  readonly earlier?: Shown;
  readonly notify: (message: string) => void;
}

/** Worked out from Git, since others can edit the gate's comment. A commit that cannot be read vouches for nothing. */
async function exceedsApproved({ repository, base, head, plan }: Superseding, approved: string): Promise<boolean> {
  await repository.fetchCommit(approved);
  const beyond = await beyondCommit(base, approved, head, plan).catch((error: unknown) => {
    if (error instanceof ButlerError) return plan.changes;
    throw error;
  });
  return beyond.length > 0;
}

/**
 * Where the plan has grown or the edit has changed since consent was given, ends that consent.
 * While any consent stands, the old plan stays on record, so that the next run asks again.
 */
export async function supersede(request: Superseding): Promise<{ shown?: Shown; faults: Diagnostic[] }> {
  const { services, pullRequest, base, head, plan, earlier, notify } = request;
  const { commit } = head;
  const { start, record } = await historyOf(base, head);
  const edit = await editHash(base, start, commit);
  const done = { shown: { commit, edit, effects: recordOf(plan) }, faults: [] };
  const hasGrown = (earlier && earlier.edit !== edit) || effectsBeyond(earlier?.effects ?? '', plan).length > 0;
  const isNewCommit = earlier?.commit !== commit;
  // Commands push to no fork. Whoever could forge a record elsewhere could as well turn auto-merge on.
  const isFromCommand =
    record?.commit === commit && record.isIntact && !pullRequest.fromFork && pullRequest.branch.startsWith('butler/');
  try {
    const approvals = await services.approvals(pullRequest.id);
    const outdated = [];
    for (const approval of approvals) {
      // Before the gate's first comment, only a command's pull request has a plan to approve.
      const isOutdated = !approval.commit
        ? hasGrown && (!!earlier || !isFromCommand)
        : approval.commit === commit
          ? hasGrown && !isNewCommit
          : await exceedsApproved(request, approval.commit);
      if (isOutdated) outdated.push(approval);
    }
    // A command has seen to auto-merge before it pushed, so if that is on, it is for this plan.
    if ((hasGrown || outdated.length > 0) && !(isNewCommit && isFromCommand))
      await endAutoMerge(services, pullRequest.id, notify);
    const standing = await dismiss(services, pullRequest.id, outdated, notify);
    if (standing.length === 0) return done;
    const message = `the plan has changed since the approval of ${standing.join(', ')}, which this job's token may not dismiss`;
    return { shown: earlier, faults: fault(message, 'take the approval back, run this job again, and approve anew') };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return { shown: earlier, faults: fault(error.message, error.help ?? 'run this job again') };
  }
}
