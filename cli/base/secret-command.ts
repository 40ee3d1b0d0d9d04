// What `butlerctl secret` and `butleradm secret` share.
import { basename } from 'node:path';
import { Option } from 'clipanion';
import { secretsSettings } from '../../crds/secrets.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { Entries } from '../../gitops/secrets/entries.js';
import { readEnvFile } from '../../gitops/secrets/env-file.js';
import type { SecretSummary } from '../../gitops/secrets/inventory.js';
import { setSecret } from '../../gitops/secrets/set.js';
import { sopsEncrypt } from '../../gitops/secrets/sops.js';
import type { SecretTarget } from '../../gitops/secrets/target.js';
import { UsageMistake } from '../../lib/errors.js';
import type { Context } from '../context.js';
import { readInput, readSecret } from '../input/files.js';
import { namespaceOf } from '../input/options.js';
import type { Columns } from '../print/table.js';
import { ResourceCommands, type Given } from './resource-commands.js';

type Entry = readonly [key: string, value: Buffer];

const FROM_FILES = 'pass --from-file KEY=FILE or --from-env-file FILE, with - for standard input';

export const ageOption = (): string[] | undefined =>
  Option.Array('--age', { description: 'An age public key to encrypt to. Needed once: the fleet records them' });

export function recipientsOf(written: readonly string[] | undefined): string[] | undefined {
  const recipients = written?.flatMap((each) => each.split(','));
  // Not echoed, since the likeliest wrong value is the private key.
  if (recipients && !secretsSettings.safeParse({ ageRecipients: recipients }).success)
    throw new UsageMistake('--age takes an age public key, which starts with age1: see `age-keygen -y KEYFILE`');
  return recipients;
}

export const teamOption = (): string | undefined =>
  Option.String('-n,--namespace,--team', { description: 'The team. Default: your default team' });

export function requireTeam(command: { namespace?: string; context: Context }): string {
  const team = namespaceOf(command);
  if (!team) throw new UsageMistake('name the team with --team');
  return team;
}

export const secrets = new ResourceCommands('secret', 'Secrets');

export const entryFlags = () => ({
  files: Option.Array('--from-file', [], {
    description: 'KEY=FILE, KEY=- for standard input, or a FILE named like its entry',
  }),
  envFiles: Option.Array('--from-env-file', [], { description: 'A file of KEY=value lines, or - for standard input' }),
  literals: Option.Array('--from-literal', [], { hidden: true }),
  type: Option.String('--type', { description: "The Secret's type. Default: the one it has, else Opaque" }),
  age: ageOption(),
});

type EntryFlags = Given<ReturnType<typeof entryFlags>>;

async function readEntries(flags: EntryFlags): Promise<Entries> {
  if (flags.literals.length > 0)
    throw new UsageMistake(`a value on the command line stays in the shell's history: ${FROM_FILES}`);
  const files = flags.files.map((written) => {
    const [, key, path = written] = /^([^=]*)=(.*)$/s.exec(written) ?? [];
    if (written === '-') throw new UsageMistake('name the entry: --from-file KEY=-');
    return { key: key ?? basename(path), path };
  });
  if ([...files.map(({ path }) => path), ...flags.envFiles].filter((path) => path === '-').length > 1)
    throw new UsageMistake('standard input can be read once: for several entries, pass --from-env-file -');

  const entries: Entry[] = [];
  for (const { key, path } of files) entries.push([key, await readSecret(`the entry ${key}`, path, flags.context)]);
  for (const name of flags.envFiles) {
    const read = readEnvFile(name === '-' ? 'standard input' : name, await readInput(name, flags.context));
    for (const warning of read.warnings) flags.environment.notify(warning);
    entries.push(...read.entries);
  }

  if (entries.length === 0) throw new UsageMistake(`the Secret needs an entry: ${FROM_FILES}`);
  const keys = entries.map(([key]) => key);
  const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
  if (repeated) throw new UsageMistake(`the entry ${repeated} is given twice`);
  return new Map(entries);
}

export async function setSecretFrom(flags: EntryFlags, target: SecretTarget): Promise<Operation> {
  const recipients = recipientsOf(flags.age);
  const entries = await readEntries(flags);
  return setSecret({ target, entries, type: flags.type, recipients }, sopsEncrypt(flags.context.env));
}

export const SECRET_COLUMNS: Columns<SecretSummary> = {
  NAMESPACE: ({ namespace }) => namespace,
  NAME: ({ name }) => name,
  TYPE: ({ type }) => type,
  ENTRIES: ({ entries }) => entries.join(','),
  'USED BY': ({ usedBy }) => usedBy.join(', '),
};
