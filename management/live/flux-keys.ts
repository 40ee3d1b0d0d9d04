import type { Fleet } from '../../apps/fleet.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { AgeKeyPair } from '../../gitops/secrets/rotate-key.js';
import { SECRET } from '../../kube/index.js';
import { FORBIDDEN, tryGet } from '../../kube/live/reads.js';
import { ButlerError } from '../../lib/errors.js';
import { IDENTITY, keyPairsOf } from '../age-key-file.js';
import { connect, OutOfReach, type ConnectOptions } from './connect.js';

const WITHOUT = 'to do without the cluster, pass --age-key-file and --skip-live-check';

/** The private keys that Flux decrypts a team's Secrets with, or the platform's. */
export const keysOfFlux =
  (options: ConnectOptions) =>
  async (fleet: Fleet, team?: string): Promise<AgeKeyPair[]> => {
    const { client } = await connect(fleet, options).catch((error: unknown) => {
      throw error instanceof OutOfReach ? new OutOfReach(error.message, `${error.help}; ${WITHOUT}`) : error;
    });
    try {
      const place = ageKeySecret(team);
      const secret = await tryGet<{ data?: Record<string, string> }>(client, SECRET, place);
      if (secret === FORBIDDEN)
        throw new ButlerError(
          `you may not read the Secret ${qualifiedName(place)}`,
          'ask a platform admin to run this',
        );
      // Flux ignores the other entries.
      const files = Object.entries(secret?.data ?? {}).filter(([name]) => name.endsWith('.agekey'));
      return await keyPairsOf(
        files.flatMap(([, file]) => Buffer.from(file, 'base64').toString().match(IDENTITY) ?? []),
      );
    } finally {
      client.close();
    }
  };
