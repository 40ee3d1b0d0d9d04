// All that the files of one team can tell the rules about another's. A rule that compares clusters by anything else
// must add it here.
import { holdingsOf } from '../../apps/addresses/networks.js';
import { overlappingPairs, type Span } from '../../apps/addresses/spans.js';
import { outsideClaims } from '../../apps/claims.js';
import type { Fleet } from '../../apps/fleet.js';
import { providersUsing } from '../../apps/secrets/credentials.js';
import { ownerOf } from '../../apps/secrets/keys.js';
import { ownerNameOf } from '../../crds/imported.js';
import { identityOf, isClusterPartKind, type Resource } from '../../crds/kinds.js';
import { groupBy } from '../../lib/data.js';
import type { LoadedFleet, LoadedObject } from '../intent/load.js';

export interface Footprint {
  /** It may bear on any cluster, so it is never left out. */
  readonly isShared: boolean;
  /** The namespaces and teams of its clusters, their parts and their Secrets. */
  readonly places: readonly string[];
  readonly clusters: readonly { readonly name: string; readonly namespace: string }[];
  /** The names that its clusters take outside their namespace. */
  readonly claims: readonly string[];
  readonly addresses: readonly (Span & { readonly network: string })[];
}

/** None for an object that bears on more than its own team. */
function placesOf({ object, document }: LoadedObject, fleet: Fleet): string[] {
  const { kind, metadata } = object;
  const { namespace = '' } = metadata;
  if (document.content?.type === 'secret')
    return ownerOf(fleet, namespace).team && providersUsing(fleet, metadata).length === 0 ? [namespace] : [];
  if (document.content?.type !== 'resource') return [];
  if (kind === 'TenantCluster') return [namespace, ownerNameOf(object as Resource<'TenantCluster'>)];
  return isClusterPartKind(kind) ? [namespace] : [];
}

/** Of each file of a valid fleet. */
export function footprintsOf({ source, objects, fleet }: LoadedFleet): Map<string, Footprint> {
  const objectsIn = groupBy(objects.values(), ({ document }) => document.file.path);
  const clustersIn = groupBy(fleet.clusters, (each) => objects.get(identityOf(each.source))?.document.file.path);
  function footprintOf(path: string): Footprint {
    const places = (objectsIn.get(path) ?? []).map((each) => placesOf(each, fleet));
    const clusters = clustersIn.get(path) ?? [];
    return {
      isShared: places.length === 0 || places.some(({ length }) => length === 0),
      places: [...new Set(places.flat())],
      clusters: clusters.map(({ cluster: { metadata } }) => ({ name: metadata.name, namespace: metadata.namespace })),
      claims: clusters.flatMap((each) => [...new Set(outsideClaims(each).map(([what]) => what))]),
      addresses: clusters
        .flatMap(({ cluster }) => holdingsOf(cluster, fleet.resources))
        .map(({ network, first, last }) => ({ network, first, last })),
    };
  }
  return new Map([...source.files.keys()].map((path) => [path, footprintOf(path)]));
}

/** Whether no name and no address has two holders. */
export function areApart(footprints: readonly Footprint[]): boolean {
  const claims = footprints.flatMap((each) => each.claims);
  const networks = groupBy(
    footprints.flatMap((each) => each.addresses),
    ({ network }) => network,
  );
  return (
    new Set(claims).size === claims.length && [...networks.values()].every((all) => overlappingPairs(all).next().done)
  );
}

/** Hyphens join the parts of a name, so cluster b-c of team a and cluster c of team a-b can clash. */
const mayClash = (a: string, b: string): boolean => `${a}-`.startsWith(`${b}-`) || `${b}-`.startsWith(`${a}-`);

/** These places, with every other that shares a file with one of them or can clash with it. */
export function withNeighbours(places: readonly string[], footprints: readonly Footprint[]): Set<string> {
  const all = [...new Set(footprints.flatMap((each) => each.places))];
  const spanning = footprints.filter((each) => each.places.length > 1);
  const found = new Set(places);
  for (const place of found) {
    const sharing = spanning.flatMap((each) => (each.places.includes(place) ? each.places : []));
    for (const other of [...sharing, ...all.filter((each) => mayClash(each, place))]) found.add(other);
  }
  return found;
}
