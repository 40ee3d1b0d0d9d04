import type { Fleet } from '../../apps/fleet.js';
import { ownerOf } from '../../apps/secrets/keys.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { SecretLocation } from '../../crds/providers/machines.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../intent/load.js';
import { findResource } from '../operations/find.js';

/** A team's Secret, a provider's, or another of the platform's. */
export type SecretTarget =
  | { readonly team: string; readonly name: string }
  | { readonly provider: string }
  | { readonly name: string; readonly namespace?: string };

function ofPlatform(fleet: Fleet, place: SecretLocation, help: string): SecretLocation {
  if (!ownerOf(fleet, place.namespace).team) return place;
  throw new ButlerError(`Secrets in namespace ${place.namespace} are that team's, and not the platform's`, help);
}

export function locateSecret({ fleet, diagnostics }: LoadedFleet, target: SecretTarget): SecretLocation {
  if ('team' in target) {
    if (fleet.resources.mayBeUnreadable('Team', target.team)) requireValid(diagnostics);
    return { name: target.name, namespace: findResource(fleet, 'Team', target.team).metadata.name };
  }
  if ('provider' in target) {
    if (!fleet.providers.has(target.provider)) requireValid(diagnostics);
    const { secret } = credentialsOf(findResource(fleet, 'ProviderConfig', target.provider));
    return ofPlatform(fleet, secret, "remove the namespace from the provider's credentialsRef");
  }
  const { name, namespace = SYSTEM_NAMESPACE } = target;
  return ofPlatform(fleet, { name, namespace }, `use \`butlerctl secret\` with --team ${namespace}`);
}
