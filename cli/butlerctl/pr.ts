import { Option, type CommandClass } from 'clipanion';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import type { Plan } from '../../gitops/plan/plan.js';
import { listed } from '../../gitops/proposals/effects.js';
import { findPullRequest, otherPullRequests } from '../../gitops/proposals/find.js';
import { mergePullRequest } from '../../gitops/proposals/merge.js';
import { UsageMistake } from '../../lib/errors.js';
import { refresh } from '../../gitops/proposals/refresh.js';
import { planOf, rememberShown } from '../../gitops/proposals/seen.js';
import type { Connection } from '../../gitops/workspace.js';
import { FleetCommand } from '../base/fleet-command.js';
import { ResourceCommands, type Spec } from '../base/resource-commands.js';
import { EXIT, type Context } from '../context.js';
import { ask, isTerminal } from '../input/ask.js';
import { pullRequestData } from '../print/outcome.js';
import { describePlan, printReview } from '../print/plan.js';
import type { Printer } from '../print/printer.js';
import { details } from '../print/table.js';

/** It must fit into every forge's merge message. */
const LONGEST_REASON = 1000;

const proposals = new ResourceCommands('pr', 'Proposals');
const ALREADY_MERGED = 'The base holds all of it already. Close it with `butlerctl pr close`.';

interface ProposalSpec<Flags> extends Spec<Flags> {
  readonly act: (connection: Connection, wanted: PullRequest, given: FleetCommand & Flags) => Promise<number | void>;
}

function onProposal<Flags>(verbs: string | string[], spec: ProposalSpec<Flags>): CommandClass<Context> {
  const flags = () => ({
    id: Option.String({ required: false, name: 'number or branch' }),
    ...(spec.flags?.() as Flags),
  });
  return proposals.command(FleetCommand, verbs, { ...spec, flags }, async (given) => {
    const connection = await given.workspace().connect();
    return spec.act(connection, await findPullRequest(connection, given.id), given);
  });
}

async function confirm(plan: Plan, unseen: readonly string[], printer: Printer, context: Context): Promise<boolean> {
  const isAttended = [context.stdin, context.stdout].every(isTerminal);
  if (!isAttended || printer.wantsData) return false;
  printer.text(describePlan(plan, printer.colours));
  printer.notice(`\nIt now does more than its plan said: ${listed(unseen)}.`);
  return /^y(es)?$/i.test(await ask('Merge it with this plan? [y/N] ', context));
}

export const commands = [
  proposals.listFrom(FleetCommand, {
    description: 'List the open proposals',
    examples: [['As data', '$0 pr list -o json']],
    flags: () => ({
      all: Option.Boolean('--all', false, { description: 'Also the pull requests of people and bots' }),
    }),
    async items(given) {
      const connection = await given.workspace().connect();
      return [...(await connection.forge.list()), ...(given.all ? await otherPullRequests(connection) : [])];
    },
    columns: { ID: ({ id }) => id, TITLE: ({ title }) => title, AUTHOR: ({ author }) => author },
    data: pullRequestData,
    whenEmpty: 'No open proposals.',
  }),
  onProposal(['show', 'view'], {
    description: "Show a proposal's plan",
    examples: [['By number', '$0 pr show 12']],
    async act(connection, pullRequest, { printer }) {
      const { plan, isBehind } = await planOf(connection, pullRequest);
      const { id, headCommit, title, author, branch, url, body } = pullRequest;
      await rememberShown(connection.base.git, id, headCommit);
      const Base = isBehind ? 'has moved since; `pr refresh` or `pr merge` plans it again' : undefined;
      printer.result({ ...pullRequestData(pullRequest), body, isBehind, ...plan }, (colours) =>
        [details({ Title: title, Author: author, Branch: branch, URL: url, Base }), describePlan(plan, colours)].join(
          '\n\n',
        ),
      );
    },
  }),
  onProposal('merge', {
    description: 'Refresh a proposal, run the merge gate on it, and merge it',
    details: 'If it would now do more than its plan said, this shows the new plan, and stops or asks.',
    examples: [
      ['By number', '$0 pr merge 12'],
      ['The only one that is open', '$0 pr merge'],
      ['As a platform admin, with nobody to approve it', '$0 pr merge 12 --emergency --reason "shop is down"'],
    ],
    flags: () => ({
      autoMerge: Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' }),
      emergency: Option.Boolean('--emergency', false, {
        description: 'As a platform admin, merge it without a second person. The gate still holds',
      }),
      why: Option.String('--reason', { description: 'Why it is an emergency. The merge commit keeps it' }),
    }),
    async act(connection, wanted, { autoMerge, emergency, why, context, printer }) {
      if (emergency !== !!why?.trim()) throw new UsageMistake('--emergency and --reason TEXT go together');
      if (why && why.length > LONGEST_REASON)
        throw new UsageMistake(`--reason has more than ${LONGEST_REASON} characters`);
      if (emergency && autoMerge) throw new UsageMistake('--emergency merges now, so it does not go with --auto-merge');
      const { status, reason, unseen, pullRequest, review } = await mergePullRequest(connection, wanted, {
        autoMerge,
        emergency: why?.trim(),
        confirm: ({ plan }, unseen) => confirm(plan, unseen, printer, context),
      });
      const { baseBranch, remote } = connection.repository;
      const text = {
        merged: `Merged ${nameOf(pullRequest)} into ${baseBranch}.${remote ? ' `git pull` brings it into your checkout.' : ''}`,
        'auto-merge': `The forge will merge ${nameOf(pullRequest)} once its checks and reviews allow.`,
        waiting: `Not merged yet: ${baseBranch} had moved, so ${nameOf(pullRequest)} was refreshed, and its new commit needs its checks or an approval again (${reason}). Merge again once it has them, or now with --auto-merge.`,
        'needs-another-look': `Not merged: it now does more than its plan said (${listed(unseen ?? [])}). To accept this plan, run \`butlerctl pr refresh ${pullRequest.id}\`, then merge again.`,
        'nothing-to-change': ALREADY_MERGED,
        refused: undefined,
      }[status];
      const code = await printReview(printer, review, {
        data: { status, reason, unseen, pullRequest: pullRequestData(pullRequest) },
        text,
      });
      return status === 'needs-another-look' || status === 'waiting' ? EXIT.failed : code;
    },
  }),
  onProposal('refresh', {
    description: 'Redo a proposal on the current base, or render any other pull request',
    examples: [['By number', '$0 pr refresh 12']],
    async act(connection, wanted, { printer }) {
      const { status, unseen, pullRequest, review } = await refresh(connection, wanted);
      const text = {
        refreshed: `Refreshed ${nameOf(pullRequest)}.${unseen?.length ? ' It now does more than its plan said, so it needs another review.' : ''}`,
        unchanged: 'It is up to date.',
        'nothing-to-change': ALREADY_MERGED,
        'needs-another-look': undefined,
        refused: undefined,
      }[status];
      return printReview(printer, review, {
        data: { status, unseen, pullRequest: pullRequestData(pullRequest) },
        text,
      });
    },
  }),
  onProposal('close', {
    description: 'Close a proposal unmerged',
    examples: [['By number', '$0 pr close 12']],
    async act({ forge, base }, pullRequest, { printer }) {
      await forge.close(pullRequest);
      await rememberShown(base.git, pullRequest.id);
      printer.result(
        { status: 'closed', pullRequest: pullRequestData(pullRequest) },
        () => `Closed ${nameOf(pullRequest)}.`,
      );
    },
  }),
];
