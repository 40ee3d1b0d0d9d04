import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { apiRoot, parseCloneUrl } from './address.js';
import type { Refusal } from './api-errors.js';
import { Connection } from './connection.js';
import type { Draft, Forge, HostedForgeOptions, PullRequest } from './forge.js';
import { GitLabGate } from './gitlab-gate.js';
import { disarm, restore } from './gitlab-text.js';
import { HostedForge } from './hosted.js';
import { JsonClient } from './json-client.js';
import type { CreateObstacle, HostedPullRequest, MergeObstacle, PullRequestApi, Wording } from './pull-request-api.js';

export function locateOnGitLab(options: Pick<HostedForgeOptions, 'remoteUrl' | 'apiUrl' | 'env'>): {
  root: string;
  project: string;
} {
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
  const connection = Connection.fromEnvironment(api, options);
  const [client, path] = [new JsonClient(connection), `/projects/${encodeURIComponent(project)}`];
  return new HostedForge(new GitLabApi(client, path), new GitLabGate(client, path), connection, options);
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
  }));

/** `mergeable` after a refusal means that the check ended in between. */
const undecidedStatuses = ['unchecked', 'checking', 'preparing', 'approvals_syncing', 'mergeable'];

class GitLabApi implements PullRequestApi {
  /** Fits GitLab's 1 MiB even if that is counted in bytes. */
  readonly bodyLimit = 250_000;
  private readonly requests: string;

  constructor(
    private readonly client: JsonClient,
    private readonly project: string,
  ) {
    this.requests = `${this.project}/merge_requests`;
  }

  async login(): Promise<string> {
    return (await this.client.ask(user, 'GET', '/user')).username;
  }

  listOpen(baseBranch: string, branch?: string): Promise<HostedPullRequest[]> {
    const query = { state: 'opened', target_branch: baseBranch, sort: 'asc', per_page: '100' };
    return this.client.list(mergeRequest, this.requests, branch ? { ...query, source_branch: branch } : query);
  }

  get(id: string): Promise<HostedPullRequest> {
    return this.client.ask(mergeRequest, 'GET', `${this.requests}/${id}`);
  }

  create({ branch, title, body }: Draft, baseBranch: string): Promise<HostedPullRequest> {
    return this.client.ask(mergeRequest, 'POST', this.requests, {
      source_branch: branch,
      target_branch: baseBranch,
      title,
      description: disarm(body),
      remove_source_branch: true,
    });
  }

  reword(id: string, { title, body }: Wording): Promise<HostedPullRequest> {
    return this.client.ask(mergeRequest, 'PUT', `${this.requests}/${id}`, { title, description: disarm(body) });
  }

  async merge(pullRequest: PullRequest): Promise<void> {
    if ((await this.accept(pullRequest)).state === 'merged') return;
    throw new ButlerError(
      `GitLab accepted pull request ${pullRequest.id} but has not merged it yet`,
      `follow it at ${pullRequest.url ?? 'its page'}`,
    );
  }

  /** Older versions know only the second name. */
  async mergeWhenReady(pullRequest: PullRequest): Promise<void> {
    await this.accept(pullRequest, { auto_merge: true, merge_when_pipeline_succeeds: true });
  }

  async cancelAutoMerge(id: string): Promise<boolean> {
    const isOn = async (): Promise<boolean> =>
      !!(await this.client.ask(autoMergeState, 'GET', `${this.requests}/${id}`)).merge_when_pipeline_succeeds;
    if (!(await isOn())) return false;
    await this.client.send('POST', `${this.requests}/${id}/cancel_merge_when_pipeline_succeeds`);
    if (await isOn()) throw new ButlerError('GitLab has left it on');
    return true;
  }

  private async accept({ id, headCommit }: PullRequest, when: object = {}): Promise<HostedPullRequest> {
    // GitLab skips the comparison when `sha` is empty, as it is while a merge request is being prepared.
    if (!headCommit)
      throw new ButlerError(`GitLab has not read the commits of pull request ${id} yet`, 'try again shortly');
    const { squash_option } = await this.client.ask(squashSetting, 'GET', this.project);
    const terms = { sha: headCommit, squash: squash_option !== 'never', ...when };
    return this.client.ask(mergeRequest, 'PUT', `${this.requests}/${id}/merge`, terms);
  }

  async close(id: string): Promise<void> {
    await this.client.send('PUT', `${this.requests}/${id}`, { state_event: 'close' });
  }

  deleteBranch(branch: string): Promise<void> {
    return this.client.deleteIfPresent(`${this.project}/repository/branches/${encodeURIComponent(branch)}`);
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
    const current = await this.client.ask(mergeStatus, 'GET', `${this.requests}/${id}`);
    const detail = current.detailed_merge_status ?? reason;
    if (undecidedStatuses.includes(detail)) return { kind: 'undecided', reason };
    const conflicts = current.has_conflicts || detail === 'conflict' || detail === 'need_rebase';
    return { kind: conflicts ? 'conflict' : 'blocked', reason: detail };
  }
}
