import { z } from 'zod';
import { Refusal, unlessMissing } from './api-errors.js';
import type { Approval, CommitStatus, Protection } from './forge.js';
import { disarm, restore } from './gitlab-text.js';
import type { JsonClient } from './json-client.js';
import type { Comment, GateApi } from './pull-request-api.js';

const NO_ONE = 0;
const DEVELOPERS = 30;
const PIPELINE_FILE = '.gitlab-ci.yml';

const note = z
  .object({ id: z.number(), body: z.string(), author: z.object({ username: z.string() }) })
  .transform(({ id, body, author }): Comment => ({ id, body: restore(body), author: author.username }));
const approvals = z.object({
  approved_by: z.object({ user: z.object({ id: z.number(), username: z.string() }) }).array(),
});
const project = z.object({
  path_with_namespace: z.string(),
  merge_method: z.string(),
  ci_config_path: z.string().nullish(),
});
const level = z.object({ id: z.number(), access_level: z.number().nullable() });
const protectedBranch = z.object({
  push_access_levels: level.array(),
  /** Only a paid tier has it. */
  code_owner_approval_required: z.boolean().optional(),
});
type ProtectedBranch = z.output<typeof protectedBranch>;
const approvalRule = z.object({ approvals_required: z.number() });

const mayPush = ({ push_access_levels }: ProtectedBranch): ProtectedBranch['push_access_levels'] =>
  push_access_levels.filter(({ access_level }) => access_level !== NO_ONE);

export class GitLabGate implements GateApi {
  constructor(
    private readonly client: JsonClient,
    private readonly project: string,
  ) {}

  comments(id: string): Promise<Comment[]> {
    return this.client.list(note, this.notes(id), { sort: 'asc', per_page: '100' });
  }

  async addComment(id: string, body: string): Promise<void> {
    await this.client.send('POST', this.notes(id), { body: disarm(body) });
  }

  async editComment(id: string, comment: number, body: string): Promise<void> {
    await this.client.send('PUT', `${this.notes(id)}/${comment}`, { body: disarm(body) });
  }

  async approvals(id: string): Promise<Approval[]> {
    const { approved_by } = await this.client.ask(approvals, 'GET', `${this.project}/merge_requests/${id}/approvals`);
    return approved_by.map(({ user }) => ({ id: user.id, login: user.username }));
  }

  /** GitLab allows this only to the token of a project or a group. */
  async dismiss(id: string): Promise<void> {
    await this.client.send('PUT', `${this.project}/merge_requests/${id}/reset_approvals`);
  }

  async reportStatus(commit: string, { name, passed, description }: CommitStatus): Promise<void> {
    const state = passed ? 'success' : 'failed';
    await this.client.send('POST', `${this.project}/statuses/${commit}`, { name, state, description });
  }

  /** GitLab requires the whole pipeline, so no check is named. */
  async protect(branch: string, { review }: Protection): Promise<string[]> {
    const notes = await this.requirePipeline(branch);
    const current = await this.protectBranch(branch, review === 'owner');
    if (mayPush(current).length > 0)
      notes.push(`Some may still push to ${branch}: under Protected branches, set "Allowed to push" to "No one".`);
    const hasApprovals = review === 'none' || (await this.requireApproval());
    if (!hasApprovals || (review === 'owner' && !current.code_owner_approval_required))
      notes.push('Required approvals and code owners need GitLab Premium, so here only the pipeline is required.');
    return notes;
  }

  private async requirePipeline(branch: string): Promise<string[]> {
    const { path_with_namespace, merge_method, ci_config_path } = await this.client.ask(project, 'GET', this.project);
    const pinned = `${PIPELINE_FILE}@${path_with_namespace}:${branch}`;
    const mayPin = !ci_config_path || [PIPELINE_FILE, pinned].includes(ci_config_path);
    await this.client.send('PUT', this.project, {
      only_allow_merge_if_pipeline_succeeds: true,
      allow_merge_on_skipped_pipeline: false,
      // Both of these merge only a branch that is up to date.
      merge_method: merge_method === 'ff' ? 'ff' : 'rebase_merge',
      ...(mayPin && { ci_config_path: pinned }),
    });
    return [
      mayPin
        ? `Every pipeline now runs the ${PIPELINE_FILE} of ${branch}, so that a merge request cannot change its own gate.`
        : `The project's CI configuration is ${ci_config_path}, which was left alone. The gate runs only if that includes ${pinned}, and is safe only if a merge request cannot change it.`,
      'The gate needs a masked CI/CD variable GITLAB_TOKEN, with the `api` scope and the Reporter role, limited to the environment butler-gate.',
    ];
  }

  private async protectBranch(name: string, needsOwner: boolean): Promise<ProtectedBranch> {
    const all = `${this.project}/protected_branches`;
    const own = `${all}/${encodeURIComponent(name)}`;
    const existing = await unlessMissing(this.client.ask(protectedBranch, 'GET', own));
    const settings = { allow_force_push: false, ...(needsOwner && { code_owner_approval_required: true }) };
    if (!existing) {
      const levels = { push_access_level: NO_ONE, merge_access_level: DEVELOPERS };
      return this.client.ask(protectedBranch, 'POST', all, { name, ...levels, ...settings });
    }
    const allowed_to_push = mayPush(existing).map(({ id }) => ({ id, _destroy: true }));
    return this.client.ask(protectedBranch, 'PATCH', own, { ...settings, allowed_to_push });
  }

  /** False on a tier without approval rules. */
  private async requireApproval(): Promise<boolean> {
    try {
      await this.client.send('POST', `${this.project}/approvals`, {
        reset_approvals_on_push: true,
        merge_requests_author_approval: false,
        merge_requests_disable_committers_approval: true,
        disable_overriding_approvers_per_merge_request: true,
      });
      const rules = `${this.project}/approval_rules`;
      const existing = await this.client.list(approvalRule, rules, { per_page: '100' });
      if (!existing.some(({ approvals_required }) => approvals_required > 0))
        await this.client.send('POST', rules, { name: 'Butler', approvals_required: 1 });
      return true;
    } catch (error) {
      if (error instanceof Refusal && [403, 404].includes(error.status)) return false;
      throw error;
    }
  }

  private notes(id: string): string {
    return `${this.project}/merge_requests/${id}/notes`;
  }
}
