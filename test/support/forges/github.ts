import { randomUUID } from 'node:crypto';
import { type Call, loadGitHubDescription } from './github-description.js';
import { HostedRepository, type MergeMethod, type StoredComment, type StoredPullRequest } from './hosted-repository.js';
import { type ApiRequest, type Faults, type ForgeServer, pageOf, type Reply, serve } from './server.js';

export interface GitHubSettings {
  /** Whose token it is, and so the author of new pull requests. A name that ends in `[bot]` is an app. */
  login: string;
  mergeMethods: MergeMethod[];
  /** GitHub shows merge settings only to some tokens. */
  showsMergeMethods: boolean;
  deleteBranchOnMerge: boolean;
  /** Why branch protection refuses every merge. */
  protection?: string;
  allowAutoMerge: boolean;
  mayDismiss: boolean;
  /** The protection of `main`, as it was last sent. Only its statuses and its count of approvals are enforced. */
  rules?: any;
  /** The rules of its rulesets. Absent where GitHub offers none. */
  rulesets?: any[];
  /** Their names. A ruleset's id is its position, from 1, and its rules have that as `ruleset_id`. */
  rulesetNames: string[];
  bypassActors?: object[];
  /** The strategy of a merge queue of classic protection. Nothing leaves it. */
  queue?: 'ALLGREEN' | 'HEADGREEN';
  isAdmin: boolean;
  hooks: any[];
}

export interface GitHubStandIn extends ForgeServer {
  readonly token: string;
  /** As `owner/name`. */
  readonly repository: string;
  readonly pullRequests: StoredPullRequest[];
  readonly comments: StoredComment[];
  readonly statuses: HostedRepository['statuses'];
  /** May be changed while it runs. */
  readonly settings: GitHubSettings;
}

export interface GitHubStandInOptions extends Partial<GitHubSettings> {
  readonly bare: string;
  /** @default the last two segments of `bare`, so that the path can serve as the remote */
  readonly repository?: string;
}

const apiPath = '/api/v3';
/** The published description does not cover it. */
const graphqlPath = '/api/graphql';
const maxBodyLength = 65_536;
const methodNames = { squash: 'Squash merges', merge: 'Merge commits', rebase: 'Rebase merges' };

/** GitHub's pull request API over a bare repository. It runs in this process, so start clients asynchronously. */
export async function startGitHub({ bare, repository, ...chosen }: GitHubStandInOptions): Promise<GitHubStandIn> {
  const description = await loadGitHubDescription();
  const token = `ghp_${randomUUID().replaceAll('-', '')}`;
  const settings: GitHubSettings = {
    login: 'alice',
    mergeMethods: ['merge', 'squash', 'rebase'],
    showsMergeMethods: true,
    deleteBranchOnMerge: false,
    allowAutoMerge: false,
    mayDismiss: true,
    rulesets: [],
    rulesetNames: [],
    isAdmin: true,
    hooks: [],
    ...chosen,
  };
  const store = new HostedRepository(bare);
  const name = repository ?? store.name;
  const github = new GitHub(name, store, settings);
  const pathOf = ({ url }: ApiRequest) => url.pathname.slice(apiPath.length);

  const server = await serve({
    apiPath,
    throttled: {
      status: 403,
      headers: { 'x-ratelimit-remaining': '4321' },
      body: { message: 'You have exceeded a secondary rate limit.' },
    },
    check(request) {
      if (request.url.pathname === graphqlPath) return [];
      // The description demands `contexts`, which GitHub does not take beside `checks`.
      const body = request.body.replace(
        '"required_status_checks":{"strict"',
        '"required_status_checks":{"contexts":[],"strict"',
      );
      return request.url.pathname.startsWith(`${apiPath}/`)
        ? description.check({ ...request, body }, pathOf(request))
        : ['not in the API'];
    },
    handle(request, faults) {
      const offered = request.headers.authorization?.replace(/^(bearer|token) /i, '');
      if (offered !== token) return failure(401, 'Bad credentials');
      if (request.url.pathname === graphqlPath) return github.graphql(JSON.parse(request.body));
      return github.handle(description.identify(request.method, pathOf(request))!, request, faults);
    },
  });
  const { pullRequests, comments, statuses } = store;
  return { ...server, token, repository: name, settings, pullRequests, comments, statuses };
}

const failure = (status: number, message: string): Reply => ({ status, body: { message, status: String(status) } });

const invalid = (error: { field?: string; code?: string; message?: string }): Reply => ({
  status: 422,
  body: { message: 'Validation Failed', errors: [{ resource: 'PullRequest', code: 'custom', ...error }] },
});

const bodyTooLong = invalid({ field: 'body', message: `body is too long (maximum is ${maxBodyLength} characters)` });

const isApp = (login: string) => login.endsWith('[bot]');

const presentComment = ({ id, body, author }: StoredComment & { id: number }) => ({
  id,
  body,
  user: { login: author, type: isApp(author) ? 'Bot' : 'User' },
});

/** GitHub reads out a flag as `{ enabled }`, and a name as an object. */
function presentRules({ restrictions, ...rules }: any): object {
  const statuses = rules.required_status_checks;
  if (statuses)
    rules.required_status_checks = {
      checks: statuses.contexts.map((context) => ({ context, app_id: null })),
      ...statuses,
    };
  const entries = Object.entries(rules).filter(([, value]) => value !== null);
  return {
    ...Object.fromEntries(
      entries.map(([key, value]) => [key, typeof value === 'boolean' ? { enabled: value } : value]),
    ),
    ...(restrictions && {
      restrictions: {
        users: restrictions.users.map((login) => ({ login })),
        teams: restrictions.teams.map((slug) => ({ slug })),
        apps: (restrictions.apps ?? []).map((slug) => ({ slug })),
      },
    }),
  };
}

class GitHub {
  private readonly owner: string;

  constructor(
    private readonly name: string,
    private readonly store: HostedRepository,
    private readonly settings: GitHubSettings,
  ) {
    this.owner = name.split('/')[0]!;
  }

  handle({ operationId, pathParameters }: Call, request: ApiRequest, faults: Faults): Reply {
    const { login } = this.settings;
    if (operationId === 'users/get-authenticated')
      return isApp(login) ? failure(403, 'Resource not accessible by integration') : { status: 200, body: { login } };
    const { owner, repo, issue_number, pull_number = issue_number, comment_id, review_id, ref, sha } = pathParameters;
    if (repo && `${owner}/${repo}`.toLowerCase() !== this.name.toLowerCase()) return failure(404, 'Not Found');
    this.store.noticePushes();
    const pull = this.store.pullRequests[Number(pull_number) - 1]!;
    if (pull_number && !pull) return failure(404, 'Not Found');
    const input = JSON.parse(request.body || '{}');
    switch (operationId) {
      case 'repos/get':
        return this.describeRepository();
      case 'repos/list-webhooks':
        return this.settings.isAdmin ? { status: 200, body: this.settings.hooks } : failure(404, 'Not Found');
      case 'repos/create-webhook':
        if (!this.settings.isAdmin) return failure(404, 'Not Found');
        return { status: 201, body: { id: this.settings.hooks.push(input) } };
      case 'pulls/list':
        return this.list(request.url, faults.maxPageSize);
      case 'pulls/create':
        return this.create(input);
      case 'pulls/get':
        return {
          status: 200,
          body: { ...this.present(pull), ...this.mergeability(pull), merged_by: pull.merger && { login: pull.merger } },
        };
      case 'pulls/update':
        return this.update(pull, input);
      case 'pulls/merge':
        return this.merge(pull, input);
      case 'pulls/list-reviews':
        return pageOf(
          [...(pull.approvals ?? []).entries()],
          request.url,
          { usual: 30, most: faults.maxPageSize },
          ([index, { login, commit, isDismissed }]) => ({
            id: index + 1,
            user: { login },
            commit_id: commit,
            state: isDismissed ? 'DISMISSED' : 'APPROVED',
          }),
        );
      case 'pulls/create-review':
        if (login === pull.author) return failure(422, 'Can not approve your own pull request');
        return { status: 200, body: { id: (pull.approvals ??= []).push({ login, commit: input.commit_id }) } };
      case 'repos/list-pull-requests-associated-with-commit': {
        const found = this.store.pullRequests.filter(({ mergeCommit }) => mergeCommit === pathParameters.commit_sha);
        return { status: 200, body: found.map((each) => this.present(each)) };
      }
      case 'repos/update-pull-request-review-protection':
        if (!this.settings.isAdmin) return failure(404, 'Not Found');
        return { status: 200, body: Object.assign(this.settings.rules.required_pull_request_reviews, input) };
      case 'pulls/dismiss-review':
        if (!this.settings.mayDismiss) return failure(403, 'Resource not accessible by integration');
        pull.approvals![Number(review_id) - 1]!.isDismissed = true;
        return { status: 200, body: { id: Number(review_id), state: 'DISMISSED' } };
      case 'issues/list-comments':
        return pageOf(
          this.store.commentsOn(pull.number),
          request.url,
          { usual: 30, most: faults.maxPageSize },
          presentComment,
        );
      case 'issues/create-comment':
        if (input.body.length > maxBodyLength) return bodyTooLong;
        return {
          status: 201,
          body: { id: this.store.comments.push({ pull: pull.number, author: login, body: input.body }) },
        };
      case 'issues/update-comment':
        // Whoever may write to the repository may edit anybody's comment.
        if (input.body.length > maxBodyLength) return bodyTooLong;
        this.store.comments[Number(comment_id) - 1]!.body = input.body;
        return { status: 200, body: { id: Number(comment_id) } };
      case 'repos/create-commit-status':
        if (input.description?.length > 140) return invalid({ message: 'description is too long' });
        this.store.setStatus(sha!, input.context, input.state, input.description);
        for (const waiting of this.store.pullRequests.filter(({ autoMerge }) => autoMerge))
          this.merge(waiting, { merge_method: 'squash' });
        return { status: 201, body: {} };
      case 'repos/list-commit-statuses-for-ref':
        return pageOf(
          this.store.reports.filter(({ commit }) => commit === ref),
          request.url,
          { usual: 30, most: faults.maxPageSize },
          ({ context, state, description }) => ({ context, state, description }),
        );
      case 'repos/update':
        this.settings.allowAutoMerge = input.allow_auto_merge ?? this.settings.allowAutoMerge;
        return this.describeRepository();
      case 'repos/get-branch': {
        const contexts = this.settings.rules?.required_status_checks?.contexts ?? [];
        const required_status_checks = { enforcement_level: contexts.length > 0 ? 'everyone' : 'off', contexts };
        return { status: 200, body: { protection: { enabled: !!this.settings.rules, required_status_checks } } };
      }
      case 'repos/get-branch-rules':
        if (!this.settings.rulesets) return failure(404, 'Not Found');
        return pageOf(this.settings.rulesets, request.url, { usual: 30, most: faults.maxPageSize }, (rule) => rule);
      case 'repos/get-repo-rulesets':
        if (!this.settings.rulesets) return failure(404, 'Not Found');
        return { status: 200, body: this.settings.rulesetNames.map((name, index) => ({ id: index + 1, name })) };
      case 'repos/get-repo-ruleset': {
        const own = this.settings.rulesets!.filter(
          ({ ruleset_id }) => ruleset_id === Number(pathParameters.ruleset_id),
        );
        const name = this.settings.rulesetNames[Number(pathParameters.ruleset_id) - 1];
        const rules = own.map(({ type, parameters }) => ({ type, parameters }));
        return { status: 200, body: { name, rules, bypass_actors: this.settings.bypassActors ?? [] } };
      }
      case 'repos/create-repo-ruleset':
      case 'repos/update-repo-ruleset': {
        if (!this.settings.rulesets || !this.settings.isAdmin) return failure(404, 'Not Found');
        const id = Number(pathParameters.ruleset_id ?? this.settings.rulesetNames.push(input.name));
        this.settings.rulesets = [
          ...this.settings.rulesets.filter(({ ruleset_id }) => ruleset_id !== id),
          ...input.rules.map((rule) => ({ ...rule, ruleset_id: id, ruleset_source_type: 'Repository' })),
        ];
        return { status: 200, body: input };
      }
      // Tests put the synth job's result among the statuses. A run's id is the position of its commit there.
      case 'actions/list-workflow-runs-for-repo': {
        const id = Object.keys(this.store.statuses).indexOf(request.url.searchParams.get('head_sha')!);
        return {
          status: 200,
          body: { workflow_runs: id < 0 ? [] : [{ id, path: '.github/workflows/butler-prod.synth.yml' }] },
        };
      }
      case 'actions/list-jobs-for-workflow-run': {
        const results = Object.entries(Object.values(this.store.statuses)[Number(pathParameters.run_id)]!);
        const jobs = results
          .filter(([name]) => name.endsWith('/synth'))
          .map(([name, conclusion]) => ({ name, conclusion }));
        return { status: 200, body: { jobs } };
      }
      case 'repos/get-branch-protection':
        if (!this.settings.isAdmin) return failure(404, 'Not Found');
        return this.settings.rules
          ? { status: 200, body: presentRules(this.settings.rules) }
          : failure(404, 'Branch not protected');
      case 'repos/update-branch-protection':
        input.required_status_checks.contexts = input.required_status_checks.checks.map(({ context }) => context);
        this.settings.rules = input;
        return { status: 200, body: presentRules(input) };
      case 'git/delete-ref':
        return ref!.startsWith('heads/') && this.store.deleteBranch(ref!.slice('heads/'.length))
          ? { status: 204 }
          : failure(422, 'Reference does not exist');
      default:
        throw new Error(`the stand-in does not implement ${operationId}`);
    }
  }

  graphql(request: any): Reply {
    if (request.query.includes('mergeQueue')) {
      const mergeQueue = this.queue ? { configuration: { mergingStrategy: this.queue } } : null;
      return { status: 200, body: { data: { repository: { mergeQueue } } } };
    }
    if (!request.query.includes('reviewDecision')) return this.setAutoMerge(request);
    const count = this.settings.rules?.required_pull_request_reviews?.required_approving_review_count ?? 0;
    const approvals = this.store.pullRequests[request.variables.number - 1]!.approvals ?? [];
    const isApproved = approvals.filter(({ isDismissed }) => !isDismissed).length >= count;
    const pullRequest = {
      reviewDecision: count === 0 ? null : isApproved ? 'APPROVED' : 'REVIEW_REQUIRED',
      baseRef: { refUpdateRule: this.settings.rules ? { requiredApprovingReviewCount: count } : null },
    };
    return { status: 200, body: { data: { repository: { pullRequest } } } };
  }

  private setAutoMerge({ query, variables: { input } }: any): Reply {
    const [, mutation] = /((?:en|dis)ablePullRequestAutoMerge)\(input: \$input\)/.exec(query) ?? [];
    if (!mutation) throw new Error('the stand-in has no such mutation');
    this.store.noticePushes();
    const pull = this.store.pullRequests.find(({ number }) => `PR_${number}` === input.pullRequestId)!;
    const refuse = (message: string): Reply => ({
      status: 200,
      body: { errors: [{ type: 'UNPROCESSABLE', message }] },
    });
    if (mutation.startsWith('disable')) {
      pull.autoMerge = false;
      return { status: 200, body: { data: { [mutation]: { clientMutationId: null } } } };
    }
    if (!this.settings.allowAutoMerge) return refuse('Auto merge is not allowed for this repository');
    if (input.expectedHeadOid !== pull.headCommit) return refuse('Head branch was modified');
    if (!this.holdUp(pull) && !this.queue) return refuse('Pull request Pull request is in clean status');
    pull.autoMerge = true;
    return { status: 200, body: { data: { enablePullRequestAutoMerge: { clientMutationId: null } } } };
  }

  private ofRulesets(type: string): any[] {
    return (this.settings.rulesets ?? []).filter((rule) => rule.type === type).map(({ parameters }) => parameters);
  }

  private get queue(): string | undefined {
    return this.settings.queue ?? this.ofRulesets('merge_queue')[0]?.grouping_strategy;
  }

  private holdUp(pull: StoredPullRequest): string | undefined {
    const { headCommit } = pull;
    const reviews = Math.max(
      this.settings.rules?.required_pull_request_reviews?.required_approving_review_count ?? 0,
      ...this.ofRulesets('pull_request').map((each) => each.required_approving_review_count),
    );
    const review = this.store.approvalsOf(pull) < reviews ? 'At least 1 approving review is required.' : undefined;
    const required: string[] = [
      ...(this.settings.rules?.required_status_checks?.contexts ?? []),
      ...this.ofRulesets('required_status_checks').flatMap((each) =>
        each.required_status_checks.map(({ context }) => context),
      ),
    ];
    const missing = required.find((name) => this.store.statuses[headCommit]?.[name] !== 'success');
    return this.settings.protection ?? (missing && `Required status check "${missing}" is expected.`) ?? review;
  }

  private describeRepository(): Reply {
    const { mergeMethods, showsMergeMethods } = this.settings;
    const allowed = {
      allow_squash_merge: mergeMethods.includes('squash'),
      allow_merge_commit: mergeMethods.includes('merge'),
      allow_rebase_merge: mergeMethods.includes('rebase'),
    };
    return {
      status: 200,
      body: { id: 1, full_name: this.name, default_branch: 'main', ...(showsMergeMethods && allowed) },
    };
  }

  private list(url: URL, most: number): Reply {
    const { state = 'open', head, base, direction = 'desc' } = Object.fromEntries(url.searchParams);
    const found = this.store.pullRequests
      .filter((pull) => state === 'all' || (state === 'open') === (pull.state === 'open'))
      .filter((pull) => !base || pull.base === base)
      // Without an owner, the filter is ignored.
      .filter((pull) => !head?.includes(':') || this.label(pull) === head);
    return pageOf(direction === 'asc' ? found : found.reverse(), url, { usual: 30, most }, (p) => this.present(p));
  }

  private create({ head, base, title, body = '' }: Record<string, string | undefined>): Reply {
    const branch = head!.replace(`${this.owner}:`, '');
    if (!title) return invalid({ field: 'title', code: 'missing_field' });
    if (!this.store.tip(branch)) return invalid({ field: 'head', code: 'invalid' });
    if (!base || !this.store.tip(base)) return invalid({ field: 'base', code: 'invalid' });
    if (body.length > maxBodyLength) return bodyTooLong;
    if (this.store.findOpen(branch, base)) {
      return invalid({ message: `A pull request already exists for ${this.owner}:${branch}.` });
    }
    if (!this.store.isAhead(branch, base)) return invalid({ message: `No commits between ${base} and ${branch}` });
    return {
      status: 201,
      body: this.present(this.store.open({ branch, base, title, body, author: this.settings.login })),
    };
  }

  private update(pull: StoredPullRequest, { state, ...fields }: Partial<StoredPullRequest>): Reply {
    if ((fields.body?.length ?? 0) > maxBodyLength) return bodyTooLong;
    if (state === 'open' && (pull.state === 'merged' || this.store.tip(pull.branch) !== pull.headCommit)) {
      return invalid({ field: 'state', message: 'state cannot be changed' });
    }
    Object.assign(pull, fields, state && pull.state !== 'merged' && { state });
    return { status: 200, body: this.present(pull) };
  }

  private merge(
    pull: StoredPullRequest,
    input: { sha?: string; merge_method?: MergeMethod; commit_message?: string },
  ): Reply {
    const { sha = pull.headCommit, merge_method: method = 'merge' } = input;
    const { mergeMethods, deleteBranchOnMerge } = this.settings;
    const protection = this.holdUp(pull);
    if (pull.state !== 'open' || this.store.conflicts(pull)) return failure(405, 'Pull Request is not mergeable');
    if (sha !== pull.headCommit) return failure(409, 'Head branch was modified. Review and try the merge again.');
    if (protection) return failure(405, protection);
    if (this.queue) return failure(405, 'Changes must be made through the merge queue');
    if (!mergeMethods.includes(method))
      return failure(405, `${methodNames[method]} are not allowed on this repository.`);
    const message = input.commit_message && `${pull.title} (#${pull.number})\n\n${input.commit_message}`;
    const commit = this.store.merge(pull, method, this.settings.login, message);
    if (deleteBranchOnMerge) this.store.deleteBranch(pull.branch);
    return { status: 200, body: { sha: commit, merged: true, message: 'Pull Request successfully merged' } };
  }

  private mergeability(pull: StoredPullRequest): object {
    if (pull.state !== 'open') return { mergeable: null, mergeable_state: 'unknown' };
    if (this.store.conflicts(pull)) return { mergeable: false, mergeable_state: 'dirty' };
    return { mergeable: true, mergeable_state: this.holdUp(pull) ? 'blocked' : 'clean' };
  }

  private label({ fromFork, author, branch }: StoredPullRequest): string {
    return `${fromFork ? author : this.owner}:${branch}`;
  }

  private present(pull: StoredPullRequest): object {
    return {
      number: pull.number,
      node_id: `PR_${pull.number}`,
      html_url: `https://github.example/${this.name}/pull/${pull.number}`,
      state: pull.state === 'open' ? 'open' : 'closed',
      merged_at: pull.state === 'merged' ? '2026-01-01T00:00:00Z' : null,
      merge_commit_sha: pull.mergeCommit ?? null,
      auto_merge: pull.autoMerge ? { merge_method: 'squash' } : null,
      title: pull.title,
      body: pull.body || null,
      user: { login: pull.author },
      head: { label: this.label(pull), ref: pull.branch, sha: pull.headCommit, repo: { id: pull.fromFork ? 2 : 1 } },
      base: { ref: pull.base, repo: { id: 1 } },
    };
  }
}
