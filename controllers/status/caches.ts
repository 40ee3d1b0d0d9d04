// What the controller watches. It keeps only the fields that it reads, which is most of its memory saved.
import { getAt, withValue } from '../../lib/data.js';
import type { Kind, SpecOf } from '../../crds/kinds.js';
import { ownerNameOf } from '../../crds/imported.js';
import { ADDON_LABEL, CLUSTER_LABEL, POOL_LABEL } from '../../crds/labels.js';
import { PART_FIELDS, PARTS_ANNOTATION } from '../../crds/parts.js';
import type { Path } from '../../lib/problem.js';
import type { LiveObject, ResourceType } from '../../kube/objects.js';
import * as types from '../../kube/resource-types.js';
import { Cache, keyOf } from '../runtime/cache.js';
import type { WithConditions } from '../../kube/conditions.js';
import { CONTROL_PLANE_LABEL, DEPLOYMENT_LABEL, TOPOLOGY_POOL_LABEL } from '../../kube/observed.js';
import type * as live from '../../kube/observed.js';
import { ARGOCD_ANNOTATION, FLUX_LABEL } from './tracking.js';

export type LiveTeam = LiveObject<SpecOf<'Team'>, WithConditions & { readonly quotaStatus?: string }>;

export const under = (root: string, ...fields: string[]): Path[] => fields.map((field) => [root, ...field.split('.')]);

/** Steward puts a hosted control plane's name on its Service and its pods. */
const HOSTED_LABEL = 'steward.butlerlabs.dev/name';

const COMMON: Path[] = [
  ['apiVersion'],
  ['kind'],
  ...under('metadata', 'name', 'namespace', 'generation', 'deletionTimestamp'),
  ...[
    CLUSTER_LABEL,
    POOL_LABEL,
    ADDON_LABEL,
    DEPLOYMENT_LABEL,
    TOPOLOGY_POOL_LABEL,
    CONTROL_PLANE_LABEL,
    HOSTED_LABEL,
  ].map((label) => ['metadata', 'labels', label]),
];

/** Of a kind whose status we write. */
const OURS: Path[] = [
  ['spec'],
  ['status'],
  ...under('metadata', 'uid', 'resourceVersion'),
  ['metadata', 'labels', FLUX_LABEL],
  ...[ARGOCD_ANNOTATION, PARTS_ANNOTATION].map((annotation) => ['metadata', 'annotations', annotation]),
];

const CREATED: Path = ['metadata', 'creationTimestamp'];
const MACHINES: Path[] = [
  ...PART_FIELDS,
  CREATED,
  ...under('spec', 'clusterName', 'replicas', 'rollout.after'),
  ['status', 'replicas'],
];
export const PROGRESS = under('status', 'observedGeneration', 'conditions');
const COUNTS = under('status', 'replicas', 'readyReplicas', 'upToDateReplicas');

export function only<T>(paths: readonly Path[]): (object: T) => T {
  const all = [...COMMON, ...paths];
  return (object) => all.reduce((kept, path) => withValue(kept, path, getAt(object, path)), {} as T);
}

const keepRelease = only<live.LiveRelease>([
  ...PART_FIELDS,
  ...PROGRESS,
  ...under('spec', 'suspend', 'targetNamespace'),
]);

function slimRelease(release: live.LiveRelease): live.LiveRelease {
  const history = release.status?.history?.map(({ status, chartVersion }) => ({ status, chartVersion }));
  const conditions = release.status?.conditions?.filter(({ type }) => type === 'Ready' || type === 'Stalled');
  const kept = keepRelease(release);
  return { ...kept, status: kept.status && { ...kept.status, history, conditions } };
}

const keepMachine = only<live.LiveMachine>([
  CREATED,
  ['metadata', 'uid'],
  ['spec', 'clusterName'],
  ...under('status', 'nodeRef', 'initialization'),
]);

function slimMachine(machine: live.LiveMachine): live.LiveMachine {
  const { conditions = [], addresses } = machine.status ?? {};
  const kept = keepMachine(machine);
  const telling = conditions.filter(({ type }) =>
    /^(Deleting|(BootstrapConfig|Infrastructure|Node)?Ready)$/.test(type),
  );
  return { ...kept, status: { ...kept.status, conditions: telling, addresses: addresses?.slice(0, 1) } };
}

const keepPod = only<live.LivePod>([CREATED]);

/** Only what holds it up, and how often its containers have started again. */
export function slimPod(pod: live.LivePod): live.LivePod {
  const { conditions = [], initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const waiting = [...initContainerStatuses, ...containerStatuses]
    .filter(({ state, restartCount }) => state?.waiting ?? restartCount)
    .map(({ name, image, state, restartCount }) => ({ name, image, state: { waiting: state?.waiting }, restartCount }));
  const unscheduled = conditions.filter(({ type, status }) => type === 'PodScheduled' && status !== 'True');
  return { ...keepPod(pod), status: { conditions: unscheduled, containerStatuses: waiting } };
}

const inNamespaceOf = ({ metadata }: LiveObject, name = ''): string => keyOf({ namespace: metadata.namespace, name });

function ofCluster<T extends LiveObject<{ clusterName: string }>>(type: ResourceType, paths: Path[]): Cache<T> {
  return new Cache<T>({ type, keep: only(paths), groupOf: (each) => inNamespaceOf(each, each.spec?.clusterName) });
}

const ofHosted = <T extends LiveObject>(type: ResourceType, keep: (object: T) => T): Cache<T> =>
  new Cache<T>({
    type,
    keep,
    labelSelector: HOSTED_LABEL,
    groupOf: (each) => inNamespaceOf(each, each.metadata.labels?.[HOSTED_LABEL]),
  });

function ours<T extends LiveObject>(kind: Kind, groupOf?: (object: T) => string): Cache<T> {
  return new Cache<T>({ type: types.butlerType(kind), keep: only(OURS), groupOf });
}

/** A cluster's objects are grouped under its key. The management cluster's releases are under a key with no name. */
export class StatusCaches {
  readonly tenantClusters = ours<live.LiveTenantCluster>('TenantCluster', ownerNameOf);
  readonly tenantAddons = ours<live.LiveTenantAddon>('TenantAddon', (each) =>
    inNamespaceOf(each, each.spec.clusterRef.name),
  );
  readonly managementAddons = ours<live.LiveManagementAddon>('ManagementAddon');
  readonly teams = ours<LiveTeam>('Team');
  readonly configs = ours<LiveObject<SpecOf<'ButlerConfig'>>>('ButlerConfig');

  readonly clusters = new Cache<live.LiveCluster>({
    type: types.CAPI_CLUSTER,
    keep: only([
      CREATED,
      ...under('spec', 'paused', 'controlPlaneEndpoint', 'controlPlaneRef'),
      ...PROGRESS,
      ['status', 'initialization'],
    ]),
    groupOf: (each) => inNamespaceOf(each, each.spec?.controlPlaneRef?.name),
  });

  readonly controlPlanes = types.CONTROL_PLANES.map(
    (type) =>
      new Cache<live.LiveControlPlane>({
        type,
        keep: only([
          ...PART_FIELDS,
          ['spec', 'replicas'],
          ...PROGRESS,
          ...COUNTS,
          ...under('status', 'version', 'ready', 'updatedReplicas', 'failureMessage'),
        ]),
      }),
  );

  readonly machineDeployments = ofCluster<live.LiveMachineDeployment>(types.MACHINE_DEPLOYMENT, [
    ...MACHINES,
    ...PROGRESS,
    ...COUNTS,
  ]);
  readonly machineSets = ofCluster<live.LiveMachineSet>(types.MACHINE_SET, MACHINES);
  readonly machines = new Cache<live.LiveMachine>({
    type: types.MACHINE,
    keep: slimMachine,
    groupOf: (each) => inNamespaceOf(each, each.spec?.clusterName),
  });

  /** These two are grouped under the key of their control plane. */
  readonly pods = ofHosted(types.POD, slimPod);
  readonly services = ofHosted(
    types.SERVICE,
    only<live.LiveService>([CREATED, ['spec', 'type'], ['status', 'loadBalancer']]),
  );

  readonly releases = new Cache<live.LiveRelease>({
    type: types.HELM_RELEASE,
    labelSelector: ADDON_LABEL,
    keep: slimRelease,
    groupOf: (each) => inNamespaceOf(each, each.metadata.labels?.[CLUSTER_LABEL]),
  });
}

/** Calls back with the group of each object that changes, and with both if it moves. */
export function onGroupChange<T extends LiveObject>(cache: Cache<T>, changed: (group: string) => void): void {
  cache.onChange((...sides) => {
    for (const object of sides) if (object) changed(cache.options.groupOf?.(object) ?? keyOf(object.metadata));
  });
}

export function onKeyChange<T extends LiveObject>(cache: Cache<T>, changed: (key: string) => void): void {
  cache.onChange((before, after) => {
    const object = after ?? before;
    if (object) changed(keyOf(object.metadata));
  });
}
