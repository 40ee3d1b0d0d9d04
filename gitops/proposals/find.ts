import { ButlerError } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import { isProposal, type PullRequest } from '../forges/forge.js';
import { toPullRequest } from '../forges/git.js';
import type { Connection } from '../workspace.js';

/** The open pull requests that people and bots have made. Other fleets' proposals are not among them. */
export const otherPullRequests = async ({ forge }: Pick<Connection, 'forge'>): Promise<PullRequest[]> =>
  ((await forge.services?.listAll()) ?? []).filter((each) => !isProposal(each, 'butler/'));

/** Without a server, any branch that is not merged stands for a pull request. */
async function findOther(
  connection: Connection,
  name: string,
  matches: (each: PullRequest) => boolean,
): Promise<PullRequest[]> {
  const { forge, repository, base } = connection;
  if (!forge.services) {
    const branch = await repository.fetchBranch(name);
    return branch && !(await base.git.isAncestor(branch.commit, base.commit)) ? [toPullRequest(branch)] : [];
  }
  const found = (await otherPullRequests(connection)).filter(matches);
  for (const { branch, headCommit, fromFork } of found) {
    if (!fromFork) await repository.fetchBranch(branch);
    await repository.fetchCommit(headCommit);
  }
  return found;
}

/** By number, URL or branch, a proposal's with or without its prefix. With no name, the only proposal that is open. */
export async function findPullRequest(connection: Connection, name: string | undefined): Promise<PullRequest> {
  const { forge, repository } = connection;
  const open = await forge.list();
  const matches = ({ id, url, branch }: PullRequest): boolean =>
    name === undefined || [id, `#${id}`, url, branch].includes(name) || branch === repository.branchPrefix + name;
  const own = open.filter(matches);
  const all = own.length > 0 || name === undefined ? own : await findOther(connection, name, matches);
  if (all[0] && all.length === 1) return all[0];
  if (all[0]) throw new ButlerError('several proposals are open', `name one: ${all.map(({ id }) => id).join(', ')}`);
  throw new ButlerError(
    `there is no open proposal${name ? ` ${name}` : ''}`,
    suggest(
      name ?? '',
      open.map(({ id }) => id),
      'it may have been merged or closed',
    ),
  );
}
