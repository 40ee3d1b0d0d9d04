import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { unless } from './api-errors.js';
import type { Approval, ApprovalRules, Comment, CommitStatus, PullRequest } from './forge.js';
import type { JsonClient } from './json-client.js';
import type { GateApi, HostedPullRequest } from './pull-request-api.js';
import type { GiteaProtection } from './gitea-protection.js';

const comment = z
  .object({ id: z.number(), body: z.string(), user: z.object({ login: z.string() }).nullable() })
  .transform(({ id, body, user }): Comment => ({ id, body, author: user?.login ?? 'ghost' }));

const MOST_EMPTY_PAGES = 20;
/** Its coming or going is an edit that nobody sees. */
const WAKE_MARK = '\n<!-- butler: run again -->';

const pullText = z.object({ body: z.string(), head: z.object({ sha: z.string() }) });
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
    private readonly protection: GiteaProtection,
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

  private async failedJob(commit: string): Promise<{ run?: string } | undefined> {
    const latest = (await this.protection.statuses(commit)).find(
      ({ context }) => context === this.protection.gateCheck,
    );
    return latest?.status === 'failure' ? { run: /\/actions\/runs\/(\d+)/.exec(latest.target_url)?.[1] } : undefined;
  }

  /** Gitea 1.25 has no API for this, but on every version a person's edit of the text starts the gate. */
  async retryJobs(id: string): Promise<boolean> {
    const path = `${this.repository}/pulls/${id}`;
    const { body, head } = await this.client.ask(pullText, 'GET', path);
    if (!(await this.failedJob(head.sha))) return false;
    await this.client.send('PATCH', path, {
      body: body.endsWith(WAKE_MARK) ? body.slice(0, -WAKE_MARK.length) : body + WAKE_MARK,
    });
    return true;
  }

  /** A job's edit starts nothing. From 1.26 its token can run another job again, and until then it can set a status. */
  async passJob({ headCommit }: PullRequest): Promise<void> {
    const failed = await this.failedJob(headCommit);
    if (!failed) return;
    if (await unless([404, 405], this.client.send('POST', `${this.repository}/actions/runs/${failed.run}/rerun`)))
      return;
    await this.reportStatus(headCommit, { name: this.protection.gateCheck, passed: true, description: 'Approved' });
  }

  async approvalRules(_: string, baseBranch: string): Promise<ApprovalRules> {
    return { required: (await this.protection.branch(baseBranch)).required_approvals };
  }

  async uncheckedPusher(
    { id, author, baseBranch, headCommit }: HostedPullRequest,
    counts: (login: string) => boolean,
  ): Promise<string | undefined> {
    if ((await this.protection.branch(baseBranch)).required_approvals === 0) return undefined;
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
}
