import { Command, Option } from 'clipanion';
import { toSeconds } from '../../lib/units.js';
import { STUCK_AFTER, type Check } from '../../management/health/check.js';
import { DOCTOR_CHECKS, examineFleet, STATUS_CHECKS, withForge } from '../../management/health/examine.js';
import { LiveCommand } from '../base/live-command.js';
import { EXIT } from '../context.js';
import { durationOption } from '../input/options.js';
import { describeHealth } from '../print/health.js';

abstract class HealthCommand extends LiveCommand {
  wide = Option.Boolean('--wide', false, { description: 'List everything that was checked' });
  stuckAfter = durationOption(
    '--stuck-after',
    `How long a change may take before it counts as stuck. Default: ${STUCK_AFTER}`,
  );

  protected abstract readonly checks: readonly Check[];
  protected readonly readsForge: boolean = false;

  protected async run(): Promise<number> {
    const fleet = await this.mergedFleet();
    const ofCluster = await examineFleet(
      fleet,
      this.checks,
      this.connectOptions,
      toSeconds(this.stuckAfter ?? STUCK_AFTER),
    );
    const hasServer = fleet.intent.settings.forge !== 'git';
    const report = this.readsForge && hasServer ? await withForge(ofCluster, this.workspace()) : ofCluster;
    this.printer.result(report, (colours) => describeHealth(report, colours, this.wide || this.format === 'wide'));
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
  protected readonly checks = STATUS_CHECKS;
}

class Doctor extends HealthCommand {
  static override paths = [['doctor']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: "Check all that status does, and the CRDs, credentials, certificates and the forge's settings too",
    examples: [
      ['Everything', '$0 doctor'],
      ['For a monitor', '$0 doctor -o json'],
    ],
  });
  protected readonly checks = DOCTOR_CHECKS;
  protected override readonly readsForge = true;
}

export const commands = [Status, Doctor];
