import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { toSeconds } from '../../lib/units.js';
import { restoreFleet } from '../../management/recovery/restore-fleet.js';
import { describeRestore } from '../../management/recovery/restore-report.js';
import { InstallingCommand } from '../base/installing-command.js';
import { kubeContextOption, timeoutOption } from '../input/options.js';
import { keyOption, requireKey } from './backup-key.js';

class Restore extends InstallingCommand {
  static override paths = [['restore']];
  static override usage = Command.Usage({
    category: 'Backups',
    description: 'Rebuild a lost management cluster on an empty one. If it is interrupted, run it again',
    details: 'Shut the old management cluster down first: two of them would both drive the same machines.',
    examples: [
      ['Check first', '$0 restore prod.tar.gz.age --age-key-file platform.agekey --context new --dry-run'],
      ['Restore', '$0 restore prod.tar.gz.age --age-key-file platform.agekey --context new'],
    ],
  });
  file = Option.String({ name: 'archive' });
  override ageKeyFiles = keyOption();
  kubeconfig = Option.String('--kubeconfig', {
    description: "The empty cluster's. Default: KUBECONFIG, ~/.kube/config",
  });
  kubeContext = kubeContextOption();
  snapshot = Option.String('--snapshot', {
    description: "A scheduled snapshot of Steward's etcd, to load instead of the archive's",
  });
  trustedDatastores = Option.Array('--trust-datastore', [], {
    description: 'A datastore whose data you have seen to yourself: it is neither loaded nor checked',
  });
  allowStale = Option.Boolean('--allow-stale', false, {
    description: 'Go on although Git has changed machines since the backup',
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Make every check, and change nothing' });
  timeout = timeoutOption('How long to wait for each part of the platform. Default: 30m');

  protected async run(): Promise<void> {
    requireKey(this.ageKeyFiles);
    const { ageKeys = [], ...install } = await this.installInputs();
    const { kubeconfig, kubeContext: context, trustedDatastores, allowStale, dryRun } = this;
    const report = await restoreFleet(this.workspace(), {
      ...{ ageKeys, install, kubeconfig, context, trustedDatastores, allowStale, dryRun },
      archive: resolve(this.context.cwd, this.file),
      snapshot: this.snapshot === undefined ? undefined : resolve(this.context.cwd, this.snapshot),
      timeoutSeconds: toSeconds(this.timeout ?? '30m'),
    });
    this.printer.result(report, () => describeRestore(report));
  }
}

export const commands = [Restore];
