import type { Octokit, RestEndpointMethodTypes } from '@octokit/rest';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { unless } from './api-errors.js';
import type { Approval, ApprovalRules, BaseRules, Comment, CommitStatus, Protection, PullRequest } from './forge.js';
import { everyPage } from './paging.js';
import type { GateApi, ReviewDemand } from './pull-request-api.js';

type Existing = RestEndpointMethodTypes['repos']['getBranchProtection']['response']['data'];

type BranchRules = RestEndpointMethodTypes['repos']['getBranchRules']['response']['data'];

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

/** REST shows classic protection only to administrators, and a job's token is none. */
const REVIEW_RULES = `query($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) { reviewDecision baseRef { refUpdateRule { requiredApprovingReviewCount } } }
  }
}`;

interface ReviewRules {
  readonly repository?: {
    readonly pullRequest?: {
      /** Null where no review is required. */
      readonly reviewDecision: string | null;
      readonly baseRef?: { readonly refUpdateRule?: { readonly requiredApprovingReviewCount: number | null } };
    };
  };
}

export class GitHubGate implements GateApi {
  constructor(
    private readonly octokit: Octokit,
    private readonly repository: { readonly owner: string; readonly repo: string },
  ) {}

  async comments(id: string): Promise<Comment[]> {
    const issue = { ...this.repository, issue_number: Number(id) };
    const comments = await everyPage((page) => this.octokit.issues.listComments({ ...issue, ...page }));
    return comments.map(({ id, body = '', user }) => ({
      id,
      body,
      author: user?.type === 'Bot' ? undefined : (user?.login ?? 'ghost'),
    }));
  }

  async addComment(id: string, body: string): Promise<void> {
    await this.octokit.issues.createComment({ ...this.repository, issue_number: Number(id), body });
  }

  async editComment(_: string, comment: number, body: string): Promise<void> {
    await this.octokit.issues.updateComment({ ...this.repository, comment_id: comment, body });
  }

  async approvals(id: string): Promise<Approval[]> {
    const pull = { ...this.repository, pull_number: Number(id) };
    return (await everyPage((page) => this.octokit.pulls.listReviews({ ...pull, ...page })))
      .filter(({ state }) => state === 'APPROVED')
      .map(({ id, user, commit_id }) => ({ id, login: user?.login ?? 'ghost', commit: commit_id ?? undefined }));
  }

  async approve({ id, headCommit }: PullRequest, body: string): Promise<void> {
    await this.octokit.pulls.createReview({
      ...this.repository,
      pull_number: Number(id),
      commit_id: headCommit,
      event: 'APPROVE',
      body,
    });
  }

  /** Of classic protection, which `protect` writes. A ruleset has its own list of who may bypass it. */
  async reviewDemand(branch: string): Promise<ReviewDemand | undefined> {
    const where = { ...this.repository, branch };
    const { required_pull_request_reviews: reviews } =
      (await unless([404], this.octokit.repos.getBranchProtection(where)))?.data ?? {};
    const { required_approving_review_count, require_code_owner_reviews, require_last_push_approval } = reviews ?? {};
    // Another emergency may have lifted them, and this one must not be the last to write that.
    if (!required_approving_review_count && !require_code_owner_reviews && !require_last_push_approval)
      return undefined;
    const demand = (terms: object): Promise<unknown> =>
      this.octokit.repos.updatePullRequestReviewProtection({ ...where, ...terms });
    return {
      lift: () =>
        demand({
          required_approving_review_count: 0,
          require_code_owner_reviews: false,
          require_last_push_approval: false,
        }),
      restore: () =>
        demand({ required_approving_review_count, require_code_owner_reviews, require_last_push_approval }),
    };
  }

  async dismiss(id: string, approvals: readonly Approval[], message: string): Promise<void> {
    for (const { id: review_id } of approvals)
      await this.octokit.pulls.dismissReview({ ...this.repository, pull_number: Number(id), review_id, message });
  }

  async reportStatus(sha: string, { name, passed, isPending, description }: CommitStatus): Promise<void> {
    const state = passed ? 'success' : isPending ? 'pending' : 'failure';
    await this.octokit.repos.createCommitStatus({ ...this.repository, sha, context: name, state, description });
  }

  /** The newest comes first. */
  async statusOf(ref: string, name: string): Promise<string | undefined> {
    const all = await everyPage((page) =>
      this.octokit.repos.listCommitStatusesForRef({ ...this.repository, ref, ...page }),
    );
    return all.find(({ context }) => context === name)?.description ?? undefined;
  }

  async approvalRules(id: string, branch: string): Promise<ApprovalRules> {
    const query = this.octokit
      .graphql<ReviewRules>(REVIEW_RULES, { ...this.repository, number: Number(id) })
      .catch((error: unknown) => {
        // A token may be refused the count, and still be told the decision.
        const { data } = error as { data?: ReviewRules };
        if (data?.repository?.pullRequest) return data;
        if (error instanceof ButlerError) throw error;
        throw new ButlerError(`GitHub does not say which reviews it requires: ${messageOf(error)}`, 'try again');
      });
    const [{ repository }, rules] = await Promise.all([query, this.rulesOn(branch)]);
    const { reviewDecision, baseRef } = repository?.pullRequest ?? {};
    const ofRulesets = rules.flatMap((rule) => (rule.type === 'pull_request' && rule.parameters) || []);
    return {
      required: Math.max(
        reviewDecision ? 1 : 0,
        baseRef?.refUpdateRule?.requiredApprovingReviewCount ?? 0,
        ...ofRulesets.map((each) =>
          Math.max(each.required_approving_review_count, Number(each.require_code_owner_review)),
        ),
      ),
    };
  }

  /** Anybody may read rulesets. Of classic protection, a member sees only the checks. */
  async rules(branch: string, gate: string): Promise<BaseRules> {
    const where = { ...this.repository, branch };
    const [shown, classic, ofRulesets] = await Promise.all([
      this.octokit.repos.getBranch(where).then(({ data }) => data.protection),
      unless([403, 404], this.octokit.repos.getBranchProtection(where)).then((reply) => reply?.data),
      this.rulesets(branch, gate),
    ]);
    const checks = shown.required_status_checks;
    const byClassic = (holds: boolean | undefined): boolean | undefined =>
      classic ? !!holds : shown.enabled ? undefined : false;
    return {
      isProtected: ofRulesets.isProtected || !!shown.enabled,
      requiresGate:
        ofRulesets.requiresGate || (checks?.enforcement_level !== 'off' && !!checks?.contexts.includes(gate)),
      requiresUpToDate:
        ofRulesets.requiresUpToDate || byClassic(classic?.required_status_checks?.strict && !!checks?.contexts.length),
      refusesForcePush: ofRulesets.refusesForcePush || byClassic(!classic?.allow_force_pushes?.enabled),
    };
  }

  /** Some plans and older servers have none. */
  private async rulesOn(branch: string): Promise<BranchRules> {
    const listing = everyPage((page) => this.octokit.repos.getBranchRules({ ...this.repository, branch, ...page }));
    return (await unless([403, 404], listing)) ?? [];
  }

  private async rulesets(branch: string, gate: string): Promise<BaseRules> {
    const rules = await this.rulesOn(branch);
    const checks = rules.flatMap((rule) => (rule.type === 'required_status_checks' && rule.parameters) || []);
    return {
      isProtected: rules.length > 0,
      requiresGate: checks.some((each) => each.required_status_checks.some(({ context }) => context === gate)),
      requiresUpToDate: checks.some(
        (each) => each.strict_required_status_checks_policy && each.required_status_checks.length > 0,
      ),
      refusesForcePush: rules.some(({ type }) => type === 'non_fast_forward'),
    };
  }

  /** Repeats what auto-merge relies on in a ruleset, where members can read it. False if GitHub declines. */
  private async publishRules(branch: string, gate: string): Promise<boolean> {
    if (Object.values(await this.rulesets(branch, gate)).every(Boolean)) return true;
    const parameters = { strict_required_status_checks_policy: true, required_status_checks: [{ context: gate }] };
    const request = this.octokit.repos.createRepoRuleset({
      ...this.repository,
      name: `${gate} on ${branch}`,
      target: 'branch',
      enforcement: 'active',
      conditions: { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } },
      rules: [{ type: 'required_status_checks', parameters }, { type: 'non_fast_forward' }],
    });
    return !!(await unless([403, 404, 422], request));
  }

  /** The request replaces the whole protection, so it repeats what is there. */
  async protect(branch: string, { checks, review }: Protection): Promise<string[]> {
    const where = { ...this.repository, branch };
    const existing: Existing = (await unless([404], this.octokit.repos.getBranchProtection(where)))?.data ?? {};
    const reviews = existing.required_pull_request_reviews;
    const needsReview = review !== 'none';
    await this.octokit.repos.updateBranchProtection({
      ...where,
      required_status_checks: {
        strict: true,
        contexts: [...new Set([...(existing.required_status_checks?.contexts ?? []), ...checks])],
      },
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
    const { data } = await this.octokit.repos.update({ ...this.repository, allow_auto_merge: true });
    const notes: string[] = [];
    if (!(await this.publishRules(branch, checks[0] ?? '')))
      notes.push(
        `GitHub declined the ruleset "${checks[0]} on ${branch}", so only administrators can use --auto-merge.`,
      );
    if (data.default_branch !== branch)
      notes.push(
        `GitHub takes the gate's workflow from the default branch, so keep a copy of it on ${data.default_branch}.`,
      );
    return notes;
  }
}
