import { isTombstone } from '../../constructs/model/cluster.js';
import type { SecretsSync } from '../../constructs/engines/engine.js';
import { engineOf } from '../../constructs/engines/index.js';
import {
  annotated,
  CLUSTER_LABEL,
  NEVER_PRUNE,
  type LooseManifest,
  type ObjectMeta,
} from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { groupBy } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import type { Fleet } from '../fleet.js';
import { providersUsing, secretAt } from '../secrets/credentials.js';
import { keyOwners, ownerOf } from '../secrets/keys.js';
import { copiesByNamespace, originalOf } from '../secrets/platform-values.js';
import { WATCHED, withoutSteering } from '../secrets/steering.js';
import { addEachInAFile } from './layer.js';
import { namespacesOf } from './namespace.js';
import { syncedUnit, type Unit } from './unit.js';

const folderOf = (role: SecretsSync['role'], namespace: string): string => `rendered/${role}/${namespace}`;

/** The same ciphertext under another name. Machines cannot be deleted without it, so it is kept from pruning. */
const copyOf = (secret: LooseManifest, place: ObjectMeta, annotations = NEVER_PRUNE): LooseManifest => {
  const labels = { ...secret.metadata.labels, ...place.labels };
  return annotated({ ...secret, metadata: { ...secret.metadata, ...place, labels } }, annotations);
};

/** Git holds no empty folder, and the engine must still find this one to prune the last Secret. */
function lastingUnit({ intent }: Fleet, sync: SecretsSync, secrets: readonly LooseManifest[]): Unit {
  const folder = folderOf(sync.role, sync.namespace);
  const unit = syncedUnit({ ...sync, folder }, intent.settings, secrets, addEachInAFile);
  return {
    ...unit,
    build(app) {
      unit.build(app);
      app.files.set(`${folder}/README.txt`, '# This file keeps the folder in Git while it holds no Secret.\n');
    },
  };
}

function withSharedCopies(fleet: Fleet, secret: LooseManifest): LooseManifest[] {
  const providers = providersUsing(fleet, secret.metadata);
  if (providers.length === 0) return [secret];
  const copies = providers.flatMap((provider) => credentialsOf(provider).sharedCopies ?? []);
  return [annotated(secret, NEVER_PRUNE), ...copies.map((place) => copyOf(secret, place))];
}

/** A unit for each namespace that has Secrets, and for each owner of a key even while it has none. */
function declaredUnits(fleet: Fleet): Unit[] {
  const secrets = fleet.intent.secrets.flatMap((secret) =>
    withSharedCopies(fleet, ownerOf(fleet, secret.metadata.namespace).team ? withoutSteering(secret) : secret),
  );
  const byNamespace = groupBy(secrets, ({ metadata }) => metadata.namespace ?? SYSTEM_NAMESPACE);
  const homes = keyOwners(fleet).flatMap(({ team, recipients }) =>
    recipients.length > 0 ? (team ?? SYSTEM_NAMESPACE) : [],
  );
  return [...new Set([...homes, ...byNamespace.keys()])].map((namespace) => {
    const owner = ownerOf(fleet, namespace).team ? 'team' : 'platform';
    return lastingUnit(fleet, { role: 'secrets', namespace, owner }, byNamespace.get(namespace) ?? []);
  });
}

/** Of the Secrets that PlatformAddons give to the namespace's clusters. They go when no cluster there reads them. */
const valuesFor = (fleet: Fleet, namespace: string): LooseManifest[] =>
  (copiesByNamespace(fleet).get(namespace) ?? []).flatMap((name) => {
    const original = secretAt(fleet, originalOf({ name }));
    if (!original) return [];
    return { ...original, metadata: { name, namespace, labels: WATCHED } };
  });

/**
 * A cluster's own unit cannot hold its copy, as the platform's key would then have to be in the team's namespace.
 * Every namespace gets the sync object at once, so that adding a cluster adds only that cluster's files.
 */
function copyUnits(fleet: Fleet): Unit[] {
  const originals = new Map<string, LooseManifest>();
  for (const [name, provider] of fleet.providers) {
    const credentials = credentialsOf(provider);
    const secret = credentials.copiesFor && secretAt(fleet, credentials.secret);
    if (secret) originals.set(name, secret);
  }

  const ofClusters = fleet.clusters.flatMap(({ cluster }): Unit[] => {
    const original = originals.get(cluster.provider.metadata.name);
    if (!original) return [];
    const { name, namespace } = cluster.metadata;
    const places = credentialsOf(cluster.provider).copiesFor?.(cluster) ?? [];
    // A tombstone leaves Git only once its machines are gone, and then takes its copy along.
    const kept = isTombstone(cluster) ? {} : NEVER_PRUNE;
    const input = places.map((place) => copyOf(original, { ...place, labels: { [CLUSTER_LABEL]: name } }, kept));
    const folder = `${folderOf('copies', namespace)}/${name}`;
    return [{ folder, input, build: (app) => addEachInAFile((file) => app.file(`${folder}/${file}.yaml`), input) }];
  });
  const ofNamespaces = [...namespacesOf(fleet)].flatMap((namespace) => {
    const [values, isTransient] = [valuesFor(fleet, namespace), originals.size === 0];
    if (isTransient && values.length === 0) return [];
    return lastingUnit(fleet, { role: 'copies', namespace, owner: 'platform', isTransient }, values);
  });
  return [...ofNamespaces, ...ofClusters];
}

export const secretUnits = (fleet: Fleet): Unit[] =>
  engineOf(fleet.intent.settings).decryptsSops ? [...declaredUnits(fleet), ...copyUnits(fleet)] : [];
