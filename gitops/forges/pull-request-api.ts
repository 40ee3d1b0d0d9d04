import type { Refusal } from './api-errors.js';
import type {
  Approval,
  ApprovalRules,
  BaseRules,
  Draft,
  Drift,
  Forge,
  ForgeServices,
  Protection,
  PullRequest,
  Webhook,
} from './forge.js';

export interface HostedPullRequest extends PullRequest {
  readonly state: 'open' | 'closed' | 'merged';
  readonly baseBranch: string;
  readonly mergeCommit?: string;
  readonly mergedBy?: string;
}

export type Wording = Pick<Draft, 'title' | 'body'>;

export type CreateObstacle = 'already-open' | 'branch-missing' | 'no-commits';

export interface MergeObstacle {
  /** `undecided` passes by itself; `blocked` is a rule of the repository, such as a missing approval. */
  readonly kind: 'head-moved' | 'conflict' | 'undecided' | 'blocked';
  readonly reason: string;
}

/** One forge's dialect: plain calls, and the meaning of its refusals. `HostedForge` does the converging. */
export interface PullRequestApi extends Pick<Forge, 'bodyLimit' | 'login'>, Pick<ForgeServices, 'cancelAutoMerge'> {
  /** The arguments are hints that narrow the request. The reply may hold other open pull requests too. */
  listOpen(baseBranch: string, branch?: string): Promise<HostedPullRequest[]>;
  get(id: string): Promise<HostedPullRequest>;
  create(draft: Draft, baseBranch: string): Promise<HostedPullRequest>;
  reword(id: string, wording: Wording): Promise<HostedPullRequest>;
  /** Merges only if the head is still `headCommit`. */
  merge(pullRequest: PullRequest, record?: string): Promise<void>;
  /** Like `merge`, but the forge waits for the base's rules. Succeeds if it is waiting already. */
  mergeWhenReady(pullRequest: PullRequest, record?: string): Promise<void>;
  /** The numbers of the pull requests that a commit came with. */
  bringing(commit: string): Promise<string[]>;
  close(id: string): Promise<void>;
  /** Succeeds if the branch is gone already. */
  deleteBranch(branch: string): Promise<void>;
  createObstacle(refusal: Refusal): CreateObstacle | undefined;
  mergeObstacle(refusal: Refusal, id: string): MergeObstacle | undefined | Promise<MergeObstacle | undefined>;
}

/** Both may be repeated. */
export interface ReviewDemand {
  lift(): Promise<unknown>;
  restore(): Promise<unknown>;
}

/** One forge's dialect for what the gate needs. */
export interface GateApi extends Pick<ForgeServices, 'comments' | 'approvals' | 'reportStatus'> {
  approve(pullRequest: PullRequest, words: string): Promise<void>;
  addComment(id: string, body: string): Promise<void>;
  editComment(id: string, comment: number, body: string): Promise<void>;
  approvalRules(id: string, baseBranch: string): Promise<ApprovalRules>;
  /** Where the gate reports a status: the description of the latest one of that name. */
  statusOf?(commit: string, name: string): Promise<string | undefined>;
  /** Where its job is the verdict: runs the failed jobs again, and gives whether there were any. */
  retryJobs?(id: string): Promise<boolean>;
  /** Has the gate's job succeed, where a job's token cannot wake it as `retryJobs` does. */
  passJob?(pullRequest: PullRequest): Promise<void>;
  dismiss(id: string, approvals: readonly Approval[], reason: string): Promise<void>;
  /** Only where `protect` cannot rule out the last pusher's approval. */
  uncheckedPusher?(pullRequest: HostedPullRequest, counts: (login: string) => boolean): Promise<string | undefined>;
}

/** One forge's dialect for the repository's settings, above all what a branch demands. */
export interface ProtectionApi extends Pick<ForgeServices, 'neverPassed'> {
  /** `gate` is the name of the gate's status. */
  rules(branch: string, gate: string): Promise<BaseRules>;
  hasQueue?(branch: string): Promise<boolean>;
  drift(branch: string, protection: Protection): Promise<Drift[]>;
  /** Reads what the branch demands of reviews, and gives the means to lift that and to set it again. */
  reviewDemand(branch: string): Promise<ReviewDemand | undefined>;
  protect(branch: string, protection: Protection): Promise<string[]>;
  webhookUrls(): Promise<(string | undefined)[]>;
  /** For pushes to this branch, or to any where the forge cannot choose. */
  addWebhook(branch: string, webhook: Webhook): Promise<unknown>;
}
