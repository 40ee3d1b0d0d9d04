import { isDeepStrictEqual } from 'node:util';
import type { FleetCluster } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import { jsonCopy } from '../../lib/data.js';
import {
  currentCondition,
  lastChangeOf,
  TENANT_CLUSTERS,
  type LiveList,
  type LiveResource,
} from '../operations/live-objects.js';
import { NOT_APPLIED, type Goal, type Trouble } from './goals/goal.js';

function clusterTrouble({ cluster }: FleetCluster, live: LiveResource | undefined): Trouble | undefined {
  // It reports nothing, so it neither proves the change nor has a deadline to miss.
  if (cluster.spec.paused) return { reason: 'it was paused after its wave: resume it, or exclude it' };
  if (!live) return { reason: 'the management cluster has no such TenantCluster' };
  if (!isDeepStrictEqual(live.spec, jsonCopy(cluster.spec))) return NOT_APPLIED;
  const { phase, observedGeneration, kubernetesVersion } = live.status ?? {};
  const since = lastChangeOf(live);
  if (!phase || observedGeneration !== live.metadata.generation)
    return { reason: 'its status is not up to date yet', since };
  const ready = currentCondition(live, 'Ready');
  if (phase !== 'Running' || ready?.status !== 'True') {
    const state = phase === 'Running' ? 'it is not ready' : `its phase is ${phase}`;
    return { reason: ready?.message ? `${state}: ${ready.message}` : state, hasFailed: phase === 'Failed', since };
  }
  if (kubernetesVersion === cluster.spec.controlPlane.version) return undefined;
  return { reason: `its control plane reports ${kubernetesVersion ?? 'no version'}`, since };
}

export interface Health {
  troubleOf(cluster: FleetCluster): Trouble | undefined;
  /** For one without trouble. In milliseconds of the epoch. */
  healthySince(cluster: FleetCluster): number | undefined;
}

export async function readHealth(list: LiveList, goal: Goal): Promise<Health> {
  const [clusters, ofGoal] = await Promise.all([list(TENANT_CLUSTERS), goal.readHealth?.(list)]);
  const liveOf = ({ cluster }: FleetCluster): LiveResource | undefined => clusters.get(qualifiedName(cluster.metadata));
  return {
    troubleOf(each) {
      const troubles = [ofGoal?.(each), clusterTrouble(each, liveOf(each))];
      return troubles.find((trouble) => trouble?.hasFailed) ?? troubles.find(Boolean);
    },
    healthySince(each) {
      const live = liveOf(each);
      // It stops being ready whenever the autoscaler acts, so it might never finish a soak.
      return (
        live && lastChangeOf(live, { isRestless: each.cluster.spec.machinePools.some((pool) => pool.autoscaling) })
      );
    },
  };
}
