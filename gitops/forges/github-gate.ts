import type { Octokit, RestEndpointMethodTypes } from '@octokit/rest';
import { unlessMissing } from './api-errors.js';
import type { Approval, CommitStatus, Protection } from './forge.js';
import { allPages } from './paging.js';
import type { Comment, GateApi } from './pull-request-api.js';

type Existing = RestEndpointMethodTypes['repos']['getBranchProtection']['response']['data'];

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

export class GitHubGate implements GateApi {
  constructor(
    private readonly octokit: Octokit,
    private readonly repository: { readonly owner: string; readonly repo: string },
  ) {}

  comments(id: string): Promise<Comment[]> {
    const query = { ...this.repository, issue_number: Number(id), per_page: 100 };
    return allPages(async (page) => {
      const { data, headers } = await this.octokit.issues.listComments({ ...query, page });
      const items = data.map(({ id, body = '', user }) => ({
        id,
        body,
        author: user?.type === 'Bot' ? undefined : (user?.login ?? 'ghost'),
      }));
      return { items, link: headers.link };
    });
  }

  async addComment(id: string, body: string): Promise<void> {
    await this.octokit.issues.createComment({ ...this.repository, issue_number: Number(id), body });
  }

  async editComment(_: string, comment: number, body: string): Promise<void> {
    await this.octokit.issues.updateComment({ ...this.repository, comment_id: comment, body });
  }

  async approvals(id: string): Promise<Approval[]> {
    const query = { ...this.repository, pull_number: Number(id), per_page: 100 };
    const reviews = await allPages(async (page) => {
      const { data, headers } = await this.octokit.pulls.listReviews({ ...query, page });
      return { items: data, link: headers.link };
    });
    return reviews
      .filter(({ state }) => state === 'APPROVED')
      .map(({ id, user, commit_id }) => ({ id, login: user?.login ?? 'ghost', commit: commit_id ?? undefined }));
  }

  async dismiss(id: string, approvals: readonly Approval[], message: string): Promise<void> {
    for (const { id: review_id } of approvals)
      await this.octokit.pulls.dismissReview({ ...this.repository, pull_number: Number(id), review_id, message });
  }

  async reportStatus(sha: string, { name, passed, description }: CommitStatus): Promise<void> {
    const state = passed ? 'success' : 'failure';
    await this.octokit.repos.createCommitStatus({ ...this.repository, sha, context: name, state, description });
  }

  /** The request replaces the whole protection, so it repeats what is there. */
  async protect(branch: string, { checks, review }: Protection): Promise<string[]> {
    const where = { ...this.repository, branch };
    const existing: Existing = (await unlessMissing(this.octokit.repos.getBranchProtection(where)))?.data ?? {};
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
    return data.default_branch === branch
      ? []
      : [`GitHub takes the gate's workflow from the default branch, so keep a copy of it on ${data.default_branch}.`];
  }
}
