import { Option } from 'clipanion';
import { ScheduledRun } from '../../management/maintenance/scheduled.js';
import { LiveCommand } from './live-command.js';

export abstract class ScheduledCommand extends LiveCommand {
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print what is due, and change nothing' });
  autoMerge = Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' });

  scheduledRun(replaceMachines?: boolean): ScheduledRun {
    const { dryRun, autoMerge, connectOptions } = this;
    return new ScheduledRun(this.workspace(), { dryRun, autoMerge, replaceMachines, connectOptions });
  }
}
