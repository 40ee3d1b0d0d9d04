// Follows a Cluster's references to all that it is made of, and refuses what Butler could not plan for.
import { inSpec, poolPaths } from '../../constructs/imported/bindings.js';
import { TOPOLOGY_POOLS } from '../../constructs/imported/imported-resources.js';
import { ownerFieldsOf } from '../../constructs/machines/machine-owners.js';
import { apiGroupOf, type LooseManifest } from '../../constructs/manifest.js';
import { IMPORTED_CONTROL_PLANES } from '../../crds/imported.js';
import { getAt } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';
import type { ObjectSource } from './source.js';
import { qualifiedName } from '../../crds/kinds.js';

export const CORE_GROUP = 'cluster.x-k8s.io';

/** An object that owns machines, with its templates. */
export interface FoundPool {
  readonly owner: LooseManifest;
  readonly machine?: LooseManifest;
  readonly bootstrap?: LooseManifest;
}

export interface Found {
  readonly cluster: LooseManifest;
  /** Unknown where a ClusterClass makes it, and is not at hand. */
  readonly controlPlaneKind?: string;
  readonly infrastructure?: LooseManifest;
  readonly controlPlane?: FoundPool;
  readonly pools: readonly FoundPool[];
  readonly healthChecks: readonly LooseManifest[];
  /** Templates that other clusters use too, so that this one cannot own them. */
  readonly shared: readonly LooseManifest[];
}

export const titleOf = ({ kind, metadata }: LooseManifest): string => `${kind} ${metadata.name}`;

export const textAt = (object: unknown, path: Path): string | undefined => {
  const value = getAt(object, path);
  return typeof value === 'string' ? value : undefined;
};

/** All that the import takes over. */
export const objectsOf = ({
  cluster,
  infrastructure,
  controlPlane,
  pools,
  healthChecks,
  shared,
}: Found): LooseManifest[] =>
  [
    ...new Set([
      cluster,
      infrastructure,
      ...[controlPlane, ...pools].flatMap((each) => [each?.owner, each?.machine, each?.bootstrap]),
      ...healthChecks,
    ]),
  ].flatMap((each) => (each && !shared.includes(each) ? each : []));

const LEAVE_IT = 'go on managing this cluster without Butler';

function requireKnownControlPlane(kind: string | undefined): void {
  if (IMPORTED_CONTROL_PLANES.some((each) => each === kind)) return;
  if (!kind) throw new ButlerError('it names no control plane', LEAVE_IT);
  const why = /Managed|^(ROSA|ARO|EKS|GKE|OCI)/.test(kind)
    ? 'which the cloud manages, so Butler could neither plan its changes nor sign certificates for it'
    : `and Butler can plan only the changes of a ${IMPORTED_CONTROL_PLANES.join(', ')}`;
  throw new ButlerError(`its control plane has the kind ${kind}, ${why}`, LEAVE_IT);
}

function requireAtRest(objects: readonly LooseManifest[]): void {
  for (const each of objects) {
    if (getAt(each, ['metadata', 'deletionTimestamp']))
      throw new ButlerError(`${titleOf(each)} is being deleted`, 'wait until it is gone');
    if (getAt(each, inSpec('paused')) === true || each.metadata.annotations?.[`${CORE_GROUP}/paused`] !== undefined)
      throw new ButlerError(`${titleOf(each)} is paused, and Git would keep it so`, 'resume it first');
  }
}

function requireRollingUpdates({ cluster, pools, controlPlane }: Found): void {
  const entries = (getAt(cluster, TOPOLOGY_POOLS) ?? []) as unknown[];
  const strategies = [
    ...pools.map(({ owner }) => [titleOf(owner), getAt(owner, poolPaths(owner).strategy)] as const),
    ...entries.map((each) => [`pool ${textAt(each, ['name'])}`, getAt(each, poolPaths(cluster).strategy)] as const),
    ['its control plane', getAt(controlPlane?.owner, inSpec('rolloutStrategy'))] as const,
  ];
  for (const [title] of strategies.filter(([, strategy]) => getAt(strategy, ['type']) === 'OnDelete'))
    throw new ButlerError(
      `${title} replaces its machines OnDelete, so no plan could say when`,
      'set its strategy to RollingUpdate first, while no machine is outdated',
    );
}

class Neighbourhood {
  constructor(
    private readonly source: ObjectSource,
    private readonly cluster: LooseManifest,
  ) {}

  async all(group: string, kind: string): Promise<LooseManifest[]> {
    const { namespace } = this.cluster.metadata;
    return (await this.source.list(group, kind)).filter(({ metadata }) => metadata.namespace === namespace);
  }

  async parts(kind: string): Promise<LooseManifest[]> {
    const { name } = this.cluster.metadata;
    return (await this.all(CORE_GROUP, kind)).filter((each) => getAt(each, inSpec('clusterName')) === name);
  }

  /** A reference names a group in v1beta2, and a version in v1beta1. */
  async follow(from: LooseManifest, path: Path | undefined): Promise<LooseManifest | undefined> {
    const [kind, name, group, apiVersion = ''] = ['kind', 'name', 'apiGroup', 'apiVersion'].map(
      (key) => path && textAt(from, [...path, key]),
    );
    if (!kind || !name) return undefined;
    const found = (await this.all(group ?? apiGroupOf(apiVersion), kind)).find(
      ({ metadata }) => metadata.name === name,
    );
    if (found) return found;
    const message = `${titleOf(from)} refers to ${kind} ${name}, which is not ${this.source.where}`;
    throw new ButlerError(message, 'add it there');
  }

  async withTemplates(owner: LooseManifest): Promise<FoundPool> {
    const { machineRef, bootstrapRef } = ownerFieldsOf(owner) ?? {};
    return { owner, machine: await this.follow(owner, machineRef), bootstrap: await this.follow(owner, bootstrapRef) };
  }

  async sharedAmong(own: readonly FoundPool[]): Promise<LooseManifest[]> {
    const owners = await Promise.all([
      this.all(CORE_GROUP, 'MachineDeployment'),
      ...['KubeadmControlPlane', 'TalosControlPlane'].map((kind) => this.all(`controlplane.${CORE_GROUP}`, kind)),
    ]);
    const others = owners.flat().filter((each) => !own.some(({ owner }) => owner === each));
    const used = new Set(
      others.flatMap((each) => {
        const { machineRef = [], bootstrapRef = machineRef } = ownerFieldsOf(each) ?? {};
        return [machineRef, bootstrapRef].map((path) =>
          ['kind', 'name'].map((key) => textAt(each, [...path, key])).join(' '),
        );
      }),
    );
    const templates = own.flatMap(({ machine, bootstrap }) => [machine ?? [], bootstrap ?? []].flat());
    return [...new Set(templates)].filter((each) => used.has(titleOf(each)));
  }

  async kindInClass(): Promise<string | undefined> {
    const at = (object: unknown, ...paths: string[]): string | undefined =>
      paths.map((path) => textAt(object, inSpec(path))).find(Boolean);
    const name = at(this.cluster, 'topology.classRef.name', 'topology.class');
    const namespace =
      at(this.cluster, 'topology.classRef.namespace', 'topology.classNamespace') ?? this.cluster.metadata.namespace;
    const found = (await this.source.list(CORE_GROUP, 'ClusterClass')).find(
      ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
    );
    return at(found, 'controlPlane.templateRef.kind', 'controlPlane.ref.kind')?.replace(/Template$/, '');
  }
}

/** By the labels that Cluster API gives the machines of a pool or a control plane. */
async function requireNoLoneMachines(near: Neighbourhood): Promise<void> {
  const lone = [...(await near.parts('MachineSet')), ...(await near.parts('Machine'))].find(
    ({ metadata: { labels = {} } }) =>
      !['deployment-name', 'control-plane'].some((key) => `${CORE_GROUP}/${key}` in labels),
  );
  if (lone)
    throw new ButlerError(
      `${titleOf(lone)} belongs to no MachineDeployment, so no plan would count it`,
      'move those workers to a MachineDeployment',
    );
}

async function partsOf(near: Neighbourhood, cluster: LooseManifest): Promise<Found> {
  const named = textAt(cluster, inSpec('controlPlaneRef.kind'));
  const hasTopology = !!getAt(cluster, inSpec('topology'));
  const controlPlaneKind = named ?? (hasTopology ? await near.kindInClass() : undefined);
  if (controlPlaneKind ?? !hasTopology) requireKnownControlPlane(controlPlaneKind);
  if ((await near.parts('MachinePool')).length > 0 || getAt(cluster, inSpec('topology.workers.machinePools.0')))
    throw new ButlerError(
      'it has a MachinePool, whose provider decides by itself when machines are replaced, so no plan could count them',
      `move those workers to a MachineDeployment, or ${LEAVE_IT}`,
    );
  await requireNoLoneMachines(near);
  const deployments = await near.parts('MachineDeployment');
  if (hasTopology) {
    const stray = deployments.find(({ metadata }) => metadata.labels?.[`topology.${CORE_GROUP}/owned`] === undefined);
    if (stray)
      throw new ButlerError(
        `${titleOf(stray)} is not in its topology, and would not be upgraded with it`,
        'move those workers into the topology',
      );
    return { cluster, controlPlaneKind, pools: [], healthChecks: [], shared: [] };
  }
  const owner = await near.follow(cluster, inSpec('controlPlaneRef'));
  const controlPlane = owner && (await near.withTemplates(owner));
  const pools = await Promise.all(deployments.map((each) => near.withTemplates(each)));
  return {
    ...{ cluster, controlPlaneKind, controlPlane, pools },
    infrastructure: await near.follow(cluster, inSpec('infrastructureRef')),
    healthChecks: await near.parts('MachineHealthCheck'),
    shared: await near.sharedAmong([controlPlane ?? [], ...pools].flat()),
  };
}

export async function gather(source: ObjectSource, cluster: LooseManifest): Promise<Found> {
  const found = await partsOf(new Neighbourhood(source, cluster), cluster);
  requireAtRest(objectsOf(found));
  requireRollingUpdates(found);
  return found;
}

/** Manifests may lack a pool that runs, or hold a template that another running cluster uses too. */
export async function requireWhole(found: Found, live: ObjectSource): Promise<void> {
  const key = qualifiedName(found.cluster.metadata);
  const running = (await live.list(CORE_GROUP, 'Cluster')).find(({ metadata }) => qualifiedName(metadata) === key);
  if (!running) return;
  const [given, actual] = [found, await gather(live, running)];
  const titles = objectsOf(given).map(titleOf);
  const lacking = objectsOf(actual).find((each) => !titles.includes(titleOf(each)));
  const shared = actual.shared.find((each) => titles.includes(titleOf(each)));
  const help = 'import it as it runs, without -f';
  if (lacking) throw new ButlerError(`it runs with ${titleOf(lacking)}, which the manifests do not give it`, help);
  if (shared) throw new ButlerError(`another running cluster uses ${titleOf(shared)} too`, help);
}
