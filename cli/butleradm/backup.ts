import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { UsageMistake } from '../../lib/errors.js';
import { asAdministrator } from '../../management/administrator.js';
import { connect } from '../../management/live/connect.js';
import { backUp } from '../../management/recovery/backup.js';
import { LiveCommand } from '../base/live-command.js';
import { readSecretText } from '../input/files.js';
import { printArchive } from '../print/backup.js';

class Backup extends LiveCommand {
  static override paths = [['backup']];
  static override usage = Command.Usage({
    category: 'Backups',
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
    const options = {
      to: resolve(cwd, this.to) + (this.to.endsWith('/') ? '/' : ''),
      recipients: this.recipients,
      talosconfig: this.talosconfig && (await readSecretText('--talosconfig', this.talosconfig, this.context)),
      managementSnapshot: this.managementSnapshot && resolve(cwd, this.managementSnapshot),
      allowIncomplete: this.allowIncomplete,
    };
    const fleet = await this.mergedFleet();
    const { client } = await connect(fleet, this.connectOptions);
    const written = await asAdministrator(() => backUp(client, fleet, { ...options, env, notify }));
    if (!written.manifest.complete && this.printer.wantsData) notify('warning: the backup is incomplete');
    printArchive(this.printer, written.path, written);
  }
}

export const commands = [Backup];
