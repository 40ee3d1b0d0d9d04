import { ButlerError, messageOf } from '../../lib/errors.js';
import { MergeBlocked, Refusal, Retryable, retryIfUnanswered, unless } from './api-errors.js';
import type { Connection } from './connection.js';
import { AWAITS_APPROVAL, isProposal, type ApprovalRules, type Comment, type MergedPullRequest } from './forge.js';
import type { Approval, BaseRules, CommitStatus, Draft, Drift, Forge, ForgeServices } from './forge.js';
import type { HostedForgeOptions, Protection, PullRequest, Webhook } from './forge.js';
import type { GateApi, HostedPullRequest, MergeObstacle, ProtectionApi, PullRequestApi } from './pull-request-api.js';
import { whileLifted } from './lifted-reviews.js';
import { Moved } from '../git/repository.js';

/** Every forge refuses or cuts a title at about 255 characters. */
const titleLimit = 240;

/** What all forges with a server share: each write converges, whatever became of the attempt before it. */
export class HostedForge implements Forge, ForgeServices {
  readonly bodyLimit: number;
  readonly services: ForgeServices = this;

  constructor(
    private readonly api: PullRequestApi,
    private readonly gate: GateApi,
    private readonly protection: ProtectionApi,
    private readonly connection: Connection,
    private readonly options: Pick<HostedForgeOptions, 'baseBranch' | 'branchPrefix' | 'notify'>,
  ) {
    this.bodyLimit = api.bodyLimit;
  }

  login(): Promise<string | undefined> {
    return this.api.login();
  }

  async list(): Promise<PullRequest[]> {
    const proposals = (await this.listOpen()).filter(({ branch }) => branch.startsWith(this.options.branchPrefix));
    // One that is opened or closed while we page can shift another onto two pages.
    const distinct = new Map(proposals.map((proposal) => [proposal.id, plain(proposal)]));
    return [...distinct.values()].sort((a, b) => Number(a.id) - Number(b.id));
  }

  async ensure(wanted: Draft): Promise<PullRequest> {
    const draft = { ...wanted, title: clip(wanted.title) };
    const pullRequest = await this.connection.retry(async (isRetry) => {
      // A retry searches all of them, since the search by branch misses after an owner is renamed.
      const candidates = await this.listOpen(isRetry ? undefined : draft.branch);
      const open = candidates.find(({ branch }) => branch === draft.branch);
      if (!open) return this.create(draft);
      return sameWording(open, draft) ? open : this.api.reword(open.id, draft).catch(retryIfUnanswered);
    });
    // The forge may not have seen the latest push yet.
    return { ...plain(pullRequest), headCommit: draft.headCommit };
  }

  async merge(pullRequest: PullRequest, _?: string, record?: string): Promise<void> {
    await this.connection.retry(async (isRetry) => {
      const current = await this.api.get(pullRequest.id);
      if (isRetry && current.state === 'merged' && current.headCommit === pullRequest.headCommit) return;
      requireOpen(current);
      if (current.baseBranch !== this.options.baseBranch) throw retargeted(current, this.options.baseBranch);
      return this.api.merge(pullRequest, record).catch((error: unknown) => this.explainMerge(pullRequest, error));
    });
    await this.removeBranch(pullRequest);
  }

  async close(pullRequest: PullRequest): Promise<void> {
    await this.connection.retry(async (isRetry) => {
      const current = await this.api.get(pullRequest.id);
      if (isRetry && current.state === 'closed') return;
      // If it ended earlier, its branch may belong to a newer pull request by now.
      requireOpen(current);
      return this.api.close(pullRequest.id).catch(retryIfUnanswered);
    });
    await this.removeBranch(pullRequest);
  }

  async pullRequest(id: string): Promise<PullRequest> {
    return plain(await this.api.get(id));
  }

  async merged(id: string): Promise<MergedPullRequest | undefined> {
    const found = await this.api.get(id);
    const { state, baseBranch, mergeCommit, mergedBy } = found;
    const isMerged = state === 'merged' && baseBranch === this.options.baseBranch;
    return isMerged && mergeCommit ? { ...plain(found), mergeCommit, mergedBy } : undefined;
  }

  async mergedWith(commit: string): Promise<MergedPullRequest | undefined> {
    const all = await Promise.all((await this.api.bringing(commit)).map((id) => this.merged(id)));
    return all.find((each) => each?.mergeCommit === commit) ?? all.find(Boolean);
  }

  async listAll(): Promise<PullRequest[]> {
    const { baseBranch } = this.options;
    return (await this.api.listOpen(baseBranch)).filter((each) => each.baseBranch === baseBranch).map(plain);
  }

  async keepComment(id: string, marker: string, text: string, { onlyIfPresent = false } = {}): Promise<void> {
    const body = `${marker}\n${text}`;
    await this.connection.retry(async () => {
      const own = await this.ownComment(id, marker);
      if (own ? normalize(own.body) === normalize(body) : onlyIfPresent) return;
      return (own ? this.gate.editComment(id, own.id, body) : this.gate.addComment(id, body)).catch(retryIfUnanswered);
    });
  }

  async keptComment(id: string, marker: string): Promise<string | undefined> {
    return (await this.ownComment(id, marker))?.body.slice(marker.length);
  }

  comments(id: string): Promise<Comment[]> {
    return this.gate.comments(id);
  }

  async approve(pullRequest: PullRequest, words: string): Promise<boolean> {
    const login = await this.login();
    return this.connection.retry(async (isRetry) => {
      const { id, headCommit } = pullRequest;
      const given = await this.approvals(id);
      if (given.some((each) => each.login === login && (each.commit ?? headCommit) === headCommit)) return isRetry;
      return this.gate.approve(pullRequest, words).then(() => true, retryIfUnanswered);
    });
  }

  async withoutReviews({ id, headCommit }: PullRequest, merge: () => Promise<void>): Promise<void> {
    const { baseBranch, notify } = this.options;
    if (this.gate.retryJobs && (await unless([401, 403, 404], this.gate.retryJobs(id)))) {
      const reason = 'its failed jobs run again';
      throw new MergeBlocked(
        `pull request ${id} was not merged yet: ${reason}`,
        'run this again once they pass',
        reason,
      );
    }
    const demand = await this.protection.reviewDemand(baseBranch);
    // They would merge unreviewed meanwhile. They are behind afterwards in any case.
    for (const other of demand ? await this.listAll() : [])
      if (other.id !== id && (await this.cancelAutoMerge(other.id)))
        notify(`Auto-merge of pull request #${other.id} is off.`);
    const awaitsApproval = (await this.gate.statusOf?.(headCommit, this.gateName)) === AWAITS_APPROVAL;
    const report = (status: Omit<CommitStatus, 'name'>): Promise<void> =>
      this.reportStatus(headCommit, { name: this.gateName, ...status });
    async function work(): Promise<void> {
      if (!awaitsApproval) return merge();
      await report({ passed: true, description: 'Emergency: merged without a second person' });
      await merge().catch(async (error: unknown) => {
        await report({ passed: false, isPending: true, description: AWAITS_APPROVAL });
        throw error;
      });
    }
    await (demand ? whileLifted(demand, work, this.connection, this.options) : work());
  }

  approvals(id: string): Promise<Approval[]> {
    return this.gate.approvals(id);
  }

  async dismiss(id: string, approvals: readonly Approval[], reason: string): Promise<boolean> {
    const standing = async (): Promise<Approval[]> =>
      (await this.approvals(id)).filter((each) => approvals.some((other) => other.id === each.id));
    await this.connection.retry(async (isRetry) =>
      this.gate
        .dismiss(id, isRetry ? await standing() : approvals, reason)
        .catch((error: unknown) => (error instanceof Refusal ? undefined : retryIfUnanswered(error))),
    );
    return (await standing()).length === 0;
  }

  async reportStatus(commit: string, status: CommitStatus): Promise<void> {
    await this.connection.retry(() => this.gate.reportStatus(commit, status).catch(retryIfUnanswered));
  }

  approvalRules(id: string): Promise<ApprovalRules> {
    return this.gate.approvalRules(id, this.options.baseBranch);
  }

  /** If the token may not, the gate's next job does the same. */
  async resumeGate({ id, headCommit }: PullRequest): Promise<void> {
    const resume = async (): Promise<void> => {
      if (await this.gate.retryJobs?.(id)) this.options.notify(`The failed jobs of pull request #${id} run again.`);
      if ((await this.gate.statusOf?.(headCommit, this.gateName)) === AWAITS_APPROVAL)
        await this.reportStatus(headCommit, { name: this.gateName, passed: true, description: 'Approved' });
    };
    await unless([401, 403, 404], resume());
  }

  async passGate(pullRequest: PullRequest): Promise<void> {
    await (this.gate.passJob?.(pullRequest) ?? this.resumeGate(pullRequest));
  }

  async retryGate({ id }: PullRequest): Promise<void> {
    if (this.gate.retryJobs) await unless([401, 403, 404], this.gate.retryJobs(id));
  }

  async uncheckedPusher(id: string, counts: (login: string) => boolean = () => true): Promise<string | undefined> {
    return this.gate.uncheckedPusher?.(await this.api.get(id), counts);
  }

  /** The gate's status is named as the fleet's branches are. */
  private get gateName(): string {
    return this.options.branchPrefix.replace(/\/$/, '');
  }

  rules(): Promise<BaseRules> {
    return this.protection.rules(this.options.baseBranch, this.gateName);
  }

  async hasQueue(): Promise<boolean> {
    return !!(await this.protection.hasQueue?.(this.options.baseBranch));
  }

  neverPassed(checks: readonly string[]): Promise<string[]> {
    return this.protection.neverPassed(checks);
  }

  drift(protection: Protection): Promise<Drift[]> {
    return this.protection.drift(this.options.baseBranch, protection);
  }

  async autoMerge(pullRequest: PullRequest, record?: string): Promise<void> {
    const rules = await this.rules();
    const refusal = whyNotWait(pullRequest, rules, this.options.baseBranch);
    if (refusal && rules.isProtected) throw refusal;
    if (refusal) return this.merge(pullRequest, undefined, record);
    await this.connection.retry(async (isRetry) => {
      if (isRetry && (await this.api.get(pullRequest.id)).state === 'merged') return;
      return this.api
        .mergeWhenReady(pullRequest, record)
        .catch((error: unknown) => this.explainMerge(pullRequest, error));
    });
  }

  cancelAutoMerge(id: string): Promise<boolean> {
    return this.connection.retry(() => this.api.cancelAutoMerge(id).catch(retryIfUnanswered));
  }

  ensureWebhook(webhook: Webhook): Promise<boolean> {
    return this.connection.retry(async (isRetry) => {
      if ((await this.protection.webhookUrls()).includes(webhook.url)) return isRetry;
      await this.protection.addWebhook(this.options.baseBranch, webhook).catch(retryIfUnanswered);
      return true;
    });
  }

  protect(protection: Protection): Promise<string[]> {
    const { baseBranch } = this.options;
    return this.connection.retry(() =>
      this.protection.protect(baseBranch, protection).catch((error: unknown) => {
        if (!(error instanceof Refusal)) return retryIfUnanswered(error);
        throw new ButlerError(
          `${baseBranch} could not be protected: ${error.message}`,
          "use the token of one of the repository's administrators, and check that each forgeLogin is an account there",
        );
      }),
    );
  }

  /** Anybody can write the marker, and some tokens may edit other people's comments. */
  private async ownComment(id: string, marker: string): Promise<Comment | undefined> {
    const login = await this.login();
    return (await this.gate.comments(id)).find(({ author, body }) => author === login && body.startsWith(marker));
  }

  private async listOpen(branch?: string): Promise<HostedPullRequest[]> {
    const { baseBranch } = this.options;
    const found = await this.api.listOpen(baseBranch, branch);
    return found.filter((each) => each.state === 'open' && each.baseBranch === baseBranch && !each.fromFork);
  }

  private async create(draft: Draft): Promise<HostedPullRequest> {
    const { baseBranch } = this.options;
    try {
      return await this.api.create(draft, baseBranch);
    } catch (error) {
      if (!(error instanceof Refusal)) return retryIfUnanswered(error);
      switch (this.api.createObstacle(error)) {
        case 'already-open':
          throw new Retryable('already has a pull request for the branch', error);
        case 'branch-missing':
          throw new Retryable('does not see the branch yet', this.branchMissing(draft, error));
        case 'no-commits':
          throw new ButlerError(
            `${draft.branch} has no commits that ${baseBranch} lacks, so there is nothing to propose`,
            'the change may have been merged meanwhile; run the command again to find out',
          );
        case undefined:
          throw error;
      }
    }
  }

  private branchMissing({ branch }: Draft, { reason }: Refusal): ButlerError {
    const { name, repository } = this.connection.api;
    return new ButlerError(
      `${name} does not find the branch ${branch} or its base ${this.options.baseBranch} in ${repository} (${reason})`,
      'check that the remote and the API URL name the same repository, and that the base branch exists there',
    );
  }

  private async explainMerge(pullRequest: PullRequest, error: unknown): Promise<never> {
    const obstacle = error instanceof Refusal ? await this.api.mergeObstacle(error, pullRequest.id) : undefined;
    if (!obstacle) return retryIfUnanswered(error);
    const explained = notMerged(pullRequest, obstacle, this.options.baseBranch);
    if (obstacle.kind !== 'undecided') throw explained;
    throw new Retryable('is not ready to merge', explained);
  }

  /** The pull request has ended by now, so a branch that stays is worth a note but not a failure. */
  private async removeBranch(pullRequest: PullRequest): Promise<void> {
    if (!isProposal(pullRequest, this.options.branchPrefix)) return;
    const { branch } = pullRequest;
    try {
      await this.connection.retry(() => this.api.deleteBranch(branch).catch(retryIfUnanswered));
    } catch (error) {
      if (!(error instanceof ButlerError)) throw error;
      this.options.notify(`could not remove the branch ${branch}: ${messageOf(error)}`);
    }
  }
}

const plain = ({ state, baseBranch, mergeCommit, mergedBy, ...pullRequest }: HostedPullRequest): PullRequest =>
  pullRequest;

const clip = (title: string): string =>
  title.length > titleLimit ? `${title.slice(0, titleLimit - 1).replace(/\p{Surrogate}$/u, '')}…` : title;

/** Forges trim text, and an edit in a browser changes its line ends. */
const normalize = (text: string): string => text.replaceAll('\r\n', '\n').trim();

const sameWording = (a: PullRequest, b: Draft): boolean =>
  normalize(a.title) === normalize(b.title) && normalize(a.body) === normalize(b.body);

function requireOpen({ id, state }: HostedPullRequest): void {
  if (state === 'open') return;
  throw new ButlerError(`pull request ${id} is already ${state}`, 'see the open ones with `butlerctl pr list`');
}

const retargeted = ({ id, baseBranch }: HostedPullRequest, expected: string): ButlerError =>
  new ButlerError(
    `pull request ${id} now targets ${baseBranch}, not ${expected}`,
    `change its base back to ${expected}, or close it`,
  );

/** The gate runs when a pull request changes, so only these rules make it run again when the base does. */
function whyNotWait({ id }: PullRequest, rules: BaseRules, base: string): ButlerError | undefined {
  const needed = Object.entries({
    'require the gate': rules.requiresGate,
    'require an up-to-date branch': rules.requiresUpToDate,
    'refuse force pushes': rules.refusesForcePush,
  });
  const [lacking, hidden] = [false, undefined].map((state) =>
    needed.flatMap(([rule, holds]) => (holds === state ? rule : [])).join(' or '),
  );
  if (!lacking && !hidden) return undefined;
  const reason = lacking
    ? `${base} does not ${lacking}`
    : `this token may not read whether the rules of ${base} ${hidden}`;
  const remedy = lacking ? 'have an administrator run `butleradm repo protect`' : "use an administrator's token";
  return new ButlerError(
    `pull request ${id} was not left to merge by itself, since it could then do more than was reviewed: ${reason}`,
    `run \`butlerctl pr merge ${id}\` once it has its checks and approvals; for --auto-merge, ${remedy}`,
  );
}

function notMerged({ id, branch, url }: PullRequest, { kind, reason }: MergeObstacle, base: string): ButlerError {
  const refresh = `\`butlerctl pr refresh ${id}\``;
  const explanations: Record<MergeObstacle['kind'], [problem: string, help: string]> = {
    'head-moved': [
      `${branch} has moved since it was read`,
      `review it with \`butlerctl pr show ${id}\`, then merge again`,
    ],
    conflict: [`it conflicts with ${base} or is behind it`, `rebuild it on the current base with ${refresh}`],
    undecided: [
      `it conflicts with ${base} or is still being checked`,
      `try again shortly, or rebuild it with ${refresh}`,
    ],
    blocked: [
      "the repository's rules do not allow it",
      `see ${url ?? 'its page'} for the approvals and checks it needs`,
    ],
  };
  const [problem, help] = explanations[kind];
  const message = `pull request ${id} was not merged: ${problem} (${reason})`;
  if (kind === 'blocked') return new MergeBlocked(message, help, reason);
  return new (kind === 'head-moved' ? ButlerError : Moved)(message, help);
}
