// The merged recipients say how far a rotation has come, so each run proposes the step that is next.
// The first adds the new key, and the second takes the old one away once Flux has the new one.
import { engineProblem } from '../../apps/secrets/check.js';
import { secretAt } from '../../apps/secrets/credentials.js';
import type { Fleet } from '../../apps/fleet.js';
import { ownerOf, RECIPIENTS, type KeyOwner } from '../../apps/secrets/keys.js';
import { recipientsOf } from '../../apps/secrets/sops-file.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { toYaml } from '../../lib/yaml.js';
import { requireValid } from '../diagnostic.js';
import { findResource } from '../operations/find.js';
import type { NextStep, Operation, OperationContext } from '../operations/operation.js';
import { rotateKeyCommand } from '../operations/wording.js';
import { secretsOwnedBy } from './inventory.js';
import { fileFor } from './set.js';
import type { Reencrypt } from './sops.js';

export interface AgeKeyPair {
  readonly recipient: string;
  readonly identity: string;
}

export interface RotateKeyRequest {
  /** Absent for the platform's key. */
  readonly team?: string;
  /** All that the owner is to have in the end. */
  readonly recipients: readonly string[];
  /** Private keys to decrypt with. @default those that Flux holds */
  readonly keys?: readonly AgeKeyPair[];
  /** The owner's keys in the management cluster. */
  readonly keysOfFlux: (fleet: Fleet, team?: string) => Promise<readonly AgeKeyPair[]>;
  /** Takes the old key away without asking whether Flux has a new one. */
  readonly skipsLiveCheck?: boolean;
}

/** The platform's new key must not go through Git, where the old one would open it. */
function deliveryCommand(fleet: Fleet, { team }: KeyOwner): string {
  const place = ageKeySecret(team);
  return team && secretAt(fleet, place)
    ? `butleradm secret set ${place.name} -n ${place.namespace} --from-file ${team}.agekey=NEW_KEY_FILE`
    : 'butleradm install --age-key-file NEW_KEY_FILE';
}

const lacks = (keys: readonly string[], wanted: readonly string[]): boolean =>
  wanted.some((each) => !keys.includes(each));
const differ = (a: readonly string[], b: readonly string[]): boolean => lacks(a, b) || lacks(b, a);

/** Only the owner's own keys: a team could copy another's ciphertext into its folder, to have it encrypted to itself. */
function identitiesFor(secret: LooseManifest, owner: KeyOwner, keys: readonly AgeKeyPair[]): string[] {
  const usable = recipientsOf(secret).filter((each) => owner.recipients.includes(each));
  const identities = keys.filter(({ recipient }) => usable.includes(recipient)).map(({ identity }) => identity);
  if (identities.length > 0) return identities;
  throw new ButlerError(
    `no private key at hand decrypts the Secret ${qualifiedName(secret.metadata)}`,
    `pass --age-key-file with the key of ${usable.join(' or ')}; if that is lost, set the Secret again`,
  );
}

function ownerToRotate(
  { fleet, diagnostics }: OperationContext,
  team?: string,
): Required<Pick<KeyOwner, 'resource'>> & KeyOwner {
  const problem = engineProblem(fleet);
  if (problem) throw new ButlerError(problem.message, 'there is no age key to rotate');
  // A Secret that a fault hides would stay encrypted to the old key.
  requireValid(diagnostics);
  const { resource, ...owner } = ownerOf(fleet, team && findResource(fleet, 'Team', team).metadata.name);
  if (resource && owner.recipients.length > 0) return { ...owner, resource };
  throw new ButlerError(`${owner.title} has no age key to rotate`, 'its first `secret set` records one, with --age');
}

/** The old key may have read every value, and Git keeps the old ciphertext. */
const afterwards = ({ team }: KeyOwner): NextStep => ({
  reason: "The old key still opens Git's history. If it may have leaked, give each of these Secrets new values.",
  command: team ? `butlerctl secret list --team ${team}` : 'butleradm secret list',
});

export const rotateKey =
  (request: RotateKeyRequest, reencrypt: Reencrypt): Operation =>
  async (context) => {
    const { fleet, draft } = context;
    const owner = ownerToRotate(context, request.team);
    const { team, title } = owner;
    const wanted = [...new Set(request.recipients)];
    const isFirstStep = lacks(owner.recipients, wanted);
    const recipients = isFirstStep ? [...new Set([...owner.recipients, ...wanted])] : wanted;
    const secrets = secretsOwnedBy(fleet, team).filter((secret) => differ(recipientsOf(secret), recipients));
    const dropped = [...new Set([...owner.recipients, ...secrets.flatMap(recipientsOf)])].filter(
      (each) => !recipients.includes(each),
    );

    let asked: Promise<readonly AgeKeyPair[]> | undefined;
    const keysOfFlux = (): Promise<readonly AgeKeyPair[]> => (asked ??= request.keysOfFlux(fleet, team));
    const isLastStep = !isFirstStep && dropped.length > 0;
    if (isLastStep && !request.skipsLiveCheck) {
      if (!(await keysOfFlux()).some(({ recipient }) => wanted.includes(recipient))) {
        throw new ButlerError(
          `Flux does not hold the new key of ${title} yet, and could decrypt nothing without the old one`,
          `run \`${deliveryCommand(fleet, owner)}\`, and then this again`,
        );
      }
    }

    if (differ(owner.recipients, recipients)) draft.set(owner.resource, RECIPIENTS, recipients);
    for (const secret of secrets) {
      const { name, namespace = SYSTEM_NAMESPACE } = secret.metadata;
      const identities = identitiesFor(secret, owner, request.keys ?? (await keysOfFlux()));
      // Flux may be using a key that only the file names, so the first step takes none away.
      const to = isFirstStep ? [...new Set([...recipientsOf(secret), ...recipients])] : recipients;
      draft.write(fileFor(context, { name, namespace }, team), toYaml(reencrypt(secret, to, identities)));
    }

    const topic = ['rotate-key', ...(team ? ['team', team] : ['platform'])];
    const notes = secrets.length > 0 ? ['The Secrets are encrypted again with the values that they have.'] : [];
    if (isLastStep)
      return {
        title: `Retire the old age key of ${title} (step 2 of 2)`,
        topic,
        notes,
        nextSteps: [afterwards(owner)],
      };
    if (!isFirstStep) return { title: `Encrypt the Secrets of ${title} to all its age keys`, topic, notes };
    const nextSteps = [
      { reason: 'Give Flux the new private key.', command: deliveryCommand(fleet, owner) },
      { reason: 'Then take the old key away.', command: rotateKeyCommand(team, wanted) },
    ];
    return { title: `Add a new age key for ${title} (step 1 of 2)`, topic, notes, nextSteps };
  };
