import { AccessLevel, type EditProtectedBranchOptions, type Gitlab } from '@gitbeaker/rest';
import { z } from 'zod';
import { isRefusal, unless } from './api-errors.js';
import type { Connection } from './connection.js';
import type { Approval, ApprovalRules, BaseRules, Comment, CommitStatus, Protection, PullRequest } from './forge.js';
import { disarm, restore } from './gitlab-text.js';
import type { GateApi, ReviewDemand } from './pull-request-api.js';

const NO_ONE = 0;
const PIPELINE_FILE = '.gitlab-ci.yml';
/** For GitLab's own button, which would otherwise keep only the title. The description is the plan. */
const COMMIT_TEMPLATE =
  '%{title} (%{local_reference})\n\n%{description}\n\nButler-Asked-By: %{merge_request_author}\n%{approved_by}';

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
  merge_commit_template: z.string().nullish(),
  squash_commit_template: z.string().nullish(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  allow_merge_on_skipped_pipeline: z.boolean().nullish(),
  merge_trains_enabled: z.boolean().nullish(),
  automatic_rebase_enabled: z.boolean().nullish(),
});
const level = z.object({ id: z.number(), access_level: z.number().nullable() });
const protectedBranch = z.object({
  push_access_levels: level.array(),
  allow_force_push: z.boolean().optional(),
  /** Only a paid tier has it. */
  code_owner_approval_required: z.boolean().optional(),
});
type ProtectedBranch = z.output<typeof protectedBranch>;
const approvalRule = z.object({ approvals_required: z.number() });
const projectRule = approvalRule.extend({ id: z.number(), name: z.string() });

const approvalState = z.object({
  rules: approvalRule
    .extend({
      eligible_approvers: z.object({ username: z.string() }).array(),
      contains_hidden_groups: z.boolean().optional(),
    })
    .array(),
});
const withPipeline = z.object({ head_pipeline: z.object({ id: z.number(), status: z.string() }).nullish() });

const mayPush = ({ push_access_levels }: ProtectedBranch): ProtectedBranch['push_access_levels'] =>
  push_access_levels.filter(({ access_level }) => access_level !== NO_ONE);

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

  /** The project's rules hold for every open merge request, since `protect` lets none have its own. */
  async reviewDemand(branch: string): Promise<ReviewDemand | undefined> {
    const { MergeRequestApprovals: approvals, ProtectedBranches: branches } = this.api;
    const listing = this.connection.checked(projectRule.array(), approvals.allApprovalRules(this.project));
    const rules = ((await unless([403, 404], listing)) ?? []).filter(
      ({ approvals_required }) => approvals_required > 0,
    );
    const needsOwner = (await unless([403, 404], this.protection(branch)))?.code_owner_approval_required;
    const demand = async (isOn: boolean): Promise<void> => {
      for (const { id, name, approvals_required } of rules)
        await approvals.editApprovalRule(this.project, id, name, isOn ? approvals_required : 0);
      if (needsOwner) await branches.edit(this.project, branch, { codeOwnerApprovalRequired: isOn });
    };
    return rules.length > 0 || needsOwner ? { lift: () => demand(false), restore: () => demand(true) } : undefined;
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

  private settings(): Promise<z.output<typeof project>> {
    return this.connection.checked(project, this.api.Projects.show(this.project));
  }

  private protection(branch: string): Promise<ProtectedBranch> {
    return this.connection.checked(protectedBranch, this.api.ProtectedBranches.show(this.project, branch));
  }

  async rules(branch: string): Promise<BaseRules> {
    const [settings, protection] = await Promise.all([this.settings(), unless([403, 404], this.protection(branch))]);
    const isProtected = !!settings.only_allow_merge_if_pipeline_succeeds;
    // With either of these, GitLab itself puts a branch that is behind on the new base, and merges that.
    const catchesUp = settings.merge_trains_enabled || settings.automatic_rebase_enabled;
    return {
      isProtected,
      requiresGate: isProtected && !settings.allow_merge_on_skipped_pipeline,
      requiresUpToDate: settings.merge_method !== 'merge' && !catchesUp,
      refusesForcePush: protection && !protection.allow_force_push,
    };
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
    const { path_with_namespace, merge_method, ci_config_path, ...templates } = await this.settings();
    const pinned = `${PIPELINE_FILE}@${path_with_namespace}:${branch}`;
    const mayPin = !ci_config_path || [PIPELINE_FILE, pinned].includes(ci_config_path);
    await this.api.Projects.edit(this.project, {
      onlyAllowMergeIfPipelineSucceeds: true,
      allowMergeOnSkippedPipeline: false,
      // Both of these merge only a branch that is up to date.
      mergeMethod: merge_method === 'ff' ? 'ff' : 'rebase_merge',
      ...(mayPin && { ciConfigPath: pinned }),
      ...(!templates.merge_commit_template && { mergeCommitTemplate: COMMIT_TEMPLATE }),
      ...(!templates.squash_commit_template && { squashCommitTemplate: COMMIT_TEMPLATE }),
    });
    return [
      mayPin
        ? `Every pipeline now runs the ${PIPELINE_FILE} of ${branch}, so that a merge request cannot change its own gate.`
        : `The project's CI configuration is ${ci_config_path}, which was left alone. The gate runs only if that includes ${pinned}, and is safe only if a merge request cannot change it.`,
      'The gate needs a masked CI/CD variable GITLAB_TOKEN, with the `api` scope and the Reporter role, limited to the environment butler-gate.',
    ];
  }

  private async protectBranch(name: string, needsOwner: boolean): Promise<ProtectedBranch> {
    const branches = this.api.ProtectedBranches;
    const existing = await unless([404], this.protection(name));
    const settings = { allowForcePush: false, ...(needsOwner && { codeOwnerApprovalRequired: true }) };
    if (!existing) {
      const levels = { pushAccessLevel: AccessLevel.NO_ACCESS, mergeAccessLevel: AccessLevel.DEVELOPER } as const;
      return this.connection.checked(protectedBranch, branches.create(this.project, name, { ...levels, ...settings }));
    }
    // Gitbeaker's type wants a level too, which GitLab does not need in order to remove an entry.
    const allowedToPush = mayPush(existing).map(({ id }) => ({ id, _destroy: true }));
    const changes = { ...settings, allowedToPush } as EditProtectedBranchOptions;
    return this.connection.checked(protectedBranch, branches.edit(this.project, name, changes));
  }

  /** False on a tier without approval rules. */
  private async requireApproval(): Promise<boolean> {
    const rules = this.api.MergeRequestApprovals;
    try {
      await rules.editConfiguration(this.project, {
        resetApprovalsOnPush: true,
        mergeRequestsAuthorApproval: false,
        mergeRequestsDisableCommittersApproval: true,
        disableOverridingApproversPerMergeRequest: true,
      });
      const existing = await this.connection.checked(approvalRule.array(), rules.allApprovalRules(this.project));
      if (!existing.some(({ approvals_required }) => approvals_required > 0))
        await rules.createApprovalRule(this.project, 'Butler', 1);
      return true;
    } catch (error) {
      if (isRefusal(error, 403, 404)) return false;
      throw error;
    }
  }
}
