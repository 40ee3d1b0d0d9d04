import { Octokit, type RestEndpointMethodTypes } from '@octokit/rest';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { Refusal } from './api-errors.js';
import { Connection } from './connection.js';
import type { Draft, Forge, HostedForgeOptions, PullRequest } from './forge.js';
import { findGitHubToken, locateOnGitHub } from './github-access.js';
import { GitHubGate } from './github-gate.js';
import { HostedForge } from './hosted.js';
import { everyPage } from './paging.js';
import type { CreateObstacle, HostedPullRequest, MergeObstacle, PullRequestApi, Wording } from './pull-request-api.js';
import { GitHubProtection } from './github-protection.js';
import { GitHubRulesets } from './github-rulesets.js';

type Pulls = RestEndpointMethodTypes['pulls'];
type GitHubPull = Pulls['get']['response']['data'] | Pulls['list']['response']['data'][number];

/** The REST API has no auto-merge. */
const ENABLE_AUTO_MERGE =
  'mutation($input: EnablePullRequestAutoMergeInput!) { enablePullRequestAutoMerge(input: $input) { clientMutationId } }';
const DISABLE_AUTO_MERGE =
  'mutation($input: DisablePullRequestAutoMergeInput!) { disablePullRequestAutoMerge(input: $input) { clientMutationId } }';

export async function openGitHub(options: HostedForgeOptions): Promise<Forge> {
  const { root, owner, repo } = locateOnGitHub(options);
  const { token, source } = await findGitHubToken(root, options.env);
  const api = {
    name: 'GitHub',
    root,
    repository: `${owner}/${repo}`,
    tokenSource: source,
    tokenNeeds: 'write access to contents and pull requests (the `repo` scope of a classic token)',
  };
  const connection = new Connection(api, token, options);
  const [octokit, repository] = [octokitOver(connection), { owner, repo }];
  const parts = [octokit, repository, new GitHubRulesets(octokit, repository)] as const;
  return new HostedForge(
    new GitHubApi(octokit, repository),
    new GitHubGate(...parts),
    new GitHubProtection(...parts),
    connection,
    options,
  );
}

function octokitOver(connection: Connection): Octokit {
  const ignore = (): void => undefined;
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const octokit = new Octokit({
    baseUrl: connection.api.root,
    log,
    request: { log, fetch: connection.fetch.bind(connection) },
  });
  octokit.hook.error('request', (error) => {
    // Octokit wraps whatever its `fetch` throws.
    throw error.cause instanceof ButlerError ? error.cause : error;
  });
  return octokit;
}

class GitHubApi implements PullRequestApi {
  /** Well below the 65,536 at which GitHub refuses. */
  readonly bodyLimit = 58_000;

  constructor(
    private readonly octokit: Octokit,
    private readonly repository: { readonly owner: string; readonly repo: string },
  ) {}

  async login(): Promise<string | undefined> {
    try {
      return (await this.octokit.users.getAuthenticated()).data.login;
    } catch (error) {
      // The token of an app or a workflow belongs to no account.
      if (error instanceof Refusal && /not accessible by integration/i.test(error.reason)) return undefined;
      throw error;
    }
  }

  async listOpen(base: string, branch?: string): Promise<HostedPullRequest[]> {
    const head = branch && `${this.repository.owner}:${branch}`;
    const query = { ...this.repository, state: 'open', base, head, direction: 'asc' } as const;
    return (await everyPage((page) => this.octokit.pulls.list({ ...query, ...page }))).map(fromGitHub);
  }

  async get(id: string): Promise<HostedPullRequest> {
    return fromGitHub((await this.octokit.pulls.get(this.pull(id))).data);
  }

  async bringing(commit_sha: string): Promise<string[]> {
    const found = await everyPage((page) =>
      this.octokit.repos.listPullRequestsAssociatedWithCommit({ ...this.repository, commit_sha, ...page }),
    );
    return found.filter(({ merged_at }) => merged_at).map(({ number }) => String(number));
  }

  async create({ branch, title, body }: Draft, base: string): Promise<HostedPullRequest> {
    return fromGitHub((await this.octokit.pulls.create({ ...this.repository, head: branch, base, title, body })).data);
  }

  async reword(id: string, { title, body }: Wording): Promise<HostedPullRequest> {
    return fromGitHub((await this.octokit.pulls.update({ ...this.pull(id), title, body })).data);
  }

  private async mergeMethods(): Promise<('squash' | 'merge' | 'rebase')[]> {
    const { data } = await this.octokit.repos.get(this.repository);
    const flags = { squash: 'allow_squash_merge', merge: 'allow_merge_commit', rebase: 'allow_rebase_merge' } as const;
    return (['squash', 'merge', 'rebase'] as const).filter((method) => data[flags[method]] !== false);
  }

  async mergeWhenReady(pullRequest: PullRequest, record?: string): Promise<void> {
    const { node_id } = (await this.octokit.pulls.get(this.pull(pullRequest.id))).data;
    const mergeMethod = (await this.mergeMethods())[0]?.toUpperCase();
    const input = { pullRequestId: node_id, expectedHeadOid: pullRequest.headCommit, mergeMethod, commitBody: record };
    try {
      await this.octokit.graphql(ENABLE_AUTO_MERGE, { input });
    } catch (error) {
      if (error instanceof ButlerError) throw error;
      const reason = graphqlReason(error);
      // GitHub will not wait where there is nothing to wait for.
      if (/clean status/i.test(reason)) return this.merge(pullRequest, record);
      throw new ButlerError(
        `GitHub will not merge pull request ${pullRequest.id} by itself (${reason})`,
        '`butleradm repo protect` allows auto-merge; or use `butlerctl pr merge` once its checks have passed',
      );
    }
  }

  async cancelAutoMerge(id: string): Promise<boolean> {
    const { node_id, auto_merge } = (await this.octokit.pulls.get(this.pull(id))).data;
    if (!auto_merge) return false;
    await this.octokit.graphql(DISABLE_AUTO_MERGE, { input: { pullRequestId: node_id } }).catch((error: unknown) => {
      throw error instanceof ButlerError ? error : new ButlerError(`GitHub refused (${graphqlReason(error)})`);
    });
    return true;
  }

  async merge({ id, headCommit }: PullRequest, record?: string): Promise<void> {
    // Some tokens are not shown the settings, and a ruleset can narrow them, so a refused method leads to the next.
    for (const method of await this.mergeMethods()) {
      try {
        await this.octokit.pulls.merge({
          ...this.pull(id),
          sha: headCommit,
          merge_method: method,
          commit_message: record,
        });
        return;
      } catch (error) {
        if (!isMethodRefusal(error)) throw error;
      }
    }
    throw new ButlerError(
      `pull request ${id} was not merged: the repository allows no merge method`,
      "allow squash merging in the repository's settings and rulesets",
    );
  }

  async close(id: string): Promise<void> {
    await this.octokit.pulls.update({ ...this.pull(id), state: 'closed' });
  }

  async deleteBranch(branch: string): Promise<void> {
    try {
      await this.octokit.git.deleteRef({ ...this.repository, ref: `heads/${branch}` });
    } catch (error) {
      if (!(error instanceof Refusal && /does not exist/i.test(error.reason))) throw error;
    }
  }

  createObstacle({ status, reason }: Refusal): CreateObstacle | undefined {
    if (status !== 422) return undefined;
    if (/pull request already exists/i.test(reason)) return 'already-open';
    if (/\b(head|base) invalid\b/.test(reason)) return 'branch-missing';
    return /no commits between/i.test(reason) ? 'no-commits' : undefined;
  }

  async mergeObstacle({ status, reason }: Refusal, id: string): Promise<MergeObstacle | undefined> {
    if (status === 409) return { kind: 'head-moved', reason };
    if (status !== 405) return undefined;
    if (/base branch was modified|already in progress/i.test(reason)) return { kind: 'undecided', reason };
    const { mergeable, mergeable_state } = (await this.octokit.pulls.get(this.pull(id))).data;
    if (mergeable === false || mergeable_state === 'behind') return { kind: 'conflict', reason };
    return { kind: mergeable === null ? 'undecided' : 'blocked', reason };
  }

  private pull(id: string): { owner: string; repo: string; pull_number: number } {
    return { ...this.repository, pull_number: Number(id) };
  }
}

const graphqlReason = (error: unknown): string => messageOf(error).split('\n - ').at(-1) ?? '';

const isMethodRefusal = (error: unknown): boolean =>
  error instanceof Refusal && error.status === 405 && /(merges|merge commits) are not allowed/i.test(error.reason);

function fromGitHub(pull: GitHubPull): HostedPullRequest {
  return {
    id: String(pull.number),
    title: pull.title,
    body: pull.body ?? '',
    branch: pull.head.ref,
    headCommit: pull.head.sha,
    author: pull.user?.login ?? 'ghost',
    url: pull.html_url,
    state: pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    baseBranch: pull.base.ref,
    // A deleted fork has no `repo`, whatever the types say.
    fromFork: pull.head.repo?.id !== pull.base.repo.id,
    mergeCommit: pull.merge_commit_sha ?? undefined,
    mergedBy: 'merged_by' in pull ? pull.merged_by?.login : undefined,
  };
}
