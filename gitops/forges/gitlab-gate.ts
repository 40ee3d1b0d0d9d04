import type { Gitlab } from '@gitbeaker/rest';
import { z } from 'zod';
import { unless } from './api-errors.js';
import type { Connection } from './connection.js';
import type { Approval, ApprovalRules, Comment, CommitStatus, PullRequest } from './forge.js';
import { disarm, restore } from './gitlab-text.js';
import type { GateApi } from './pull-request-api.js';

const note = z
  .object({ id: z.number(), body: z.string(), author: z.object({ username: z.string() }) })
  .transform(({ id, body, author }): Comment => ({ id, body: restore(body), author: author.username }));
const approvals = z.object({
  approved_by: z.object({ user: z.object({ id: z.number(), username: z.string() }) }).array(),
});
const approvalState = z.object({
  rules: z
    .object({
      approvals_required: z.number(),
      eligible_approvers: z.object({ username: z.string() }).array(),
      contains_hidden_groups: z.boolean().optional(),
    })
    .array(),
});
const withPipeline = z.object({ head_pipeline: z.object({ id: z.number(), status: z.string() }).nullish() });

export class GitLabGate implements GateApi {
  constructor(
    private readonly api: Gitlab,
    private readonly project: string,
    private readonly connection: Connection,
  ) {}

  comments(id: string): Promise<Comment[]> {
    const notes = this.api.MergeRequestNotes.all(this.project, Number(id), { sort: 'asc', perPage: 100 });
    return this.connection.checked(note.array(), notes);
  }

  async addComment(id: string, body: string): Promise<void> {
    await this.api.MergeRequestNotes.create(this.project, Number(id), disarm(body));
  }

  async editComment(id: string, comment: number, body: string): Promise<void> {
    await this.api.MergeRequestNotes.edit(this.project, Number(id), comment, { body: disarm(body) });
  }

  async approvals(id: string): Promise<Approval[]> {
    const state = this.api.MergeRequestApprovals.showConfiguration(this.project, { mergerequestIId: Number(id) });
    const { approved_by } = await this.connection.checked(approvals, state);
    return approved_by.map(({ user }) => ({ id: user.id, login: user.username }));
  }

  async approve({ id, headCommit }: PullRequest): Promise<void> {
    await this.api.MergeRequestApprovals.approve(this.project, Number(id), { sha: headCommit });
  }

  /** The free tier has no rules. A rule that lists nobody takes anybody's approval. */
  async approvalRules(id: string): Promise<ApprovalRules> {
    const request = this.api.MergeRequestApprovals.showApprovalState(this.project, Number(id));
    const { rules = [] } = (await unless([403, 404], this.connection.checked(approvalState, request))) ?? {};
    const required = Math.max(0, ...rules.map(({ approvals_required }) => approvals_required));
    const among = rules
      .filter((rule) => rule.approvals_required === required && !rule.contains_hidden_groups)
      .map(({ eligible_approvers }) => eligible_approvers.map(({ username }) => username));
    return { required, among: among.filter((logins) => logins.length > 0) };
  }

  async retryJobs(id: string): Promise<boolean> {
    const request = this.api.MergeRequests.show(this.project, Number(id));
    const { head_pipeline: pipeline } = await this.connection.checked(withPipeline, request);
    if (pipeline?.status !== 'failed') return false;
    await this.api.Pipelines.retry(this.project, pipeline.id);
    return true;
  }

  /** GitLab allows this only to the token of a project or a group. Gitbeaker has no method for it. */
  async dismiss(id: string): Promise<void> {
    const request = `projects/${encodeURIComponent(this.project)}/merge_requests/${Number(id)}`;
    await this.api.MergeRequests.requester.put(`${request}/reset_approvals`);
  }

  async reportStatus(commit: string, { name, passed, isPending, description }: CommitStatus): Promise<void> {
    const state = passed ? 'success' : isPending ? 'pending' : 'failed';
    await this.api.Commits.editStatus(this.project, commit, state, { name, description });
  }
}
