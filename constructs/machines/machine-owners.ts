// The kinds that own machines, and what in them makes Cluster API replace those.
import { getAt, type Mapping } from '../../lib/data.js';
import type { VerbatimTemplate } from '../../crds/kept-templates.js';
import type { Path } from '../../lib/problem.js';
import { POOL_LABEL, type Manifest } from '../manifest.js';
import { CONTROL_PLANE_POOL } from '../model/cluster.js';

export interface MachineOwner {
  readonly machineRef: Path;
  /** A pool refers to a bootstrap template. */
  readonly bootstrapRef?: Path;
  /** A control plane holds the same in itself. */
  readonly config?: Path;
  /** Every field whose change replaces its machines. */
  readonly replacing: readonly Path[];
  readonly surge: Path;
}

const inSpec = (dotted: string): Path => `spec.${dotted}`.split('.');

type Dotted = { [Field in keyof MachineOwner as Exclude<Field, 'replacing'>]: string } & { alsoReplacing: string[] };

function owner({ machineRef, bootstrapRef, config, surge, alsoReplacing }: Dotted): MachineOwner {
  return {
    machineRef: inSpec(machineRef),
    bootstrapRef: bootstrapRef ? inSpec(bootstrapRef) : undefined,
    config: config ? inSpec(config) : undefined,
    replacing: [...alsoReplacing, machineRef, bootstrapRef ?? [], config ?? []].flat().map(inSpec),
    surge: inSpec(surge),
  };
}

export const MACHINE_OWNERS: Readonly<Record<string, MachineOwner>> = {
  MachineDeployment: owner({
    machineRef: 'template.spec.infrastructureRef',
    bootstrapRef: 'template.spec.bootstrap.configRef',
    surge: 'rollout.strategy.rollingUpdate.maxSurge',
    alsoReplacing: [
      'template.spec.version',
      'template.spec.bootstrap.dataSecretName',
      'template.spec.failureDomain',
      'rollout.after',
    ],
  }),
  KubeadmControlPlane: owner({
    machineRef: 'machineTemplate.spec.infrastructureRef',
    config: 'kubeadmConfigSpec',
    surge: 'rollout.strategy.rollingUpdate.maxSurge',
    alsoReplacing: ['version', 'rollout.after'],
  }),
  TalosControlPlane: owner({
    machineRef: 'infrastructureTemplate',
    config: 'controlPlaneConfig',
    surge: 'rolloutStrategy.rollingUpdate.maxSurge',
    alsoReplacing: ['version'],
  }),
};

/** Imported objects may be written in v1beta1, which has some fields in other places. */
const IN_V1BETA1: Readonly<Record<string, MachineOwner>> = {
  MachineDeployment: owner({
    machineRef: 'template.spec.infrastructureRef',
    bootstrapRef: 'template.spec.bootstrap.configRef',
    surge: 'strategy.rollingUpdate.maxSurge',
    alsoReplacing: [
      'template.spec.version',
      'template.spec.bootstrap.dataSecretName',
      'template.spec.failureDomain',
      'rolloutAfter',
    ],
  }),
  KubeadmControlPlane: owner({
    machineRef: 'machineTemplate.infrastructureRef',
    config: 'kubeadmConfigSpec',
    surge: 'rolloutStrategy.rollingUpdate.maxSurge',
    alsoReplacing: ['version', 'rolloutAfter'],
  }),
};

export const isV1beta1 = ({ apiVersion }: Pick<Manifest, 'apiVersion'>): boolean => apiVersion.endsWith('/v1beta1');

/** `undefined` for a kind that owns no machines. */
export const ownerFieldsOf = (object: Pick<Manifest, 'apiVersion' | 'kind'>): MachineOwner | undefined =>
  (getAt(isV1beta1(object) && IN_V1BETA1, [object.kind]) ?? getAt(MACHINE_OWNERS, [object.kind])) as
    MachineOwner | undefined;

export const poolOf = ({ kind, metadata }: Manifest): string =>
  kind === 'MachineDeployment' ? (metadata.labels?.[POOL_LABEL] ?? metadata.name) : CONTROL_PLANE_POOL;

/** The objects that a pool's machines are made from. */
export interface PoolObjects {
  readonly fields: MachineOwner;
  readonly owner: Manifest;
  readonly machine?: Manifest;
  readonly bootstrap?: Manifest;
  readonly config?: Mapping;
  /** The provider's cluster object, for a control plane. */
  readonly infrastructure?: Manifest;
}

/** `objects` are one cluster's, whichever release rendered them. */
export function objectsOfPool(objects: readonly Manifest[], pool: string): PoolObjects | undefined {
  const owner = objects.find((each) => Object.hasOwn(MACHINE_OWNERS, each.kind) && poolOf(each) === pool);
  const fields = owner && ownerFieldsOf(owner);
  if (!owner || !fields) return undefined;
  const follow = (from: unknown, path: Path): Manifest | undefined =>
    objects.find(
      ({ kind, metadata }) =>
        kind === getAt(from, [...path, 'kind']) && metadata.name === getAt(from, [...path, 'name']),
    );
  const cluster = objects.find(({ kind }) => kind === 'Cluster');
  return {
    fields,
    owner,
    machine: follow(owner, fields.machineRef),
    bootstrap: fields.bootstrapRef && follow(owner, fields.bootstrapRef),
    config: fields.config && (getAt(owner, fields.config) as Mapping | undefined),
    infrastructure: fields.config && follow(cluster, ['spec', 'infrastructureRef']),
  };
}

export const specOf = (object: Manifest | undefined): Mapping => (getAt(object, ['spec']) ?? {}) as Mapping;

export const verbatim = (template: Manifest): VerbatimTemplate => ({
  apiVersion: template.apiVersion,
  kind: template.kind,
  name: template.metadata.name,
  spec: specOf(template),
});
