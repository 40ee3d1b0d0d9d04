import { contentHash } from '../../constructs/hash.js';
import { ButlerError } from '../../lib/errors.js';
import type { Forge, PullRequest } from '../forges/forge.js';
import { inertText, inertTitle } from '../forges/inert.js';
import type { Review } from '../gate/review.js';
import type { CommitTree } from '../git/commit-tree.js';
import { currentPerson, writeCommit, writeTree, type NewCommit, type Person } from '../git/commit.js';
import type { Branch } from '../git/repository.js';
import type { FileChanges } from '../layout.js';
import type { Summary } from '../operations/operation.js';
import { code, fenced, planMarkdown } from '../plan/markdown.js';
import type { Plan } from '../plan/plan.js';
import type { Connection } from '../workspace.js';
import { announceNewPlan } from './consent.js';
import { effectsBeyond } from './effects.js';
import { editHash } from './own-edit.js';
import { recordTrailers, type Subject } from './record.js';
import { planBetween, rememberShown } from './seen.js';
import { hasSignature, signedTrailer, type Identity, type Requester } from '../gate/signature.js';
import { trailer } from './merge-record.js';

export interface Proposal extends Summary {
  readonly body: string;
  readonly files: FileChanges;
  /** What the body shows. Absent if nothing that is rendered changes. */
  readonly plan?: Plan;
  readonly requester?: Requester;
}

export interface Published {
  readonly status: 'created' | 'updated' | 'unchanged';
  readonly pullRequest: PullRequest;
  /** The title of the proposal that this one took the place of. */
  readonly replaced?: string;
}

const personOf = ({ name, identity }: Requester): Person => ({ name, email: identity.email });

/** A proposal's one commit. For a requester, it is theirs, and signed. */
export function proposalCommit(words: string, subject: Subject, requester?: Requester, plan?: Plan): NewCommit {
  const { tree, parent } = subject;
  // A forge's squash makes the console's account the author, but keeps the message.
  const asked = requester && [signedTrailer(requester, subject), ...trailer('Asked-By', requester.identity.email)];
  const signed = asked ? `${words}\n\n${asked.join('\n')}` : words;
  // The last trailer lets a later command tell its own commit from one that somebody amended or added.
  const message = `${signed}\n\n${recordTrailers(subject, plan)}\nButler-Tree: ${tree}\n`;
  return { tree, parents: [parent], message, author: requester && personOf(requester) };
}

/** The forge shows the console's account as the author, so the text says who asked. */
export function proposalBody(
  forge: Forge,
  { plan, diagnostics, notes = [] }: Review & Pick<Summary, 'notes'>,
  signedFor?: Identity,
): string {
  const asker = signedFor ? `Asked for in the console by ${code(signedFor.email)}.\n\n` : '';
  const opening = asker + (notes.length > 0 ? `${fenced(notes)}\n` : '');
  return opening + planMarkdown(plan, forge.bodyLimit - opening.length, diagnostics);
}

/** A server has the pull request to hold the plan. */
export const commitWords = (forge: Forge, title: string, body: string): string =>
  forge.services ? inertTitle(title) : `${inertTitle(title)}\n\n${inertText(body)}`;

export const isUntouched = ({ body, tree, parents }: Branch): boolean =>
  parents.length === 1 && body.trimEnd().endsWith(`Butler-Tree: ${tree}`);

/** Names hold hyphens, so the parts are joined by what none of them can hold. */
function branchName(topic: readonly string[]): string {
  const name = topic.map((part) => part.toLowerCase().replace(/[^a-z0-9-]+/g, '_')).join('_');
  return name.length <= 120 ? name : `${name.slice(0, 110)}_${contentHash(name).slice(0, 6)}`;
}

/** The gate would refuse the console's pull request once a command had put an unsigned commit on it. */
const isOwn = (branch: Branch | undefined, email: string, requester?: Requester): boolean =>
  !!branch && isUntouched(branch) && branch.author.email === email && hasSignature(branch.body) === !!requester;

interface Slot {
  readonly name: string;
  readonly branch?: Branch;
  readonly pullRequest?: PullRequest;
  /** Its proposal is open, and is the user's own, so that a new one on the topic takes its place. */
  readonly isOwn: boolean;
}

/** The topic's own branch, and the one for this person where somebody else has that. */
export async function slotsFor(
  { repository, forge }: Connection,
  topic: readonly string[],
  requester?: Requester,
): Promise<Slot[]> {
  const [{ email }, branches, open] = await Promise.all([
    requester ? personOf(requester) : currentPerson(repository.git),
    repository.branches(),
    forge.list(),
  ]);
  return ['', `_${contentHash(email).slice(0, 6)}`].map((suffix) => {
    const name = repository.branchPrefix + branchName(topic) + suffix;
    const [branch, pullRequest] = [
      branches.find((each) => each.name === name),
      open.find((each) => each.branch === name),
    ];
    return { name, branch, pullRequest, isOwn: !!pullRequest && isOwn(branch, email, requester) };
  });
}

async function hasOtherEffects(
  base: CommitTree,
  { commit, parents: [start = commit] }: Branch,
  head: string,
  plan: Plan | undefined,
): Promise<boolean> {
  if (!plan || (await editHash(base, start, commit)) !== (await editHash(base, base.commit, head))) return true;
  const earlier = await planBetween(base, start, commit);
  return effectsBeyond(earlier, plan).length + effectsBeyond(plan, earlier).length > 0;
}

/** Converges on one open pull request. It replaces only the user's own earlier proposal, and says so. */
export async function publish(
  connection: Connection,
  { title, topic, body, files, plan, requester }: Proposal,
): Promise<Published> {
  const { repository, base, forge } = connection;
  const { git } = repository;
  const [tree, candidates] = await Promise.all([writeTree(base, files), slotsFor(connection, topic, requester)]);
  const isSame = (branch: Branch | undefined): boolean => branch?.tree === tree && branch.parents.includes(base.commit);
  const chosen =
    candidates.find(({ branch, pullRequest, isOwn }) => isOwn || (pullRequest && isSame(branch))) ??
    candidates.find(({ branch, pullRequest }) => !pullRequest && (!branch || isUntouched(branch)));
  if (!chosen) {
    throw new ButlerError(
      `${candidates.at(-1)?.name} has commits that this command would overwrite`,
      'merge or close that proposal first',
    );
  }

  const { name, branch, pullRequest: earlier } = chosen;
  const draft = { branch: name, title: inertTitle(title), body };
  let headCommit = branch?.commit ?? '';
  // A branch that was left behind may bear another's signature, or none.
  if (!isSame(branch) || (requester && !earlier)) {
    const subject = { branch: name, parent: base.commit, tree };
    headCommit = await writeCommit(git, proposalCommit(commitWords(forge, title, body), subject, requester, plan));
    if (earlier && branch && forge.services && (await hasOtherEffects(base, branch, headCommit, plan)))
      await announceNewPlan(connection, earlier.id, { ...draft, headCommit });
    await repository.push({ name, from: branch?.commit, to: headCommit });
  }
  // Its text names whoever asked first.
  if (earlier && isSame(branch) && (requester || hasSignature(branch?.body ?? '')))
    return { status: 'unchanged', pullRequest: earlier };
  const pullRequest = await forge.ensure({ ...draft, headCommit });
  if (!requester) await rememberShown(git, pullRequest.id, headCommit);
  if (!earlier) return { status: 'created', pullRequest };
  return isSame(branch)
    ? { status: 'unchanged', pullRequest }
    : { status: 'updated', pullRequest, replaced: earlier.title };
}

/** Enough of a connection to find open proposals. */
export type ProposalList = Omit<Connection, 'forge'> & { readonly forge: Pick<Forge, 'list'> };

/** The open proposals that are on this topic. */
export async function proposalsOn(
  { repository, forge }: ProposalList,
  topic: readonly string[],
): Promise<PullRequest[]> {
  const own = repository.branchPrefix + branchName(topic);
  return (await forge.list()).filter(({ branch }) => branch === own || branch.replace(/_[0-9a-f]{6}$/, '') === own);
}
