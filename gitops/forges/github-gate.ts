import type { Octokit } from '@octokit/rest';
import { ButlerError, messageOf } from '../../lib/errors.js';
import type { Approval, ApprovalRules, Comment, CommitStatus, PullRequest } from './forge.js';
import { everyPage } from './paging.js';
import type { GateApi } from './pull-request-api.js';
import type { GitHubRulesets } from './github-rulesets.js';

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
    private readonly rulesets: GitHubRulesets,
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
    const [{ repository }, rules] = await Promise.all([query, this.rulesets.rulesOn(branch)]);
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
}
