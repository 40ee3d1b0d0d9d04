import { Command, Option } from 'clipanion';
import { toSeconds } from '../../lib/units.js';
import { EXIT } from '../command.js';
import { durationOption, LiveCommand } from '../live-command.js';
import type { Check } from '../../management/health/check.js';
import { describeHealth } from '../print/health.js';
import type { HealthReport } from '../../management/health/examine.js';

abstract class HealthCommand extends LiveCommand {
  wide = Option.Boolean('--wide', false, { description: 'List everything that was checked' });
  stuckAfter = durationOption('--stuck-after', 'How long a change may take before it counts as stuck. Default: 1h');

  protected abstract checks(): Promise<readonly Check[]>;

  private async report(): Promise<HealthReport> {
    const [fleet, checks, { examine, outOfReach }, { OutOfReach }] = await Promise.all([
      this.mergedFleet(),
      this.checks(),
      import('../../management/health/examine.js'),
      import('../../management/live/connect.js'),
    ]);
    try {
      const { client } = await this.managementCluster(fleet);
      return await examine(
        { client, fleet, now: new Date(), stuckAfterSeconds: toSeconds(this.stuckAfter ?? '1h') },
        checks,
      );
    } catch (error) {
      if (!(error instanceof OutOfReach)) throw error;
      return outOfReach(fleet.intent.settings.name, error.message, error.help ?? 'check the network');
    }
  }

  protected async run(): Promise<number> {
    const report = await this.report();
    await this.printer.result(report, (colours) =>
      describeHealth(report, colours, this.wide || this.format === 'wide'),
    );
    return report.healthy ? EXIT.done : EXIT.failed;
  }
}

class Status extends HealthCommand {
  static override paths = [['status']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: 'Show the engine, components, Secrets, clusters and last backup. Fails if any is unhealthy',
    examples: [
      ['What is wrong, and what to do', '$0 status'],
      ['Every component and cluster', '$0 status --wide'],
    ],
  });

  protected async checks(): Promise<readonly Check[]> {
    return (await import('../../management/health/examine.js')).STATUS_CHECKS;
  }
}

class Doctor extends HealthCommand {
  static override paths = [['doctor']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: "Check all that status does, and the CRDs, providers' credentials and certificates too",
    examples: [
      ['Everything', '$0 doctor'],
      ['For a monitor', '$0 doctor -o json'],
    ],
  });

  protected async checks(): Promise<readonly Check[]> {
    return (await import('../../management/health/examine.js')).doctorChecks();
  }
}

export const healthCommands = [Status, Doctor];
