import { z } from 'zod';
import { ButlerError } from '../../lib/errors.js';
import { unless } from './api-errors.js';
import type { BaseRules, Drift, Protection, Webhook } from './forge.js';
import type { JsonClient } from './json-client.js';
import { lacking, RECENT, requiring, unseenIn } from './protection.js';
import type { ProtectionApi, ReviewDemand } from './pull-request-api.js';

const rule = z.object({
  status_check_contexts: z.string().array().nullable(),
  required_approvals: z.number(),
  block_on_outdated_branch: z.boolean(),
  enable_push: z.boolean(),
  enable_force_push: z.boolean().optional(),
  block_admin_merge_override: z.boolean().optional(),
  dismiss_stale_approvals: z.boolean(),
  approvals_whitelist_username: z.string().array().nullable(),
  enable_approvals_whitelist: z.boolean(),
});

/** All that Gitea shows a member of a branch's rule. */
const branchRules = rule.pick({ status_check_contexts: true, required_approvals: true }).extend({
  protected: z.boolean(),
  enable_status_check: z.boolean(),
  /** Empty for anybody but an administrator. */
  effective_branch_protection_name: z.string(),
});
const status = z.object({ context: z.string(), status: z.string(), target_url: z.string() });

export class GiteaProtection implements ProtectionApi {
  constructor(
    private readonly client: JsonClient,
    private readonly repository: string,
    /** The status of the gate's job. */
    readonly gateCheck: string,
  ) {}

  branch(name: string): Promise<z.output<typeof branchRules>> {
    return this.client.ask(branchRules, 'GET', `${this.repository}/branches/${encodeURIComponent(name)}`);
  }

  /** The newest comes first. */
  statuses(commit: string): Promise<z.output<typeof status>[]> {
    return this.client.list(status, `${this.repository}/commits/${commit}/statuses`, {
      sort: 'leastindex',
      limit: '50',
    });
  }

  async neverPassed(checks: readonly string[]): Promise<string[]> {
    const head = z.object({ head: z.object({ sha: z.string() }) }).transform(({ head }) => head.sha);
    const path = `${this.repository}/pulls?state=all&sort=recentupdate&limit=${RECENT}`;
    return unseenIn(checks, (await unless([404], this.client.ask(head.array(), 'GET', path))) ?? [], async (commit) =>
      (await this.statuses(commit)).flatMap(({ context, status }) => (status === 'success' ? context : [])),
    );
  }

  /** Gitea's own override, `force_merge`, would skip the gate too. */
  async reviewDemand(branch: string): Promise<ReviewDemand | undefined> {
    const { required_approvals: required, effective_branch_protection_name: name } = await this.branch(branch);
    const path = `${this.repository}/branch_protections/${encodeURIComponent(name || branch)}`;
    const demand = (required_approvals: number): Promise<unknown> =>
      this.client.send('PATCH', path, { required_approvals });
    return required > 0 ? { lift: () => demand(0), restore: () => demand(required) } : undefined;
  }

  async rules(branch: string, gate: string): Promise<BaseRules> {
    const { effective_branch_protection_name: name, ...shown } = await this.branch(branch);
    const path = `${this.repository}/branch_protections/${encodeURIComponent(name)}`;
    const whole = name ? await unless([403, 404], this.client.ask(rule, 'GET', path)) : undefined;
    return {
      isProtected: shown.protected,
      requiresGate:
        shown.enable_status_check && [this.gateCheck, gate].some((each) => shown.status_check_contexts?.includes(each)),
      requiresUpToDate: shown.protected && whole?.block_on_outdated_branch,
      refusesForcePush: shown.protected && whole && !(whole.enable_push && whole.enable_force_push),
    };
  }

  async drift(branch: string, { checks, review, owners, retired = [] }: Protection): Promise<Drift[]> {
    const { effective_branch_protection_name: name, ...shown } = await this.branch(branch);
    if (!shown.protected) return lacking(branch, { 'have a protection rule': false });
    if (!name) throw new ButlerError(`Gitea does not show this token the rule of ${branch}`);
    const whole = await this.client.ask(
      rule,
      'GET',
      `${this.repository}/branch_protections/${encodeURIComponent(name)}`,
    );
    const { has_actions } = await this.client.ask(z.object({ has_actions: z.boolean() }), 'GET', this.repository);
    const required = (shown.enable_status_check && whole.status_check_contexts) || [];
    const [listed, wanted] = [whole.approvals_whitelist_username ?? [], owners].map((logins) =>
      logins
        .map((login) => login.toLowerCase())
        .sort()
        .join(),
    );
    const missing = lacking(branch, {
      ...requiring(checks, required),
      ...Object.fromEntries(
        retired.map((check) => [`do without the check ${check}, which nothing reports`, !required.includes(check)]),
      ),
      'require an up-to-date branch': whole.block_on_outdated_branch,
      'refuse direct pushes': !whole.enable_push,
      'hold administrators to its rules': whole.block_admin_merge_override,
      ...(review !== 'none' && {
        'require an approval': whole.required_approvals > 0,
        'dismiss approvals at a push': whole.dismiss_stale_approvals,
        "take approvals from exactly the fleet's owners": whole.enable_approvals_whitelist && listed === wanted,
      }),
    });
    const help = `its rule is ${name}: run \`butleradm repo protect\`, and move the rule ${branch} above that one`;
    return [
      ...missing.map((each) => (name === branch ? each : { ...each, help })),
      ...(has_actions ? [] : [{ message: 'Actions are off', help: "turn them on in the repository's settings" }]),
    ];
  }

  webhookUrls(): Promise<(string | undefined)[]> {
    const hook = z.object({ config: z.object({ url: z.string().optional() }) }).transform(({ config }) => config.url);
    return this.client.list(hook, `${this.repository}/hooks`, { limit: '50' });
  }

  addWebhook(branch: string, webhook: Webhook): Promise<unknown> {
    const config = { ...webhook, content_type: 'json' };
    const hook = { type: 'gitea', active: true, events: ['push'], branch_filter: branch, config };
    return this.client.send('POST', `${this.repository}/hooks`, hook);
  }

  async protect(branch: string, { checks, review, owners, retired = [] }: Protection): Promise<string[]> {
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
      status_check_contexts: [...new Set([...(existing?.status_check_contexts ?? []), ...checks])].filter(
        (each) => !retired.includes(each),
      ),
      block_on_outdated_branch: true,
      block_on_rejected_reviews: true,
      block_admin_merge_override: true,
      dismiss_stale_approvals: true,
      ignore_stale_approvals: true,
      ...approvals,
    };
    if (existing) await this.client.send('PATCH', own, settings);
    else await this.client.send('POST', rules, { rule_name: branch, ...settings });
    return [];
  }
}
