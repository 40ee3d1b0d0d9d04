import { claimProblems, engineProblem } from '../../apps/secrets/check.js';
import { derivationMark, providersUsing, secretAt } from '../../apps/secrets/credentials.js';
import { ownerOf, RECIPIENTS, type KeyOwner } from '../../apps/secrets/keys.js';
import { nameProblems, plainTextProblems } from '../../apps/secrets/sops-file.js';
import { WATCHED, withoutSteering } from '../../apps/secrets/steering.js';
import { typeOf } from '../../apps/secrets/types.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import type { SecretLocation } from '../../crds/providers/machines.js';
import { toYaml } from '../../lib/yaml.js';
import { unlessEmpty } from '../../lib/data.js';
import { API_VERSION, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { ButlerError } from '../../lib/errors.js';
import { PLATFORM_FOLDER, teamFolder } from '../layout.js';
import { homeFile } from '../operations/home-file.js';
import type { Operation, OperationContext } from '../operations/operation.js';
import { credentialEntries, requireStorable, type Entries } from './entries.js';
import type { Encrypt } from './sops.js';
import { locateSecret, type SecretTarget } from './target.js';

export interface SetSecretRequest {
  readonly target: SecretTarget;
  /** All of them: without a private key, those that it had cannot be kept. */
  readonly entries: Entries;
  /** @default the type that it has, else Opaque */
  readonly type?: string;
  /** To record, if its owner has none yet. */
  readonly recipients?: readonly string[];
}

function refuseFirst([problem]: Iterable<Problem | undefined>): void {
  if (problem) throw new ButlerError(problem.message, problem.help);
}

function recordRecipients(
  { fleet, draft }: OperationContext,
  owner: KeyOwner,
  given: readonly string[] = [],
): readonly string[] {
  const { title, resource, recipients } = owner;
  const ageRecipients = [...new Set(given)];
  if (resource && recipients.length > 0) {
    if (given.length === 0 || String(ageRecipients.toSorted()) === String(recipients.toSorted())) return recipients;
    throw new ButlerError(
      `${title} already has other age recipients: ${recipients.join(', ')}`,
      `leave out --age, or first change ${RECIPIENTS.join('.')} of ${resource.kind} ${resource.metadata.name}`,
    );
  }
  if (given.length === 0)
    throw new ButlerError(
      `${title} has no age recipient yet`,
      'make a key with `age-keygen`, and pass its public half as --age',
    );
  if (resource) draft.set(resource, RECIPIENTS, ageRecipients);
  else {
    const config = {
      apiVersion: API_VERSION,
      kind: 'ButlerConfig',
      metadata: { name: 'butler' },
      spec: { secrets: { ageRecipients } },
    };
    draft.add(homeFile(fleet, config), config);
  }
  return ageRecipients;
}

/** A SOPS file is checked as a whole, so a Secret that shares a file moves to one of its own. */
export function fileFor(
  { fleet, source, objects, draft }: OperationContext,
  place: SecretLocation,
  team?: string,
): string {
  const existing = secretAt(fleet, place);
  if (existing) {
    const file = draft.fileOf(existing);
    const inFile = [...objects.values()].filter(({ document }) => document.file.path === file);
    if (inFile.length === 1 && !file.endsWith('.json')) return file;
    draft.remove(existing);
  }
  const { name, namespace } = place;
  const subfolder = team || namespace === SYSTEM_NAMESPACE ? '' : `${namespace}/`;
  const stem = `${team ? teamFolder(team) : PLATFORM_FOLDER}/secrets/${subfolder}${name}`;
  let file = `${stem}.yaml`;
  for (let count = 2; source.files.has(file); count++) file = `${stem}_${count}.yaml`;
  return file;
}

export const setSecret =
  (request: SetSecretRequest, encrypt: Encrypt): Operation =>
  (context) => {
    const { fleet, draft } = context;
    refuseFirst([engineProblem(fleet)]);
    const place = locateSecret(context, request.target);
    refuseFirst(nameProblems(place));
    const owner = ownerOf(fleet, place.namespace);
    const providers = owner.team ? [] : providersUsing(fleet, place);
    const entries = providers.length > 0 ? credentialEntries(providers, request.entries) : request.entries;
    requireStorable(entries);

    // One in plain text was never applied, and nothing of it is to be kept.
    const found = secretAt(fleet, place);
    const existing = found && [...plainTextProblems(found)].length === 0 ? found : undefined;
    const type = request.type ?? (existing ? typeOf(existing) : 'Opaque');
    if (existing && (existing.immutable || type !== typeOf(existing))) {
      const what = existing.immutable ? 'an immutable Secret' : 'the type of a Secret';
      throw new ButlerError(`Kubernetes cannot change ${what}`, 'delete it first, or choose another name');
    }
    const marks = providers.flatMap((provider) => Object.entries(derivationMark(credentialsOf(provider))));
    const secret: LooseManifest = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: {
        ...place,
        labels: { ...WATCHED, ...existing?.metadata.labels },
        annotations: unlessEmpty({ ...existing?.metadata.annotations, ...Object.fromEntries(marks) }),
      },
      type,
      data: Object.fromEntries([...entries].map(([key, value]) => [key, value.toString('base64')])),
    };
    refuseFirst(claimProblems(fleet, secret));

    const recipients = recordRecipients(context, owner, request.recipients);
    draft.write(
      fileFor(context, place, owner.team),
      toYaml(encrypt(owner.team ? withoutSteering(secret) : secret, recipients)),
    );
    return { title: `Set Secret ${qualifiedName(place)}`, topic: ['secret', place.namespace, place.name] };
  };
