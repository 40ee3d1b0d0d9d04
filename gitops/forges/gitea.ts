import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { apiRoot, parseCloneUrl } from './address.js';
import { Refusal, unless } from './api-errors.js';
import { Connection } from './connection.js';
import {
  giteaGateCheck,
  isProposal,
  type Draft,
  type Forge,
  type HostedForgeOptions,
  type PullRequest,
  type Whereabouts,
} from './forge.js';
import { GiteaGate } from './gitea-gate.js';
import { HostedForge } from './hosted.js';
import { JsonClient } from './json-client.js';
import type { CreateObstacle, HostedPullRequest, MergeObstacle, PullRequestApi, Wording } from './pull-request-api.js';
import { GiteaProtection } from './gitea-protection.js';

export function locateOnGitea(options: Whereabouts): { root: string; repository: string } {
  const clone = parseCloneUrl(options.remoteUrl);
  const folder = clone.overHttp ? clone.segments.slice(0, -2) : [];
  const root = apiRoot(options.apiUrl, clone, ({ origin }) => [origin, ...folder, 'api/v1'].join('/'));
  return { root, repository: `${clone.owner}/${clone.repo}` };
}

// eslint-disable-next-line @typescript-eslint/require-await -- every forge opens, and fails to open, asynchronously
export async function openGitea(options: HostedForgeOptions): Promise<Forge> {
  const { root, repository } = locateOnGitea(options);
  const tokenNeeds = 'the `write:repository` and `read:user` scopes, and `write:issue` to comment';
  const api = { name: 'Gitea', root, repository, tokenSource: 'GITEA_TOKEN', tokenNeeds };
  const connection = Connection.fromEnvironment(api, options);
  const [client, path] = [new JsonClient(connection), `/repos/${escapePath(repository)}`];
  const protection = new GiteaProtection(client, path, giteaGateCheck(options.branchPrefix.split('/')[1] ?? ''));
  return new HostedForge(
    new GiteaApi(client, path),
    new GiteaGate(client, path, protection),
    protection,
    connection,
    options,
  );
}

const user = z.object({ login: z.string() });
const features = z.object({
  full_name: z.string(),
  empty: z.boolean(),
  mirror: z.boolean(),
  has_pull_requests: z.boolean(),
});
const branchTip = z.object({ ref: z.string(), sha: z.string(), repo_id: z.number() });
const pull = z
  .object({
    number: z.number(),
    title: z.string(),
    body: z.string(),
    state: z.enum(['open', 'closed']),
    merged: z.boolean(),
    head: branchTip,
    base: branchTip,
    user: user.nullable(),
    html_url: z.string(),
    merge_commit_sha: z.string().nullish(),
    merged_by: user.nullish(),
  })
  .transform((found): HostedPullRequest => ({
    id: String(found.number),
    title: found.title,
    body: found.body,
    branch: found.head.ref,
    headCommit: found.head.sha,
    author: found.user?.login ?? 'ghost',
    url: found.html_url,
    state: found.merged ? 'merged' : found.state,
    baseBranch: found.base.ref,
    fromFork: found.head.repo_id !== found.base.repo_id,
    mergeCommit: found.merge_commit_sha ?? undefined,
    mergedBy: found.merged_by?.login,
  }));

/** Each merge style with the repository setting that allows it, best first. */
const mergeStyles = [
  ['squash', 'allow_squash_merge'],
  ['merge', 'allow_merge_commits'],
  ['rebase', 'allow_rebase'],
  ['rebase-merge', 'allow_rebase_explicit'],
  ['fast-forward-only', 'allow_fast_forward_only_merge'],
] as const;

const escapePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

class GiteaApi implements PullRequestApi {
  /** Gitea's merge button hands the body to Git as one argument, which Linux ends at 128 KiB. */
  readonly bodyLimit = 100_000;

  constructor(
    private readonly client: JsonClient,
    private readonly repository: string,
    private readonly pulls = `${repository}/pulls`,
  ) {}

  async login(): Promise<string> {
    return (await this.client.ask(user, 'GET', '/user')).login;
  }

  /** Gitea cannot search by head branch. */
  async listOpen(baseBranch: string): Promise<HostedPullRequest[]> {
    const query = { state: 'open', base_branch: baseBranch, sort: 'oldest', limit: '50' };
    const found = await unless([404], this.client.list(pull, this.pulls, query));
    if (found) return found;
    // Gitea has no such list for a repository that it takes to be empty, as it does until some time after the first push.
    const { empty, mirror, has_pull_requests, full_name } = await this.client.ask(features, 'GET', this.repository);
    if (mirror || !has_pull_requests) {
      throw new ButlerError(
        `${full_name} takes no pull requests on Gitea`,
        mirror ? 'it is a mirror: use the repository that it copies' : "enable them in the repository's settings",
      );
    }
    return empty ? [] : this.client.list(pull, this.pulls, query);
  }

  get(id: string): Promise<HostedPullRequest> {
    return this.client.ask(pull, 'GET', `${this.pulls}/${id}`);
  }

  async bringing(commit: string): Promise<string[]> {
    const found = await unless([404], this.client.ask(pull, 'GET', `${this.repository}/commits/${commit}/pull`));
    return found ? [found.id] : [];
  }

  create({ branch, title, body }: Draft, base: string): Promise<HostedPullRequest> {
    return this.client.ask(pull, 'POST', this.pulls, { head: branch, base, title, body });
  }

  reword(id: string, { title, body }: Wording): Promise<HostedPullRequest> {
    return this.client.ask(pull, 'PATCH', `${this.pulls}/${id}`, { title, body });
  }

  async mergeWhenReady(pullRequest: PullRequest, record?: string): Promise<void> {
    try {
      await this.merge(pullRequest, record, {
        merge_when_checks_succeed: true,
        delete_branch_after_merge: isProposal(pullRequest, 'butler/'),
      });
    } catch (error) {
      if (!(error instanceof Refusal && /already scheduled/i.test(error.reason))) throw error;
    }
  }

  async cancelAutoMerge(id: string): Promise<boolean> {
    return !!(await unless([404], this.client.send('DELETE', `${this.pulls}/${id}/merge`)));
  }

  async merge({ id, headCommit }: PullRequest, record?: string, terms: object = {}): Promise<void> {
    const settings = await this.client.ask(z.record(z.string(), z.unknown()), 'GET', this.repository);
    const style = mergeStyles.find(([, setting]) => settings[setting] === true)?.[0];
    if (!style) {
      throw new ButlerError(
        `pull request ${id} was not merged: the repository allows no merge style`,
        "allow squash commits in the repository's settings",
      );
    }
    await this.client.send('POST', `${this.pulls}/${id}/merge`, {
      Do: style,
      head_commit_id: headCommit,
      MergeMessageField: record,
      ...terms,
    });
  }

  async close(id: string): Promise<void> {
    await this.client.send('PATCH', `${this.pulls}/${id}`, { state: 'closed' });
  }

  async deleteBranch(branch: string): Promise<void> {
    await unless([404], this.client.send('DELETE', `${this.repository}/branches/${escapePath(branch)}`));
  }

  createObstacle({ status }: Refusal): CreateObstacle | undefined {
    if (status === 409) return 'already-open';
    // The repository has just been listed, so what is missing is a branch, or Gitea has yet to notice the first push.
    return status === 404 ? 'branch-missing' : undefined;
  }

  mergeObstacle({ status, reason }: Refusal): MergeObstacle | undefined {
    if (status === 409) {
      if (/head out of date/i.test(reason)) return { kind: 'head-moved', reason };
      if (/push out of date/i.test(reason)) return { kind: 'undecided', reason };
      return { kind: /rejected/i.test(reason) ? 'blocked' : 'conflict', reason: reason || 'HTTP 409' };
    }
    if (status !== 405) return undefined;
    // Gitea gives this one answer both while it checks for conflicts and after it has found some.
    if (/try again later/i.test(reason)) return { kind: 'undecided', reason };
    return { kind: /behind the base/i.test(reason) ? 'conflict' : 'blocked', reason };
  }
}
