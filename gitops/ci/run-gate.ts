// `butlerctl check`, with what CI adds to it: a head that is not checked out, the author, the comment and the status.
import { posix } from 'node:path';
import { DEFAULT_SETTINGS } from '../../crds/fleet-settings.js';
import { fileDiagnostic, hasErrors, requireValid, type Diagnostic } from '../diagnostic.js';
import type { Forge, ForgeServices, PullRequest } from '../forges/forge.js';
import { openForge } from '../forges/index.js';
import { soundSettings } from '../gate/applied.js';
import { checkMerge } from '../gate/check.js';
import type { Review } from '../gate/review.js';
import { checkWorkingTree, treeAt } from '../gate/working-tree.js';
import type { CommitTree } from '../git/commit-tree.js';
import { Repository } from '../git/repository.js';
import { INTENT_FOLDER, RENDERED_FOLDER, SETTINGS_FILE } from '../layout.js';
import { approvalsOf } from '../proposals/approvals.js';
import type { Workspace } from '../workspace.js';
import { commentOn, lastShown, pullRequestAt, reportStatus, type GateReview, type Verdict } from './report.js';
import { supersede, unreviewedFaults, type Shown } from './reviewed.js';
import { runTool, toolFor } from './switch-tool.js';
import { hasEmergency } from '../proposals/emergency.js';
import { approveIfSafe } from './approve.js';
import { queueFaults } from './queue.js';

export interface GateRequest {
  readonly base: string;
  /** A commit to judge, instead of the working tree. */
  readonly head?: string;
  readonly author?: string;
  /** The pull request's number. Its author is judged, unless `author` names another. */
  readonly pr?: string;
  readonly comment?: boolean;
  readonly status?: boolean;
  /** Approves it if it needs no person, instead of looking for approvals. */
  readonly approve?: boolean;
  /** A merge queue's commit for it, which gets the status. */
  readonly queued?: string;
  /** If it passes, so does the gate's job that failed for want of an approval. */
  readonly resume?: boolean;
}

export interface GateFrontEnd {
  /** Shows the review, and gives the exit code. */
  print(review: GateReview): Promise<number>;
  /** The command line that asks the same of another version of the tool. */
  readonly args: readonly string[];
}

const uncheckedPush = (pusher: string): Diagnostic =>
  fileDiagnostic(
    SETTINGS_FILE,
    `${pusher} pushed last to somebody else's pull request, and this forge would count their own approval`,
    'have another owner approve it',
  );

/** Only the base says where the forge is, since that is where the token goes. */
async function forgeOf(workspace: Workspace, base: CommitTree): Promise<{ fleet: string; forge: Forge }> {
  const { env, notify } = workspace.environment;
  const { settings, diagnostics } = await soundSettings(base);
  requireValid(diagnostics);
  const repository = (await Repository.around(workspace.root, settings, env)) ?? (await workspace.repository());
  const forge = await openForge(repository, settings, notify);
  if (!forge.services)
    notify(`The forge \`${settings.forge}\` has no pull requests to report to or ask for an author.`);
  return { fleet: settings.name, forge };
}

/** Nobody can have reviewed what is not even committed. */
async function hasUncommittedEdits({ git, prefix }: Repository): Promise<boolean> {
  const paths = [SETTINGS_FILE, INTENT_FOLDER, RENDERED_FOLDER].map((path) => posix.join(prefix, path));
  return (await git.text(['--no-optional-locks', 'status', '--porcelain', '--', ...paths])) !== '';
}

export async function runGate(workspace: Workspace, request: GateRequest, frontEnd: GateFrontEnd): Promise<number> {
  const { root, environment } = workspace;
  // Not by the working tree's settings: a fault in them is a verdict to report.
  const repository =
    (await Repository.around(root, DEFAULT_SETTINGS, environment.env)) ?? (await workspace.repository());
  const [base, head] = [await treeAt(repository, request.base), await treeAt(repository, request.head ?? 'HEAD')];
  const { commit } = head;
  const queued = request.queued ? await treeAt(repository, request.queued) : undefined;
  const hosted = request.comment || request.status || request.pr ? await forgeOf(workspace, base) : undefined;
  const services = hosted?.forge.services;
  const pullRequest = request.pr ? await services?.pullRequest(request.pr) : undefined;
  const login = request.author ?? pullRequest?.author;
  const proposed = { commit, branch: pullRequest?.branch };

  /** The pull request to comment on, and the plan that the comment is to have on record. */
  let thread: { pullRequest: PullRequest; shown?: Shown } | undefined;
  async function findThread(services: ForgeServices, fleet: string): Promise<NonNullable<typeof thread>> {
    const found = pullRequest ?? (await pullRequestAt(services, repository.git, commit));
    return (thread = { pullRequest: found, shown: await lastShown(services, found.id, fleet) });
  }

  async function report(verdict: Verdict): Promise<void> {
    if (!hosted || !services) return;
    const judged = { fleet: hosted.fleet, commit, verdict };
    if (request.status) await reportStatus(hosted.forge, { ...judged, commit: queued?.commit ?? commit });
    if (!request.comment) return;
    const { pullRequest, shown } = thread ?? (await findThread(services, hosted.fleet));
    await commentOn(hosted.forge, pullRequest.id, judged, shown);
  }

  /** What stands in the way besides the rules: effects that nobody has seen, and consent to another plan. */
  async function reviewFaults({ plan, diagnostics }: Review): Promise<Diagnostic[]> {
    const isReviewable = !hasErrors(diagnostics) && (request.head || !(await hasUncommittedEdits(repository)));
    const faults = isReviewable ? await unreviewedFaults(base, proposed, plan) : [];
    if (queued) faults.push(...(await queueFaults(base, head, queued)));
    if (!hosted || !services) return faults;
    if (request.comment) {
      const { pullRequest, shown: earlier } = await findThread(services, hosted.fleet);
      const subject = { repository, pullRequest, base, head: proposed, plan };
      const superseded = await supersede({ ...subject, services, earlier, notify: environment.notify });
      thread = { pullRequest, shown: superseded.shown };
      faults.push(...superseded.faults);
    }
    return faults;
  }

  /** The forge would merge at any approval that it counts, so the gate must not pass before one that counts here. */
  async function withApprovals(review: Review): Promise<GateReview> {
    if (!services || !pullRequest || request.approve || hasErrors(review.diagnostics)) return review;
    const { counts, lack, isLeftToForge } = await approvalsOf(services, pullRequest, review);
    const pusher = request.head ? await services.uncheckedPusher(pullRequest.id, counts) : undefined;
    if (pusher) return { ...review, diagnostics: [...review.diagnostics, uncheckedPush(pusher)] };
    if (!lack || isLeftToForge) return review;
    // An emergency merge sets a status itself. It cannot pass a job.
    if (!request.status && (await hasEmergency(services, pullRequest, review.before.fleet))) return review;
    // A status can be pending. Without one, only the job's failure holds the merge up.
    const severity = request.status && !queued && !lack.hasUncounted ? 'warning' : 'error';
    const help = request.status ? lack.help : `${lack.help}; then run this job again, as \`butlerctl pr merge\` does`;
    const diagnostics = [...review.diagnostics, fileDiagnostic(SETTINGS_FILE, lack.message, help, severity)];
    return { ...review, diagnostics, awaitsApproval: true };
  }

  let review: GateReview;
  try {
    const other = request.head && (await toolFor(head, base, login));
    if (other) return await runTool(other, frontEnd.args, environment);
    const author = login === undefined ? undefined : { login };
    const checked = request.head
      ? await checkMerge({ snapshot: head, ...proposed }, base, author)
      : await checkWorkingTree(workspace, request.base, author);
    review = await withApprovals({
      ...checked,
      diagnostics: [...checked.diagnostics, ...(await reviewFaults(checked))],
    });
  } catch (error) {
    await report(error as Error).catch((failure: Error) => environment.notify(`Not reported: ${failure.message}`));
    throw error;
  }
  const code = await frontEnd.print(review);
  await report(review);
  if (request.resume && pullRequest?.headCommit === commit && !hasErrors(review.diagnostics))
    await services?.passGate(pullRequest);
  if (request.approve && hosted && pullRequest)
    environment.notify(await approveIfSafe(hosted.forge, pullRequest, commit, review));
  return code;
}
