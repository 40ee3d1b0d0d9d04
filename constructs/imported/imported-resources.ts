import { isDeepStrictEqual } from 'node:util';
import { Construct } from 'constructs';
import { hasTopology, type Imported, type ImportedObject } from '../../crds/imported.js';
import type { VerbatimTemplate } from '../../crds/kept-templates.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { unlessEmpty, withValue } from '../../lib/data.js';
import { contentHash } from '../hash.js';
import { KubeObject } from '../kube-object.js';
import { isV1beta1, ownerFieldsOf } from '../machines/machine-owners.js';
import { keptBy, workerTemplates, type ClusterPartProps } from '../machines/templates.js';
import { annotated, IMPORTED_LABEL, NEVER_PRUNE, POOL_LABEL, type LooseManifest } from '../manifest.js';
import { CONTROL_PLANE_POOL, isBuilt, restartOf, withPause } from '../model/cluster.js';
import { metadataOf, partName } from '../model/names.js';
import { machineLabels } from '../model/node-labels.js';
import { CLUSTER_API } from '../upstream/cluster-api.js';
import * as fields from './bindings.js';
import { bound, inSpec, without, type Binding } from './bindings.js';
import { importedPool } from './parts.js';

export const TOPOLOGY_POOLS = inSpec('topology.workers.machineDeployments');

/** The objects of a cluster that Butler did not make, as they were, with the cluster's own fields put back in. */
export class ImportedResources extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly props: ClusterPartProps & { readonly imported: Imported },
  ) {
    super(scope, id);
    const { cluster, imported } = props;
    const own = imported.cluster;
    const labels = { ...cluster.metadata.labels, ...own?.labels };
    const object = bound(this.whole({ kind: 'Cluster', ...own, labels }), fields.networkBindings(cluster));
    const whole = bound(object, hasTopology(cluster.spec) ? this.topology(object) : this.parts(object));
    this.addAsItIs(withPause(cluster, props.patches.apply(whole)));
    for (const check of imported.healthChecks ?? []) {
      const object = this.whole({ kind: 'MachineHealthCheck', ...check });
      this.add(bound(object, [[inSpec('clusterName'), cluster.metadata.name]]));
    }
  }

  private whole({
    apiVersion = CLUSTER_API,
    kind = '',
    name,
    labels,
    annotations,
    spec = {},
  }: ImportedObject): LooseManifest {
    const own = metadataOf(this.props.cluster, undefined, { [IMPORTED_LABEL]: 'true' });
    const metadata = { ...own, name: name ?? own.name, labels: { ...labels, ...own.labels }, annotations };
    return { apiVersion, kind, metadata, spec };
  }

  private add(object: LooseManifest, pool?: string): LooseManifest {
    return this.addAsItIs(this.props.patches.apply(object, pool));
  }

  /** Pools may share a template. */
  private addAsItIs(object: LooseManifest): LooseManifest {
    const id = `${object.kind}-${object.metadata.name}`;
    if (!this.node.tryFindChild(id)) new KubeObject(this, id, object);
    return object;
  }

  /** Cluster API looks only at a template's name, so a patched one gets another. */
  private template(kept: VerbatimTemplate | undefined, pool: string): LooseManifest | undefined {
    if (!kept) return undefined;
    const patched = this.props.patches.apply(this.whole(kept), pool);
    const name = isDeepStrictEqual(patched.spec, kept.spec) ? kept.name : `${kept.name}-${contentHash(patched.spec)}`;
    return this.addAsItIs(withValue(patched, ['metadata', 'name'], name));
  }

  /** A restart takes the place of any time that came with the import. */
  private restarted<T>(entry: T, { name }: MachinePool, owner: LooseManifest): T {
    const [time, path] = [restartOf(this.props.cluster, name), fields.poolPaths(owner).restart];
    return time && path ? withValue(entry, path, time) : entry;
  }

  private topology(object: LooseManifest): Binding[] {
    const { cluster, imported } = this.props;
    const entries = cluster.spec.machinePools.map((pool) =>
      bound(
        this.restarted({ name: pool.name, ...importedPool(imported, pool.name)?.spec }, pool, object),
        fields.poolBindings(pool, fields.poolPaths(object)),
      ),
    );
    return [...fields.topologyBindings(cluster), [TOPOLOGY_POOLS, unlessEmpty(entries)]];
  }

  private parts(object: LooseManifest): Binding[] {
    const { cluster, imported } = this.props;
    // Machines need these two until the last is gone, so only Cluster API may delete them.
    const infrastructure =
      imported.infrastructure && this.add(annotated(this.whole(imported.infrastructure), NEVER_PRUNE));
    const controlPlane =
      imported.controlPlane && this.controlPlane(annotated(this.whole(imported.controlPlane), NEVER_PRUNE));
    for (const pool of cluster.spec.machinePools) {
      const rest = importedPool(imported, pool.name);
      if (rest || !isBuilt(cluster, pool)) this.deployment(pool, rest);
    }
    return fields.clusterBindings(object, controlPlane, infrastructure);
  }

  private controlPlane(rest: LooseManifest): LooseManifest {
    const { cluster } = this.props;
    const [kept, path] = [keptBy(cluster, CONTROL_PLANE_POOL), ownerFieldsOf(rest)?.config];
    let object = path ? withValue(rest, path, kept?.config) : rest;
    const renewal = rest.kind === 'KubeadmControlPlane' && cluster.spec.controlPlane.certificatesIssuedAfter;
    if (renewal) object = withValue(object, inSpec(isV1beta1(rest) ? 'rolloutAfter' : 'rollout.after'), renewal);
    const machine = this.template(kept?.machine, CONTROL_PLANE_POOL);
    return this.add(bound(object, fields.controlPlaneBindings(cluster, object, machine)), path && CONTROL_PLANE_POOL);
  }

  private deployment(pool: MachinePool, rest: ImportedObject = {}): void {
    const { cluster, patches } = this.props;
    const labels = { ...rest.labels, [POOL_LABEL]: pool.name };
    let object = this.whole({ kind: 'MachineDeployment', name: partName(cluster, pool.name), ...rest, labels });
    let templates: fields.PoolTemplates;
    if (isBuilt(cluster, pool)) {
      templates = workerTemplates(new Construct(this, `Pool-${pool.name}`), {
        cluster,
        patches,
        group: { role: 'worker', ...pool },
      });
      const ofNodes = Object.entries(machineLabels(pool)).map(([key, value]): Binding => [
        [...inSpec('template.metadata.labels'), key],
        value,
      ]);
      object = bound(
        ['bootstrap', 'infrastructureRef'].map((part) => inSpec(`template.spec.${part}`)).reduce(without, object),
        ofNodes,
      );
    } else {
      const { machine, bootstrap } = keptBy(cluster, pool.name) ?? {};
      templates = { machine: this.template(machine, pool.name), bootstrap: this.template(bootstrap, pool.name) };
    }
    const bindings = [
      ...fields.deploymentBindings(cluster, object, templates),
      ...fields.poolBindings(pool, fields.poolPaths(object)),
    ];
    this.add(this.restarted(bound(object, bindings), pool, object), pool.name);
  }
}
