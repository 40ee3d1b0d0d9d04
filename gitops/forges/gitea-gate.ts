import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { unless } from './api-errors.js';
import type { Approval, ApprovalRules, BaseRules, Comment, CommitStatus, Protection, PullRequest } from './forge.js';
import type { JsonClient } from './json-client.js';
import type { GateApi, HostedPullRequest, ReviewDemand } from './pull-request-api.js';

const comment = z
  .object({ id: z.number(), body: z.string(), user: z.object({ login: z.string() }).nullable() })
  .transform(({ id, body, user }): Comment => ({ id, body, author: user?.login ?? 'ghost' }));

const rule = z.object({
  status_check_contexts: z.string().array().nullable(),
  required_approvals: z.number(),
  block_on_outdated_branch: z.boolean(),
  enable_push: z.boolean(),
  enable_force_push: z.boolean().optional(),
});

const MOST_EMPTY_PAGES = 20;

/** All that Gitea shows a member of a branch's rule. */
const branchRules = rule.pick({ status_check_contexts: true, required_approvals: true }).extend({
  protected: z.boolean(),
  enable_status_check: z.boolean(),
  /** Empty for anybody but an administrator. */
  effective_branch_protection_name: z.string(),
});
const status = z.object({ id: z.number(), context: z.string(), description: z.string() });
const person = z.object({ login: z.string() }).nullable();
const event = z.object({ type: z.string(), body: z.string(), user: person, review_id: z.number() });
const review = z.object({
  id: z.number(),
  user: person,
  state: z.string(),
  commit_id: z.string(),
  official: z.boolean(),
  stale: z.boolean(),
  dismissed: z.boolean(),
});

export class GiteaGate implements GateApi {
  constructor(
    private readonly client: JsonClient,
    private readonly repository: string,
  ) {}

  /** Gitea sends them all at once. */
  comments(id: string): Promise<Comment[]> {
    return this.client.ask(comment.array(), 'GET', `${this.repository}/issues/${id}/comments`);
  }

  async addComment(id: string, body: string): Promise<void> {
    await this.client.send('POST', `${this.repository}/issues/${id}/comments`, { body });
  }

  async editComment(_: string, comment: number, body: string): Promise<void> {
    await this.client.send('PATCH', `${this.repository}/issues/comments/${comment}`, { body });
  }

  async approvals(id: string): Promise<Approval[]> {
    const reviews = await this.approvingReviews(id);
    return reviews.map(({ id, user, commit_id }) => ({
      id,
      login: user?.login ?? 'ghost',
      commit: commit_id || undefined,
    }));
  }

  async approve({ id, headCommit }: PullRequest, body: string): Promise<void> {
    await this.client.send('POST', `${this.repository}/pulls/${id}/reviews`, {
      event: 'APPROVED',
      commit_id: headCommit,
      body,
    });
  }

  /** Gitea's own override, `force_merge`, would skip the gate too. */
  async reviewDemand(branch: string): Promise<ReviewDemand | undefined> {
    const { required_approvals: required, effective_branch_protection_name: name } = await this.branch(branch);
    const path = `${this.repository}/branch_protections/${encodeURIComponent(name || branch)}`;
    const demand = (required_approvals: number): Promise<unknown> =>
      this.client.send('PATCH', path, { required_approvals });
    return required > 0 ? { lift: () => demand(0), restore: () => demand(required) } : undefined;
  }

  private async approvingReviews(id: string): Promise<z.output<typeof review>[]> {
    const reviews = await this.everyPage(review, `pulls/${id}/reviews`);
    return reviews.filter(({ state, official, dismissed }) => state === 'APPROVED' && official && !dismissed);
  }

  /** Only an administrator may dismiss. Any collaborator may ask for a new review, and the old one then stops counting. */
  async dismiss(id: string, approvals: readonly Approval[], message: string): Promise<void> {
    const pull = `${this.repository}/pulls/${id}`;
    for (const approval of approvals) {
      const dismissal = this.client.send('POST', `${pull}/reviews/${approval.id}/dismissals`, { message });
      if (!(await unless([403], dismissal)))
        await this.client.send('POST', `${pull}/requested_reviewers`, { reviewers: [approval.login] });
    }
  }

  async reportStatus(commit: string, { name, passed, isPending, description }: CommitStatus): Promise<void> {
    const state = passed ? 'success' : isPending ? 'pending' : 'failure';
    await this.client.send('POST', `${this.repository}/statuses/${commit}`, { context: name, state, description });
  }

  async statusOf(commit: string, name: string): Promise<string | undefined> {
    const all = await this.everyPage(status, `commits/${commit}/statuses`);
    return all.filter(({ context }) => context === name).sort((a, b) => b.id - a.id)[0]?.description;
  }

  async approvalRules(_: string, baseBranch: string): Promise<ApprovalRules> {
    return { required: (await this.branch(baseBranch)).required_approvals };
  }

  async uncheckedPusher(
    { id, author, baseBranch, headCommit }: HostedPullRequest,
    counts: (login: string) => boolean,
  ): Promise<string | undefined> {
    if ((await this.branch(baseBranch)).required_approvals === 0) return undefined;
    const isPush = ({ type }: z.output<typeof event>): boolean => type === 'pull_push';
    const endsAtHead = (events: z.output<typeof event>[]): boolean =>
      !!events.findLast(isPush)?.body.includes(headCommit);
    const events = await this.everyPage(event, `issues/${id}/timeline`, endsAtHead);
    if (!endsAtHead(events))
      throw new ButlerError(`Gitea does not say who pushed ${headCommit.slice(0, 12)}`, 'run this job again');
    const lastPush = events.findLastIndex(isPush);
    const pusher = events[lastPush]?.user?.login ?? 'ghost';
    if (pusher === author) return undefined;
    // An approval that outlived the push was given to the same diff, whoever gave it.
    const earlier = events.slice(0, lastPush).map(({ review_id }) => review_id);
    const isChecked = (await this.approvingReviews(id))
      .filter(({ stale, user }) => !stale && counts(user?.login ?? 'ghost'))
      .some((approval) => approval.user?.login !== pusher || earlier.includes(approval.id));
    return isChecked ? undefined : pusher;
  }

  /** These lists name no next page, and a page in the middle is empty if Gitea has filtered all of it out. */
  private async everyPage<Item>(
    shape: z.ZodType<Item>,
    path: string,
    isWhole: (items: Item[]) => boolean = () => true,
  ): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1, empty = 0; empty < MOST_EMPTY_PAGES; page++) {
      const address = `${this.repository}/${path}?limit=50&page=${page}`;
      const more = await this.client.ask(shape.array().nullable(), 'GET', address);
      items.push(...(more ?? []));
      if (more?.length) continue;
      if (isWhole(items)) break;
      empty++;
    }
    return items;
  }

  private branch(name: string): Promise<z.output<typeof branchRules>> {
    return this.client.ask(branchRules, 'GET', `${this.repository}/branches/${encodeURIComponent(name)}`);
  }

  async rules(branch: string, gate: string): Promise<BaseRules> {
    const { effective_branch_protection_name: name, ...shown } = await this.branch(branch);
    const path = `${this.repository}/branch_protections/${encodeURIComponent(name)}`;
    const whole = name ? await unless([403, 404], this.client.ask(rule, 'GET', path)) : undefined;
    return {
      isProtected: shown.protected,
      requiresGate: shown.enable_status_check && !!shown.status_check_contexts?.includes(gate),
      requiresUpToDate: shown.protected && whole?.block_on_outdated_branch,
      refusesForcePush: shown.protected && whole && !(whole.enable_push && whole.enable_force_push),
    };
  }

  async protect(branch: string, { checks, review, owners }: Protection): Promise<string[]> {
    const rules = `${this.repository}/branch_protections`;
    const own = `${rules}/${encodeURIComponent(branch)}`;
    const existing = await unless([404], this.client.ask(rule, 'GET', own));
    const approvals = review !== 'none' && {
      required_approvals: Math.max(1, existing?.required_approvals ?? 0),
      enable_approvals_whitelist: true,
      approvals_whitelist_username: owners,
    };
    const settings = {
      enable_push: false,
      enable_status_check: true,
      status_check_contexts: [...new Set([...(existing?.status_check_contexts ?? []), ...checks])],
      block_on_outdated_branch: true,
      block_on_rejected_reviews: true,
      block_admin_merge_override: true,
      dismiss_stale_approvals: true,
      ignore_stale_approvals: true,
      ...approvals,
    };
    if (existing) await this.client.send('PATCH', own, settings);
    else await this.client.send('POST', rules, { rule_name: branch, ...settings });
    return ['Actions must be on for the repository, with a runner for ubuntu-latest, or the checks never report.'];
  }
}
