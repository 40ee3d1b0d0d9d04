/** An open proposal, in the same words on every forge. */
export interface PullRequest {
  /** What `pr show|merge|close` take: the number, or the branch where the forge has no numbers. */
  readonly id: string;
  readonly title: string;
  readonly body: string;
  readonly branch: string;
  readonly headCommit: string;
  readonly author: string;
  readonly url?: string;
  readonly fromFork?: boolean;
}

export interface MergedPullRequest extends PullRequest {
  /** The commit that the base moved to. */
  readonly mergeCommit: string;
  readonly mergedBy?: string;
}

/** A pushed branch, and the words to propose it with. */
export type Draft = Pick<PullRequest, 'branch' | 'headCommit' | 'title' | 'body'>;

/** Review work only: branches are fetched and pushed with Git. Failures are ButlerErrors. */
export interface Forge {
  /** The longest body that a pull request may have, in characters. */
  readonly bodyLimit: number;
  /** The caller's login, where the forge has accounts. */
  login(): Promise<string | undefined>;
  /** The fleet's open proposals, oldest first. Branches of forks are not among them. */
  list(): Promise<PullRequest[]>;
  /** Converges on one open pull request for the branch, with this title and body. */
  ensure(draft: Draft): Promise<PullRequest>;
  /**
   * Merges it, unless the branch has moved past `headCommit`, and removes the branch if it is one of the fleet's.
   * A forge that can do so also refuses if the base has moved past `judgedBase`. `record` is the merge commit's body.
   */
  merge(pullRequest: PullRequest, judgedBase?: string, record?: string): Promise<void>;
  /** Closes it unmerged, and removes the branch if it is one of the fleet's. */
  close(pullRequest: PullRequest): Promise<void>;
  /** Missing where the forge has no server. */
  readonly services?: ForgeServices;
}

/** The gate's verdict on a commit. */
export interface CommitStatus {
  readonly name: string;
  readonly passed: boolean;
  /** It has not passed yet, and has not failed either. */
  readonly isPending?: boolean;
  readonly description: string;
}

/** The description of the gate's status while an approval is all that it lacks. */
export const AWAITS_APPROVAL = 'Waiting for an approval that counts';

export interface Protection {
  /** The statuses that must pass on a branch that is up to date. The gate's comes first. */
  readonly checks: readonly string[];
  /** Whose approval is needed: anybody's but the author's, or that of an owner of what is changed. */
  readonly review: 'none' | 'anybody' | 'owner';
  /** The logins of all owners, for a forge that cannot require them path by path. */
  readonly owners: readonly string[];
  /** Checks that nothing reports any more, and that would hold up every merge. */
  readonly retired?: readonly string[];
}

/** A setting of the forge that is not what the gate needs. */
export interface Drift {
  readonly message: string;
  /** Where `repo protect` does not mend it. */
  readonly help?: string;
  /** It may be as its administrator wants it. */
  readonly isUncertain?: boolean;
}

/** Gitea's name for the status that it gives the gate's job. */
export const giteaGateCheck = (fleet: string): string =>
  `Butler ${fleet} gate / butler/${fleet}/verdict (pull_request_target)`;

/** What the base branch demands. A rule is `undefined` where the caller may not read it. */
export interface BaseRules {
  /** Whether anything could keep a pull request waiting. */
  readonly isProtected: boolean;
  readonly requiresGate: boolean | undefined;
  readonly requiresUpToDate: boolean | undefined;
  readonly refusesForcePush: boolean | undefined;
}

export interface Comment {
  readonly id: number;
  /** `undefined` for an app or a workflow, whose tokens have no login. */
  readonly author: string | undefined;
  readonly body: string;
}

/** An approval that counts. */
export interface Approval {
  readonly id: number;
  readonly login: string;
  /** The head that it was given to, where the forge says. */
  readonly commit?: string;
}

/** What the forge itself demands of a pull request's approvals. */
export interface ApprovalRules {
  readonly required: number;
  /** Lists of logins, of each of which that many must approve. Only a forge on which no review runs the gate tells. */
  readonly among?: readonly (readonly string[])[];
}

/** Where a forge reports pushes, and what it signs them with. */
export interface Webhook {
  readonly url: string;
  readonly secret: string;
}

/** What only a server can do. These work on people's branches and forks too. */
export interface ForgeServices {
  pullRequest(id: string): Promise<PullRequest>;
  /** Undefined while it is not merged into the base. */
  merged(id: string): Promise<MergedPullRequest | undefined>;
  /** The pull request that brought this commit to the base. */
  mergedWith(commit: string): Promise<MergedPullRequest | undefined>;
  /** Every open pull request into the base. */
  listAll(): Promise<PullRequest[]>;
  /** Converges on one comment of the caller's that starts with `marker`. */
  keepComment(id: string, marker: string, text: string, options?: { onlyIfPresent?: boolean }): Promise<void>;
  /** The text of that comment, after its marker. */
  keptComment(id: string, marker: string): Promise<string | undefined>;
  comments(id: string): Promise<Comment[]>;
  approvals(id: string): Promise<Approval[]>;
  /** Approves its `headCommit`, as the caller. False if the caller had already. */
  approve(pullRequest: PullRequest, words: string): Promise<boolean>;
  /**
   * The base demands no approval while `merge` runs, and its checks as always. It takes an administrator's token, and
   * first turns off the auto-merge of every other pull request.
   */
  withoutReviews(pullRequest: PullRequest, merge: () => Promise<void>): Promise<void>;
  approvalRules(id: string): Promise<ApprovalRules>;
  /** Lets a gate go on that stopped only for want of an approval, which the caller has now seen. */
  resumeGate(pullRequest: PullRequest): Promise<void>;
  /** For a job that has just judged it as the gate's own job would, and found no fault. */
  passGate(pullRequest: PullRequest): Promise<void>;
  /** Runs a failed gate again, on a forge where an edit of the pull request's text does not. */
  retryGate(pullRequest: PullRequest): Promise<void>;
  /** False if the caller may not. A forge that cannot single these out dismisses all. */
  dismiss(id: string, approvals: readonly Approval[], reason: string): Promise<boolean>;
  reportStatus(commit: string, status: CommitStatus): Promise<void>;
  /** Whoever pushed last and could still be the only approver, on a forge whose own rules cannot prevent that. */
  uncheckedPusher(id: string, counts?: (login: string) => boolean): Promise<string | undefined>;
  rules(): Promise<BaseRules>;
  /** Whether pull requests reach the base through a merge queue. */
  hasQueue(): Promise<boolean>;
  /** Those of the checks that no recent pull request has passed. */
  neverPassed(checks: readonly string[]): Promise<string[]>;
  /** It takes an administrator's token. */
  drift(protection: Protection): Promise<Drift[]>;
  /** Has the forge merge it once the base's rules are met. Refuses unless those rules hold it to what was reviewed. */
  autoMerge(pullRequest: PullRequest, record?: string): Promise<void>;
  /** Gives whether it was on. */
  cancelAutoMerge(id: string): Promise<boolean>;
  /** Adds to the base's protection and never loosens it. Gives what the user must still know or do. */
  protect(protection: Protection): Promise<string[]>;
  /** False if the repository has one for that URL already. It takes an administrator's token. */
  ensureWebhook(webhook: Webhook): Promise<boolean>;
}

/** What a forge with a server is opened with. */
export interface HostedForgeOptions {
  /** The repository's clone URL: HTTP(S), `ssh://` or `user@host:path`. */
  readonly remoteUrl: string;
  /** The API's root, where it does not follow from the clone URL. */
  readonly apiUrl?: string;
  readonly baseBranch: string;
  /** Every proposal of this fleet is on a branch that starts with this. */
  readonly branchPrefix: string;
  readonly env: NodeJS.ProcessEnv;
  /** Tells the user about a wait. */
  readonly notify: (message: string) => void;
  readonly sleep: (milliseconds: number) => Promise<void>;
}

export type Whereabouts = Pick<HostedForgeOptions, 'remoteUrl' | 'apiUrl' | 'env'>;

export const nameOf = ({ id, url }: PullRequest): string => (url ? `pull request #${id}` : `proposal ${id}`);

/** Whether a command made it. Any other branch is somebody's own, and is neither rewritten nor removed. */
export const isProposal = ({ branch, fromFork }: PullRequest, branchPrefix: string): boolean =>
  !fromFork && branch.startsWith(branchPrefix);
