import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { runGate } from '../../gitops/ci/run-gate.js';
import { hasErrors } from '../../gitops/diagnostic.js';
import { UsageMistake } from '../../lib/errors.js';
import { diffOption } from '../base/command.js';
import { FleetCommand } from '../base/fleet-command.js';
import { printReview } from '../print/plan.js';

class Check extends FleetCommand {
  static override paths = [['check']];
  static override usage = Command.Usage({
    category: 'The working tree',
    description: 'Judge the result of merging a change: the merge gate',
    examples: [
      ['Before pushing a hand edit', '$0 check --base origin/main'],
      ['By the rights of its author', '$0 check --base origin/main --author alice'],
      ['In CI, from a checkout of the base', '$0 check --base HEAD --head "$COMMIT" --pr 12 --comment --status'],
    ],
  });
  override diff = diffOption();
  base = Option.String('--base', { required: true, description: 'The commit to merge into' });
  head = Option.String('--head', { description: 'The commit to judge. Default: the working tree' });
  author = Option.String('--author', {
    description: 'The forge login whose rights on the base the change must keep to',
  });
  pr = Option.String('--pr', {
    description: "The pull request's number. Its author is the default for --author",
    validator: t.cascade(t.isString(), [t.matchesRegExp(/^\d+$/)]),
  });
  comment = Option.Boolean('--comment', false, { description: 'Keep one comment with the plan on the pull request' });
  status = Option.Boolean('--status', false, { description: 'Report the verdict as a status of the --head commit' });
  approve = Option.Boolean('--approve', false, {
    description: "As the platform's approving account, approve it if it needs no person",
  });
  resume = Option.Boolean('--resume', false, {
    description: "If it passes, let the gate's job pass that failed for want of an approval",
  });
  queued = Option.String('--queued', { description: "A merge queue's commit for it, to check and to give the status" });

  protected async run(): Promise<number> {
    const { base, head, author, pr, comment, status, approve, resume, queued, repo, format, diff } = this;
    // A variable that CI did not set must not switch a rule off.
    for (const [name, value] of Object.entries({ head, author, queued }))
      if (value?.trim() === '') throw new UsageMistake(`--${name} is empty`);
    if (status && !head) throw new UsageMistake('--status is about a commit, so it needs --head');
    if ((resume || queued) && (!head || !pr)) throw new UsageMistake('--resume and --queued need --head and --pr');
    if (approve && (!head || !pr || status))
      throw new UsageMistake('--approve needs --head and --pr, and does not go with --status');

    const request = { base, head, author, pr, comment, status, approve, resume, queued };
    const flags = Object.entries({ ...request, repo, diff, output: format }).flatMap(([name, value]) =>
      value ? [value === true ? `--${name}` : `--${name}=${value}`] : [],
    );
    return runGate(this.workspace(), request, {
      args: ['check', ...flags],
      print: (review) => {
        const passed = !hasErrors(review.diagnostics);
        return printReview(this.printer, review, {
          data: { status: passed ? 'passed' : 'refused' },
          text: passed ? `The change may be merged${review.awaitsApproval ? ' once it is approved' : ''}.` : undefined,
        });
      },
    });
  }
}

export const commands = [Check];
