import { Construct } from 'constructs';
import { controlPlaneOf } from '../control-planes/index.js';
import { ImportedResources } from '../imported/imported-resources.js';
import { importedPool } from '../imported/parts.js';
import { KubeObject } from '../kube-object.js';
import { annotated, NEVER_PRUNE } from '../manifest.js';
import { infrastructureOf } from '../providers/index.js';
import { CLUSTER_API, refTo, type CapiCluster } from '../upstream/cluster-api.js';
import { Autoscaler } from './autoscaler.js';
import { CONTROL_PLANE_POOL, machineGroups, withPause, type Cluster } from '../model/cluster.js';
import { metadataOf } from '../model/names.js';
import { Patches } from '../patches/patches.js';
import { keptBy } from '../machines/templates.js';
import { WorkerPool } from './worker-pool.js';

/** The Cluster API objects of a resolved cluster. */
export class ClusterResources extends Construct {
  readonly patches: Patches;

  constructor(scope: Construct, id: string, cluster: Cluster) {
    super(scope, id);
    const patches = (this.patches = new Patches(cluster));
    const { imported, machinePools } = cluster.spec;
    if (imported) new ImportedResources(this, 'Imported', { cluster, patches, imported });
    else this.addFoundation(cluster);
    for (const { group } of machineGroups(cluster)) {
      if (group.role === 'worker' && !(imported && importedPool(imported, group.name)))
        new WorkerPool(this, `Pool-${group.name}`, { cluster, patches, group });
    }
    if (machinePools.some((pool) => pool.autoscaling) && !imported?.ownAutoscaler)
      new Autoscaler(this, 'Autoscaler', { cluster, patches });
  }

  private addFoundation(cluster: Cluster): void {
    const { patches } = this;
    const { networking } = cluster.spec;
    const metadata = metadataOf(cluster);

    const infrastructure = infrastructureOf(cluster.provider);
    const infraCluster = patches.apply({
      apiVersion: infrastructure.apiVersion,
      kind: `${infrastructure.kindPrefix}Cluster`,
      metadata: { annotations: infrastructure.clusterAnnotations?.(cluster), ...metadata },
      spec: infrastructure.cluster(cluster),
    });
    const keptSpec = keptBy(cluster, CONTROL_PLANE_POOL)?.infrastructure;
    // Machines need it until the last is gone, so only Cluster API may delete it.
    new KubeObject(
      this,
      'Infrastructure',
      annotated({ ...infraCluster, spec: keptSpec ?? infraCluster.spec }, NEVER_PRUNE),
    );

    const controlPlane = controlPlaneOf(cluster).add(new Construct(this, 'ControlPlane'), { cluster, patches });

    const capiCluster: CapiCluster = {
      apiVersion: CLUSTER_API,
      kind: 'Cluster',
      metadata,
      spec: {
        clusterNetwork: {
          pods: { cidrBlocks: [networking.podCIDR] },
          services: { cidrBlocks: [networking.serviceCIDR] },
          serviceDomain: 'cluster.local',
        },
        controlPlaneRef: refTo(controlPlane),
        infrastructureRef: refTo(infraCluster),
      },
    };
    new KubeObject(this, 'Resource', withPause(cluster, patches.apply(capiCluster)));
  }
}
