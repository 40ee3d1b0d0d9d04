import { Decrypter, Encrypter } from 'age-encryption';
import { ButlerError } from '../../lib/errors.js';
import { identitiesIn, noAgeKey } from '../age-key-file.js';

export function encrypterFor(recipients: readonly string[]): Encrypter {
  if (recipients.length === 0)
    throw new ButlerError(
      'there is no age recipient to encrypt the backup to',
      'pass --age "$(age-keygen -y KEYFILE)", or set spec.secrets.ageRecipients in the ButlerConfig',
    );
  const encrypter = new Encrypter();
  for (const [index, recipient] of recipients.entries()) {
    try {
      encrypter.addRecipient(recipient);
    } catch {
      // It is not repeated, as it may be a private key.
      throw new ButlerError(`age recipient ${index + 1} is not a public key`, 'print it with `age-keygen -y KEYFILE`');
    }
  }
  return encrypter;
}

/** With every private key in these files' contents. */
export function decrypterFor(keyFiles: readonly string[]): Decrypter {
  const decrypter = new Decrypter();
  try {
    for (const identity of keyFiles.flatMap(identitiesIn)) decrypter.addIdentity(identity);
  } catch {
    noAgeKey();
  }
  return decrypter;
}
