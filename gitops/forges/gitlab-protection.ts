import { AccessLevel, type EditProtectedBranchOptions, type Gitlab } from '@gitbeaker/rest';
import { parse } from 'yaml';
import { z } from 'zod';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { isRefusal, unless } from './api-errors.js';
import type { Connection } from './connection.js';
import type { BaseRules, Drift, Protection, Webhook } from './forge.js';
import { GATE_ENVIRONMENT, gateRule, letsGateRun, TOKEN_VARIABLE_HELP } from './gitlab-pipeline.js';
import { lacking } from './protection.js';
import type { ProtectionApi, ReviewDemand } from './pull-request-api.js';

const NO_ONE = 0;
const PIPELINE_FILE = '.gitlab-ci.yml';
/** For GitLab's own button, which would otherwise keep only the title. The description is the plan. */
const COMMIT_TEMPLATE =
  '%{title} (%{local_reference})\n\n%{description}\n\nButler-Asked-By: %{merge_request_author}\n%{approved_by}';

const project = z.object({
  path_with_namespace: z.string(),
  merge_method: z.string(),
  ci_config_path: z.string().nullish(),
  merge_commit_template: z.string().nullish(),
  squash_commit_template: z.string().nullish(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  allow_merge_on_skipped_pipeline: z.boolean().nullish(),
  forking_access_level: z.string().nullish(),
  forks_count: z.number().nullish(),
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

const variable = z.object({ key: z.string(), protected: z.boolean(), environment_scope: z.string() });
const lint = z.object({ merged_yaml: z.string().nullish() });

const pinnedFile = (project: string, branch: string): string => `${PIPELINE_FILE}@${project}:${branch}`;

/** A project that takes its pipeline from anywhere else is left alone. */
const isOwnFile = (file: string | null | undefined, pinned: string): boolean =>
  !file || [PIPELINE_FILE, pinned].includes(file);

const mayPush = ({ push_access_levels }: ProtectedBranch): ProtectedBranch['push_access_levels'] =>
  push_access_levels.filter(({ access_level }) => access_level !== NO_ONE);

export class GitLabProtection implements ProtectionApi {
  constructor(
    private readonly api: Gitlab,
    private readonly project: string,
    private readonly connection: Connection,
  ) {}

  async neverPassed(checks: readonly string[]): Promise<string[]> {
    const listing = this.api.Jobs.all(this.project, { scope: 'success', perPage: 100, maxPages: 3 });
    const jobs = await this.connection.checked(z.object({ name: z.string() }).array(), listing);
    return checks.filter((check) => !jobs.some(({ name }) => name === check));
  }

  /** An included file can set these rules too, so GitLab is asked for the whole. */
  private async workflowDrift(branch: string): Promise<Drift[]> {
    const content = JSON.stringify({ include: { project: this.project, ref: branch, file: `/${PIPELINE_FILE}` } });
    const { merged_yaml } = await this.connection.checked(lint, this.api.Lint.lint(this.project, content));
    const rules = getAt(parse(merged_yaml ?? '', { logLevel: 'error', maxAliasCount: -1 }), ['workflow', 'rules']);
    const message = "the pipeline's workflow:rules can leave out a merge request, which would then merge with no gate";
    const help = `in ${PIPELINE_FILE}, make \`if: ${gateRule(branch).if}\` the first of workflow:rules, as \`butleradm repo sync\` does where that file has them`;
    return letsGateRun(rules, branch) ? [] : [{ message, help }];
  }

  /** One that the group holds is not listed here, so none at all is no fault. */
  private async tokenDrift(): Promise<Drift[]> {
    const all = await this.connection.checked(variable.array(), this.api.ProjectVariables.all(this.project));
    const tokens = all.filter(({ key }) => key === 'GITLAB_TOKEN');
    const open = tokens.filter((each) => !each.protected);
    const faults = {
      'is protected or limited to another environment, so it does not reach the gate':
        tokens.length > 0 &&
        !open.some(({ environment_scope: scope }) => scope === GATE_ENVIRONMENT || scope.includes('*')),
      "reaches every job, and so a merge request's own code": open.some((each) => each.environment_scope === '*'),
    };
    return Object.entries(faults).flatMap(([fault, holds]) =>
      holds ? { message: `the variable GITLAB_TOKEN ${fault}`, help: TOKEN_VARIABLE_HELP } : [],
    );
  }

  async drift(branch: string, { review }: Protection): Promise<Drift[]> {
    const listing = this.connection.checked(
      approvalRule.array(),
      this.api.MergeRequestApprovals.allApprovalRules(this.project),
    );
    const [settings, protection, rules, approvals, ofToken, ofWorkflow] = await Promise.all([
      this.settings(),
      unless([404], this.protection(branch)),
      this.rules(branch),
      // The free tier has none.
      unless([403, 404], listing),
      this.tokenDrift(),
      this.workflowDrift(branch),
    ]);
    const [file, pinned] = [settings.ci_config_path, pinnedFile(settings.path_with_namespace, branch)];
    const isUsual = isOwnFile(file, pinned);
    const byHand: [holds: unknown, Drift][] = [
      [
        !isUsual,
        {
          message: `the project's CI configuration is ${file}, which Butler cannot vouch for`,
          help: `see that it includes ${pinned}, and that no merge request can change it`,
          isUncertain: true,
        },
      ],
      [
        protection && mayPush(protection).length > 0,
        {
          message: `some may still push to ${branch}`,
          help: 'under Protected branches, set "Allowed to push" to "No one"',
        },
      ],
      [
        settings.forks_count,
        {
          message: "the project has forks, and the pipeline of a fork's merge request need not have the gate",
          help: 'have their owners remove the fork relationship. Until then, merge such requests only with `butlerctl pr merge`',
        },
      ],
    ];
    return [
      ...lacking(branch, {
        'require a pipeline that has passed': rules.requiresGate,
        'run its own CI file for every merge request': !isUsual || file === pinned,
        'require an up-to-date branch': rules.requiresUpToDate,
        'refuse force pushes': rules.refusesForcePush,
        'have forking turned off': settings.forking_access_level === 'disabled',
        ...(approvals &&
          review !== 'none' && { 'require an approval': approvals.some((each) => each.approvals_required > 0) }),
        ...(approvals &&
          review === 'owner' && { "require an owner's approval": protection?.code_owner_approval_required }),
      }),
      ...byHand.flatMap(([holds, drift]) => (holds ? drift : [])),
      ...ofToken,
      ...ofWorkflow,
    ];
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

  async webhookUrls(): Promise<string[]> {
    const hook = z.object({ url: z.string() }).transform(({ url }) => url);
    return this.connection.checked(hook.array(), this.api.ProjectHooks.all(this.project));
  }

  addWebhook(branch: string, { url, secret: token }: Webhook): Promise<unknown> {
    return this.api.ProjectHooks.add(this.project, url, { token, pushEvents: true, pushEventsBranchFilter: branch });
  }

  /** GitLab requires the whole pipeline, so no check is named. */
  async protect(branch: string, { review }: Protection): Promise<string[]> {
    const [excluded] = await this.workflowDrift(branch);
    if (excluded) throw new ButlerError(excluded.message, excluded.help);
    const notes = await this.requirePipeline(branch);
    const current = await this.protectBranch(branch, review === 'owner');
    const hasApprovals = review === 'none' || (await this.requireApproval());
    if (!hasApprovals || (review === 'owner' && !current.code_owner_approval_required))
      notes.push('Required approvals and code owners need GitLab Premium, so here only the pipeline is required.');
    return notes;
  }

  private async requirePipeline(branch: string): Promise<string[]> {
    const { path_with_namespace, merge_method, ci_config_path, ...templates } = await this.settings();
    const pinned = pinnedFile(path_with_namespace, branch);
    const mayPin = isOwnFile(ci_config_path, pinned);
    await this.api.Projects.edit(this.project, {
      onlyAllowMergeIfPipelineSucceeds: true,
      allowMergeOnSkippedPipeline: false,
      // A fork's merge request runs the fork's own pipeline, which need not have a gate.
      forkingAccessLevel: 'disabled',
      // Both of these merge only a branch that is up to date.
      mergeMethod: merge_method === 'ff' ? 'ff' : 'rebase_merge',
      ...(mayPin && { ciConfigPath: pinned }),
      ...(!templates.merge_commit_template && { mergeCommitTemplate: COMMIT_TEMPLATE }),
      ...(!templates.squash_commit_template && { squashCommitTemplate: COMMIT_TEMPLATE }),
    });
    return [
      ...(mayPin
        ? [
            `Every pipeline now runs the ${PIPELINE_FILE} of ${branch}, so that a merge request cannot change its own gate.`,
          ]
        : []),
      'Forking is off, since a fork could leave the gate out of its pipeline.',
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
