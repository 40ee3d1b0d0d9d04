// The waves that a rollout has merged, and those that it would make of the fleet as it is now.
import type { FleetCluster } from '../../apps/fleet.js';
import { formatWindow } from '../../apps/rollouts/windows.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { RolloutSpec } from '../../crds/rollout.js';
import { compareText, groupBy } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { FEW_CLUSTERS } from '../gate/collateral.js';
import type { LoadedFleet } from '../intent/load.js';
import type { Goal } from './goals/goal.js';
import { goalOf } from './goals/index.js';
import { obstaclesOf } from './obstacles.js';
import { selectedBy, teamOf, type Rollout } from './record.js';
import { stagesOf } from './stages.js';

const USUAL_WAVE_SIZE = 10;

export interface Wave {
  /** From 1. */
  readonly number: number;
  readonly stage: string;
  readonly isCanary: boolean;
  readonly isMerged: boolean;
  /** The maintenance window that its clusters share, in words. */
  readonly window?: string;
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

type Clusters = readonly FleetCluster[];

export const nameOf = ({ cluster }: FleetCluster): string => qualifiedName(cluster.metadata);

function chunks(items: Clusters, size: number): Clusters[] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

function sizeOf({ waveSize, replaceMachines }: RolloutSpec, goal: Goal, total: number): number {
  if (waveSize === undefined) return replaceMachines || goal.keepsMachines ? USUAL_WAVE_SIZE : FEW_CLUSTERS;
  return Math.max(1, typeof waveSize === 'number' ? waveSize : Math.ceil((total * parseInt(waveSize)) / 100));
}

function windowOf(each: FleetCluster | undefined, { ignoreWindows }: RolloutSpec): string | undefined {
  const window = ignoreWindows ? undefined : each?.cluster.spec.maintenanceWindow;
  return window && formatWindow(window);
}

function arrange(spec: RolloutSpec, merged: readonly Clusters[], pending: Clusters, size: number): Wave[] {
  const moved = new Set(merged.flat());
  const stages = stagesOf([...moved, ...pending], spec.order);
  const isNamed = (each: FleetCluster): boolean => !!spec.canaries?.includes(nameOf(each));
  // Clusters with different windows might never be able to merge together.
  const split = (clusters: Clusters, most: number): Clusters[] =>
    [...groupBy(clusters, (each) => windowOf(each, spec)).values()].flatMap((same) => chunks(same, most));
  const leading = spec.order ? [] : pending.filter(isNamed);
  const coming = stages.flatMap(({ clusters }) => {
    const left = clusters.filter((each) => !moved.has(each) && !leading.includes(each));
    const canaries = left.some(isNamed) ? left.filter(isNamed) : left.slice(0, left.length < clusters.length ? 0 : 1);
    const rest = left.filter((each) => !canaries.includes(each));
    return [...split(canaries, canaries.length), ...split(rest, size)];
  });

  const stageOf = new Map(stages.flatMap(({ name, clusters }) => clusters.map((each) => [each, name])));
  const begun = new Set<string>();
  return [...merged, ...split(leading, leading.length), ...coming].map((clusters, index) => {
    const names = [...new Set(clusters.map((each) => stageOf.get(each) ?? ''))];
    const isCanary = clusters.some(isNamed) || names.some((name) => !begun.has(name));
    for (const name of names) begun.add(name);
    const window = windowOf(clusters[0], spec);
    return { number: index + 1, stage: names.join(', '), isCanary, isMerged: index < merged.length, window, clusters };
  });
}

export function wavesOf(loaded: LoadedFleet, rollout: Rollout): Waves {
  const { spec } = rollout;
  const goal = goalOf(loaded, spec.goal, teamOf(rollout));
  const waveOf = new Map(spec.waves?.flatMap((names, index) => names.map((name) => [name, index])));

  const unaffected: ClusterNote[] = [];
  const [moved, behind]: [FleetCluster[], FleetCluster[]] = [[], []];
  for (const each of selectedBy(rollout, loaded.fleet).sort((a, b) => compareText(nameOf(a), nameOf(b)))) {
    // One that got there otherwise, as a new one or a copy does, has not tried the change and so is no canary.
    const isMoved = waveOf.has(nameOf(each)) && goal.isReached(each);
    const reason = spec.excluded?.includes(nameOf(each)) ? 'it is excluded' : !isMoved && goal.whyUnaffected(each);
    if (reason) unaffected.push({ cluster: nameOf(each), reason });
    else (isMoved ? moved : behind).push(each);
  }
  const obstacles = obstaclesOf(loaded, behind, (draft, each) => goal.move(draft, each));
  const pending = behind.filter((each) => !obstacles.has(nameOf(each)));
  const blocked = behind.flatMap((each) => {
    const reason = obstacles.get(nameOf(each));
    return reason ? [{ cluster: nameOf(each), reason }] : [];
  });

  const movable = new Set([...moved, ...pending].map(nameOf));
  // Once it is under way, a canary may be excluded or deleted like any other cluster.
  const unfit = moved.length + pending.length > 0 && !spec.waves && spec.canaries?.find((name) => !movable.has(name));
  if (unfit) {
    const note = [...blocked, ...unaffected].find(({ cluster }) => cluster === unfit);
    throw new ButlerError(`${unfit} cannot be the canary: ${note?.reason ?? 'it is not selected'}`, 'name another');
  }
  const byWave = groupBy(moved, (each) => waveOf.get(nameOf(each)) ?? 0);
  const merged = [...byWave].sort(([a], [b]) => a - b).map(([, clusters]) => clusters);
  return { goal, waves: arrange(spec, merged, pending, sizeOf(spec, goal, movable.size)), blocked, unaffected };
}
