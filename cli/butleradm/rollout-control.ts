// The commands on rollouts that are under way.
import { Option } from 'clipanion';
import { pickRollout, recordIn } from '../../gitops/rollout/record.js';
import type { Verb } from '../../gitops/rollout/rollout.js';
import { ButlerError } from '../../lib/errors.js';
import { mergedRollout, rolloutsIn, statusOf, steerRollout } from '../../management/maintenance/rollout.js';
import { ScheduledRun } from '../../management/maintenance/scheduled.js';
import { LiveCommand } from '../base/live-command.js';
import { ResourceCommands } from '../base/resource-commands.js';
import { ScheduledCommand } from '../base/scheduled-command.js';
import { turnData, WaveCommand } from '../base/wave-command.js';
import { EXIT } from '../context.js';
import { printOutcome, pullRequestData } from '../print/outcome.js';
import { describeProgress, progressData } from '../print/rollout.js';

const rollouts = new ResourceCommands('rollout', 'Maintenance');

const flags = () => ({
  name: Option.String({ required: false }),
  namespace: Option.String('-n,--namespace,--team', { description: "Only this team's rollouts" }),
});

const NONE = 'No rollout is under way.';

const steering = (verb: Verb, description: string, details: string) =>
  rollouts.command(
    ScheduledCommand,
    verb,
    { description, details, examples: [['The only one under way', `$0 rollout ${verb}`]], flags },
    async (given) => printOutcome(given.printer, await steerRollout(given.scheduledRun(), verb, given)),
  );

export const commands = [
  rollouts.command(
    LiveCommand,
    ['status', 'list'],
    {
      description: 'Show the waves and health of the rollouts that are under way',
      examples: [['All of them', '$0 rollout status']],
      flags,
    },
    async (given) => {
      const run = new ScheduledRun(given.workspace(), {
        dryRun: true,
        autoMerge: false,
        connectOptions: given.connectOptions,
      });
      const all = await statusOf(await rolloutsIn(run, given), (fleet) => run.connect(fleet));
      given.printer.result(
        all.map(({ open, ...progress }) => ({ ...progressData(progress), pullRequest: open && pullRequestData(open) })),
        () => all.map(({ open, ...progress }) => describeProgress(progress, false, open)).join('\n\n\n') || NONE,
      );
    },
  ),
  rollouts.command(
    WaveCommand,
    'continue',
    {
      description: 'Propose the next wave of each rollout that is under way',
      examples: [
        ['On a schedule', '$0 rollout continue --auto-merge'],
        ['One, to its end', '$0 rollout continue image-latest --wait'],
      ],
      flags,
    },
    async (given) => {
      const { printer } = given;
      const { loaded, rollouts: all } = await rolloutsIn(given.scheduledRun(), given);
      // Anybody can propose a first wave, so only its merge makes a rollout one that others carry on.
      const merged = given.name ? all : all.filter(({ metadata }) => recordIn(loaded.fleet, metadata));
      const results: object[] = [];
      let exit: number = EXIT.done;
      for (const { metadata } of given.wait ? [pickRollout(merged, undefined)] : merged) {
        try {
          const turn = await given.advance(mergedRollout(metadata));
          results.push(turnData(turn));
          exit ||= given.exitCodeOf(turn);
          if (!printer.wantsData) await given.print(turn);
        } catch (error) {
          // One that cannot go on must not hold up the others.
          if (!(error instanceof ButlerError) || merged.length === 1) throw error;
          printer.notice(`Rollout ${metadata.name} cannot go on: ${error.message}. To mend that: ${error.help}.`);
          exit = EXIT.failed;
        }
      }
      printer.result(results, () => (merged.length > 0 ? '' : NONE));
      return exit;
    },
  ),
  steering(
    'pause',
    'Stop a rollout until it is resumed',
    'It closes the open wave, and holds from the moment that it is proposed.',
  ),
  steering('resume', 'Let a paused rollout go on', 'Once that is merged, the next run proposes the next wave.'),
  steering(
    'abort',
    'End a rollout where it stands',
    'It closes the open wave. Clusters that have moved stay as they are.',
  ),
];
