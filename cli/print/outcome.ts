import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import { isUnder, RENDERED_FOLDER } from '../../gitops/layout.js';
import type { NextStep } from '../../gitops/operations/operation.js';
import type { Published } from '../../gitops/proposals/publish.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { groupBy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { printReview, reviewData } from './plan.js';
import type { Printer } from './printer.js';

type PullRequestData = Pick<PullRequest, 'id' | 'title' | 'branch' | 'headCommit' | 'author' | 'url'>;

export const pullRequestData = ({ id, title, branch, headCommit, author, url }: PullRequest): PullRequestData => ({
  id,
  title,
  branch,
  headCommit,
  author,
  url,
});

export function describePublished({ status, pullRequest, replaced }: Published): string {
  const verb = { created: 'Opened', updated: 'Updated', unchanged: 'Already open as' }[status];
  return [
    `${verb} ${nameOf(pullRequest)}: ${pullRequest.title}`,
    ...(replaced ? [`It replaces your earlier proposal: ${replaced}`] : []),
    pullRequest.url ?? `Merge it with: butlerctl pr merge ${pullRequest.id}`,
  ].join('\n');
}

function describe(outcome: Outcome): string | undefined {
  switch (outcome.status) {
    case 'refused':
      return undefined;
    case 'nothing-to-change':
      return 'Nothing to change.';
    case 'planned':
      return 'Dry run: nothing was changed.';
    case 'written': {
      const intent = [...outcome.change.files.keys()].filter((path) => !isUnder(path, RENDERED_FOLDER));
      return `Changed ${intent.join(', ')} and ${RENDERED_FOLDER}/ in the working tree.`;
    }
    default:
      return outcome.autoMerge?.status === 'on'
        ? `${describePublished(outcome)}\nThe forge will merge it once its checks and reviews allow.`
        : describePublished(outcome);
  }
}

function describeNextSteps(steps: readonly NextStep[]): string {
  const lines = [...groupBy(steps, ({ reason }) => reason)].flatMap(([reason, same]) => [
    `  ${oneLine(reason)}`,
    ...same.map(({ command }) => `    ${oneLine(command)}`),
  ]);
  return ['', 'Once this is merged:', ...lines, ''].join('\n');
}

function fateOf(outcome: Outcome): object {
  const { status, change } = outcome;
  const { pullRequest, replaced, lost, autoMerge } = 'pullRequest' in outcome ? outcome : {};
  const published = { pullRequest: pullRequest && pullRequestData(pullRequest), replaced, lost, autoMerge };
  return { status, title: change.title, notes: change.notes, nextSteps: change.nextSteps, ...published };
}

/** As JSON output has a change. */
export const outcomeData = (outcome: Outcome): object => ({ ...fateOf(outcome), ...reviewData(outcome.change) });

export async function printOutcome(printer: Printer, outcome: Outcome, more: object = {}): Promise<number> {
  const { change } = outcome;
  const autoMerge = 'autoMerge' in outcome ? outcome.autoMerge : undefined;
  if (change.notes?.length && !printer.wantsData) printer.text(`${change.notes.map(oneLine).join('\n')}\n\n`);
  const code = await printReview(printer, change, { data: { ...fateOf(outcome), ...more }, text: describe(outcome) });
  if (change.nextSteps?.length && outcome.status !== 'refused' && !printer.wantsData)
    printer.text(describeNextSteps(change.nextSteps));
  if (autoMerge?.status === 'refused') throw new ButlerError(autoMerge.reason, autoMerge.help);
  return code;
}
