// Tells the forge what the gate found.
import { isEmpty } from '../plan/describe.js';
import { hasErrors, InvalidFleet } from '../diagnostic.js';
import { ButlerError, messageOf } from '../../lib/errors.js';
import { AWAITS_APPROVAL, type Forge, type ForgeServices, type PullRequest } from '../forges/forge.js';
import type { Review } from '../gate/review.js';
import type { Git } from '../git/git.js';
import { describeTotals } from '../plan/describe.js';
import { faultList, planMarkdown } from '../plan/markdown.js';
import { gateStatus } from './ci.js';
import { shownIn, shownLine, type Shown } from './reviewed.js';

export interface GateReview extends Review {
  /** An approval is all that it lacks. */
  readonly awaitsApproval?: boolean;
}

/** A review, or what kept the gate from making one. */
export type Verdict = Pick<GateReview, 'plan' | 'diagnostics' | 'awaitsApproval'> | Error;

const ROOM_FOR_HEADING = 500;

const passes = (verdict: Verdict): boolean => !(verdict instanceof Error) && !hasErrors(verdict.diagnostics);

function faultsText(error: Error): string {
  const faults =
    error instanceof InvalidFleet
      ? error.diagnostics
          .filter(({ severity }) => severity === 'error')
          .map(({ file, line, message, help }) => `${file}:${line}: ${message} (${help})`)
      : [messageOf(error) + (error instanceof ButlerError && error.help ? ` (${error.help})` : '')];
  return `There is no plan until this is put right:\n\n${faultList(faults)}`;
}

export interface Judged {
  readonly fleet: string;
  readonly commit: string;
  readonly verdict: Verdict;
}

const markerOf = (fleet: string): string => `<!-- ${gateStatus(fleet)} -->`;

export const lastShown = async (services: ForgeServices, id: string, fleet: string): Promise<Shown | undefined> =>
  shownIn(await services.keptComment(id, markerOf(fleet)));

export async function commentOn(
  { services, bodyLimit }: Forge,
  id: string,
  { fleet, commit, verdict }: Judged,
  shown?: Shown,
): Promise<void> {
  const record = shown ? `${shownLine(shown)}\n` : '';
  const refusal = 'awaitsApproval' in verdict ? 'waits for an approval of' : 'refuses';
  const heading = `${record}**The gate of fleet \`${fleet}\` ${passes(verdict) ? 'passes' : refusal} ${commit.slice(0, 12)}.**`;
  const isFault = verdict instanceof Error;
  const text = isFault
    ? faultsText(verdict)
    : planMarkdown(verdict.plan, bodyLimit - record.length - ROOM_FOR_HEADING, verdict.diagnostics);
  // Every fleet's gate runs on every pull request, and most are none of its business.
  const onlyIfPresent = !isFault && isEmpty(verdict.plan) && verdict.diagnostics.length === 0;
  await services?.keepComment(id, markerOf(fleet), `${heading}\n\n${text}`, { onlyIfPresent });
}

export async function reportStatus({ services }: Forge, { fleet, commit, verdict }: Judged): Promise<void> {
  const [name, passed] = [gateStatus(fleet), passes(verdict)];
  if (!(verdict instanceof Error) && verdict.awaitsApproval)
    return services?.reportStatus(commit, { name, passed: false, isPending: passed, description: AWAITS_APPROVAL });
  const description =
    verdict instanceof Error || !passed
      ? 'Refused'
      : `This change is ${verdict.plan.rating}. Machines: ${describeTotals(verdict.plan)}`;
  await services?.reportStatus(commit, { name, passed, description });
}

/** By its head, or else by the branch that is checked out. CI often checks out a merge of the head into the base. */
export async function pullRequestAt(services: ForgeServices, git: Git, commit: string): Promise<PullRequest> {
  const [open, merged, branch] = await Promise.all([
    services.listAll(),
    git.commitOf(`${commit}^2`),
    git.ask(['symbolic-ref', '--short', 'HEAD']),
  ]);
  const found =
    open.find(({ headCommit }) => headCommit === commit) ??
    open.find((each) => each.branch === branch) ??
    open.find(({ headCommit }) => headCommit === merged);
  if (found) return found;
  throw new ButlerError(
    `no open pull request has the commit ${commit.slice(0, 12)}, so there is nothing to comment on`,
    'push it and open one, or name it with --pr',
  );
}
