import type { Fleet } from '../../apps/fleet.js';
import type { KubeClient } from '../../kube/index.js';
import { stateOf } from '../../kube/live/cluster-state.js';
import { conditionOf } from '../../kube/conditions.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { liveClusters } from '../live/join.js';

export interface ClusterPhase {
  readonly name: string;
  /** That of its status, or words for why it has none that counts. */
  readonly phase: string;
  readonly isReady: boolean;
}

/** Of every cluster in Git or in the management cluster, but for those whose deletion has ended. */
export async function clusterPhases(client: KubeClient, fleet: Fleet): Promise<ClusterPhase[]> {
  const { items, hidden } = await liveClusters(client, fleet);
  if (hidden.size > 0)
    throw new ButlerError(`you may not read the clusters of ${[...hidden].join(', ')}`, 'run it as a platform admin');
  const merged = new Map(fleet.clusters.map(({ cluster }) => [qualifiedName(cluster.metadata), cluster.spec]));
  const present = new Set(items.map(({ metadata }) => qualifiedName(metadata)));
  const live = items
    .filter(({ status }) => conditionOf(status, 'Deleted')?.status !== 'True')
    .map((cluster): ClusterPhase => {
      const name = qualifiedName(cluster.metadata);
      const { phase = 'without a status', isCurrent, isReady } = stateOf(cluster, merged.get(name));
      return { name, isReady, phase: isCurrent || phase !== 'Running' ? phase : 'behind Git' };
    });
  const absent = [...merged.keys()].filter((name) => !present.has(name));
  return [...live, ...absent.map((name) => ({ name, phase: 'merged but not synced', isReady: false }))];
}
