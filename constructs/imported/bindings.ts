// Where a TenantCluster's own fields go in imported objects. Rendering puts them in, and an import takes them out.
import { isDeepStrictEqual } from 'node:util';
import type { MachinePool } from '../../crds/tenant-cluster.js';
import { getAt, isMapping, withValue } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { toSeconds } from '../../lib/units.js';
import { isV1beta1, ownerFieldsOf } from '../machines/machine-owners.js';
import { apiGroupOf, type Manifest } from '../manifest.js';
import type { Cluster } from '../model/cluster.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN, CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL } from '../upstream/cluster-api.js';

export type Binding = readonly [path: Path, value: unknown];
export type Fields = Pick<Cluster, 'metadata' | 'spec'>;

export const inSpec = (dotted: string): Path => ['spec', ...dotted.split('.')];

/** Cluster API refuses an empty mapping where it accepts an absent one. */
export function without<T>(object: T, path: Path): T {
  if (getAt(object, path) === undefined) return object;
  const rest = withValue(object, path, undefined);
  const parent = getAt(rest, path.slice(0, -1));
  return path.length > 1 && isMapping(parent) && Object.keys(parent).length === 0
    ? without(rest, path.slice(0, -1))
    : rest;
}

/** What the object says itself wins, and null stands for a field that it goes without. */
export const bound = <T>(object: T, bindings: readonly Binding[]): T =>
  bindings.reduce((result, [path, value]) => {
    const own = getAt(result, path);
    return own === null ? without(result, path) : own === undefined ? withValue(result, path, value) : result;
  }, object);

/** The least that gives the object again when it is bound. */
export const unbound = <T>(object: T, bindings: readonly Binding[]): T =>
  bindings.reduce(
    (rest, [path, value]) => (isDeepStrictEqual(getAt(rest, path), value) ? without(rest, path) : rest),
    object,
  );

function reference(from: Manifest, path: Path | undefined, target: Manifest | undefined): Binding[] {
  if (!path || !target) return [];
  const { apiVersion, kind, metadata } = target;
  // In v1beta1, Cluster API fills in the namespace.
  const older = isV1beta1(from) ? { apiVersion, namespace: from.metadata.namespace } : { apiVersion };
  const group = from.apiVersion.endsWith('/v1beta2') ? { apiGroup: apiGroupOf(apiVersion) } : older;
  return Object.entries({ ...group, kind, name: metadata.name }).map(([key, value]) => [[...path, key], value]);
}

export const networkBindings = ({ spec: { networking } }: Fields): Binding[] => [
  [inSpec('clusterNetwork.pods'), { cidrBlocks: [networking.podCIDR] }],
  [inSpec('clusterNetwork.services'), { cidrBlocks: [networking.serviceCIDR] }],
];

export const clusterBindings = (object: Manifest, controlPlane?: Manifest, infrastructure?: Manifest): Binding[] => [
  ...reference(object, inSpec('controlPlaneRef'), controlPlane),
  ...reference(object, inSpec('infrastructureRef'), infrastructure),
];

export const topologyBindings = ({ spec: { controlPlane } }: Fields): Binding[] => [
  [inSpec('topology.version'), controlPlane.version],
  [inSpec('topology.controlPlane.replicas'), controlPlane.replicas],
];

export const CERT_SANS: Readonly<Record<string, Path>> = {
  KubeadmControlPlane: inSpec('kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs'),
  StewardControlPlane: inSpec('network.certSANs'),
};

export function controlPlaneBindings({ spec }: Fields, object: Manifest, machine?: Manifest): Binding[] {
  const { version, replicas, certSANs, dataStoreRef } = spec.controlPlane;
  const names = CERT_SANS[object.kind];
  return [
    [inSpec('version'), version],
    [inSpec('replicas'), replicas],
    [inSpec('dataStoreName'), dataStoreRef?.name],
    ...(names ? [[names, certSANs] as const] : []),
    ...reference(object, ownerFieldsOf(object)?.machineRef, machine),
  ];
}

export interface PoolPaths {
  readonly replicas: Path;
  readonly annotations: Path;
  readonly failureDomain: Path;
  readonly strategy: Path;
  readonly drain: Path;
  /** A topology has none in v1beta1. */
  readonly restart?: Path;
  /** The drain's timeout is a number of seconds, and a strategy must name its type. */
  readonly isV1beta2: boolean;
}

/** In a MachineDeployment, or in an entry of the topology of a Cluster. */
export function poolPaths(object: Pick<Manifest, 'apiVersion' | 'kind'>): PoolPaths {
  const [own, ofMachine] = object.kind === 'Cluster' ? [[], []] : [['spec'], inSpec('template.spec')];
  const isV1beta2 = !isV1beta1(object);
  return {
    isV1beta2,
    replicas: [...own, 'replicas'],
    annotations: ['metadata', 'annotations'],
    failureDomain: [...ofMachine, 'failureDomain'],
    strategy: [...own, ...(isV1beta2 ? ['rollout'] : []), 'strategy'],
    restart: isV1beta2 ? [...own, 'rollout', 'after'] : own.length > 0 ? [...own, 'rolloutAfter'] : undefined,
    drain: [...ofMachine, ...(isV1beta2 ? ['deletion', 'nodeDrainTimeoutSeconds'] : ['nodeDrainTimeout'])],
  };
}

export function poolBindings(pool: MachinePool, paths: PoolPaths): Binding[] {
  const { maxSurge, maxUnavailable, drainTimeout } = pool.rollout ?? {};
  const isPaced = maxSurge !== undefined || maxUnavailable !== undefined;
  return [
    [paths.replicas, pool.replicas],
    [[...paths.annotations, AUTOSCALER_MIN], pool.autoscaling?.min.toString()],
    [[...paths.annotations, AUTOSCALER_MAX], pool.autoscaling?.max.toString()],
    [paths.failureDomain, pool.failureDomain],
    [[...paths.strategy, 'type'], isPaced && paths.isV1beta2 ? 'RollingUpdate' : undefined],
    [[...paths.strategy, 'rollingUpdate', 'maxSurge'], maxSurge],
    [[...paths.strategy, 'rollingUpdate', 'maxUnavailable'], maxUnavailable],
    [paths.drain, drainTimeout && paths.isV1beta2 ? toSeconds(drainTimeout) : drainTimeout],
  ];
}

export interface PoolTemplates {
  readonly machine?: Manifest;
  readonly bootstrap?: Manifest;
}

export function deploymentBindings({ metadata, spec }: Fields, object: Manifest, templates: PoolTemplates): Binding[] {
  const fields = ownerFieldsOf(object);
  // What Cluster API's webhook gives one that selects nothing.
  const usual = { matchLabels: { [CLUSTER_NAME_LABEL]: metadata.name, [DEPLOYMENT_NAME_LABEL]: object.metadata.name } };
  const selected = getAt(getAt(object, inSpec('selector')) ?? usual, ['matchLabels']) ?? {};
  return [
    [inSpec('clusterName'), metadata.name],
    [inSpec('selector'), usual],
    ...Object.entries(selected).map(([key, value]): Binding => [[...inSpec('template.metadata.labels'), key], value]),
    [inSpec('template.spec.clusterName'), metadata.name],
    [inSpec('template.spec.version'), spec.controlPlane.version],
    ...reference(object, fields?.machineRef, templates.machine),
    ...reference(object, fields?.bootstrapRef, templates.bootstrap),
  ];
}
