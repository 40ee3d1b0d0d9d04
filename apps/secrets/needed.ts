// The Secrets that a management cluster must hold for its fleet, whether Git delivers them or someone else does.
import { isTombstone } from '../../constructs/model/cluster.js';
import { ageKeySecret } from '../../constructs/engines/engine.js';
import type { ObjectMeta } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { isMapping } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import type { Fleet } from '../fleet.js';
import { secretAt } from './credentials.js';
import { ownerOf } from './keys.js';
import { copiesByNamespace, originalOf } from './platform-values.js';
import { platformReferences, teamReferences } from './references.js';

export interface NeededSecret extends ObjectMeta {
  readonly neededBy: string;
  /** Entries that it must have. */
  readonly keys?: readonly string[];
  /** Who puts it there: the sync, `butleradm install`, or nobody yet. */
  readonly source: 'git' | 'install' | 'elsewhere';
  /** The ProviderConfig whose credentials it holds. */
  readonly provider?: string;
}

const sourceOf = (fleet: Fleet, place: ObjectMeta): NeededSecret['source'] =>
  secretAt(fleet, place) ? 'git' : 'elsewhere';

function* ofProviders(fleet: Fleet): Generator<NeededSecret> {
  for (const [provider, config] of fleet.providers) {
    const credentials = credentialsOf(config);
    const { secret, keys, sharedCopies = [] } = credentials;
    const common = { provider, neededBy: `ProviderConfig ${provider}`, source: sourceOf(fleet, secret) };
    // Whoever supplies the copies by other means need not supply an original.
    const hasCopies = sharedCopies.length > 0 || credentials.copiesFor !== undefined;
    if (common.source === 'git' || !hasCopies) yield { ...secret, ...common, keys };
    for (const copy of sharedCopies) yield { ...copy, ...common };
    for (const { cluster } of fleet.clusters) {
      if (cluster.provider.metadata.name !== provider || isTombstone(cluster)) continue;
      const neededBy = `TenantCluster ${qualifiedName(cluster.metadata)}`;
      for (const copy of credentials.copiesFor?.(cluster) ?? []) yield { ...copy, ...common, neededBy };
    }
  }
}

const SECRET_FIELD = /^(secrets|valuesFrom|(secret|credentials|tls|\w+Secret)Ref)$/;

type Reference = ObjectMeta & { readonly key?: string };

/** In the parts of a spec that are switched on. Helm values and connectors' settings are not ours to read. */
function referencesIn(value: unknown, namespace: string): Reference[] {
  if (Array.isArray(value)) return value.flatMap((each) => referencesIn(each, namespace));
  if (!isMapping(value) || value.enabled === false) return [];
  return Object.entries(value).flatMap(([field, child]) => {
    if (SECRET_FIELD.test(field)) return [child as Reference].flat().map((each) => ({ namespace, ...each }));
    if (['values', 'config', 'releases'].includes(field)) return [];
    return referencesIn(child, field === 'certManager' ? 'cert-manager' : namespace);
  });
}

function* ofResources(fleet: Fleet): Generator<NeededSecret> {
  const { resources } = fleet;
  function need(from: Resource, { name, namespace, key }: Reference): NeededSecret {
    const source = sourceOf(fleet, { name, namespace });
    return { name, namespace, keys: key ? [key] : undefined, neededBy: identityOf(from), source };
  }
  for (const { from, secret } of teamReferences(resources)) yield need(from, secret);
  for (const from of [...resources.all('ManagementAddon'), ...resources.all('ButlerInstallation')])
    for (const secret of referencesIn(from.spec, SYSTEM_NAMESPACE)) yield need(from, secret);
}

function* ofPlatformAddons(fleet: Fleet): Generator<NeededSecret> {
  const references = platformReferences(fleet.resources);
  for (const [namespace, names] of copiesByNamespace(fleet)) {
    for (const name of names) {
      const original = originalOf({ name });
      const readers = references.filter(({ secret }) => secret.name === original.name);
      const neededBy = [...new Set(readers.map(({ from }) => identityOf(from)))].join(', ');
      yield { name, namespace, neededBy, source: sourceOf(fleet, original) };
    }
  }
}

function* ofFiles(fleet: Fleet): Generator<NeededSecret> {
  for (const { metadata } of fleet.intent.secrets) {
    const { team, title } = ownerOf(fleet, metadata.namespace);
    const key = ageKeySecret(team);
    yield { ...key, neededBy: `the encrypted Secrets of ${title}`, source: secretAt(fleet, key) ? 'git' : 'install' };
    yield { name: metadata.name, namespace: metadata.namespace, neededBy: 'the fleet', source: 'git' };
  }
}

/** Each once, with the first thing that needs it. */
export function neededSecrets(fleet: Fleet): NeededSecret[] {
  const found = new Map<string, NeededSecret>();
  for (const each of [...ofProviders(fleet), ...ofResources(fleet), ...ofPlatformAddons(fleet), ...ofFiles(fleet)])
    if (!found.has(qualifiedName(each))) found.set(qualifiedName(each), each);
  return [...found.values()];
}
