import { devNull } from 'node:os';
import { ENCRYPTED_FIELDS } from '../../apps/secrets/sops-file.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { toYaml } from '../../lib/yaml.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { runSync } from '../../lib/node/programs.js';
import { parseYaml } from '../intent/parse.js';

export type Encrypt = (secret: LooseManifest, recipients: readonly string[]) => LooseManifest;

const INSTALL = 'install sops 3.10 or later (https://getsops.io), and put it on PATH';

/** Encrypts with the `sops` program, which gets the plain text on its standard input. */
export const sopsEncrypt =
  (env: NodeJS.ProcessEnv): Encrypt =>
  (secret, recipients) => {
    const args = [
      // Neither a .sops.yaml nor a SOPS_ variable may add a recipient.
      `--config=${devNull}`,
      // With the name outside the MAC, and entries in the order of rendering, sops decrypts a rendered copy too.
      '--mac-only-encrypted',
      'encrypt',
      `--age=${recipients.join(',')}`,
      `--encrypted-regex=${ENCRYPTED_FIELDS}`,
      '--filename-override=secret.yaml',
    ];
    const { code, exitCode, stdout, stderr } = runSync('sops', args, {
      input: toYaml(secret),
      env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('SOPS_'))),
    });
    if (code && exitCode === undefined) {
      throw new ButlerError(code === 'ENOENT' ? 'the sops program was not found' : `cannot run sops: ${code}`, INSTALL);
    }
    const parsed = parseYaml(stdout.toString());
    const [encrypted] = exitCode === 0 && 'documents' in parsed ? parsed.documents : [];
    if (getAt(encrypted, ['sops', 'mac'])) return encrypted as LooseManifest;
    // What sops says may quote its input, so it is not repeated.
    if (/recipient/i.test(stderr))
      throw new ButlerError(
        `sops refuses an age recipient: ${recipients.join(', ')}`,
        'compare with `age-keygen -y KEYFILE`',
      );
    throw new ButlerError(`sops could not encrypt the Secret (exit status ${exitCode})`, INSTALL);
  };
