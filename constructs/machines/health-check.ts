import type { Construct } from 'constructs';
import { KubeObject } from '../kube-object.js';
import { POOL_LABEL } from '../manifest.js';
import {
  CLUSTER_API,
  CLUSTER_NAME_LABEL,
  DEPLOYMENT_NAME_LABEL,
  type MachineHealthCheck,
} from '../upstream/cluster-api.js';
import { patchesOf, smallestSize, takesAnyPod, type Cluster } from '../model/cluster.js';
import { metadataOf, partName } from '../model/names.js';
import type { MachineGroupProps } from './templates.js';
import { keepsVolumesOnNodes, mayHoldOnlyReplicas } from '../model/volumes.js';

const NOT_READY: MachineHealthCheck['spec']['checks']['unhealthyNodeConditions'] = [
  { type: 'Ready', status: 'Unknown', timeoutSeconds: 300 },
  // A new cluster's Nodes are not ready until the CNI has been installed.
  { type: 'Ready', status: 'False', timeoutSeconds: 900 },
];

type Selector = MachineHealthCheck['spec']['selector'];

/** A patch of one pool's check must neither lose its object nor reach other pools. */
const hasOwnCheck = (cluster: Cluster, pool: string): boolean =>
  patchesOf(cluster).some(({ target }) => target.kind === 'MachineHealthCheck' && target.pool === pool);

/**
 * A check counts only its own machines, and a volume's replicas may be in two pools. So the pools that hold volumes
 * share the check of the first of them, and the others get no selector.
 */
export function workerSelector(cluster: Cluster, pool: string): Selector | undefined {
  const ofCluster = { [CLUSTER_NAME_LABEL]: cluster.metadata.name };
  const sharing = cluster.spec.machinePools
    .filter((each) => keepsVolumesOnNodes(cluster) && takesAnyPod(each) && !hasOwnCheck(cluster, each.name))
    .map(({ name }) => name);
  if (sharing.length < 2 || !sharing.includes(pool))
    return { matchLabels: { ...ofCluster, [DEPLOYMENT_NAME_LABEL]: partName(cluster, pool) } };
  if (pool !== sharing[0]) return undefined;
  const values = sharing.map((name) => partName(cluster, name));
  return { matchLabels: ofCluster, matchExpressions: [{ key: DEPLOYMENT_NAME_LABEL, operator: 'In', values }] };
}

type HealthCheckProps = MachineGroupProps & { readonly selector: Selector };

export class HealthCheck extends KubeObject<MachineHealthCheck> {
  constructor(scope: Construct, id: string, { cluster, patches, group, selector }: HealthCheckProps) {
    const isWorker = group.role === 'worker';
    // Nothing can be moved off a Node that is down, and two of them may hold both replicas of a volume.
    const oneAtATime = smallestSize(group) < 3 || (isWorker && keepsVolumesOnNodes(cluster));
    const check: MachineHealthCheck = {
      apiVersion: CLUSTER_API,
      kind: 'MachineHealthCheck',
      metadata: metadataOf(cluster, group.name, { [POOL_LABEL]: group.name }),
      spec: {
        clusterName: cluster.metadata.name,
        selector,
        checks: {
          // A stock image installs its packages first.
          nodeStartupTimeoutSeconds: 1200,
          // It may only be restarting, and its disk would go with it.
          unhealthyNodeConditions: isWorker && mayHoldOnlyReplicas(cluster, group) ? undefined : NOT_READY,
        },
        // Many failures at once have a common cause, which new machines would not cure. 40% of two is none, though.
        remediation: { triggerIf: { unhealthyLessThanOrEqualTo: oneAtATime ? 1 : '40%' } },
      },
    };
    super(scope, id, patches.apply(check, group.name));
  }
}
