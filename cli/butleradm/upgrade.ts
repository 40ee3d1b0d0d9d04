import { Command, Option } from 'clipanion';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { describeChecks, type Check } from '../../gitops/upgrade/checklist.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { toSeconds } from '../../lib/units.js';
import { rollbackOf, upgradeOf } from '../../management/upgrade/propose.js';
import { LIVE_CHECKS } from '../../management/upgrade/readiness.js';
import { verifyMerged } from '../../management/upgrade/verify.js';
import { ChangeCommand } from '../base/change-command.js';
import { LiveCommand } from '../base/live-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { EXIT } from '../context.js';
import { timeoutOption } from '../input/options.js';

const category = 'The platform';

const allPass = (checks: readonly Check[]): boolean => checks.every(({ state }) => state !== 'failed');

class Upgrade extends ChangeCommand {
  static override paths = [['upgrade']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a release of Butler, and move the fleet to this tool',
    examples: [
      ["To this tool's release", '$0 upgrade'],
      ['To the release in a manifest', '$0 upgrade --release release-0.3.0.yaml'],
      ['Without a fresh backup', '$0 upgrade --skip-check backup'],
    ],
  });
  release = Option.String('--release', {
    description: "A release manifest's file or HTTPS URL, or a version that is known. Default: this tool's",
  });
  toolSource = Option.String('--tool-source', { description: 'Where CI and others install this tool from' });
  skipChecks = Option.Array('--skip-check', [], {
    description: `${LIVE_CHECKS.join(', ')}, or live for all of these. The pull request says so`,
  });
  private readonly startedAt = Date.now();

  protected run(): Promise<number> {
    const skipped = this.skipChecks.flatMap((each) => (each === 'live' ? LIVE_CHECKS : each.split(',')));
    const unknown = skipped.find((name) => !LIVE_CHECKS.includes(name));
    if (unknown !== undefined)
      throw new UsageMistake(`--skip-check takes ${LIVE_CHECKS.join(', ')} or live, not ${unknown}`);
    const { release, toolSource, local, connectOptions } = this;
    return this.propose(() => upgradeOf(this.workspace(), { release, toolSource, skipped, local, connectOptions }));
  }

  protected override async follow(outcome: Outcome): Promise<void> {
    await super.follow(outcome);
    const deadline = this.startedAt + toSeconds(this.timeout ?? '1h') * 1000;
    const { checks } = await verifyMerged(this.workspace(), this.connectOptions, deadline);
    this.printer.notice(describeChecks(checks).join('\n'));
    if (!allPass(checks))
      throw new ButlerError('the upgrade has not finished', 'follow it with `butleradm upgrade verify`');
  }
}

class UpgradeVerify extends LiveCommand {
  static override paths = [['upgrade', 'verify']];
  static override usage = Command.Usage({
    category,
    description: 'Check that the merged release runs, and that clusters are healthy. Fails if not',
    examples: [
      ['Now', '$0 upgrade verify'],
      ['While it rolls out', '$0 upgrade verify --timeout 20m'],
    ],
  });
  timeout = timeoutOption('Keep checking for this long. Default: check once');

  protected async run(): Promise<number> {
    const deadline = Date.now() + toSeconds(this.timeout ?? '0s') * 1000;
    const { version, checks } = await verifyMerged(this.workspace(), this.connectOptions, deadline);
    const healthy = allPass(checks);
    this.printer.result({ version, healthy, checks }, () => describeChecks(checks).join('\n'));
    return healthy ? EXIT.done : EXIT.failed;
  }
}

const rollback = new ResourceCommands('', category).change('rollback', {
  description: 'Propose the next step of undoing the last upgrade. Run it again after each merge',
  examples: [
    ['See the steps, and what cannot go back', '$0 rollback --dry-run'],
    ['Propose the next step', '$0 rollback'],
  ],
  operation: (given) => rollbackOf(given.workspace()),
});

export const commands = [Upgrade, UpgradeVerify, rollback];
