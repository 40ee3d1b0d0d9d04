// What the console's account proposes is judged as the work of whoever the console signed for.
import { posix } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import { ButlerError } from '../../lib/errors.js';
import type { CommitTree } from '../git/commit-tree.js';
import { isUnder, RENDERED_FOLDER } from '../layout.js';
import { carryOver, isHeld } from '../merge/carry.js';
import { authorOf, signedCommitIn, verifiedRequest, type SignedRequest } from './signature.js';
import { sameName } from './author-roles.js';
import type { Author, Head } from './rule.js';

/** The signed groups are those of a day gone by, and a withdrawn request must not stay good for ever. */
const SIGNATURE_DAYS = 14;

type Proposed = Omit<Head, 'snapshot'>;

const refusal = (reason: string, help = 'close it, and propose it again in the console'): ButlerError =>
  new ButlerError(`this is the console's proposal, but ${reason}`, help);

const isEdit = (path: string): boolean => !isUnder(path, RENDERED_FOLDER);

export const isConsole = (login: string | undefined, { config }: Fleet): boolean =>
  login !== undefined && sameName(config.console?.forgeLogin, login);

/** A refresh may have carried the signed edits to a newer base. rendered/ follows from them, which the gate checks. */
async function unsignedFiles(head: Proposed, base: CommitTree, signed: CommitTree, parent: string): Promise<string[]> {
  const uncommitted = head.uncommitted?.filter(isEdit) ?? [];
  if (head.commit === signed.commit) return uncommitted;
  const [tip, ancestor] = [base.at(head.commit), await base.git.mergeBase(base.commit, head.commit)];
  const [{ changes, conflicts, modes }, actualModes] = await Promise.all([
    carryOver(signed, parent, base.at(ancestor)),
    tip.changedSince(ancestor),
  ]);
  const actual = await tip.read([...changes.keys()]);
  const isAsSigned = (path: string): boolean => {
    const [wanted, found] = [changes.get(path), actual.get(path)];
    if (wanted === undefined || (actualModes.get(path) ?? modes.get(path)) !== modes.get(path)) return false;
    return wanted === null ? !found : !!found?.equals(Buffer.from(wanted));
  };
  const paths = new Set([...actualModes.keys(), ...changes.keys()].filter(isEdit));
  return [...uncommitted, ...conflicts, ...[...paths].filter((path) => !isAsSigned(path))];
}

/** A squash leaves no trace of the signed commit, so this looks for a commit of the base that held all its edits. */
async function wasMerged({ git, commit, prefix }: CommitTree, signed: CommitTree, parent: string): Promise<boolean> {
  if (parent === commit) return false;
  const paths = [...(await signed.changedSince(parent)).keys()].filter(isEdit).map((path) => posix.join(prefix, path));
  const since = await git.text(['rev-list', '--first-parent', `${parent}..${commit}`, '--', ...paths]);
  for (const each of since.split('\n').filter(Boolean)) {
    const onto = signed.at(each);
    if (await isHeld(onto, await carryOver(signed, parent, onto))) return true;
  }
  return false;
}

/** Throws unless the head holds what a key of the base has signed, and nothing more. Its age is not looked at. */
export async function requestBehind(head: Proposed, base: CommitTree, fleet: Fleet): Promise<SignedRequest> {
  const found = await signedCommitIn(base, head.commit);
  if (!found) throw refusal('it does not say who asked for it');
  const request = verifiedRequest(found.message, fleet.config.console?.signingKeys ?? []);
  if (!request) throw refusal("no key in the base's ButlerConfig has signed it");
  const { tree, parent, branch } = request;
  if (tree !== found.tree || parent !== found.parents.join() || request.fleet !== fleet.intent.settings.name)
    throw refusal('its signature is that of another commit');
  if ((head.branch ?? branch) !== branch) throw refusal('its signature is that of another proposal');
  if ((await base.git.ask(['merge-base', parent, base.commit])) !== parent)
    throw refusal('it was made for another base branch');
  const signed = base.at(found.commit);
  const [unsigned] = await unsignedFiles(head, base, signed, parent);
  if (unsigned) {
    throw refusal(
      `${unsigned} is not as ${request.email} asked for it`,
      'take the added commits off its branch, or open a pull request of your own with them',
    );
  }
  if (await wasMerged(base, signed, parent)) throw refusal('it has been merged once already');
  return request;
}

/** Anybody else who opens a pull request answers for it themselves, whatever signature they have copied into it. */
export async function authorBehind(author: Author, head: Proposed, base: CommitTree, fleet: Fleet): Promise<Author> {
  // With no forge there are no accounts, and only a signature marks the console's proposals.
  const isConsoles =
    author.login === undefined
      ? !!fleet.config.console && !!(await signedCommitIn(base, head.commit))
      : isConsole(author.login, fleet);
  if (!isConsoles) return author;
  const request = await requestBehind(head, base, fleet);
  if (Date.now() - Date.parse(request.signedAt) > SIGNATURE_DAYS * 24 * 3600_000)
    throw refusal(`it was signed more than ${SIGNATURE_DAYS} days ago`, 'refresh it in the console');
  return authorOf(request);
}
