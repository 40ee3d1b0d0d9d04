import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { toSeconds } from '../../lib/units.js';
import { ButlerCommand, EXIT, formatOption, UsageMistake } from '../command.js';
import { asAdministrator, clusterNamedBy } from '../administrator.js';
import { InstallingCommand } from '../installing-command.js';
import { requireOneStandardInput } from '../key-file.js';
import { kubeContextOption, LiveCommand, timeoutOption } from '../live-command.js';
import { describeArchive, summaryOf } from '../print/backup.js';

const category = 'Backups';

const keyOption = (): string[] =>
  Option.Array('--age-key-file', [], {
    description: 'An age private key that opens the backup, or - for standard input',
  });

function requireKey(files: readonly string[]): void {
  if (files.length === 0) throw new UsageMistake('pass the private key that opens the backup with --age-key-file');
  requireOneStandardInput(files);
}

class Backup extends LiveCommand {
  static override paths = [['backup']];
  static override usage = Command.Usage({
    category,
    description: 'Write an encrypted archive of all that Git does not hold: machines, keys and etcd snapshots',
    examples: [
      ["To the platform's age key", '$0 backup --to /mnt/backups'],
      ['Of a cluster that does not run Talos', '$0 backup --to prod.tar.gz.age --management-snapshot etcd.db'],
    ],
  });
  to = Option.String('--to', '.', { description: 'A new file, or a folder to make one in. Default: this folder' });
  recipients = Option.Array('--age', { description: "An age public key to encrypt to. Default: the platform's" });
  talosconfig = Option.String('--talosconfig', {
    description: "The management cluster's. Default: the one that it holds",
  });
  managementSnapshot = Option.String('--management-snapshot', {
    description: "An etcd snapshot of the management cluster, instead of Talos's",
  });
  allowIncomplete = Option.Boolean('--allow-incomplete', false, {
    description: 'If a snapshot cannot be taken, write an archive that is marked as lacking it',
  });

  protected async run(): Promise<void> {
    if (this.talosconfig && this.managementSnapshot)
      throw new UsageMistake('--talosconfig has no effect with --management-snapshot');
    const { cwd, env, notify } = this.environment;
    const { readSecretText } = await import('../input.js');
    const options = {
      to: resolve(cwd, this.to) + (this.to.endsWith('/') ? '/' : ''),
      recipients: this.recipients,
      talosconfig: this.talosconfig && (await readSecretText('--talosconfig', this.talosconfig, this.context)),
      managementSnapshot: this.managementSnapshot && resolve(cwd, this.managementSnapshot),
      allowIncomplete: this.allowIncomplete,
    };
    const [fleet, { backUp }] = await Promise.all([this.mergedFleet(), import('../../management/recovery/backup.js')]);
    const { client } = await this.managementCluster(fleet);
    const written = await asAdministrator(() => backUp(client, fleet, { ...options, env, notify }));
    const summary = summaryOf(written.path, written);
    if (!summary.complete && this.printer.wantsData) notify('warning: the backup is incomplete');
    await this.printer.result(summary, () => describeArchive(summary, { isWide: this.format === 'wide' }));
  }
}

class VerifyBackup extends ButlerCommand {
  static override paths = [['backup', 'verify']];
  static override usage = Command.Usage({
    category,
    description: 'Decrypt a backup and check every byte. Fails if it is damaged or incomplete',
    examples: [['With no cluster or fleet at hand', '$0 backup verify prod.tar.gz.age --age-key-file platform.agekey']],
  });
  override format = formatOption();
  file = Option.String({ name: 'archive' });
  ageKeyFiles = keyOption();
  allowIncomplete = Option.Boolean('--allow-incomplete', false, { description: 'Succeed even if it lacks a snapshot' });

  protected async run(): Promise<number> {
    requireKey(this.ageKeyFiles);
    const [{ withArchive }, { decrypterFor }] = await Promise.all([import('../../management/recovery/read-archive.js'), import('../../management/recovery/keys.js')]);
    const { readSecretText } = await import('../input.js');
    const keys = await Promise.all(
      this.ageKeyFiles.map((path) => readSecretText('--age-key-file', path, this.context)),
    );
    const path = resolve(this.context.cwd, this.file);
    const summary = await withArchive(path, decrypterFor(keys), (archive) => summaryOf(path, archive));
    this.printer.notice('Every checksum matches.');
    await this.printer.result(summary, () => describeArchive(summary, { isWide: this.format === 'wide' }));
    return summary.complete || this.allowIncomplete ? EXIT.done : EXIT.failed;
  }
}

class Restore extends InstallingCommand {
  static override paths = [['restore']];
  static override usage = Command.Usage({
    category,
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
    // The keys that the engine needs are in the archive.
    const { ageKeys = [], ...install } = await this.installInputs();
    const [
      { withArchive },
      { decrypterFor },
      { planRestore },
      { restore },
      { Patience },
      { describeRestore, reportOf },
    ] = await Promise.all([
      import('../../management/recovery/read-archive.js'),
      import('../../management/recovery/keys.js'),
      import('../../management/recovery/restore-plan.js'),
      import('../../management/recovery/restore.js'),
      import('../../management/recovery/patience.js'),
      import('../../management/recovery/restore-report.js'),
    ]);
    const { cwd, notify } = this.environment;
    const options = { install, trustedDatastores: this.trustedDatastores, allowStale: this.allowStale };
    const workspace = await this.workspace();
    const report = await withArchive(resolve(cwd, this.file), decrypterFor(ageKeys), (archive) =>
      asAdministrator(async () => {
        const client = await clusterNamedBy(this);
        const plan = await planRestore(client, workspace, archive, options);
        const planned = reportOf(plan, client.server);
        for (const warning of planned.warnings) notify(`warning: ${warning}`);
        if (this.dryRun) return planned;
        const patience = new Patience(toSeconds(this.timeout ?? '30m'), notify);
        return reportOf(plan, client.server, await restore(client, plan, patience));
      }),
    );
    await this.printer.result(report, () => describeRestore(report));
  }
}

export const recoveryCommands = [Backup, VerifyBackup, Restore];
