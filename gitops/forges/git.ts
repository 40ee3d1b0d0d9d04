// The forge that needs no server: a proposal is a branch, and its commit message holds the plan.
import { ButlerError } from '../../lib/errors.js';
import { writeCommit } from '../git/commit.js';
import type { Branch, Repository } from '../git/repository.js';
import { isProposal, type Forge, type PullRequest } from './forge.js';

/** The trailers are the record that proposals/record.ts keeps, and no part of the description. */
const withoutTrailers = (body: string): string =>
  body.replace(/^Butler-(Plan|Asked-By|Proposal|Effects|Tree): .*$/gm, '').trimEnd();

export const toPullRequest = ({ name, subject, body, commit, author }: Branch): PullRequest => ({
  id: name,
  title: subject,
  body: withoutTrailers(body),
  branch: name,
  headCommit: commit,
  author: author.email,
});

export function openGit(repository: Repository): Forge {
  const { git, baseBranch, branchPrefix } = repository;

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

    async merge(pullRequest, judgedBase, record) {
      const { branch, headCommit, title } = pullRequest;
      const base = judgedBase ?? (await repository.base()).commit;
      if (!(await git.isAncestor(base, headCommit)))
        throw new ButlerError(`it conflicts with ${baseBranch} or is behind it`, 'run `butlerctl pr refresh`');
      const message = `${title}\n\n${record}\n`;
      const merged = record
        ? await writeCommit(git, { tree: `${headCommit}^{tree}`, parents: [base, headCommit], message })
        : headCommit;
      const removal = isProposal(pullRequest, branchPrefix) ? [{ name: branch, from: headCommit }] : [];
      const isCheckedOut = !repository.remote && (await git.ask(['symbolic-ref', '--short', 'HEAD'])) === baseBranch;
      if (!isCheckedOut) return repository.push({ name: baseBranch, from: base, to: merged }, ...removal);
      // With no remote this checkout is the base, and must move with it. Git refuses if that would lose an edit.
      await git.text(['merge', '--ff-only', '--quiet', merged]);
      for (const each of removal) await repository.push(each);
    },

    async close(pullRequest) {
      const { branch, headCommit } = pullRequest;
      if (isProposal(pullRequest, branchPrefix)) return repository.push({ name: branch, from: headCommit });
      throw new ButlerError(
        `${branch} is somebody's own branch, and the forge \`git\` has nothing else to close`,
        'delete it with Git',
      );
    },
  };
}
