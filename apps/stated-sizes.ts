import { isTombstone, machineGroups, type Cluster, type MachineGroup } from '../constructs/model/cluster.js';
import { declareSize } from '../constructs/cluster/pool-rules.js';
import { instanceTypeNamed } from '../constructs/cluster/resolve.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import type { Problem } from '../lib/problem.js';

/** The machines whose size only the cluster's own intent gives, so that a quota would count whatever it says. */
export function statedSizes(cluster: Cluster): { group: MachineGroup; problem: Problem }[] {
  if (isTombstone(cluster) || !infrastructureOf(cluster.provider).instanceTypes) return [];
  return machineGroups(cluster)
    .filter(({ group }) => group.instanceType && !instanceTypeNamed(cluster.provider, group.instanceType))
    .map(({ group, path }) => ({
      group,
      problem: {
        path: [...path, 'instanceType'],
        message: `Butler does not know the size of ${group.instanceType}`,
        help: `${declareSize(cluster)}; until then, a team's pool of it can only stay as it is or shrink`,
      },
    }));
}
