import type { Fleet } from '../../apps/fleet.js';
import { readSecret } from '../../controllers/machines/index.js';
import type { Resource } from '../../crds/kinds.js';
import { credentialsLocation } from '../../crds/providers/machines.js';
import { KubeError } from '../../kube/index.js';
import type { StringMap } from '../../kube/objects.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, type ConnectOptions } from '../live/connect.js';

const OR_GIVE = 'pass the credentials with --credential KEY=FILE';

/** The entries of the provider's Secret, as the management cluster has it. */
export async function liveCredentials(
  config: Resource<'ProviderConfig'>,
  fleet: Fleet,
  options: ConnectOptions,
): Promise<StringMap | undefined> {
  const place = credentialsLocation(config);
  try {
    const { client } = await connect(fleet, options);
    return place && (await readSecret(client, place));
  } catch (error) {
    if (error instanceof KubeError)
      throw new ButlerError(`cannot read the provider's Secret: ${error.message}`, OR_GIVE);
    throw error instanceof ButlerError ? new ButlerError(error.message, `${error.help}; or ${OR_GIVE}`) : error;
  }
}
