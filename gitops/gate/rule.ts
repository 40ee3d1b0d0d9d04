import type { FleetCluster } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Diagnostic } from '../diagnostic.js';
import type { LoadedFleet } from '../intent/load.js';
import type { FileChanges, Snapshot } from '../layout.js';
import type { Plan } from '../plan/plan.js';
import { pairUp, type Pair, type RenderedDiff } from '../plan/rendered-diff.js';

/** A change: a commit, or a working tree on top of one. */
export interface Head {
  readonly snapshot: Snapshot;
  readonly commit: string;
  /** Its pull request's branch, where that is known. */
  readonly branch?: string;
  /** The files that a working tree has changed since that commit. */
  readonly uncommitted?: readonly string[];
}

/** Who makes a change. The first of these that is given names them. */
export interface Author {
  /** Their account, which the forge vouches for. */
  readonly login?: string;
  /** Their address, where a front end has signed them in. */
  readonly verifiedEmail?: string;
  /** With `verifiedEmail`: the groups that this IdentityProvider gave them then. */
  readonly groups?: readonly string[];
  readonly identityProvider?: string;
  /** The address that Git has for them. Anyone can claim it, so their role is only advice. */
  readonly email?: string;
}

export interface ChangeUnderReview {
  /** The base. If it has faults, which the change may be there to mend, its fleet and objects are as they were applied. */
  readonly before: LoadedFleet;
  /** The base with the change merged. It is valid. */
  readonly after: LoadedFleet;
  /** From the base's rendered/ to that of `after`. */
  readonly rendered: FileChanges;
  readonly diff: RenderedDiff;
  readonly plan: Plan;
  readonly author?: Author;
  /** Files that Git says the change touches, which may lie outside the intent. */
  readonly touchedFiles?: readonly string[];
}

/** A rule that needs the base to judge a change. */
export type Rule = (change: ChangeUnderReview) => Iterable<Diagnostic>;

type ClusterPairs = ReadonlyMap<string, Pair<FleetCluster>>;

// Most rules ask for them.
const paired = new WeakMap<ChangeUnderReview, ClusterPairs>();

/** By `namespace/name`. */
export function clusterPairs(change: ChangeUnderReview): ClusterPairs {
  const { before, after } = change;
  const pairs =
    paired.get(change) ??
    pairUp(before.fleet.clusters, after.fleet.clusters, ({ cluster }) => qualifiedName(cluster.metadata));
  paired.set(change, pairs);
  return pairs;
}

/** The clusters, as `namespace/name`, whose manifests change though the base's intent does not resolve them. */
export function unknownClusters({ fleet }: LoadedFleet, diff: RenderedDiff): string[] {
  const known = new Set(fleet.clusters.map(({ cluster }) => qualifiedName(cluster.metadata)));
  return [...diff.clusters].flatMap(([name, diffOf]) => (!known.has(name) && diffOf().before.length > 0 ? name : []));
}
