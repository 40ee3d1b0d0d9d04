import { reallocate } from '../addresses/reallocate.js';
import { hasErrors, type Diagnostic } from '../diagnostic.js';
import { ButlerError } from '../errors.js';
import type { PullRequest } from '../forges/forge.js';
import type { Review } from '../gate/review.js';
import { requestBehind } from '../gate/signed-author.js';
import { writeCommit, writeTree } from '../git/commit.js';
import { loadFleet, readSource } from '../intent/load.js';
import { SETTINGS_FILE } from '../layout.js';
import type { Connection } from '../workspace.js';
import { carryOver, isIntent } from './carry.js';
import { requireSameRendering, reviewEdit } from './prepare.js';
import { proposedResources } from './proposed.js';
import { commitWords, isUntouched, proposalBody, proposalCommit } from './publish.js';
import { authorOf, signedCommitIn, verifiedRequest, type Requester } from './signature.js';

export interface Refreshed {
  readonly status: 'refreshed' | 'unchanged' | 'refused' | 'nothing-to-change';
  readonly pullRequest: PullRequest;
  readonly review: Review;
  /** Of the review's warnings, those that say which addresses were changed. */
  readonly moved?: readonly Diagnostic[];
}

/**
 * Redoes a proposal on the current base: its edits are carried over, and rendered/ is synthesized again.
 * Where somebody added commits, the result goes on top of them. So it does on a commit that the console signed,
 * unless a requester takes the proposal over.
 */
export async function refresh(
  connection: Connection,
  pullRequest: PullRequest,
  requester?: Requester,
): Promise<Refreshed> {
  const { repository, base, forge } = connection;
  const { git, baseBranch } = repository;
  const branch = (await repository.branches()).find(
    ({ commit, name }) => name === pullRequest.branch && commit === pullRequest.headCommit,
  );
  if (!branch) throw new ButlerError(`${pullRequest.branch} has moved meanwhile`, 'run it again');
  const ancestor = await git.mergeBase(base.commit, branch.commit);
  const { changes, modes, conflicts } = await carryOver(repository.at(branch.commit), ancestor, base);
  if (conflicts.length > 0) {
    throw new ButlerError(
      `the proposal conflicts with ${baseBranch}, which has changed the same thing since, in ${conflicts.join(', ')}`,
      'run its command again if it should win, or close it',
    );
  }

  const before = loadFleet(await readSource(base));
  // Or the console would put its signature under what others have pushed.
  if (requester) await requestBehind({ commit: branch.commit, branch: branch.name }, base, before.fleet);
  const signed = requester ? undefined : await signedCommitIn(base, branch.commit);
  const signedFor = signed && verifiedRequest(signed.message, before.fleet.config.console?.signingKeys ?? []);
  // A proposal that moves the pin is the one place where another rendering belongs.
  if (!changes.has(SETTINGS_FILE)) await requireSameRendering(before, base);
  const { edits, notes } = await reallocate(
    before,
    new Map([...changes].filter(([path]) => isIntent(path))),
    async () => (await proposedResources(connection, before.fleet.defaultNamespace)).map(({ resource }) => resource),
  );
  if (signedFor && notes.length > 0)
    throw new ButlerError(
      'the proposal needs other addresses than the console signed for',
      'refresh it in the console',
    );
  const author = requester && authorOf(requester.identity);
  const reviewed = await reviewEdit(base, before, edits, { renderAll: true, author });
  const review = { ...reviewed, diagnostics: [...notes, ...reviewed.diagnostics] };
  if (hasErrors(review.diagnostics)) return { status: 'refused', pullRequest, review };
  const files = new Map([...changes, ...edits, ...review.rendered]);
  if (files.size === 0) return { status: 'nothing-to-change', pullRequest, review };
  const tree = await writeTree(base, files, modes);
  if (tree === branch.tree && ancestor === base.commit && !requester)
    return { status: 'unchanged', pullRequest, review };

  const { title } = pullRequest;
  const body = proposalBody(forge, review, requester?.identity ?? signedFor);
  const words = commitWords(forge, title, body);
  const isOursAlone = isUntouched(branch) && branch.parents[0] === ancestor && !signedFor;
  const onTop = [branch.commit, ...(ancestor === base.commit ? [] : [base.commit])];
  const single = proposalCommit(words, { branch: branch.name, parent: base.commit, tree }, requester);
  const headCommit = await writeCommit(
    git,
    isOursAlone || requester
      ? { ...single, author: single.author ?? branch.author }
      : { tree, parents: onTop, message: `${words}\n` },
  );
  await repository.push({ name: branch.name, from: branch.commit, to: headCommit });
  return {
    status: 'refreshed',
    review,
    moved: notes,
    pullRequest: await forge.ensure({ branch: branch.name, headCommit, title, body }),
  };
}
