import { resolve } from 'node:path';
import { Command, Option } from 'clipanion';
import { decrypterFor } from '../../management/recovery/keys.js';
import { withArchive } from '../../management/recovery/read-archive.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { EXIT } from '../context.js';
import { readSecretText } from '../input/files.js';
import { printArchive } from '../print/backup.js';
import { keyOption, requireKey } from './backup-key.js';

class VerifyBackup extends ButlerCommand {
  static override paths = [['backup', 'verify']];
  static override usage = Command.Usage({
    category: 'Backups',
    description: 'Decrypt a backup and check every byte. Fails if it is damaged or incomplete',
    examples: [['With no cluster or fleet at hand', '$0 backup verify prod.tar.gz.age --age-key-file platform.agekey']],
  });
  override format = formatOption();
  file = Option.String({ name: 'archive' });
  ageKeyFiles = keyOption();
  allowIncomplete = Option.Boolean('--allow-incomplete', false, { description: 'Succeed even if it lacks a snapshot' });

  protected async run(): Promise<number> {
    requireKey(this.ageKeyFiles);
    const keys = await Promise.all(
      this.ageKeyFiles.map((path) => readSecretText('--age-key-file', path, this.context)),
    );
    const path = resolve(this.context.cwd, this.file);
    return withArchive(path, decrypterFor(keys), (archive) => {
      this.printer.notice('Every checksum matches.');
      printArchive(this.printer, path, archive);
      return archive.manifest.complete || this.allowIncomplete ? EXIT.done : EXIT.failed;
    });
  }
}

export const commands = [VerifyBackup];
