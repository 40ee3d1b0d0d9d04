// The age key for the secrets in a bootstrap's state. It is kept apart, so that a copy of the state gives none away.
import { join } from 'node:path';
import { armor, Decrypter, Encrypter, generateIdentity, identityToRecipient } from 'age-encryption';
import { userFolder } from '../../gitops/user-config.js';
import { ButlerError } from '../../lib/errors.js';
import { readIfThere, writePrivateFile } from '../../lib/node/private-file.js';
import { identitiesIn } from '../age-key-file.js';

const VARIABLE = 'BUTLER_STATE_KEY_FILE';

export class StateKey {
  /** Made when it is first needed, unless the user names a key of their own. */
  readonly defaultFile: string;
  private readonly givenFile?: string;

  constructor(env: NodeJS.ProcessEnv, name: string) {
    this.defaultFile = join(userFolder(env), `${name}.state-key`);
    this.givenFile = env[VARIABLE] || undefined;
  }

  private async identitiesAt(path: string): Promise<string[]> {
    const text = await readIfThere(path);
    if (text === undefined && path !== this.givenFile) return [];
    try {
      const identities = identitiesIn(text ?? '');
      await Promise.all(identities.map(identityToRecipient));
      return identities;
    } catch {
      const help = path === this.givenFile ? `set ${VARIABLE} to a file that \`age-keygen\` wrote` : 'put back a copy';
      throw new ButlerError(`there is no usable age private key in ${path}`, help);
    }
  }

  async encrypt(text: string): Promise<string> {
    let [identity] = await this.identitiesAt(this.givenFile ?? this.defaultFile);
    if (!identity) await writePrivateFile(this.defaultFile, `${(identity = await generateIdentity())}\n`);
    const encrypter = new Encrypter();
    encrypter.addRecipient(await identityToRecipient(identity));
    return armor.encode(await encrypter.encrypt(text));
  }

  /** `undefined` if the ciphertext is damaged. */
  async decrypt(ciphertext: string, stateFile: string): Promise<string | undefined> {
    const decrypter = new Decrypter();
    for (const path of this.givenFile ? [this.givenFile, this.defaultFile] : [this.defaultFile])
      for (const identity of await this.identitiesAt(path)) decrypter.addIdentity(identity);
    try {
      return await decrypter.decrypt(armor.decode(ciphertext), 'text');
    } catch (error) {
      if (!/no identity matched/.test(String(error))) return undefined;
      throw new ButlerError(
        `the key that opens ${stateFile} is not here`,
        `put back ${this.defaultFile}, or set ${VARIABLE} to the key that the bootstrap used`,
      );
    }
  }
}
