import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { GitLabProject, projectEndpoints } from './gitlab-project.js';
import { HostedRepository, type StoredComment, type StoredPullRequest } from './hosted-repository.js';
import { type ApiRequest, type Faults, type ForgeServer, pageOf, type Reply, serve } from './server.js';

export interface GitLabSettings {
  /** Whose token it is, and so the author of new merge requests. */
  login: string;
  mayMerge: boolean;
  /** Only the token of a project or a group may reset approvals. */
  mayDismiss: boolean;
  squashOption: 'never' | 'always' | 'default_on' | 'default_off';
  /** A `detailed_merge_status` that holds up every merge, such as `not_approved` or `checking`. */
  holdUp?: string;
}

export interface GitLabStandIn extends ForgeServer {
  readonly token: string;
  /** The project's full path. */
  readonly repository: string;
  readonly pullRequests: StoredPullRequest[];
  readonly comments: StoredComment[];
  readonly statuses: HostedRepository['statuses'];
  readonly project: GitLabProject;
  /** May be changed while it runs. */
  readonly settings: GitLabSettings;
}

export interface GitLabStandInOptions extends Partial<GitLabSettings> {
  readonly bare: string;
  /** @default the last two segments of `bare`, so that the path can serve as the remote */
  readonly repository?: string;
}

const project = '/api/v4/projects/(?<project>[^/]+)';
const mergeRequest = `${project}/merge_requests/(?<iid>\\d+)`;
const wording = { title: z.string().max(255), description: z.string().max(1_048_576) };
const options = { remove_source_branch: z.boolean(), squash: z.boolean() };
const branches = { source_branch: z.string(), target_branch: z.string() };
const note = z.strictObject({ body: z.string().max(1_000_000) });
const digits = z.string().regex(/^\d+$/);
const some = (attributes: z.ZodRawShape) => z.strictObject(attributes).partial();

/** The part of GitLab's documented API that the stand-in has. Anything else is a violation. */
const endpoints = {
  user: ['GET /api/v4/user', some({})],
  project: [`GET ${project}`, some({})],
  list: [
    `GET ${project}/merge_requests`,
    some({
      ...branches,
      state: z.enum(['opened', 'closed', 'locked', 'merged', 'all']),
      sort: z.enum(['asc', 'desc']),
      page: digits,
      per_page: digits,
    }),
  ],
  create: [
    `POST ${project}/merge_requests`,
    some({ ...wording, ...options }).extend({ ...branches, title: wording.title }),
  ],
  get: [`GET ${mergeRequest}`, some({})],
  update: [`PUT ${mergeRequest}`, some({ ...wording, ...options, state_event: z.enum(['close', 'reopen']) })],
  merge: [
    `PUT ${mergeRequest}/merge`,
    some({
      sha: z.string(),
      squash: z.boolean(),
      should_remove_source_branch: z.boolean(),
      auto_merge: z.boolean(),
      merge_commit_message: z.string(),
      squash_commit_message: z.string(),
      merge_when_pipeline_succeeds: z.boolean(),
    }),
  ],
  cancelAutoMerge: [`POST ${mergeRequest}/cancel_merge_when_pipeline_succeeds`, some({})],
  approvedBy: [`GET ${mergeRequest}/approvals`, some({})],
  approve: [`POST ${mergeRequest}/approve`, some({ sha: z.string() })],
  ofCommit: [`GET ${project}/repository/commits/(?<sha>\\w+)/merge_requests`, some({ page: digits, per_page: digits })],
  approvalState: [`GET ${mergeRequest}/approval_state`, some({})],
  retryPipeline: [`POST ${project}/pipelines/(?<pipeline>\\d+)/retry`, some({})],
  resetApprovals: [`PUT ${mergeRequest}/reset_approvals`, some({})],
  notes: [`GET ${mergeRequest}/notes`, some({ sort: z.enum(['asc', 'desc']), page: digits, per_page: digits })],
  addNote: [`POST ${mergeRequest}/notes`, note],
  editNote: [`PUT ${mergeRequest}/notes/(?<note>\\d+)`, note],
  status: [
    `POST ${project}/statuses/(?<sha>\\w+)`,
    some({ name: z.string(), description: z.string().max(255) }).extend({
      state: z.enum(['pending', 'running', 'success', 'failed', 'canceled', 'skipped']),
    }),
  ],
  ...projectEndpoints(project),
  deleteBranch: [`DELETE ${project}/repository/branches/(?<branch>[^/]+)`, some({})],
} as const;

function identify({ method, url, body }: ApiRequest) {
  for (const [name, [pattern, attributes]] of Object.entries(endpoints)) {
    const match = new RegExp(`^${pattern}$`).exec(`${method} ${url.pathname}`);
    if (!match) continue;
    const path = Object.fromEntries(Object.entries(match.groups ?? {}).map(([k, v]) => [k, decodeURIComponent(v)]));
    // GitLab takes the attributes of a write from the query too, and converts them to their types.
    const typed = (text: string) => (method !== 'GET' && /^(true|false|\d+)$/.test(text) ? JSON.parse(text) : text);
    const query = Object.fromEntries([...url.searchParams].map(([key, value]) => [key, typed(value)]));
    const input = { ...query, ...JSON.parse(body || '{}') };
    return { name: name as keyof typeof endpoints, path, input, error: attributes.safeParse(input).error };
  }
  return undefined;
}

const failure = (status: number, message: string | string[]): Reply => ({ status, body: { message } });

/** GitLab's merge request API over a bare repository. It runs in this process, so start clients asynchronously. */
export async function startGitLab({ bare, repository, ...chosen }: GitLabStandInOptions): Promise<GitLabStandIn> {
  const token = `glpat-${randomUUID()}`;
  const settings: GitLabSettings = {
    login: 'alice',
    mayMerge: true,
    mayDismiss: true,
    squashOption: 'default_off',
    ...chosen,
  };
  const store = new HostedRepository(bare);
  const name = repository ?? store.name;
  const project = new GitLabProject();
  const gitlab = new GitLab(name, store, settings, project);
  const server = await serve({
    apiPath: '/api/v4',
    throttled: { status: 429, headers: { 'content-type': 'text/plain' }, body: 'Retry later\n' },
    check(request) {
      const call = identify(request);
      if (!call) return ['no such endpoint'];
      return call.error ? [z.prettifyError(call.error)] : [];
    },
    handle(request, faults) {
      const offered = request.headers['private-token'] ?? request.headers.authorization?.replace(/^Bearer /, '');
      return offered === token ? gitlab.handle(request, faults) : failure(401, '401 Unauthorized');
    },
  });
  const { pullRequests, comments, statuses } = store;
  return { ...server, token, repository: name, settings, project, pullRequests, comments, statuses };
}

const stateOf = ({ state }: StoredPullRequest) => (state === 'open' ? 'opened' : state);

class GitLab {
  constructor(
    private readonly name: string,
    private readonly store: HostedRepository,
    private readonly settings: GitLabSettings,
    private readonly project: GitLabProject,
  ) {}

  handle(request: ApiRequest, faults: Faults): Reply {
    const { name, path, input } = identify(request)!;
    if (path.project && path.project !== this.name) return failure(404, '404 Project Not Found');
    this.store.noticePushes();
    const pull = this.store.pullRequests[Number(path.iid) - 1]!;
    if (path.iid && !pull) return failure(404, '404 Not found');
    switch (name) {
      case 'user':
        return { status: 200, body: { id: 1, username: this.settings.login } };
      case 'project':
        return {
          status: 200,
          body: {
            id: 1,
            path_with_namespace: this.name,
            squash_option: this.settings.squashOption,
            ...this.project.settings,
          },
        };
      case 'list':
        return this.list(request.url, faults.maxPageSize);
      case 'create':
        return this.create(input);
      case 'get': {
        const head_pipeline = pull.pipeline ? { id: pull.number, status: pull.pipeline } : null;
        return {
          status: 200,
          body: { ...this.present(pull), head_pipeline, detailed_merge_status: this.mergeStatus(pull) },
        };
      }
      case 'retryPipeline':
        this.store.pullRequests[Number(path.pipeline) - 1]!.pipeline = 'pending';
        return { status: 201, body: {} };
      case 'approvalState': {
        const rules = this.project.rules.map((rule) => ({ eligible_approvers: [], ...rule }));
        return this.project.isPremium ? { status: 200, body: { rules } } : failure(404, '404 Not found');
      }
      case 'update':
        return this.update(pull, input);
      case 'merge':
        return this.merge(pull, input);
      case 'cancelAutoMerge':
        if (!this.settings.mayMerge) return failure(401, '401 Unauthorized');
        pull.autoMerge = false;
        return { status: 201, body: { status: 'success' } };
      case 'approvedBy': {
        const users = (pull.approvals ?? []).flatMap(({ login, isDismissed }, index) =>
          isDismissed ? [] : [{ user: { id: index + 1, username: login } }],
        );
        return { status: 200, body: { approved_by: users } };
      }
      case 'approve':
        if (input.sha !== pull.headCommit) return failure(409, 'SHA does not match HEAD of source branch');
        (pull.approvals ??= []).push({ login: this.settings.login, commit: input.sha });
        return { status: 201, body: {} };
      case 'ofCommit': {
        const found = this.store.pullRequests.filter(({ mergeCommit }) => mergeCommit === path.sha);
        return { status: 200, body: found.map((each) => this.present(each)) };
      }
      case 'resetApprovals':
        if (!this.settings.mayDismiss) return failure(401, '401 Unauthorized');
        for (const approval of pull.approvals ?? []) approval.isDismissed = true;
        return { status: 202, body: {} };
      case 'deleteBranch':
        return this.store.deleteBranch(path.branch!) ? { status: 204 } : failure(404, '404 Branch Not Found');
      case 'notes': {
        const present = ({ id, body, author }) => ({ id, body, author: { username: author } });
        return pageOf(
          this.store.commentsOn(pull.number),
          request.url,
          { usual: 20, most: faults.maxPageSize },
          present,
        );
      }
      case 'addNote':
        if (/^\/close$/m.test(input.body)) pull.state = 'closed';
        this.store.comments.push({ pull: pull.number, author: this.settings.login, body: input.body.trimEnd() });
        return { status: 201, body: {} };
      case 'editNote':
        this.store.comments[Number(path.note) - 1]!.body = input.body.trimEnd();
        return { status: 200, body: {} };
      case 'status':
        this.store.setStatus(path.sha!, input.name, input.state);
        for (const waiting of this.store.pullRequests.filter(({ autoMerge }) => autoMerge)) this.merge(waiting, {});
        return { status: 201, body: {} };
      default:
        return this.project.handle(name, input, path);
    }
  }

  private list(url: URL, most: number): Reply {
    const { state = 'all', source_branch, target_branch, sort = 'desc' } = Object.fromEntries(url.searchParams);
    const found = this.store.pullRequests
      .filter((pull) => state === 'all' || state === stateOf(pull))
      .filter(({ branch, base }) => branch === (source_branch ?? branch) && base === (target_branch ?? base));
    return pageOf(sort === 'asc' ? found : found.reverse(), url, { usual: 20, most }, (pull) => this.present(pull));
  }

  private create(input: any): Reply {
    const { source_branch: branch, target_branch: base } = input;
    const missing = ['source_branch', 'target_branch'].find((field) => !this.store.tip(input[field]));
    if (missing) return { status: 400, body: { message: { [missing]: ['does not exist'] } } };
    const rival = this.store.findOpen(branch, base);
    if (rival)
      return failure(409, [`Another open merge request already exists for this source branch: !${rival.number}`]);
    const pull = this.store.open({ branch, base, title: '', body: '', author: this.settings.login });
    return { ...this.update(pull, input), status: 201 };
  }

  private update(
    pull: StoredPullRequest,
    { title, description, state_event }: Record<string, string | undefined>,
  ): Reply {
    // Quick actions are run and taken out of the text. One is enough to show it.
    const closes = state_event === 'close' || /^\/close$/m.test(description ?? '');
    pull.title = title?.trim() ?? pull.title;
    pull.body =
      description
        ?.replace(/^\/close$/gm, '')
        .replaceAll('\r', '')
        .trimEnd() ?? pull.body;
    if (pull.state !== 'merged' && (closes || state_event)) pull.state = closes ? 'closed' : 'open';
    return { status: 200, body: this.present(pull) };
  }

  private merge(
    pull: StoredPullRequest,
    input: {
      sha?: string;
      squash?: boolean;
      should_remove_source_branch?: boolean;
      auto_merge?: boolean;
      squash_commit_message?: string;
    },
  ): Reply {
    const { mayMerge, squashOption } = this.settings;
    if (!mayMerge) return failure(401, '401 Unauthorized');
    if (input.auto_merge && this.mergeStatus(pull) === 'ci_must_pass') {
      pull.autoMerge = true;
      return { status: 200, body: this.present(pull) };
    }
    if (this.mergeStatus(pull) !== 'mergeable') return failure(405, '405 Method Not Allowed');
    if (input.sha && input.sha !== pull.headCommit) {
      return failure(409, `SHA does not match HEAD of source branch: ${pull.headCommit}`);
    }
    const squash = input.squash ?? ['always', 'default_on'].includes(squashOption);
    if (squashOption === (squash ? 'never' : 'always')) return failure(422, 'Branch cannot be merged');
    this.store.merge(pull, squash ? 'squash' : 'merge', this.settings.login, input.squash_commit_message);
    if (input.should_remove_source_branch) this.store.deleteBranch(pull.branch);
    return { status: 200, body: this.present(pull) };
  }

  private mergeStatus(pull: StoredPullRequest): string {
    if (pull.state !== 'open') return 'not_open';
    // Statuses from outside make up a pipeline too.
    const pipeline = Object.values(this.store.statuses[pull.headCommit] ?? {});
    const hasPassed = pipeline.length > 0 && pipeline.every((state) => state === 'success');
    if (this.project.settings.only_allow_merge_if_pipeline_succeeds && !hasPassed) return 'ci_must_pass';
    if (this.project.rules.some(({ approvals_required }) => approvals_required > this.store.approvalsOf(pull)))
      return 'not_approved';
    return this.settings.holdUp ?? (this.store.conflicts(pull) ? 'conflict' : 'mergeable');
  }

  private present(pull: StoredPullRequest): object {
    return {
      id: 1000 + pull.number,
      iid: pull.number,
      title: pull.title,
      description: pull.body || null,
      state: stateOf(pull),
      source_branch: pull.branch,
      target_branch: pull.base,
      source_project_id: pull.fromFork ? 2 : 1,
      target_project_id: 1,
      sha: pull.headCommit,
      squash_commit_sha: pull.mergeCommit ?? null,
      merge_user: pull.merger ? { username: pull.merger } : null,
      merge_when_pipeline_succeeds: !!pull.autoMerge,
      author: { username: pull.author },
      web_url: `https://gitlab.example/${this.name}/-/merge_requests/${pull.number}`,
    };
  }
}
