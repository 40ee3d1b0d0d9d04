// Providers' Secrets, as the fleet holds them.
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { contentHash } from '../../constructs/hash.js';
import { isSamePlace, type LooseManifest, type ObjectMeta, type StringMap } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import type { Credentials } from '../../constructs/providers/provider.js';
import { GROUP } from '../../crds/kind.js';
import type { Problem } from '../../lib/problem.js';
import type { Fleet, Platform } from '../fleet.js';
import { entriesOf } from './sops-file.js';

const DERIVED_FROM = `${GROUP}/derived-from`;

/** The providers whose `credentialsRef` leads there. */
export const providersUsing = ({ providers }: Platform, place: ObjectMeta): ProviderConfig[] =>
  [...providers.values()].filter((provider) => isSamePlace(credentialsOf(provider).secret, place));

export const secretAt = ({ intent }: Fleet, place: ObjectMeta): LooseManifest | undefined =>
  intent.secrets.find(({ metadata }) => isSamePlace(metadata, place));

/** What is derived when every given entry is blank: it depends on the provider's settings, and on no secret. */
const blankDerivation = (credentials: Credentials): StringMap =>
  credentials.derive?.(Object.fromEntries(credentials.keys.map((key) => [key, '']))) ?? {};

/** Annotations that let validation notice, without a key, that derived entries have fallen behind the settings. */
export const derivationMark = (credentials: Credentials): StringMap =>
  credentials.derive ? { [DERIVED_FROM]: contentHash(blankDerivation(credentials)) } : {};

/** Warnings, since the settings must be merged before the Secret can be set from them. */
export function* staleCredentialProblems(provider: ProviderConfig, secret: LooseManifest): Generator<Problem> {
  const credentials = credentialsOf(provider);
  const entries = entriesOf(secret);
  const wanted = [...credentials.keys, ...Object.keys(blankDerivation(credentials))];
  const missing = wanted.filter((key) => !entries.includes(key));
  const mark = secret.metadata.annotations?.[DERIVED_FROM];
  if (missing.length === 0 && (!mark || mark === derivationMark(credentials)[DERIVED_FROM])) return;
  const state = missing.length > 0 ? `lacks ${missing.join(', ')}` : 'holds settings that have since changed';
  yield {
    severity: 'warning',
    path: ['spec', provider.spec.type, 'credentialsRef'],
    message: `the Secret ${secret.metadata.name} ${state}`,
    help: `once these settings are merged, run \`butleradm secret set --provider ${provider.metadata.name}\``,
  };
}
