// Where a rollout stands is read from the fleet alone: each cluster that it has moved is annotated with its wave.
import { matchesSelector } from '../../apps/addons/selector.js';
import type { FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import type { LabelSelector } from '../../crds/addons.js';
import { compareText, groupBy } from '../../lib/data.js';
import { GROUP } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { LoadedFleet } from '../intent/load.js';
import type { IntentDraft } from '../operations/draft.js';
import { findCluster } from '../operations/find.js';
import type { Goal } from './goals/goal.js';
import { goalOf, type GoalSpec } from './goals/index.js';
import { obstaclesOf } from './obstacles.js';

export interface RolloutRequest {
  readonly goal: GoalSpec;
  readonly selector: LabelSelector;
  /** @default every namespace */
  readonly namespace?: string;
  /** The clusters of the first wave. @default the first by name */
  readonly canaries?: readonly string[];
  /** Clusters that are neither moved nor waited for. */
  readonly excluded?: readonly string[];
  /** Of each wave after the first. @default 10 clusters */
  readonly waveSize?: { readonly clusters: number } | { readonly percent: number };
}

export interface Wave {
  /** The canary is 1. */
  readonly number: number;
  readonly isMerged: boolean;
  readonly clusters: readonly FleetCluster[];
}

export interface ClusterNote {
  readonly cluster: string;
  readonly reason: string;
}

export interface Waves {
  readonly goal: Goal;
  readonly waves: readonly Wave[];
  /** They should move, and cannot. */
  readonly blocked: readonly ClusterNote[];
  /** They are selected, and need not move. */
  readonly unaffected: readonly ClusterNote[];
}

export const nameOf = ({ cluster }: FleetCluster): string => qualifiedName(cluster.metadata);

const markKey = ({ id }: Goal): string => `rollout.${GROUP}/${id}`;
const markPrefix = ({ version }: Goal): string => `${version} in wave `;

export function moveInWave(draft: IntentDraft, goal: Goal, cluster: FleetCluster, wave: number): void {
  goal.move(draft, cluster);
  draft.set(cluster.source, ['metadata', 'annotations', markKey(goal)], `${markPrefix(goal)}${wave}`);
}

/** A cluster that got the version otherwise, as a new one does, has not tried the upgrade and so is no canary. */
function waveOf(cluster: FleetCluster, goal: Goal): number | undefined {
  const mark = cluster.source.metadata.annotations?.[markKey(goal)];
  if (!goal.isReached(cluster) || !mark?.startsWith(markPrefix(goal))) return undefined;
  return parseInt(mark.slice(markPrefix(goal).length)) || undefined;
}

function select({ fleet }: LoadedFleet, { selector, namespace }: RolloutRequest): FleetCluster[] {
  const selected = fleet.clusters
    .filter(({ cluster }) => !isTombstone(cluster) && (!namespace || cluster.metadata.namespace === namespace))
    .filter(({ source }) => matchesSelector(selector, source.metadata.labels));
  if (selected.length > 0) return selected.sort((a, b) => compareText(nameOf(a), nameOf(b)));
  throw new ButlerError('no cluster matches', "check the selector against the clusters' metadata.labels");
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function wavesOf(loaded: LoadedFleet, request: RolloutRequest): Waves {
  const { namespace, waveSize = { clusters: 10 } } = request;
  const goal = goalOf(loaded, request.goal);
  const find = (name: string): FleetCluster => findCluster(loaded, { name, namespace });
  const excluded = new Set(request.excluded?.map(find));

  const unaffected: ClusterNote[] = [];
  const [moved, behind]: [FleetCluster[], FleetCluster[]] = [[], []];
  for (const each of select(loaded, request)) {
    const reason = excluded.has(each) ? 'it is excluded' : !waveOf(each, goal) && goal.whyUnaffected(each);
    if (reason) unaffected.push({ cluster: nameOf(each), reason });
    else (waveOf(each, goal) ? moved : behind).push(each);
  }
  const obstacles = obstaclesOf(loaded, behind, (draft, each) => moveInWave(draft, goal, each, 1));
  const pending = behind.filter((each) => !obstacles.has(nameOf(each)));
  const blocked = behind.flatMap((each) => {
    const reason = obstacles.get(nameOf(each));
    return reason ? [{ cluster: nameOf(each), reason }] : [];
  });

  const named = request.canaries?.map(find);
  for (const canary of named ?? []) {
    if (moved.includes(canary) || pending.includes(canary)) continue;
    const note = [...blocked, ...unaffected].find(({ cluster }) => cluster === nameOf(canary));
    throw new ButlerError(
      `${nameOf(canary)} cannot be the canary: ${note?.reason ?? 'it is not selected'}`,
      'name another',
    );
  }
  const canaries = named ? pending.filter((each) => named.includes(each)) : pending.slice(0, moved.length > 0 ? 0 : 1);
  const size =
    'clusters' in waveSize ? waveSize.clusters : Math.ceil(((moved.length + pending.length) * waveSize.percent) / 100);
  const rest = chunks(
    pending.filter((each) => !canaries.includes(each)),
    Math.max(size, 1),
  );

  const merged = [...groupBy(moved, (each) => waveOf(each, goal) ?? 1)]
    .map(([number, clusters]) => ({ number, clusters, isMerged: true }))
    .sort((a, b) => a.number - b.number);
  const next = (merged.at(-1)?.number ?? 0) + 1;
  const coming = [canaries, ...rest]
    .filter((clusters) => clusters.length > 0)
    .map((clusters, index) => ({ number: next + index, clusters, isMerged: false }));
  return { goal, waves: [...merged, ...coming], blocked, unaffected };
}
