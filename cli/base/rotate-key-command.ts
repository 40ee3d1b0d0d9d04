// What `butlerctl secret rotate-key` and `butleradm secret rotate-key` share.
import { Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { rotateKey } from '../../gitops/secrets/rotate-key.js';
import { sopsRotate } from '../../gitops/secrets/sops.js';
import { UsageMistake } from '../../lib/errors.js';
import { identitiesIn, keyPairsOf } from '../../management/age-key-file.js';
import { keysOfFlux } from '../../management/live/flux-keys.js';
import { readSecretText, requireOneStandardInput } from '../input/files.js';
import type { ChangeCommand } from './change-command.js';
import { recipientsOf } from './secret-command.js';

export const ROTATION_DETAILS =
  'Run it twice. The first pull request adds the new key. Once Flux holds that, the second takes the old one away.';

interface RotationFlags {
  readonly age?: string[];
  readonly keyFiles: string[];
  readonly skipsLiveCheck: boolean;
}

export const rotationFlags = (): RotationFlags => ({
  age: Option.Array('--age', { description: 'The new public key. Repeat it for each spare key, also one that stays' }),
  keyFiles: Option.Array('--age-key-file', [], {
    description: 'A present private key, to decrypt with. Default: the keys that Flux holds',
  }),
  skipsLiveCheck: Option.Boolean('--skip-live-check', false, {
    description: 'Take the old key away without asking whether Flux holds the new one',
  }),
});

/** Without a team, it is the platform's key. */
export async function rotateKeyFrom(flags: ChangeCommand & RotationFlags, team?: string): Promise<Operation> {
  const { context, keyFiles, skipsLiveCheck } = flags;
  const recipients = recipientsOf(flags.age);
  if (!recipients) throw new UsageMistake('make a new key with `age-keygen`, and pass its public half as --age');
  requireOneStandardInput(keyFiles);
  const files = await Promise.all(keyFiles.map((path) => readSecretText('--age-key-file', path, context)));
  const keys = files.length > 0 ? await keyPairsOf(files.flatMap(identitiesIn)) : undefined;
  const request = { team, recipients, keys, skipsLiveCheck, keysOfFlux: keysOfFlux(flags.connectOptions) };
  return rotateKey(request, sopsRotate(context.env));
}
