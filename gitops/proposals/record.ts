// What a proposal's commits say of it: where its own edit starts, and which effects its text showed.
import type { CommitTree } from '../git/commit-tree.js';
import type { Plan } from '../plan/plan.js';
import { recordOf } from './effects.js';
import { planTrailer } from './merge-record.js';

const RECORD = /^Butler-Proposal: (\S+) ([0-9a-f]{40,64}) (\w+)\nButler-Effects: (.*)$/gm;
const TREE = /^Butler-Tree: (\w+)$/m;

/** A commit's tree, the base commit that it was planned on, and the branch that it is for. */
export interface Subject {
  readonly branch: string;
  readonly parent: string;
  readonly tree: string;
}

/** Trailers outlast a rebase, and a merge of the base into the branch, which a forge's own button may make. */
export const recordTrailers = ({ branch, parent, tree }: Subject, plan: Plan | undefined): string =>
  [...planTrailer(plan), `Butler-Proposal: ${branch} ${parent} ${tree}`, `Butler-Effects: ${recordOf(plan)}`].join(
    '\n',
  );

export interface ProposalRecord extends Partial<Subject> {
  readonly commit: string;
  readonly parent: string;
  /** Release 0.1.0 recorded none. Its commit's diff stands for them. */
  readonly effects?: string;
  /** Nobody has amended or rebased the commit. */
  readonly isIntact: boolean;
}

/** A change, and its pull request's branch where that is known. */
export interface Proposed {
  readonly commit: string;
  readonly branch?: string;
}

async function newestRecord({ git }: CommitTree, range: string[]): Promise<ProposalRecord | undefined> {
  const found = await git.firstCommit(['--topo-order', '--grep=^Butler-Proposal: ', '--grep=^Butler-Tree: ', ...range]);
  if (!found) return undefined;
  const { commit, tree: actual, parents, message } = found;
  const [, branch, parent, tree, effects] = [...message.matchAll(RECORD)].at(-1) ?? [];
  if (parent) return { commit, branch, parent, effects, isIntact: tree === actual };
  return { commit, parent: parents[0] ?? '', isIntact: TREE.exec(message)?.[1] === actual };
}

export interface History {
  /** The proposal's own edit is what differs from this commit. */
  readonly start: string;
  /** The base has been rewound: it lacks `start`, which Git's own merge would bring back. */
  readonly isRewound: boolean;
  readonly record?: ProposalRecord;
}

/** After a force push, the commit that a proposal shares with its base is older than the one that it was made on. */
export async function historyOf(base: CommitTree, { commit, branch }: Proposed): Promise<History> {
  const { git, ref } = base;
  const [shared, forkPoint] = await Promise.all([
    git.mergeBase(base.commit, commit),
    // The log of the base's ref knows what it once held, even where a branch was made by hand.
    ref && git.ask(['merge-base', '--fork-point', ref, commit]),
  ]);
  let start = shared;
  async function advanceTo(later: string | undefined): Promise<void> {
    if (!later || later === start || later === commit) return;
    if (!(await git.isAncestor(later, start)) && (await git.isAncestor(later, commit))) start = later;
  }
  await advanceTo(forkPoint);
  let record = await newestRecord(base, [commit, `^${base.commit}`, `^${start}`]);
  // Somebody's own branch may build on an open proposal, and then brings it along on purpose.
  if (branch && !branch.startsWith('butler/')) record = undefined;
  if (branch && record?.branch && record.branch !== branch && record.commit !== commit) {
    await advanceTo(record.commit);
    record = undefined;
  }
  if (record?.effects || record?.isIntact) await advanceTo(record.parent);
  return { start, isRewound: start !== shared && !(await git.isAncestor(start, base.commit)), record };
}
