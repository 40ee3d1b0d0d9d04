import { engineOf } from '../../constructs/engines/index.js';
import type { LooseManifest, ObjectMeta } from '../../constructs/manifest.js';
import { GROUP } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import type { Fleet } from '../fleet.js';
import type { Report } from '../intent.js';
import { providersUsing, staleCredentialProblems } from './credentials.js';
import { claimRecipients, keyOwners, ownerOf, recipientProblems, RECIPIENTS } from './keys.js';
import { teamReferences } from './references.js';
import { generatedSecrets } from './reserved.js';
import { plainTextProblems, shapeProblems } from './sops-file.js';
import { steeringProblems } from './steering.js';
import { typeProblems } from './types.js';

export function engineProblem({ intent: { settings } }: Fleet): Problem | undefined {
  if (engineOf(settings).decryptsSops) return undefined;
  return {
    path: ['kind'],
    message: `the engine ${settings.engine} does not decrypt SOPS files, so the fleet cannot hold a Secret`,
    help: 'create it in the management cluster by other means',
  };
}

function providerCredentials(fleet: Fleet, place: ObjectMeta): string | undefined {
  const [provider] = providersUsing(fleet, place);
  return provider && `the credentials of provider ${provider.metadata.name}`;
}

/** What a Secret may not be called, or be. It needs no ciphertext, so a command can ask before it encrypts. */
export function* claimProblems(
  fleet: Fleet,
  secret: LooseManifest,
  generated = generatedSecrets(fleet),
): Generator<Problem> {
  const { metadata } = secret;
  const { team } = ownerOf(fleet, metadata.namespace);
  const taken = generated(metadata) ?? (team && providerCredentials(fleet, metadata));
  if (taken) {
    const message = `the Secret ${qualifiedName(metadata)} is ${taken}, so it cannot be set`;
    yield { path: ['metadata', 'name'], message, help: 'choose another name' };
  }
  yield* typeProblems(secret, !!team);
  for (const label of team ? Object.keys(metadata.labels ?? {}) : []) {
    if (!label.startsWith(`${GROUP}/`) && !label.includes('cluster.x-k8s.io/')) continue;
    yield {
      path: ['metadata', 'labels', label],
      message: `the label ${label} marks generated objects`,
      help: 'remove it',
    };
  }
}

export function checkSecrets(fleet: Fleet, report: Report): void {
  const generated = generatedSecrets(fleet);
  const holders = claimRecipients(fleet, report);
  const unsupported = engineProblem(fleet);

  function problemsOf(secret: LooseManifest): Problem[] {
    const plain = [...plainTextProblems(secret)];
    if (unsupported) return [...plain, unsupported];
    const malformed = plain.length > 0 ? plain : [...shapeProblems(secret)];
    if (malformed.length > 0) return malformed;
    const owner = ownerOf(fleet, secret.metadata.namespace);
    const claims = [...claimProblems(fleet, secret, generated)];
    const steering = owner.team && claims.length === 0 ? [...steeringProblems(secret)] : [];
    const warnings = steering.map((problem): Problem => ({ ...problem, severity: 'warning' }));
    return [...claims, ...warnings, ...recipientProblems(secret, owner, holders)];
  }
  for (const secret of fleet.intent.secrets) {
    for (const problem of problemsOf(secret)) report(secret, { ...problem, isSensitive: true });
    for (const provider of providersUsing(fleet, secret.metadata)) {
      for (const problem of staleCredentialProblems(provider, secret)) report(provider, problem);
    }
  }

  for (const { resource, recipients } of unsupported ? keyOwners(fleet) : []) {
    if (!resource || recipients.length === 0) continue;
    const message = `age recipients have no effect under the engine ${fleet.intent.settings.engine}`;
    report(resource, { severity: 'warning', path: RECIPIENTS, message, help: 'remove spec.secrets' });
  }

  for (const { from, path, secret } of teamReferences(fleet.resources)) {
    const taken = providerCredentials(fleet, secret) ?? generated(secret);
    if (!taken) continue;
    const message = `the Secret ${qualifiedName(secret)} is ${taken}, so a ${from.kind} cannot refer to it`;
    report(from, { path, message, help: "name a Secret of the team's own" });
  }
}
