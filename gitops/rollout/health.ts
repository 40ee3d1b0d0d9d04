import type { FleetCluster } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import { getAt } from '../../lib/data.js';
import { TENANT_CLUSTERS, type LiveList, type LiveResource } from '../operations/live-objects.js';
import { NOT_APPLIED, type Goal, type Trouble } from './goals/goal.js';

function clusterTrouble({ cluster }: FleetCluster, live: LiveResource | undefined): Trouble | undefined {
  if (!live) return { reason: 'the management cluster has no such TenantCluster' };
  const { version } = cluster.spec.controlPlane;
  if (getAt(live.spec, ['controlPlane', 'version']) !== version) return NOT_APPLIED;
  const { phase, observedGeneration, kubernetesVersion } = live.status ?? {};
  if (!phase || observedGeneration !== live.metadata.generation) return { reason: 'its status is not up to date yet' };
  if (phase !== 'Running') return { reason: `its phase is ${phase}`, hasFailed: phase === 'Failed' };
  return kubernetesVersion === version
    ? undefined
    : { reason: `its control plane reports ${kubernetesVersion ?? 'no version'}` };
}

export async function readHealth(list: LiveList, goal: Goal): Promise<(cluster: FleetCluster) => Trouble | undefined> {
  const [clusters, ofGoal] = await Promise.all([list(TENANT_CLUSTERS), goal.readHealth?.(list)]);
  return (each) => ofGoal?.(each) ?? clusterTrouble(each, clusters.get(qualifiedName(each.cluster.metadata)));
}
