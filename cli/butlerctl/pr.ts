import { Command, Option } from 'clipanion';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import type { Plan } from '../../gitops/plan/plan.js';
import { listed } from '../../gitops/proposals/effects.js';
import { findPullRequest, mergePullRequest } from '../../gitops/proposals/merge.js';
import { refresh } from '../../gitops/proposals/refresh.js';
import { planOf, rememberShown } from '../../gitops/proposals/seen.js';
import type { Connection } from '../../gitops/workspace.js';
import { FleetCommand } from '../base/fleet-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { EXIT } from '../context.js';
import { ask, isTerminal } from '../input/ask.js';
import { pullRequestData } from '../print/outcome.js';
import { describePlan, printReview } from '../print/plan.js';
import { details } from '../print/table.js';

const category = 'Proposals';
const ALREADY_MERGED = 'The base holds all of it already. Close it with `butlerctl pr close`.';

const list = new ResourceCommands('pr', category).listFrom(FleetCommand, {
  description: 'List the open proposals',
  examples: [['As data', '$0 pr list -o json']],
  items: async (given) => (await given.workspace().connect()).forge.list(),
  columns: { ID: ({ id }) => id, TITLE: ({ title }) => title, AUTHOR: ({ author }) => author },
  data: pullRequestData,
  whenEmpty: 'No open proposals.',
});

abstract class ProposalCommand extends FleetCommand {
  id = Option.String({ required: false, name: 'number or branch' });

  protected abstract act(connection: Connection, pullRequest: PullRequest): Promise<number | void>;

  protected async run(): Promise<number | void> {
    const connection = await this.workspace().connect();
    return this.act(connection, await findPullRequest(connection, this.id));
  }
}

class PrShow extends ProposalCommand {
  static override paths = [
    ['pr', 'show'],
    ['pr', 'view'],
  ];
  static override usage = Command.Usage({
    category,
    description: "Show a proposal's plan",
    examples: [['By number', '$0 pr show 12']],
  });

  protected async act(connection: Connection, pullRequest: PullRequest): Promise<void> {
    const { plan, isBehind } = await planOf(connection, pullRequest);
    const { id, headCommit, title, author, branch, url, body } = pullRequest;
    await rememberShown(connection.base.git, id, headCommit);
    const Base = isBehind ? 'has moved since; `pr refresh` or `pr merge` plans it again' : undefined;
    this.printer.result({ ...pullRequestData(pullRequest), body, isBehind, ...plan }, (colours) =>
      [details({ Title: title, Author: author, Branch: branch, URL: url, Base }), describePlan(plan, colours)].join(
        '\n\n',
      ),
    );
  }
}

class PrMerge extends ProposalCommand {
  static override paths = [['pr', 'merge']];
  static override usage = Command.Usage({
    category,
    description: 'Refresh a proposal, run the merge gate on it, and merge it',
    details: 'If it would now do more than its plan said, this shows the new plan, and stops or asks.',
    examples: [
      ['By number', '$0 pr merge 12'],
      ['The only one that is open', '$0 pr merge'],
    ],
  });
  autoMerge = Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' });

  protected async act(connection: Connection, wanted: PullRequest): Promise<number> {
    const { status, reason, unseen, pullRequest, review } = await mergePullRequest(connection, wanted, {
      autoMerge: this.autoMerge,
      confirm: ({ plan }, unseen) => this.confirm(plan, unseen),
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
    const code = await printReview(this.printer, review, {
      data: { status, reason, unseen, pullRequest: pullRequestData(pullRequest) },
      text,
    });
    return status === 'needs-another-look' || status === 'waiting' ? EXIT.failed : code;
  }

  private async confirm(plan: Plan, unseen: readonly string[]): Promise<boolean> {
    const { stdin, stdout } = this.context;
    const isAttended = [stdin, stdout].every(isTerminal);
    if (!isAttended || this.printer.wantsData) return false;
    this.printer.text(describePlan(plan, this.printer.colours));
    this.printer.notice(`\nIt now does more than its plan said: ${listed(unseen)}.`);
    return /^y(es)?$/i.test(await ask('Merge it with this plan? [y/N] ', this.context));
  }
}

class PrRefresh extends ProposalCommand {
  static override paths = [['pr', 'refresh']];
  static override usage = Command.Usage({
    category,
    description: 'Redo a proposal on the current base',
    examples: [['By number', '$0 pr refresh 12']],
  });

  protected async act(connection: Connection, wanted: PullRequest): Promise<number> {
    const { status, unseen, pullRequest, review } = await refresh(connection, wanted);
    const text = {
      refreshed: `Refreshed ${nameOf(pullRequest)}.${unseen?.length ? ' It now does more than its plan said, so it needs another review.' : ''}`,
      unchanged: 'It is up to date.',
      'nothing-to-change': ALREADY_MERGED,
      'needs-another-look': undefined,
      refused: undefined,
    }[status];
    return printReview(this.printer, review, {
      data: { status, unseen, pullRequest: pullRequestData(pullRequest) },
      text,
    });
  }
}

class PrClose extends ProposalCommand {
  static override paths = [['pr', 'close']];
  static override usage = Command.Usage({
    category,
    description: 'Close a proposal unmerged',
    examples: [['By number', '$0 pr close 12']],
  });

  protected async act({ forge, base }: Connection, pullRequest: PullRequest): Promise<void> {
    await forge.close(pullRequest);
    await rememberShown(base.git, pullRequest.id);
    this.printer.result(
      { status: 'closed', pullRequest: pullRequestData(pullRequest) },
      () => `Closed ${nameOf(pullRequest)}.`,
    );
  }
}

export const commands = [list, PrShow, PrMerge, PrRefresh, PrClose];
