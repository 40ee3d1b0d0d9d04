// The provider's credentials and the platform's age key. No message here quotes either.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import type { Fleet } from '../../apps/fleet.js';
import { engineOf } from '../../constructs/engines/index.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { suggest } from '../../lib/problem.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { ButlerError } from '../../lib/errors.js';
import { decode } from '../../lib/encoding.js';
import { withoutLineBreak } from '../../gitops/secrets/entries.js';
import { sopsEncrypt, type Encrypt } from '../../gitops/secrets/sops.js';
import { homeOf } from '../../gitops/user-config.js';
import type { Environment } from '../../gitops/workspace.js';
import { assignAgeKeys } from '../install/age-keys.js';
import { readIfThere } from '../../lib/node/private-file.js';
import type { State } from './state.js';

export type Credentials = Readonly<Record<string, string>>;

/** From the flags' files, then the config, then what an earlier run saved. */
export async function gatherCredentials(
  config: Pick<BootstrapConfig, 'provider' | 'credentials' | 'credentialFiles'>,
  { files, saved }: { readonly files: Credentials; readonly saved?: Credentials },
  { cwd, env }: Environment,
): Promise<Credentials> {
  const given = { ...config.credentials };
  for (const [key, path] of Object.entries({ ...config.credentialFiles, ...files })) {
    const place = resolve(
      cwd,
      path.replace(/^~(?=\/)/, () => homeOf(env)),
    );
    given[key] = await readFile(place)
      .then(decode)
      .catch(() => {
        // The path is not echoed: it may be the value, given by mistake.
        const source = key in files ? 'the command line' : 'the config';
        throw new ButlerError(`cannot read the file that ${source} names for the credential ${key}`, 'check the path');
      });
  }
  const { keys, optionalKeys = [], secret } = credentialsOf(config.provider);
  const { type } = config.provider.spec;
  const known = [...keys, ...optionalKeys];
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown) throw new ButlerError(`${type} takes no credential ${unknown}`, suggest(unknown, known));
  const entries = Object.entries({ ...saved, ...given }).filter(([key]) => known.includes(key));
  const all = Object.fromEntries(entries.map(([key, value]) => [key, withoutLineBreak(value)]));
  const missing = keys.filter((key) => !all[key]);
  if (missing.length === 0) return all;
  throw new ButlerError(
    `the credentials of ${type} lack ${missing.join(' and ')}`,
    `pass ${missing.map((key) => `--credential ${key}=FILE`).join(' ')}, or put the Secret ${secret.name} in the config`,
  );
}

export interface PlatformKey {
  /** The contents of all key files that the cluster gets. */
  readonly files: readonly string[];
  readonly recipients: readonly string[];
  /** Made just now, so it must be saved before anything is encrypted to it. */
  readonly made?: string;
}

/** The key that is given, or the one at `ownFile`, or a new one for a fleet that has none. */
export async function platformKey(fleet: Fleet, given: readonly string[], ownFile: string): Promise<PlatformKey> {
  if (!engineOf(fleet.intent.settings).decryptsSops) return { files: given, recipients: [] };
  const recorded = fleet.config.secrets?.ageRecipients;
  const ofPlatform = async (files: readonly string[]): Promise<string[]> =>
    (await assignAgeKeys(fleet, files)).flatMap(({ secret, recipient }) =>
      secret.name === 'sops-age' ? [recipient] : [],
    );
  const recipients = await ofPlatform(given);
  if (recipients.length > 0) return { files: given, recipients };

  const own = await readIfThere(ownFile);
  if (own) {
    const unusable = (): never => {
      throw new ButlerError(`${ownFile} is not this fleet's age key`, 'move it away, or pass --age-key-file');
    };
    const found = await ofPlatform([own]).catch(unusable);
    return found.length > 0 ? { files: [...given, own], recipients: found } : unusable();
  }
  if (recorded)
    throw new ButlerError(`the cluster needs the fleet's age key, ${recorded.join(' or ')}`, 'pass --age-key-file');
  const identity = await generateIdentity();
  const recipient = await identityToRecipient(identity);
  const made = `# public key: ${recipient}\n${identity}\n`;
  return { files: [...given, made], recipients: [recipient], made };
}

/** Gives the same ciphertext for the same input, so that a rerun leaves an open pull request and its approvals alone. */
export class SteadyEncryption {
  constructor(
    private readonly env: NodeJS.ProcessEnv,
    public last: State['encrypted'],
  ) {}

  readonly encrypt: Encrypt = (secret, recipients) => {
    const digest = createHash('sha256')
      .update(JSON.stringify([secret, recipients]))
      .digest('hex');
    if (this.last?.digest !== digest) this.last = { digest, secret: sopsEncrypt(this.env)(secret, recipients) };
    return this.last.secret;
  };
}
