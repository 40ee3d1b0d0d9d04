// Longhorn keeps volumes on the workers' own disks, so deleting a machine can delete data.
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { smallestSize, takesAnyPod, type Cluster } from './cluster.js';

const DRAIN_TIMEOUT_SECONDS = 600;

export const keepsVolumesOnNodes = ({ spec }: Cluster): boolean => spec.addons?.storage?.enabled !== false;

/**
 * Longhorn holds up a drain until a volume's last replica has moved, and a timeout would delete the machine all the
 * same. Cluster API drains nothing in a cluster that is being deleted, and waits for no pod of an unreachable Node.
 */
export const defaultDrainSeconds = (cluster: Cluster): number | undefined =>
  keepsVolumesOnNodes(cluster) ? undefined : DRAIN_TIMEOUT_SECONDS;

/** Whether a machine of this pool can be the only one that holds volumes. */
export function mayHoldOnlyReplicas(cluster: Cluster, pool: MachinePool): boolean {
  const holders = cluster.spec.machinePools.filter(takesAnyPod).reduce((sum, each) => sum + smallestSize(each), 0);
  return keepsVolumesOnNodes(cluster) && takesAnyPod(pool) && holders < 2;
}
