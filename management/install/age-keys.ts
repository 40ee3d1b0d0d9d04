import type { Fleet } from '../../apps/fleet.js';
import { keyOwners } from '../../apps/secrets/keys.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import { ButlerError } from '../../lib/errors.js';
import { identitiesIn, keyPairsOf } from '../age-key-file.js';

export interface AgeKey {
  /** The Secret that Flux reads it from. */
  readonly secret: { readonly name: string; readonly namespace: string };
  readonly recipient: string;
  readonly identity: string;
}

/** The fleet records whose each key is, so none can end up in another owner's Secret. */
export async function assignAgeKeys(fleet: Fleet, files: readonly string[]): Promise<AgeKey[]> {
  const owners = keyOwners(fleet);
  const keys = await keyPairsOf(files.flatMap(identitiesIn));
  const ownerOf = (recipient: string): (typeof owners)[number] | undefined =>
    owners.find(({ recipients }) => recipients.includes(recipient));
  const unknown = keys.filter(({ recipient }) => !ownerOf(recipient));
  // A new fleet records the platform's recipient only with its first Secret.
  const isFirstKey = unknown.length === 1 && owners[0]?.recipients.length === 0;
  if (unknown[0] && !isFirstKey) {
    throw new ButlerError(
      `the age key ${unknown[0].recipient} is neither the platform's nor a team's`,
      'check the file, or first merge it into spec.secrets.ageRecipients of the ButlerConfig or of its Team',
    );
  }
  return keys.map((key) => ({ ...key, secret: ageKeySecret(ownerOf(key.recipient)?.team) }));
}
