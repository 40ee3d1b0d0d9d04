import { Command, Option } from 'clipanion';
import { cronSchedule, runnerLabel } from '../../crds/fleet-settings.js';
import { protectBase, syncRepository } from '../../gitops/ci/protect.js';
import type { Protection } from '../../gitops/forges/forge.js';
import { FleetCommand } from '../base/fleet-command.js';
import { fromFlag } from '../input/flags.js';
import { describePublished, pullRequestData } from '../print/outcome.js';

const category = 'The fleet';

class RepoSync extends FleetCommand {
  static override paths = [['repo', 'sync']];
  static override usage = Command.Usage({
    category,
    description: "Propose the gate's CI files, and a CODEOWNERS that follows the teams",
    examples: [
      ['After people have joined or left', '$0 repo sync'],
      ['With a job that moves rollouts on', '$0 repo sync --rollout-schedule "*/15 * * * *"'],
    ],
  });
  rolloutSchedule = Option.String('--rollout-schedule', {
    description: 'When a job runs `rollout continue`, as cron takes it, or off. Default: as butler.yaml says',
  });
  runnerLabels = Option.Array('--runner-label', {
    description: "A label, or on GitLab a tag, of the runner for the fleet's jobs. Default: as butler.yaml says",
  });

  protected async run(): Promise<void> {
    const { rolloutSchedule: given } = this;
    const schedule = given === 'off' ? null : given && fromFlag(cronSchedule, '--rollout-schedule', given);
    const runnerLabels = this.runnerLabels?.map((label) => fromFlag(runnerLabel, '--runner-label', label));
    const proposal = await syncRepository(await this.workspace().connect(), {
      rolloutSchedule: schedule,
      runnerLabels,
    });
    this.printer.result(
      {
        status: proposal?.status ?? 'nothing-to-change',
        pullRequest: proposal && pullRequestData(proposal.pullRequest),
      },
      () => (proposal ? describePublished(proposal) : 'Nothing to change.'),
    );
  }
}

const REVIEWS: Record<Protection['review'], string> = {
  none: 'no approval, while there is only one person. If the forge already requires one, lift that there. Run this again once there is another person',
  anybody:
    "somebody else's approval, which a new push dismisses. Run this again once the new CODEOWNERS is merged, to require an owner's",
  owner: "an owner's approval, which a new push dismisses",
};

class RepoProtect extends FleetCommand {
  static override paths = [['repo', 'protect']];
  static override usage = Command.Usage({
    category,
    description: 'Make the forge require the gate and a review on the base branch',
    details:
      "It needs the token of one of the repository's administrators, and a pull request that has passed the gate. It keeps the protection that is there.",
    examples: [['After init, and after people have joined or left', '$0 repo protect']],
  });

  protected async run(): Promise<void> {
    const connection = await this.workspace().connect();
    const { protection, notes, proposal } = await protectBase(connection);
    const branch = connection.repository.baseBranch;
    const paragraphs = [
      [
        `Protected ${branch}. A change to it needs:`,
        '  - a pull request that is up to date with it',
        ...protection.checks.map((check) => `  - the check ${check}`),
        `  - ${REVIEWS[protection.review]}`,
      ].join('\n'),
      ...notes,
      ...(proposal ? [`CODEOWNERS or the CI files are behind. ${describePublished(proposal)}`] : []),
    ];
    this.printer.result(
      {
        status: 'protected',
        branch,
        ...protection,
        notes,
        pullRequest: proposal && pullRequestData(proposal.pullRequest),
      },
      () => paragraphs.join('\n\n'),
    );
  }
}

export const commands = [RepoSync, RepoProtect];
