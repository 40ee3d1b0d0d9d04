import type { Construct } from 'constructs';
import { getAt, withValue } from '../../lib/data.js';
import type { KeptTemplates, VerbatimTemplate } from '../../crds/kept-templates.js';
import { bootstrapOf } from '../bootstrap/index.js';
import { contentHash } from '../hash.js';
import { KubeObject } from '../kube-object.js';
import { POOL_LABEL, type Manifest, type LooseManifest } from '../manifest.js';
import { infrastructureOf, type ProviderMachineSpec } from '../providers/index.js';
import type { Template } from '../upstream/cluster-api.js';
import { MACHINE_OWNERS } from './machine-owners.js';
import { CONTROL_PLANE_POOL, type Cluster, type MachineGroup } from '../model/cluster.js';
import { metadataOf } from '../model/names.js';
import type { Patches } from '../patches/patches.js';

export interface ClusterPartProps {
  readonly cluster: Cluster;
  readonly patches: Patches;
}

export interface MachineGroupProps extends ClusterPartProps {
  readonly group: MachineGroup;
}

export interface TemplateProps extends MachineGroupProps {
  /** Gives the same spec another name, and so replaces the machines. */
  readonly revision?: string;
}

interface HashedTemplateProps<Spec> extends TemplateProps {
  /** Which of the pool's kept templates stands in for it. */
  readonly part: 'machine' | 'bootstrap';
  readonly apiVersion: string;
  readonly kind: Template<Spec>['kind'];
  readonly spec: Spec;
}

export const keptBy = ({ spec }: Cluster, pool: string): KeptTemplates | undefined =>
  getAt(spec.templates, [pool]) as KeptTemplates | undefined;

/** The metadata stays Butler's: it replaces no machine, so a patch of it still has its effect. */
export const inPlaceOf = (
  { metadata }: Manifest,
  { apiVersion, kind, name, spec }: VerbatimTemplate,
): LooseManifest => ({
  apiVersion,
  kind,
  spec,
  metadata: { ...metadata, name },
});

/** For a control plane that has been patched: what it keeps holds the patches already. */
export function withKeptConfig<M extends Manifest>(controlPlane: M, cluster: Cluster): M {
  const [path, config] = [MACHINE_OWNERS[controlPlane.kind]?.config, keptBy(cluster, CONTROL_PLANE_POOL)?.config];
  return path && config ? withValue(controlPlane, path, config) : controlPlane;
}

/** Cluster API replaces machines when a template's name changes and never looks inside, so the name is a hash. */
export class HashedTemplate<Spec> extends KubeObject<Template<Spec> | LooseManifest> {
  constructor(scope: Construct, id: string, props: HashedTemplateProps<Spec>) {
    const { cluster, patches, group, part, apiVersion, kind, spec, revision } = props;
    const metadata = metadataOf(cluster, group.name, { [POOL_LABEL]: group.name });
    const template = patches.apply({ apiVersion, kind, metadata, spec: { template: { spec } } }, group.name);
    const name = `${metadata.name}-${contentHash(revision ? [template.spec, revision] : template.spec)}`;
    const kept = keptBy(cluster, group.name)?.[part];
    super(scope, id, kept ? inPlaceOf(template, kept) : { ...template, metadata: { ...template.metadata, name } });
  }
}

export class MachineTemplate extends HashedTemplate<ProviderMachineSpec> {
  constructor(scope: Construct, id: string, props: TemplateProps) {
    const infrastructure = infrastructureOf(props.cluster.provider);
    const { apiVersion, kindPrefix } = infrastructure;
    const spec = infrastructure.machine(props.cluster, props.group);
    super(scope, id, { part: 'machine', apiVersion, kind: `${kindPrefix}MachineTemplate`, spec, ...props });
  }
}

/** Adds a worker pool's two templates to `scope`. */
export function workerTemplates(scope: Construct, props: MachineGroupProps): Record<'machine' | 'bootstrap', Manifest> {
  const { cluster, group } = props;
  const { apiVersion, templateKind: kind } = bootstrapOf(cluster);
  const machine = new MachineTemplate(scope, 'MachineTemplate', props);
  const spec = bootstrapOf(cluster).worker(cluster, group, machine.name);
  const bootstrap = new HashedTemplate(scope, 'BootstrapTemplate', {
    part: 'bootstrap',
    apiVersion,
    kind,
    spec,
    ...props,
  });
  return { machine: machine.manifest, bootstrap: bootstrap.manifest };
}
