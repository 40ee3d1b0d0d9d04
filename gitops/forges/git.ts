// The forge that needs no server: a proposal is a branch, and its commit message holds the plan.
import { ButlerError } from '../../lib/errors.js';
import { writeCommit, writeTree } from '../git/commit.js';
import { mergeInto } from '../git/merge.js';
import type { Branch, Repository } from '../git/repository.js';
import type { Forge, PullRequest } from './forge.js';
import { inertTitle } from './inert.js';

/** The trailers are the record that proposals/record.ts keeps, and no part of the description. */
const withoutTrailers = (body: string): string => body.replace(/^Butler-(Proposal|Effects|Tree): .*$/gm, '').trimEnd();

const toPullRequest = ({ name, subject, body, commit, author }: Branch): PullRequest => ({
  id: name,
  title: subject,
  body: withoutTrailers(body),
  branch: name,
  headCommit: commit,
  author: author.email,
});

export function openGit(repository: Repository): Forge {
  const { git, baseBranch } = repository;

  async function list(): Promise<PullRequest[]> {
    return (await repository.branches({ unmerged: true })).map(toPullRequest);
  }

  async function mergeCommit(base: string, { headCommit, title }: PullRequest): Promise<string> {
    const ancestor = await git.mergeBase(base, headCommit);
    if (ancestor === base) return headCommit;
    const [ours, theirs] = [repository.at(base), repository.at(headCommit)];
    const { changes, modes, conflicts } = await mergeInto(ours, theirs, ancestor, { isWhole: () => true });
    if (conflicts.length > 0)
      throw new ButlerError(`it conflicts with ${baseBranch} in ${conflicts.join(', ')}`, 'run `butlerctl pr refresh`');
    const tree = await writeTree(ours, changes, modes);
    return writeCommit(git, { tree, parents: [base, headCommit], message: `Merge: ${inertTitle(title)}\n` });
  }

  return {
    bodyLimit: 250_000,
    login: () => Promise.resolve(undefined),
    list,

    async ensure({ branch }) {
      const found = (await list()).find((each) => each.branch === branch);
      if (found) return found;
      throw new ButlerError(`${branch} holds nothing that ${baseBranch} lacks`, 'run the command again');
    },

    async merge(pullRequest, judgedBase) {
      const base = judgedBase ?? (await repository.base()).commit;
      const merged = await mergeCommit(base, pullRequest);
      const removal = { name: pullRequest.branch, from: pullRequest.headCommit };
      const isCheckedOut = !repository.remote && (await git.ask(['symbolic-ref', '--short', 'HEAD'])) === baseBranch;
      if (!isCheckedOut) return repository.push({ name: baseBranch, from: base, to: merged }, removal);
      // With no remote this checkout is the base, and must move with it. Git refuses if that would lose an edit.
      await git.text(['merge', '--ff-only', '--quiet', merged]);
      await repository.push(removal);
    },

    close: ({ branch, headCommit }) => repository.push({ name: branch, from: headCommit }),
  };
}
