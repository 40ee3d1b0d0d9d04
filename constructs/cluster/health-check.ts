import type { Construct } from 'constructs';
import { KubeObject } from '../kube-object.js';
import { POOL_LABEL, type StringMap } from '../manifest.js';
import { CLUSTER_API, type MachineHealthCheck } from '../upstream/cluster-api.js';
import { smallestSize } from './model.js';
import { metadataOf } from './names.js';
import type { MachineGroupProps } from './templates.js';
import { keepsVolumesOnNodes, mayHoldOnlyReplicas } from './volumes.js';

const NOT_READY: MachineHealthCheck['spec']['checks']['unhealthyNodeConditions'] = [
  { type: 'Ready', status: 'Unknown', timeoutSeconds: 300 },
  // A new cluster's Nodes are not ready until the CNI has been installed.
  { type: 'Ready', status: 'False', timeoutSeconds: 900 },
];

export interface HealthCheckProps extends MachineGroupProps {
  readonly matchLabels: StringMap;
}

export class HealthCheck extends KubeObject<MachineHealthCheck> {
  constructor(scope: Construct, id: string, { cluster, patches, group, matchLabels }: HealthCheckProps) {
    const isWorker = group.role === 'worker';
    // Nothing can be moved off a Node that is down, and two of them may hold both replicas of a volume.
    const oneAtATime = smallestSize(group) < 3 || (isWorker && keepsVolumesOnNodes(cluster));
    const check: MachineHealthCheck = {
      apiVersion: CLUSTER_API,
      kind: 'MachineHealthCheck',
      metadata: metadataOf(cluster, group.name, { [POOL_LABEL]: group.name }),
      spec: {
        clusterName: cluster.metadata.name,
        selector: { matchLabels },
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
