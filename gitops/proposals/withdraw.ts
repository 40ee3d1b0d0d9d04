import type { PullRequest } from '../forges/forge.js';
import { isUntouched } from './publish.js';
import type { Workspace } from '../workspace.js';

/**
 * Closes the open proposals on a topic that a scheduled command has outgrown, whoever ran it, and gives them.
 * One that somebody has added commits to stays. The topic's parts must be fit for a branch's name as they are.
 */
export async function withdraw(
  workspace: Workspace,
  topic: readonly string[],
  except?: PullRequest,
): Promise<PullRequest[]> {
  const { repository, forge } = await workspace.connect();
  const name = repository.branchPrefix + topic.join('_');
  const [open, branches] = await Promise.all([forge.list(), repository.branches()]);
  const outdated = open.filter(
    ({ id, branch, headCommit }) =>
      id !== except?.id &&
      `${branch}_`.startsWith(`${name}_`) &&
      branches.some((each) => each.name === branch && each.commit === headCommit && isUntouched(each)),
  );
  for (const pullRequest of outdated) await forge.close(pullRequest);
  return outdated;
}
