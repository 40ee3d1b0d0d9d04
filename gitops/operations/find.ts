import { matchesSelector } from '../../apps/addons/selector.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { LabelSelector } from '../../crds/addons.js';
import { qualifiedName, type Kind, type Resource } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../intent/load.js';
import { isWithin, ownerNameOf } from '../../crds/imported.js';

/** `name` may be `namespace/name`. Without a namespace it must be unique in the fleet. */
export interface ClusterSelector {
  readonly name: string;
  readonly namespace?: string;
}

/** An imported cluster is found by its team's name as well as by its namespace. */
export const placeOf = (
  cluster: Parameters<typeof ownerNameOf>[0] & { metadata: ClusterSelector },
): ClusterSelector & { team: string } => ({ ...cluster.metadata, team: ownerNameOf(cluster) });

export function selectOne<T>(
  all: readonly T[],
  metadataOf: (item: T) => ClusterSelector & { readonly team?: string },
  selector: ClusterSelector,
): T {
  const [name = '', namespace = selector.namespace] = selector.name.split('/').reverse();
  const named = all.filter((each) => metadataOf(each).name === name);
  const inNamespace = named.filter((each) => !namespace || metadataOf(each).namespace === namespace);
  const found = inNamespace.length > 0 ? inNamespace : named.filter((each) => metadataOf(each).team === namespace);
  if (found[0] !== undefined && found.length === 1) return found[0];
  const places = `pass -n with one of: ${named.map((each) => metadataOf(each).namespace).join(', ')}`;
  if (found.length > 1) throw new ButlerError(`several namespaces have a cluster named ${name}`, places);
  const others = suggest(
    name,
    new Set(all.map((each) => metadataOf(each).name)),
    'create it with `butlerctl cluster create`',
  );
  throw new ButlerError(
    `there is no cluster ${qualifiedName({ namespace, name })}`,
    named.length > 0 ? places : `${others} (one that is only proposed must be merged first)`,
  );
}

export function findCluster({ fleet, diagnostics }: LoadedFleet, selector: ClusterSelector): FleetCluster {
  try {
    return selectOne(fleet.clusters, ({ cluster }) => placeOf(cluster), selector);
  } catch (error) {
    // It may well be there, in a file that cannot be read.
    requireValid(diagnostics);
    throw error;
  }
}

export function findLivingCluster(loaded: LoadedFleet, selector: ClusterSelector): FleetCluster {
  const found = findCluster(loaded, selector);
  if (!isTombstone(found.cluster)) return found;
  throw new ButlerError(
    `cluster ${qualifiedName(found.cluster.metadata)} has been deleted`,
    'that is final: create another',
  );
}

/** The clusters with these labels that are not deleted. It is an error if there is none. */
export function findLabelled(loaded: LoadedFleet, labels: LabelSelector, namespace?: string): FleetCluster[] {
  requireValid(loaded.diagnostics);
  const found = loaded.fleet.clusters
    .filter(({ cluster }) => !isTombstone(cluster) && isWithin(cluster, namespace))
    .filter(({ source }) => matchesSelector(labels, source.metadata.labels));
  if (found.length > 0) return found;
  throw new ButlerError('no cluster matches', "check the selector against the clusters' metadata.labels");
}

/** A resource of the platform, by name. */
export function findResource<K extends Kind>({ resources }: Fleet, kind: K, name: string): Resource<K> {
  const found = resources.get(kind, name);
  if (found) return found;
  const names = resources.all<Kind>(kind).map(({ metadata }) => metadata.name);
  const help = suggest(name, names, 'the fleet has none yet');
  throw new ButlerError(
    `there is no ${kind} named ${name}`,
    `${help} (one that is only proposed must be merged first)`,
  );
}

export const namespaceIn = ({ name, namespace }: ClusterSelector): string | undefined =>
  name.includes('/') ? name.split('/').at(-2) : namespace;
