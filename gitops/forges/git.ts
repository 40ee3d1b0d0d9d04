// The forge that needs no server: a proposal is a branch, and its commit message holds the plan.
import { ButlerError } from '../../lib/errors.js';
import type { Branch, Repository } from '../git/repository.js';
import type { Forge, PullRequest } from './forge.js';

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

  const list = async (): Promise<PullRequest[]> => (await repository.branches({ unmerged: true })).map(toPullRequest);

  return {
    bodyLimit: 250_000,
    login: () => Promise.resolve(undefined),
    list,

    async ensure({ branch }) {
      const found = (await list()).find((each) => each.branch === branch);
      if (found) return found;
      throw new ButlerError(`${branch} holds nothing that ${baseBranch} lacks`, 'run the command again');
    },

    async merge({ branch, headCommit: merged }, judgedBase) {
      const base = judgedBase ?? (await repository.base()).commit;
      if (!(await git.isAncestor(base, merged)))
        throw new ButlerError(`it conflicts with ${baseBranch} or is behind it`, 'run `butlerctl pr refresh`');
      const removal = { name: branch, from: merged };
      const isCheckedOut = !repository.remote && (await git.ask(['symbolic-ref', '--short', 'HEAD'])) === baseBranch;
      if (!isCheckedOut) return repository.push({ name: baseBranch, from: base, to: merged }, removal);
      // With no remote this checkout is the base, and must move with it. Git refuses if that would lose an edit.
      await git.text(['merge', '--ff-only', '--quiet', merged]);
      await repository.push(removal);
    },

    close: ({ branch, headCommit }) => repository.push({ name: branch, from: headCommit }),
  };
}
