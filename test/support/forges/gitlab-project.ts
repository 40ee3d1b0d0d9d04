// The settings, protected branch and approval rules of the GitLab stand-in's project.
import { z } from 'zod';
import type { Reply } from './server.js';

const some = (attributes: z.ZodRawShape) => z.strictObject(attributes).partial();
const flags = (...names: string[]) => Object.fromEntries(names.map((name) => [name, z.boolean()]));
const branchFlags = flags('allow_force_push', 'code_owner_approval_required');
const level = z.literal([0, 30, 40, 60]);

export const projectEndpoints = (project: string) =>
  ({
    editProject: [
      `PUT ${project}`,
      some({
        ...flags('only_allow_merge_if_pipeline_succeeds', 'allow_merge_on_skipped_pipeline'),
        merge_method: z.enum(['merge', 'rebase_merge', 'ff']),
        forking_access_level: z.enum(['disabled', 'private', 'enabled']),
        ci_config_path: z.string().max(255),
        merge_commit_template: z.string().max(500),
        squash_commit_template: z.string().max(500),
      }),
    ],
    jobs: [`GET ${project}/jobs`, some({ scope: z.literal('success'), page: z.string(), per_page: z.string() })],
    variables: [`GET ${project}/variables`, some({ page: z.string(), per_page: z.string() })],
    hooks: [`GET ${project}/hooks`, some({ page: z.string(), per_page: z.string() })],
    addHook: [
      `POST ${project}/hooks`,
      some({ token: z.string(), push_events: z.boolean(), push_events_branch_filter: z.string() }).extend({
        url: z.url(),
      }),
    ],
    lint: [`POST ${project}/ci/lint`, z.strictObject({ content: z.string() })],
    branch: [`GET ${project}/protected_branches/main`, some({})],
    protect: [
      `POST ${project}/protected_branches`,
      some({ ...branchFlags, push_access_level: level, merge_access_level: level }).extend({ name: z.literal('main') }),
    ],
    reprotect: [
      `PATCH ${project}/protected_branches/main`,
      some({ ...branchFlags, allowed_to_push: z.strictObject({ id: z.number(), _destroy: z.boolean() }).array() }),
    ],
    approvals: [
      `POST ${project}/approvals`,
      some(
        flags(
          'reset_approvals_on_push',
          'merge_requests_author_approval',
          'merge_requests_disable_committers_approval',
          'disable_overriding_approvers_per_merge_request',
        ),
      ),
    ],
    rules: [`GET ${project}/approval_rules`, some({ page: z.string(), per_page: z.string() })],
    editRule: [
      `PUT ${project}/approval_rules/(?<rule>\\d+)`,
      z.strictObject({ name: z.string(), approvals_required: z.number() }),
    ],
    addRule: [`POST ${project}/approval_rules`, z.strictObject({ name: z.string(), approvals_required: z.number() })],
  }) as const;

const missing: Reply = { status: 404, body: { message: '404 Not found' } };

export class GitLabProject {
  /** The free tier has no approval rules, and ignores the attributes of the paid ones. */
  isPremium = true;
  settings: Record<string, unknown> = { merge_method: 'merge', ci_config_path: null };
  /** A default branch starts out protected, with maintainers allowed to push. */
  branch: any = { push_access_levels: [{ id: 7, access_level: 40 }] };
  approvals: object = {};
  /** The names of jobs that have passed. */
  passedJobs: string[] = [];
  variables: object[] = [];
  hooks: any[] = [];
  /** The pipeline with all that it includes. */
  mergedYaml = '';
  /** A rule's id is its position, from 1. */
  readonly rules: any[] = [];

  handle(name: keyof ReturnType<typeof projectEndpoints>, input: any, path: Record<string, string>): Reply {
    if (!this.isPremium && ['approvals', 'rules', 'addRule'].includes(name)) return missing;
    const {
      allow_force_push = this.branch?.allow_force_push,
      code_owner_approval_required,
      allowed_to_push = [],
    } = input;
    const paid = this.isPremium && code_owner_approval_required !== undefined && { code_owner_approval_required };
    switch (name) {
      case 'editProject':
        return { status: 200, body: Object.assign(this.settings, input) };
      case 'jobs':
        return { status: 200, body: this.passedJobs.map((name) => ({ name })) };
      case 'variables':
        return { status: 200, body: this.variables };
      case 'hooks':
        return { status: 200, body: this.hooks.map(({ url }) => ({ url })) };
      case 'addHook':
        return { status: 201, body: { id: this.hooks.push(input) } };
      case 'lint':
        return { status: 200, body: { valid: true, merged_yaml: this.mergedYaml } };
      case 'branch':
        return this.branch ? { status: 200, body: this.branch } : missing;
      case 'protect':
        if (this.branch) return { status: 409, body: { message: "Protected branch 'main' already exists" } };
        this.branch = {
          push_access_levels: [{ id: 8, access_level: input.push_access_level ?? 40 }],
          allow_force_push,
          ...paid,
        };
        return { status: 201, body: this.branch };
      case 'reprotect': {
        const stays = ({ id }) => !this.isPremium || !allowed_to_push.some((each) => each.id === id && each._destroy);
        const push_access_levels = this.branch.push_access_levels.filter(stays);
        return { status: 200, body: Object.assign(this.branch, { push_access_levels, allow_force_push }, paid) };
      }
      case 'approvals':
        return { status: 201, body: Object.assign(this.approvals, input) };
      case 'rules':
        return { status: 200, body: this.rules.map((rule, index) => ({ id: index + 1, ...rule })) };
      case 'editRule':
        return { status: 200, body: Object.assign(this.rules[Number(path.rule) - 1], input) };
      case 'addRule':
        this.rules.push(input);
        return { status: 201, body: input };
    }
  }
}
