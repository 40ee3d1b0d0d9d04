import type { Octokit, RestEndpointMethodTypes } from '@octokit/rest';
import { unless } from './api-errors.js';
import type { Protection } from './forge.js';
import { everyPage } from './paging.js';
import type { ReviewDemand } from './pull-request-api.js';

type Repos = RestEndpointMethodTypes['repos'];
type BranchRules = Repos['getBranchRules']['response']['data'];
type Rule = NonNullable<Repos['createRepoRuleset']['parameters']['rules']>[number];

/** What all of a branch's rulesets demand between them. */
export interface Demands {
  readonly isProtected: boolean;
  readonly checks: readonly string[];
  readonly isStrict: boolean;
  readonly refusesForcePush: boolean;
  readonly reviews: readonly NonNullable<Extract<Rule, { type: 'pull_request' }>['parameters']>[];
}

const NO_REVIEW = {
  required_approving_review_count: 0,
  require_code_owner_review: false,
  require_last_push_approval: false,
};

const waitsForOthers = (rule: Rule | BranchRules[number]): boolean =>
  rule.type === 'merge_queue' ||
  (rule.type === 'pull_request' &&
    Object.keys(NO_REVIEW).some((key) => rule.parameters?.[key as keyof typeof NO_REVIEW]));

export class GitHubRulesets {
  constructor(
    private readonly octokit: Octokit,
    private readonly repository: { readonly owner: string; readonly repo: string },
  ) {}

  /** Some plans and older servers have none. */
  async rulesOn(branch: string): Promise<BranchRules> {
    const listing = everyPage((page) => this.octokit.repos.getBranchRules({ ...this.repository, branch, ...page }));
    return (await unless([403, 404], listing)) ?? [];
  }

  async demands(branch: string): Promise<Demands> {
    const rules = await this.rulesOn(branch);
    const checks = rules.flatMap((rule) => (rule.type === 'required_status_checks' && rule.parameters) || []);
    return {
      isProtected: rules.length > 0,
      checks: checks.flatMap((each) => each.required_status_checks.map(({ context }) => context)),
      isStrict: checks.some(
        (each) => each.strict_required_status_checks_policy && each.required_status_checks.length > 0,
      ),
      refusesForcePush: rules.some(({ type }) => type === 'non_fast_forward'),
      reviews: rules.flatMap((rule) => (rule.type === 'pull_request' && rule.parameters) || []),
    };
  }

  /** Writes the fleet's own ruleset, and keeps what others have added to it. False if GitHub declines. */
  async publish(branch: string, { checks, review }: Protection, strict: boolean): Promise<boolean> {
    const { repos } = this.octokit;
    const name = `${checks[0]} on ${branch}`;
    const write = async (): Promise<unknown> => {
      const all = await everyPage((page) =>
        repos.getRepoRulesets({ ...this.repository, includes_parents: false, ...page }),
      );
      const ruleset_id = all.find((each) => each.name === name)?.id;
      const old = ruleset_id ? await this.rulesOf(ruleset_id) : [];
      const [had] = old.flatMap((rule) => (rule.type === 'required_status_checks' && rule.parameters) || []);
      const [asked] = old.flatMap((rule) => (rule.type === 'pull_request' && rule.parameters) || []);
      const kept = had?.required_status_checks ?? [];
      const added = checks
        .filter((check) => !kept.some(({ context }) => context === check))
        .map((context) => ({ context }));
      const own: Rule[] = [
        {
          type: 'required_status_checks',
          parameters: {
            ...had,
            strict_required_status_checks_policy: strict,
            required_status_checks: [...kept, ...added],
          },
        },
        {
          type: 'pull_request',
          parameters: {
            required_review_thread_resolution: false,
            ...asked,
            dismiss_stale_reviews_on_push: true,
            required_approving_review_count: Math.max(
              Number(review !== 'none'),
              asked?.required_approving_review_count ?? 0,
            ),
            require_code_owner_review: review === 'owner' || !!asked?.require_code_owner_review,
            require_last_push_approval: review !== 'none' || !!asked?.require_last_push_approval,
          },
        },
        { type: 'non_fast_forward' },
        { type: 'deletion' },
      ];
      const rules = [...old.filter(({ type }) => !own.some((each) => each.type === type)), ...own];
      const conditions = { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } };
      const ruleset = { ...this.repository, name, target: 'branch', enforcement: 'active', conditions, rules } as const;
      return ruleset_id ? repos.updateRepoRuleset({ ...ruleset, ruleset_id }) : repos.createRepoRuleset(ruleset);
    };
    return !!(await unless([403, 404, 422], write()));
  }

  /** One for each of the repository's rulesets that asks for a review or a queue. An organization's stay as they are. */
  async reviewDemands(branch: string): Promise<ReviewDemand[]> {
    const waiting = (await this.rulesOn(branch)).filter(
      (rule) => rule.ruleset_source_type === 'Repository' && waitsForOthers(rule),
    );
    const ids = [...new Set(waiting.flatMap(({ ruleset_id }) => ruleset_id ?? []))];
    return Promise.all(
      ids.map(async (ruleset_id) => {
        const whole = await this.rulesOf(ruleset_id);
        const lifted = whole
          .filter(({ type }) => type !== 'merge_queue')
          .map((rule) =>
            rule.type === 'pull_request' && rule.parameters
              ? { ...rule, parameters: { ...rule.parameters, ...NO_REVIEW } }
              : rule,
          );
        const set = (rules: Rule[]): Promise<unknown> =>
          this.octokit.repos.updateRepoRuleset({ ...this.repository, ruleset_id, rules });
        return { lift: () => set(lifted), restore: () => set(whole) };
      }),
    );
  }

  /** The names of the repository's rulesets that require the check, if somebody may bypass each of them. */
  async bypassable(branch: string, check: string | undefined): Promise<string[]> {
    const requiring = (await this.rulesOn(branch)).filter(
      (rule) =>
        rule.type === 'required_status_checks' &&
        rule.parameters?.required_status_checks.some(({ context }) => context === check),
    );
    const rulesets = await Promise.all(
      requiring.map(
        async ({ ruleset_id = 0 }) =>
          (await this.octokit.repos.getRepoRuleset({ ...this.repository, ruleset_id })).data,
      ),
    );
    return rulesets.every(({ bypass_actors }) => bypass_actors?.length) ? rulesets.map(({ name }) => name) : [];
  }

  private async rulesOf(ruleset_id: number): Promise<Rule[]> {
    return (await this.octokit.repos.getRepoRuleset({ ...this.repository, ruleset_id })).data.rules ?? [];
  }
}
