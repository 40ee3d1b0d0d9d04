// GitHub protects a branch in two ways at once, the classic one and rulesets, and the stricter of them holds.
import type { Octokit, RestEndpointMethodTypes } from '@octokit/rest';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { unless } from './api-errors.js';
import type { BaseRules, Drift, Protection, Webhook } from './forge.js';
import type { GitHubRulesets } from './github-rulesets.js';
import { everyPage } from './paging.js';
import { lacking, RECENT, requiring, unseenIn } from './protection.js';
import type { ProtectionApi, ReviewDemand } from './pull-request-api.js';

type Existing = RestEndpointMethodTypes['repos']['getBranchProtection']['response']['data'];
type RequiredChecks =
  RestEndpointMethodTypes['repos']['updateBranchProtection']['parameters']['required_status_checks'];

interface Actors {
  readonly users?: readonly ({ login?: string } | null)[];
  readonly teams?: readonly { slug?: string }[];
  readonly apps?: readonly ({ slug?: string } | null)[];
}

/** GitHub reads out objects where it takes names. */
const namesOf = ({ users = [], teams = [], apps = [] }: Actors): Record<keyof Actors, string[]> => ({
  users: users.flatMap((user) => user?.login ?? []),
  teams: teams.flatMap((team) => team.slug ?? []),
  apps: apps.flatMap((app) => app?.slug ?? []),
});

/** REST does not show the queue of classic protection. */
const QUEUE = `query($owner: String!, $repo: String!, $branch: String!) {
  repository(owner: $owner, name: $repo) { mergeQueue(branch: $branch) { configuration { mergingStrategy } } }
}`;

interface Queue {
  readonly configuration?: { readonly mergingStrategy?: string } | null;
}

export class GitHubProtection implements ProtectionApi {
  constructor(
    private readonly octokit: Octokit,
    private readonly repository: { readonly owner: string; readonly repo: string },
    private readonly rulesets: GitHubRulesets,
  ) {}

  private async classic(branch: string, hidden = [404]): Promise<Existing | undefined> {
    return (await unless(hidden, this.octokit.repos.getBranchProtection({ ...this.repository, branch })))?.data;
  }

  private async queue(branch: string): Promise<Queue | undefined> {
    try {
      const reply = await this.octokit.graphql<{ repository: { mergeQueue: Queue | null } }>(QUEUE, {
        ...this.repository,
        branch,
      });
      return reply.repository.mergeQueue ?? undefined;
    } catch (error) {
      if (error instanceof ButlerError) throw error;
      // An older server has no queues. A token that may not see one is refused the merge instead.
      if (/doesn't exist on type|not accessible/.test(messageOf(error))) return undefined;
      throw new ButlerError(
        `GitHub does not say whether ${branch} has a merge queue: ${messageOf(error)}`,
        'try again',
      );
    }
  }

  async hasQueue(branch: string): Promise<boolean> {
    return !!(await this.queue(branch));
  }

  /** Anybody may read rulesets. Of classic protection, a member sees only the checks. */
  async rules(branch: string, gate: string): Promise<BaseRules> {
    const [shown, classic, ofRulesets, queue] = await Promise.all([
      this.octokit.repos.getBranch({ ...this.repository, branch }).then(({ data }) => data.protection),
      this.classic(branch, [403, 404]),
      this.rulesets.demands(branch),
      this.queue(branch),
    ]);
    const checks = shown.required_status_checks;
    const byClassic = (holds: boolean | undefined): boolean | undefined =>
      classic ? !!holds : shown.enabled ? undefined : false;
    return {
      isProtected: ofRulesets.isProtected || !!shown.enabled,
      requiresGate:
        ofRulesets.checks.includes(gate) || (checks?.enforcement_level !== 'off' && !!checks?.contexts.includes(gate)),
      requiresUpToDate: queue
        ? checksEach(queue)
        : ofRulesets.isStrict || byClassic(classic?.required_status_checks?.strict && !!checks?.contexts.length),
      refusesForcePush: ofRulesets.refusesForcePush || byClassic(!classic?.allow_force_pushes?.enabled),
    };
  }

  async neverPassed(checks: readonly string[]): Promise<string[]> {
    const { pulls, repos, actions } = this.octokit;
    const { data } = await pulls.list({
      ...this.repository,
      state: 'all',
      sort: 'updated',
      direction: 'desc',
      per_page: RECENT,
    });
    const heads = data.map(({ head }) => head.sha);
    return unseenIn(checks, heads, async (ref) => {
      const statuses = await everyPage((page) => repos.listCommitStatusesForRef({ ...this.repository, ref, ...page }));
      // A fine-grained token cannot read check runs.
      const { data } = await actions.listWorkflowRunsForRepo({
        ...this.repository,
        head_sha: ref,
        status: 'success',
        per_page: 100,
      });
      const jobs = [];
      for (const { id: run_id } of data.workflow_runs.filter(({ path }) => path.includes('/butler-')))
        jobs.push(...(await actions.listJobsForWorkflowRun({ ...this.repository, run_id })).data.jobs);
      return [
        ...statuses.flatMap(({ context, state }) => (state === 'success' ? context : [])),
        ...jobs.flatMap(({ name, conclusion }) => (conclusion === 'success' ? name : [])),
      ];
    });
  }

  async drift(branch: string, { checks, review }: Protection): Promise<Drift[]> {
    const [{ data }, classic, ofRulesets, queue] = await Promise.all([
      this.octokit.repos.getBranch({ ...this.repository, branch }),
      this.classic(branch),
      this.rulesets.demands(branch),
      this.queue(branch),
    ]);
    if (data.protection.enabled && !classic)
      throw new ButlerError(`GitHub does not show this token the protection of ${branch}`);
    // Protection that administrators may ignore is none for them.
    const binding = classic?.enforce_admins?.enabled ? classic : undefined;
    const [statuses, reviews] = [binding?.required_status_checks, binding?.required_pull_request_reviews];
    const asks = (key: keyof (typeof ofRulesets.reviews)[number]): boolean =>
      ofRulesets.reviews.some((each) => each[key]);
    const missing = lacking(branch, {
      ...requiring(checks, [...(statuses?.contexts ?? []), ...ofRulesets.checks]),
      'require an up-to-date branch or a merge queue': !!queue || ofRulesets.isStrict || statuses?.strict,
      'refuse direct pushes': reviews ?? ofRulesets.reviews.length > 0,
      'refuse force pushes': ofRulesets.refusesForcePush || (binding && !binding.allow_force_pushes?.enabled),
      ...(review !== 'none' && {
        'require an approval': asks('required_approving_review_count') || reviews?.required_approving_review_count,
        'dismiss approvals at a push': asks('dismiss_stale_reviews_on_push') || reviews?.dismiss_stale_reviews,
        "look past the last pusher's approval":
          asks('require_last_push_approval') || reviews?.require_last_push_approval,
      }),
      ...(review === 'owner' && {
        "require an owner's approval": asks('require_code_owner_review') || reviews?.require_code_owner_reviews,
      }),
    });
    const ofQueue = {
      message: `the merge queue of ${branch} merges a refused pull request if a later one passes`,
      help: 'in the settings of the queue, turn on "Only merge non-failing pull requests"',
    };
    const bypassed = statuses?.contexts.includes(checks[0] ?? '')
      ? []
      : await this.rulesets.bypassable(branch, checks[0]);
    return [
      ...missing,
      ...bypassed.map((name) => ({
        message: `some may bypass the ruleset "${name}", and so the gate`,
        help: 'empty its bypass list',
      })),
      ...(queue && !checksEach(queue) ? [ofQueue] : []),
    ];
  }

  async reviewDemand(branch: string): Promise<ReviewDemand | undefined> {
    const reviews = (await this.classic(branch))?.required_pull_request_reviews;
    const { required_approving_review_count, require_code_owner_reviews, require_last_push_approval } = reviews ?? {};
    const terms = { required_approving_review_count, require_code_owner_reviews, require_last_push_approval };
    const none = {
      required_approving_review_count: 0,
      require_code_owner_reviews: false,
      require_last_push_approval: false,
    };
    const set = (wanted: object): Promise<unknown> =>
      this.octokit.repos.updatePullRequestReviewProtection({ ...this.repository, branch, ...wanted });
    // Another emergency may have lifted them, and this one must not be the last to write that.
    const ofClassic = Object.values(terms).some(Boolean) ? [{ lift: () => set(none), restore: () => set(terms) }] : [];
    const all = [...ofClassic, ...(await this.rulesets.reviewDemands(branch))];
    const each = (step: keyof ReviewDemand) => (): Promise<unknown> => Promise.all(all.map((demand) => demand[step]()));
    return all.length > 0 ? { lift: each('lift'), restore: each('restore') } : undefined;
  }

  async webhookUrls(): Promise<(string | undefined)[]> {
    const hooks = await everyPage((page) => this.octokit.repos.listWebhooks({ ...this.repository, ...page }));
    return hooks.map(({ config }) => config.url);
  }

  addWebhook(_: string, webhook: Webhook): Promise<unknown> {
    const config = { ...webhook, content_type: 'json' };
    return this.octokit.repos.createWebhook({ ...this.repository, events: ['push'], config });
  }

  /** Every member can read a ruleset. Classic protection is kept up where it is in use, or is all that there is. */
  async protect(branch: string, protection: Protection): Promise<string[]> {
    // A queue does the same work, and sooner.
    const strict = !(await this.queue(branch));
    const existing = await this.classic(branch);
    const hasRuleset = await this.rulesets.publish(branch, protection, strict);
    if (existing || !hasRuleset) await this.protectClassically(branch, protection, existing ?? {}, strict);
    const { data } = await this.octokit.repos.update({ ...this.repository, allow_auto_merge: true });
    const notes: string[] = [];
    if (!hasRuleset)
      notes.push(
        `GitHub declined the ruleset "${protection.checks[0]} on ${branch}", so only administrators can use --auto-merge.`,
      );
    if (data.default_branch !== branch)
      notes.push(
        `GitHub takes the gate's workflow from the default branch, so keep a copy of it on ${data.default_branch}.`,
      );
    return notes;
  }

  /** The request replaces the whole protection, so it repeats what is there. */
  private async protectClassically(
    branch: string,
    { checks, review }: Protection,
    existing: Existing,
    strict: boolean,
  ): Promise<void> {
    const where = { ...this.repository, branch };
    // Without an app, GitHub would pick the last one that reported the check. -1 stands for anybody.
    const kept = (existing.required_status_checks?.checks ?? []).map(({ context, app_id }) => ({
      context,
      app_id: app_id ?? -1,
    }));
    const added = checks
      .filter((check) => !kept.some(({ context }) => context === check))
      .map((context) => ({ context, app_id: -1 }));
    const reviews = existing.required_pull_request_reviews;
    const needsReview = review !== 'none';
    await this.octokit.repos.updateBranchProtection({
      ...where,
      // GitHub's description demands the deprecated `contexts`, but GitHub refuses them beside `checks`.
      required_status_checks: { strict, checks: [...kept, ...added] } as RequiredChecks,
      enforce_admins: true,
      // Even with no approvals, this is what makes a pull request necessary.
      required_pull_request_reviews: {
        dismiss_stale_reviews: true,
        required_approving_review_count: Math.max(Number(needsReview), reviews?.required_approving_review_count ?? 0),
        require_code_owner_reviews: review === 'owner' || !!reviews?.require_code_owner_reviews,
        require_last_push_approval: needsReview || !!reviews?.require_last_push_approval,
        dismissal_restrictions: reviews?.dismissal_restrictions && namesOf(reviews.dismissal_restrictions),
        bypass_pull_request_allowances:
          reviews?.bypass_pull_request_allowances && namesOf(reviews.bypass_pull_request_allowances),
      },
      restrictions: existing.restrictions ? namesOf(existing.restrictions) : null,
      required_linear_history: existing.required_linear_history?.enabled,
      required_conversation_resolution: existing.required_conversation_resolution?.enabled,
      block_creations: existing.block_creations?.enabled,
      lock_branch: existing.lock_branch?.enabled,
      allow_force_pushes: false,
      allow_deletions: false,
    });
  }
}

const checksEach = ({ configuration }: Queue): boolean => configuration?.mergingStrategy !== 'HEADGREEN';
