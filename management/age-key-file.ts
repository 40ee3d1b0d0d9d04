import { identityToRecipient } from 'age-encryption';
import type { AgeKeyPair } from '../gitops/secrets/rotate-key.js';
import { ButlerError } from '../lib/errors.js';

export function noAgeKey(): never {
  throw new ButlerError('--age-key-file holds no usable age private key', 'give a file that `age-keygen` wrote');
}

export const IDENTITY = /(?<=^\s*)AGE-SECRET-KEY-\S+/gm;

export const identitiesIn = (keyFile: string): string[] => keyFile.match(IDENTITY) ?? noAgeKey();

export const keyPairsOf = (identities: readonly string[]): Promise<AgeKeyPair[]> =>
  Promise.all(
    identities.map(async (identity) => ({ identity, recipient: await identityToRecipient(identity).catch(noAgeKey) })),
  );
