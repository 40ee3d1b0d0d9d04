// What `butlerctl secret` and `butleradm secret` share.
import { basename } from 'node:path';
import { Option } from 'clipanion';
import type { Operation } from '../gitops/operations/operation.js';
import type { Entries } from '../gitops/secrets/entries.js';
import type { SecretSummary } from '../gitops/secrets/inventory.js';
import type { SecretTarget } from '../gitops/secrets/target.js';
import { ChangeCommand } from './change-command.js';
import { UsageMistake } from './command.js';
import { IntentViewCommand } from './view-command.js';

type Entry = readonly [key: string, value: Buffer];

const FROM_FILES = 'pass --from-file KEY=FILE or --from-env-file FILE, with - for standard input';

export const ageOption = (): string[] | undefined =>
  Option.Array('--age', { description: 'An age public key to encrypt to. Needed once: the fleet records them' });

export async function recipientsOf(written: readonly string[] | undefined): Promise<string[] | undefined> {
  const recipients = written?.flatMap((each) => each.split(','));
  // Not echoed, since the likeliest wrong value is the private key.
  const { secretsSettings } = await import('../crds/secrets.js');
  if (recipients && !secretsSettings.safeParse({ ageRecipients: recipients }).success)
    throw new UsageMistake('--age takes an age public key, which starts with age1: see `age-keygen -y KEYFILE`');
  return recipients;
}

export abstract class SecretSetCommand extends ChangeCommand {
  files = Option.Array('--from-file', [], {
    description: 'KEY=FILE, KEY=- for standard input, or a FILE named like its entry',
  });
  envFiles = Option.Array('--from-env-file', [], { description: 'A file of KEY=value lines, or - for standard input' });
  literals = Option.Array('--from-literal', [], { hidden: true });
  type = Option.String('--type', { description: "The Secret's type. Default: the one it has, else Opaque" });
  age = ageOption();

  protected abstract target(): SecretTarget;

  protected async operation(): Promise<Operation> {
    const target = this.target();
    const recipients = await recipientsOf(this.age);
    const entries = await this.readEntries();
    const [{ setSecret }, { sopsEncrypt }] = await Promise.all([
      import('../gitops/secrets/set.js'),
      import('../gitops/secrets/sops.js'),
    ]);
    return setSecret({ target, entries, type: this.type, recipients }, sopsEncrypt(this.context.env));
  }

  private async readEntries(): Promise<Entries> {
    if (this.literals.length > 0)
      throw new UsageMistake(`a value on the command line stays in the shell's history: ${FROM_FILES}`);
    const files = this.files.map((written) => {
      const [, key, path = written] = /^([^=]*)=(.*)$/s.exec(written) ?? [];
      if (written === '-') throw new UsageMistake('name the entry: --from-file KEY=-');
      return { key: key ?? basename(path), path };
    });
    if ([...files.map(({ path }) => path), ...this.envFiles].filter((path) => path === '-').length > 1)
      throw new UsageMistake('standard input can be read once: for several entries, pass --from-env-file -');

    const { readInput, readSecret } = await import('./input.js');
    const entries: Entry[] = [];
    for (const { key, path } of files) entries.push([key, await readSecret(`the entry ${key}`, path, this.context)]);
    for (const name of this.envFiles) {
      const { readEnvFile } = await import('../gitops/secrets/env-file.js');
      const read = readEnvFile(name === '-' ? 'standard input' : name, await readInput(name, this.context));
      for (const warning of read.warnings) this.printer.notice(warning);
      entries.push(...read.entries);
    }

    if (entries.length === 0) throw new UsageMistake(`the Secret needs an entry: ${FROM_FILES}`);
    const keys = entries.map(([key]) => key);
    const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
    if (repeated) throw new UsageMistake(`the entry ${repeated} is given twice`);
    return new Map(entries);
  }
}

export abstract class SecretDeleteCommand extends ChangeCommand {
  protected abstract target(): SecretTarget;

  protected async operation(): Promise<Operation> {
    const target = this.target();
    return (await import('../gitops/secrets/delete.js')).deleteSecret(target);
  }
}

export abstract class SecretListCommand extends IntentViewCommand {
  protected abstract shows(secret: SecretSummary): boolean;

  protected async run(): Promise<void> {
    const { secretsOf } = await import('../gitops/secrets/inventory.js');
    await this.printer.list(
      secretsOf(await this.fleet()).filter((secret) => this.shows(secret)),
      {
        NAMESPACE: ({ namespace }) => namespace,
        NAME: ({ name }) => name,
        TYPE: ({ type }) => type,
        ENTRIES: ({ entries }) => entries.join(','),
        'USED BY': ({ usedBy }) => usedBy.join(', '),
      },
      `No Secrets. Propose one with \`${this.cli.binaryName} secret set\`.`,
    );
  }
}
