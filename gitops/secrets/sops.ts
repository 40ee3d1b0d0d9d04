import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ENCRYPTED_FIELDS, recipientsOf } from '../../apps/secrets/sops-file.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { qualifiedName } from '../../crds/kinds.js';
import { toYaml } from '../../lib/yaml.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { runSync } from '../../lib/node/programs.js';
import { parseYaml } from '../intent/parse.js';

export type Encrypt = (secret: LooseManifest, recipients: readonly string[]) => LooseManifest;

const INSTALL = 'install sops 3.10 or later (https://getsops.io), and put it on PATH';

interface SopsRun {
  /** The file that it printed, if it did. */
  readonly encrypted?: LooseManifest;
  readonly exitCode?: number;
  /** It may quote the input, so it is never repeated. */
  readonly stderr: string;
}

/** Neither a .sops.yaml nor a SOPS_ variable may add a recipient or a key. */
function sops(args: readonly string[], env: NodeJS.ProcessEnv, own: { input?: string; env?: object }): SopsRun {
  const inherited = Object.entries(env).filter(([name]) => !name.startsWith('SOPS_'));
  const { code, exitCode, stdout, stderr } = runSync('sops', [`--config=${devNull}`, ...args], {
    input: own.input,
    env: { ...Object.fromEntries(inherited), ...own.env },
  });
  if (code && exitCode === undefined) {
    throw new ButlerError(code === 'ENOENT' ? 'the sops program was not found' : `cannot run sops: ${code}`, INSTALL);
  }
  const parsed = parseYaml(stdout.toString());
  const [output] = exitCode === 0 && 'documents' in parsed ? parsed.documents : [];
  return { encrypted: getAt(output, ['sops', 'mac']) ? (output as LooseManifest) : undefined, exitCode, stderr };
}

const badRecipient = (recipients: readonly string[]): ButlerError =>
  new ButlerError(`sops refuses an age recipient: ${recipients.join(', ')}`, 'compare with `age-keygen -y KEYFILE`');

/** Encrypts with the `sops` program, which gets the plain text on its standard input. */
export const sopsEncrypt =
  (env: NodeJS.ProcessEnv): Encrypt =>
  (secret, recipients) => {
    const args = [
      // With the name outside the MAC, and entries in the order of rendering, sops decrypts a rendered copy too.
      '--mac-only-encrypted',
      'encrypt',
      `--age=${recipients.join(',')}`,
      `--encrypted-regex=${ENCRYPTED_FIELDS}`,
      '--filename-override=secret.yaml',
    ];
    const { encrypted, exitCode, stderr } = sops(args, env, { input: toYaml(secret) });
    if (encrypted) return encrypted;
    if (/recipient/i.test(stderr)) throw badRecipient(recipients);
    throw new ButlerError(`sops could not encrypt the Secret (exit status ${exitCode})`, INSTALL);
  };

/** Encrypts a Secret again, under a new data key. It may be opened with the private keys `identities` alone. */
export type Reencrypt = (
  secret: LooseManifest,
  recipients: readonly string[],
  identities: readonly string[],
) => LooseManifest;

/** The plain text never leaves the `sops` program. Keys of other kinds than age stay on the file. */
export const sopsRotate =
  (env: NodeJS.ProcessEnv): Reencrypt =>
  (secret, recipients, identities) => {
    const present = recipientsOf(secret);
    const flag = (name: string, keys: string[]): string[] => (keys.length > 0 ? [`--${name}=${keys.join(',')}`] : []);
    const folder = mkdtempSync(join(tmpdir(), 'butler-'));
    try {
      const file = join(folder, 'secret.yaml');
      writeFileSync(file, toYaml(secret));
      const args = [
        // As Flux does. A MAC of the whole file does not survive the sorting of its fields, and each value has its own.
        '--ignore-mac',
        // The subcommand `rotate` does not read that flag.
        '--rotate',
        ...flag(
          'add-age',
          recipients.filter((each) => !present.includes(each)),
        ),
        ...flag(
          'rm-age',
          present.filter((each) => !recipients.includes(each)),
        ),
        file,
      ];
      // In these folders sops would find the user's other keys.
      const keys = { SOPS_AGE_KEY: identities.join('\n'), XDG_CONFIG_HOME: folder, APPDATA: folder };
      const { encrypted, exitCode, stderr } = sops(args, env, { env: keys });
      if (encrypted) return encrypted;
      if (/malformed recipient|failed to parse input/i.test(stderr)) throw badRecipient(recipients);
      throw new ButlerError(
        `sops could not decrypt the Secret ${qualifiedName(secret.metadata)} (exit status ${exitCode})`,
        'it is damaged, or was encrypted to another key than it says: set it again, or delete it',
      );
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  };
