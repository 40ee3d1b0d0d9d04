import { fileDiagnostic, hasErrors, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { isProposal, nameOf, type PullRequest } from '../forges/forge.js';
import type { Review } from '../gate/review.js';
import { requestBehind } from '../gate/signed-author.js';
import { writeCommit, writeTree } from '../git/commit.js';
import { loadFleet, readSource } from '../intent/load.js';
import { SETTINGS_FILE } from '../layout.js';
import type { Connection } from '../workspace.js';
import { announceNewPlan } from './consent.js';
import { effectsBeyond } from './effects.js';
import { requireSameRendering, reviewEdit } from './prepare.js';
import { proposedResources } from './proposed.js';
import { commitWords, isUntouched, proposalBody, proposalCommit } from './publish.js';
import { historyOf, recordTrailers } from './record.js';
import { carryProposal, editsOnBase } from './rebase.js';
import { planBetween, rememberShown, unseenEffects, unshownEffects } from './seen.js';
import { authorOf, signedCommitIn, verifiedRequest, type Requester } from '../gate/signature.js';

export interface Refreshed {
  readonly status: 'refreshed' | 'unchanged' | 'refused' | 'nothing-to-change' | 'needs-another-look';
  readonly pullRequest: PullRequest;
  readonly review: Review;
  /** Of the review's warnings, those that say what the refresh itself has changed. */
  readonly notes?: readonly Diagnostic[];
  /** What it does now, and did not when it was last shown. */
  readonly unseen?: readonly string[];
}

/** Whether the user, having been shown this plan, wants it. Asked only if it does more than was seen. */
export type Confirm = (review: Review, unseen: readonly string[]) => boolean | Promise<boolean>;

const leftOut = (start: string, baseBranch: string): Diagnostic =>
  fileDiagnostic(
    SETTINGS_FILE,
    `the proposal was made on ${start.slice(0, 12)}, which ${baseBranch} no longer has, so only its own edit is kept`,
    'if what was taken off is still wanted, propose it again',
    'warning',
  );

/**
 * Redoes a proposal on the current base: its edits are carried over, and rendered/ is synthesized again.
 * Where somebody added commits, the result goes on top of them. So it does on a commit that the console signed,
 * unless a requester takes the proposal over. If its effects change, its approvals and its auto-merge end.
 */
export async function refresh(
  connection: Connection,
  pullRequest: PullRequest,
  requester?: Requester,
  confirm?: Confirm,
): Promise<Refreshed> {
  const { repository, base, forge } = connection;
  const { git, baseBranch } = repository;
  if (pullRequest.fromFork)
    throw new ButlerError(
      `${nameOf(pullRequest)} comes from a fork, which Butler does not push to`,
      'have its author merge the base, run `butlerctl synth`, and push',
    );
  const isOurs = isProposal(pullRequest, repository.branchPrefix);
  const branch = (await repository.branches({ under: pullRequest.branch })).find(
    ({ commit, name }) => name === pullRequest.branch && commit === pullRequest.headCommit,
  );
  if (!branch) throw new ButlerError(`${pullRequest.branch} has moved meanwhile`, 'run it again');
  const history = await historyOf(base, { commit: branch.commit, branch: branch.name });
  const { start, isRewound } = history;
  const head = repository.at(branch.commit);
  const { changes, modes } = await carryProposal(head, start, base, baseBranch);

  const before = loadFleet(await readSource(base));
  // Or the console would put its signature under what others have pushed.
  if (requester) await requestBehind({ commit: branch.commit, branch: branch.name }, base, before.fleet);
  const signed = requester ? undefined : await signedCommitIn(repository.at(start), branch.commit);
  const signedFor = signed && verifiedRequest(signed.message, before.fleet.config.console?.signingKeys ?? []);
  if (signedFor && isRewound)
    throw new ButlerError(
      `the console signed the proposal for a commit that ${baseBranch} no longer has`,
      'close it, and propose it again in the console',
    );
  // A proposal that moves the pin is the one place where another rendering belongs.
  if (!changes.has(SETTINGS_FILE)) await requireSameRendering(before, base);
  const { edits, notes: moved } = await editsOnBase(before, head, changes, async () =>
    (await proposedResources(connection, before.fleet.defaultNamespace)).map(({ resource }) => resource),
  );
  if (signedFor && moved.length > 0)
    throw new ButlerError(
      'the proposal needs other addresses than the console signed for',
      'refresh it in the console',
    );
  const author = requester && authorOf(requester.identity);
  const reviewed = await reviewEdit(base, before, edits, { renderAll: true, author });
  const notes = [...moved, ...(isRewound ? [leftOut(start, baseBranch)] : [])];
  const review = { ...reviewed, diagnostics: [...notes, ...reviewed.diagnostics] };
  if (hasErrors(review.diagnostics)) return { status: 'refused', pullRequest, review };
  const files = new Map([...changes, ...edits, ...review.rendered]);
  if (files.size === 0) return { status: 'nothing-to-change', pullRequest, review };
  const tree = await writeTree(base, files, modes);
  const unseen = await unseenEffects(base, branch.commit, history, review.plan);
  const news = confirm ? [...new Set([...unseen, ...(await unshownEffects(base, pullRequest, review.plan))])] : [];
  // Nothing is pushed or remembered, so a second try stops here too.
  if (news.length > 0 && !(await confirm?.(review, news)))
    return { status: 'needs-another-look', pullRequest, review, unseen: news };
  if (tree === branch.tree && start === base.commit && unseen.length === 0 && !requester) {
    await rememberShown(git, pullRequest.id, branch.commit);
    return { status: 'unchanged', pullRequest, review };
  }

  const { title } = pullRequest;
  const plan = proposalBody(forge, review, requester?.identity ?? signedFor);
  // Somebody's own text stays. The gate's comment has the plan.
  const body = isOurs ? plan : pullRequest.body;
  const words = commitWords(forge, title, plan);
  const subject = { branch: branch.name, parent: base.commit, tree };
  const isOursAlone = isOurs && isUntouched(branch) && branch.parents[0] === start && !signedFor;
  const single = proposalCommit(words, subject, requester, review.plan);
  const message = `${words}\n\n${recordTrailers(subject, review.plan)}\n`;
  const onTop = [branch.commit, ...((await git.isAncestor(base.commit, branch.commit)) ? [] : [base.commit])];
  // Without a server, the newest commit says whose proposal it is.
  const keepsAuthor = isRewound || !forge.services;
  const headCommit = await writeCommit(
    git,
    isOursAlone || requester
      ? { ...single, author: single.author ?? branch.author }
      : // What was taken off the base must not come back, even as history.
        { tree, message, parents: isRewound ? [base.commit] : onTop, author: keepsAuthor ? branch.author : undefined },
  );
  const doesLess = async (): Promise<boolean> =>
    effectsBeyond(review.plan, await planBetween(base, start, branch.commit)).length > 0;
  const draft = { branch: branch.name, headCommit, title, body };
  if (forge.services && (unseen.length > 0 || moved.length > 0 || (await doesLess())))
    await announceNewPlan(connection, pullRequest.id, draft);
  await repository.push({ name: branch.name, from: branch.commit, to: headCommit });
  if (!requester) await rememberShown(git, pullRequest.id, headCommit);
  return {
    status: 'refreshed',
    review,
    notes,
    unseen,
    pullRequest: isOurs ? await forge.ensure(draft) : { ...pullRequest, headCommit },
  };
}
