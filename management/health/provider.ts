import type { Fleet } from '../../apps/fleet.js';
import type { Check } from '../../controllers/machines/driver.js';
import { checkProvider, readSecret } from '../../controllers/machines/index.js';
import type { Resource } from '../../crds/kinds.js';
import { credentialsLocation } from '../../crds/providers/machines.js';
import { findResource } from '../../gitops/operations/find.js';
import { credentialEntries } from '../../gitops/secrets/entries.js';
import { KubeError } from '../../kube/index.js';
import type { StringMap } from '../../kube/objects.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, type ConnectOptions } from '../live/connect.js';

const OR_GIVE = 'pass the credentials with --credential KEY=FILE';

/** The entries of the provider's Secret, as the management cluster has it. */
async function liveCredentials(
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

interface ValidationRequest {
  readonly name: string;
  /** The entries of its Secret. With none, the management cluster's are used. */
  readonly given: ReadonlyMap<string, Buffer>;
  readonly insecure: boolean;
  readonly timeoutSeconds: number;
}

function givenCredentials(config: Resource<'ProviderConfig'>, { given }: ValidationRequest): StringMap {
  try {
    return Object.fromEntries([...credentialEntries([config], given)].map(([key, value]) => [key, value.toString()]));
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    throw new ButlerError(error.message, error.help?.replaceAll('--from-file', '--credential'));
  }
}

/** Calls the provider from this host, and changes nothing. */
export async function validateProvider(
  fleet: Fleet,
  request: ValidationRequest,
  options: ConnectOptions,
): Promise<{ type: string; checks: Check[] }> {
  const { name, given, ...settings } = request;
  const config = findResource(fleet, 'ProviderConfig', name);
  const credentials =
    given.size > 0 ? givenCredentials(config, request) : await liveCredentials(config, fleet, options);
  return { type: config.spec.type, checks: await checkProvider({ config, credentials, ...settings }) };
}
