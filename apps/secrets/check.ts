import { engineOf } from '../../constructs/engines/index.js';
import type { LooseManifest, ObjectMeta } from '../../constructs/manifest.js';
import { GROUP } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import type { Fleet } from '../fleet.js';
import type { Report } from '../intent.js';
import { providersUsing, secretAt, staleCredentialProblems } from './credentials.js';
import { claimRecipients, keyOwners, ownerOf, recipientProblems, RECIPIENTS } from './keys.js';
import { COPY_PREFIX } from './platform-values.js';
import { platformReferences, teamReferences } from './references.js';
import { generatedSecrets } from './reserved.js';
import { entriesOf, plainTextProblems, shapeProblems } from './sops-file.js';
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

const LONGEST_ORIGINAL = 253 - COPY_PREFIX.length;

function checkPlatformValues(fleet: Fleet, generated: ReturnType<typeof generatedSecrets>, report: Report): void {
  for (const { from, path, secret: place, key } of platformReferences(fleet.resources)) {
    const subject = `the Secret ${qualifiedName(place)}`;
    const taken = providerCredentials(fleet, place) ?? generated(place);
    const secret = secretAt(fleet, place);
    const entries = secret && [...plainTextProblems(secret)].length === 0 ? entriesOf(secret) : undefined;
    if (taken) {
      const message = `${subject} is ${taken}, and the admins of every cluster that gets the addon could read it`;
      report(from, { path, message, help: 'give the addon a Secret of its own' });
    } else if (place.name.length > LONGEST_ORIGINAL) {
      const help = `use at most ${LONGEST_ORIGINAL} characters`;
      report(from, { path, message: `${subject} has too long a name to be copied`, help });
    } else if (entries && !entries.includes(key)) {
      const help = `add it, or name one of these in valuesKey: ${entries.join(', ')}`;
      report(from, { path, message: `${subject} has no entry ${key}`, help });
    } else if (!secret && !engineProblem(fleet)) {
      report(from, {
        severity: 'warning',
        path,
        message: `the fleet does not hold ${subject}, so Butler cannot copy it, and the addon waits for it`,
        help: `run \`butleradm secret set ${place.name}\`, or create ${COPY_PREFIX}${place.name} in each cluster's namespace`,
      });
    }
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

  checkPlatformValues(fleet, generated, report);
  for (const { from, path, secret } of teamReferences(fleet.resources)) {
    const taken = providerCredentials(fleet, secret) ?? generated(secret);
    if (!taken) continue;
    const message = `the Secret ${qualifiedName(secret)} is ${taken}, so a ${from.kind} cannot refer to it`;
    report(from, { path, message, help: "name a Secret of the team's own" });
  }
}
