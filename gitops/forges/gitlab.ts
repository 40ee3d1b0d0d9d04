import type { AcceptMergeRequestOptions, Gitlab } from '@gitbeaker/rest';
import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { apiRoot, parseCloneUrl } from './address.js';
import { unless, type Refusal } from './api-errors.js';
import { Connection } from './connection.js';
import type { Draft, Forge, HostedForgeOptions, PullRequest, Whereabouts } from './forge.js';
import { gitlabOver } from './gitlab-client.js';
import { GitLabGate } from './gitlab-gate.js';
import { disarm, restore } from './gitlab-text.js';
import { HostedForge } from './hosted.js';
import type { CreateObstacle, HostedPullRequest, MergeObstacle, PullRequestApi, Wording } from './pull-request-api.js';
import { GitLabProtection } from './gitlab-protection.js';
import { TOKEN_VARIABLE_HELP } from './gitlab-pipeline.js';

export function locateOnGitLab(options: Whereabouts): { root: string; project: string } {
  const clone = parseCloneUrl(options.remoteUrl);
  const root = apiRoot(options.apiUrl || options.env.CI_API_V4_URL, clone, ({ hostname, origin }) =>
    hostname === 'altssh.gitlab.com' ? 'https://gitlab.com/api/v4' : `${origin}/api/v4`,
  );
  if (!clone.site) return { root, project: `${clone.owner}/${clone.repo}` };
  // Only the API root can tell a folder that GitLab is served under from a top-level group.
  const folder = new URL(root).pathname.replace(/api\/v4$/, '').slice(1);
  const path = clone.segments.join('/');
  return { root, project: clone.overHttp && path.startsWith(folder) ? path.slice(folder.length) : path };
}

// eslint-disable-next-line @typescript-eslint/require-await -- every forge opens, and fails to open, asynchronously
export async function openGitLab(options: HostedForgeOptions): Promise<Forge> {
  const { root, project } = locateOnGitLab(options);
  const api = { name: 'GitLab', root, repository: project, tokenSource: 'GITLAB_TOKEN', tokenNeeds: 'the `api` scope' };
  if (options.env.GITLAB_CI && !options.env.GITLAB_TOKEN?.trim())
    throw new ButlerError('GITLAB_TOKEN did not reach this job', TOKEN_VARIABLE_HELP);
  const connection = Connection.fromEnvironment(api, options);
  const gitlab = [gitlabOver(connection), project, connection] as const;
  return new HostedForge(
    new GitLabApi(...gitlab),
    new GitLabGate(...gitlab),
    new GitLabProtection(...gitlab),
    connection,
    options,
  );
}

const user = z.object({ username: z.string() });
const squashSetting = z.object({ squash_option: z.string().optional() });
const mergeStatus = z.object({ detailed_merge_status: z.string().optional(), has_conflicts: z.boolean().optional() });
const autoMergeState = z.object({ merge_when_pipeline_succeeds: z.boolean().optional() });
const mergeRequest = z
  .object({
    iid: z.number(),
    title: z.string(),
    description: z.string().nullable(),
    state: z.string(),
    source_branch: z.string(),
    target_branch: z.string(),
    source_project_id: z.number().nullable(),
    target_project_id: z.number(),
    sha: z.string().nullable(),
    author: user.nullable(),
    web_url: z.string(),
    merge_commit_sha: z.string().nullish(),
    squash_commit_sha: z.string().nullish(),
    merge_user: user.nullish(),
  })
  .transform((request): HostedPullRequest => ({
    id: String(request.iid),
    title: request.title,
    body: restore(request.description ?? ''),
    branch: request.source_branch,
    headCommit: request.sha ?? '',
    author: request.author?.username ?? 'ghost',
    url: request.web_url,
    // `locked` is an open one that is being merged.
    state: request.state === 'merged' || request.state === 'closed' ? request.state : 'open',
    baseBranch: request.target_branch,
    fromFork: request.source_project_id !== request.target_project_id,
    // A fast-forward has no merge commit.
    mergeCommit: request.merge_commit_sha ?? request.squash_commit_sha ?? request.sha ?? undefined,
    mergedBy: request.merge_user?.username,
  }));

/** `mergeable` after a refusal means that the check ended in between. */
const undecidedStatuses = ['unchecked', 'checking', 'preparing', 'approvals_syncing', 'mergeable'];

class GitLabApi implements PullRequestApi {
  /** Fits GitLab's 1 MiB even if that is counted in bytes. */
  readonly bodyLimit = 250_000;

  constructor(
    private readonly api: Gitlab,
    private readonly project: string,
    private readonly connection: Connection,
    private readonly requests = api.MergeRequests,
  ) {}

  async login(): Promise<string> {
    return (await this.connection.checked(user, this.api.Users.showCurrentUser())).username;
  }

  listOpen(targetBranch: string, sourceBranch?: string): Promise<HostedPullRequest[]> {
    const query = { state: 'opened', targetBranch, sourceBranch, sort: 'asc', perPage: 100 } as const;
    return this.connection.checked(mergeRequest.array(), this.requests.all({ projectId: this.project, ...query }));
  }

  get(id: string): Promise<HostedPullRequest> {
    return this.show(mergeRequest, id);
  }

  async bringing(commit: string): Promise<string[]> {
    const found = await this.connection.checked(
      mergeRequest.array(),
      this.api.Commits.allMergeRequests(this.project, commit),
    );
    return found.filter(({ state }) => state === 'merged').map(({ id }) => id);
  }

  private show<Reply>(shape: z.ZodType<Reply>, id: string): Promise<Reply> {
    return this.connection.checked(shape, this.requests.show(this.project, Number(id)));
  }

  create({ branch, title, body }: Draft, baseBranch: string): Promise<HostedPullRequest> {
    const more = { description: disarm(body), removeSourceBranch: true };
    return this.connection.checked(mergeRequest, this.requests.create(this.project, branch, baseBranch, title, more));
  }

  reword(id: string, { title, body }: Wording): Promise<HostedPullRequest> {
    const wording = { title, description: disarm(body) };
    return this.connection.checked(mergeRequest, this.requests.edit(this.project, Number(id), wording));
  }

  async merge(pullRequest: PullRequest, record?: string): Promise<void> {
    if ((await this.accept(pullRequest, record)).state === 'merged') return;
    throw new ButlerError(
      `GitLab accepted pull request ${pullRequest.id} but has not merged it yet`,
      `follow it at ${pullRequest.url ?? 'its page'}`,
    );
  }

  /** Older versions know only the second name. */
  async mergeWhenReady(pullRequest: PullRequest, record?: string): Promise<void> {
    await this.accept(pullRequest, record, { autoMerge: true, mergeWhenPipelineSucceeds: true });
  }

  async cancelAutoMerge(id: string): Promise<boolean> {
    const isOn = async (): Promise<boolean> => !!(await this.show(autoMergeState, id)).merge_when_pipeline_succeeds;
    if (!(await isOn())) return false;
    await this.requests.cancelOnPipelineSuccess(this.project, Number(id));
    if (await isOn()) throw new ButlerError('GitLab has left it on');
    return true;
  }

  private async accept(
    { id, headCommit, title }: PullRequest,
    record: string | undefined,
    when: AcceptMergeRequestOptions = {},
  ): Promise<HostedPullRequest> {
    // GitLab skips the comparison when `sha` is empty, as it is while a merge request is being prepared.
    if (!headCommit)
      throw new ButlerError(`GitLab has not read the commits of pull request ${id} yet`, 'try again shortly');
    const { squash_option } = await this.connection.checked(squashSetting, this.api.Projects.show(this.project));
    const message = record && `${title} (!${id})\n\n${record}`;
    const messages = { mergeCommitMessage: message, squashCommitMessage: message };
    const terms = { sha: headCommit, squash: squash_option !== 'never', ...messages, ...when };
    return this.connection.checked(mergeRequest, this.requests.merge(this.project, Number(id), terms));
  }

  async close(id: string): Promise<void> {
    await this.requests.edit(this.project, Number(id), { stateEvent: 'close' });
  }

  async deleteBranch(branch: string): Promise<void> {
    await unless([404], this.api.Branches.remove(this.project, branch));
  }

  createObstacle({ status, reason }: Refusal): CreateObstacle | undefined {
    if (status === 409 && /already exists/i.test(reason)) return 'already-open';
    return /branch.*does not exist/i.test(reason) ? 'branch-missing' : undefined;
  }

  async mergeObstacle({ status, reason }: Refusal, id: string): Promise<MergeObstacle | undefined> {
    if (status === 409) return { kind: 'head-moved', reason };
    // The token has just been accepted for a read, so here 401 is about the account's role.
    if (status === 401) return { kind: 'blocked', reason: 'this account may not merge into the base branch' };
    if (![405, 406, 422].includes(status)) return undefined;
    const current = await this.show(mergeStatus, id);
    const detail = current.detailed_merge_status ?? reason;
    if (undecidedStatuses.includes(detail)) return { kind: 'undecided', reason };
    const conflicts = current.has_conflicts || detail === 'conflict' || detail === 'need_rebase';
    return { kind: conflicts ? 'conflict' : 'blocked', reason: detail };
  }
}
