import type { Fleet } from '../../apps/fleet.js';
import { providersUsing } from '../../apps/secrets/credentials.js';
import { ownerOf } from '../../apps/secrets/keys.js';
import { platformReferences, teamReferences } from '../../apps/secrets/references.js';
import { entriesOf, plainTextProblems } from '../../apps/secrets/sops-file.js';
import { typeOf } from '../../apps/secrets/types.js';
import { isSamePlace, type LooseManifest, type Manifest, type ObjectMeta } from '../../constructs/manifest.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';

export interface SecretSummary {
  readonly name: string;
  readonly namespace?: string;
  /** Absent for the platform's. */
  readonly team?: string;
  readonly type: string;
  /** Their names. */
  readonly entries: readonly string[];
  readonly usedBy: readonly string[];
}

/** The resources that name a Secret, each as `Kind name`. */
export function usersOf(fleet: Fleet, place: ObjectMeta): string[] {
  const users: Manifest[] = [
    ...providersUsing(fleet, place),
    ...fleet.resources
      .all('ManagementAddon')
      .filter(({ spec }) =>
        spec.valuesFrom?.some(({ name }) => isSamePlace({ name, namespace: SYSTEM_NAMESPACE }, place)),
      ),
    ...[...platformReferences(fleet.resources), ...teamReferences(fleet.resources)]
      .filter(({ secret }) => isSamePlace(secret, place))
      .map(({ from }) => from),
  ];
  return [...new Set(users.map(({ kind, metadata }) => `${kind} ${metadata.name}`))];
}

export const secretsOf = (fleet: Fleet): SecretSummary[] =>
  fleet.intent.secrets.map((secret) => {
    const { name, namespace } = secret.metadata;
    const entries = [...plainTextProblems(secret)].length > 0 ? [] : entriesOf(secret);
    const { team } = ownerOf(fleet, namespace);
    return { name, namespace, team, type: typeOf(secret), entries, usedBy: usersOf(fleet, secret.metadata) };
  });

/** A team's, or without one the platform's. */
export const secretsOwnedBy = (fleet: Fleet, team?: string): LooseManifest[] =>
  fleet.intent.secrets.filter(({ metadata }) => ownerOf(fleet, metadata.namespace).team === team);
