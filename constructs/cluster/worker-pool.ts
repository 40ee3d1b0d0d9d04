import { Construct } from 'constructs';
import { toSeconds } from '../../lib/units.js';
import { KubeObject } from '../kube-object.js';
import { POOL_LABEL } from '../manifest.js';
import { CLUSTER_API, CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL, refTo } from '../upstream/cluster-api.js';
import type { MachineDeployment } from '../upstream/cluster-api.js';
import { autoscalingAnnotations } from './autoscaler.js';
import { HealthCheck, workerSelector } from '../machines/health-check.js';
import { metadataOf } from '../model/names.js';
import { machineLabels } from '../model/node-labels.js';
import { workerTemplates, type MachineGroupProps } from '../machines/templates.js';
import { defaultDrainSeconds } from '../model/volumes.js';
import { restartOf } from '../model/cluster.js';

export const DEFAULT_ROLLOUT = { maxSurge: 1, maxUnavailable: 0 };

export class WorkerPool extends Construct {
  constructor(scope: Construct, id: string, props: MachineGroupProps) {
    super(scope, id);
    const { cluster, patches, group } = props;
    const { machine, bootstrap } = workerTemplates(this, props);

    const clusterName = cluster.metadata.name;
    const metadata = metadataOf(cluster, group.name, { [POOL_LABEL]: group.name });
    // Cluster API's webhook would add both labels, and a selector can never change afterwards.
    const matchLabels = { [CLUSTER_NAME_LABEL]: clusterName, [DEPLOYMENT_NAME_LABEL]: metadata.name };
    const { maxSurge, maxUnavailable, drainTimeout } = { ...DEFAULT_ROLLOUT, ...group.rollout };
    const nodeDrainTimeoutSeconds = drainTimeout ? toSeconds(drainTimeout) : defaultDrainSeconds(cluster);
    const deployment: MachineDeployment = {
      apiVersion: CLUSTER_API,
      kind: 'MachineDeployment',
      metadata: { annotations: autoscalingAnnotations(group), ...metadata },
      spec: {
        clusterName,
        replicas: group.replicas,
        selector: { matchLabels },
        rollout: {
          after: restartOf(cluster, group.name),
          strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge, maxUnavailable } },
        },
        template: {
          metadata: { labels: { ...machineLabels(group), ...matchLabels } },
          spec: {
            clusterName,
            version: cluster.spec.controlPlane.version,
            failureDomain: group.failureDomain,
            bootstrap: { configRef: refTo(bootstrap) },
            infrastructureRef: refTo(machine),
            deletion: nodeDrainTimeoutSeconds === undefined ? undefined : { nodeDrainTimeoutSeconds },
          },
        },
      },
    };
    new KubeObject(this, 'Resource', patches.apply(deployment, group.name));
    const selector = workerSelector(cluster, group.name);
    if (selector) new HealthCheck(this, 'HealthCheck', { selector, ...props });
  }
}
