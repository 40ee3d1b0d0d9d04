import { formatSelector } from '../../apps/addons/selector.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { withOnlyPools } from '../../constructs/imported/parts.js';
import { hasImportedMachines, largestSize } from '../../constructs/model/cluster.js';
import { instanceTypeNamed, resolveCluster } from '../../constructs/cluster/resolve.js';
import { engineOf } from '../../constructs/engines/index.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import type { LabelSelector } from '../../crds/addons.js';
import { qualifiedName } from '../../crds/kinds.js';
import { hasTopology } from '../../crds/imported.js';
import { jsonCopy, unlessEmpty } from '../../lib/data.js';
import { count } from '../../lib/text.js';
import { suggest, type Path } from '../../lib/problem.js';
import { machineShapeOf, type MachinePool, type MachineShape } from '../../crds/tenant-cluster.js';
import { ButlerError } from '../../lib/errors.js';
import { pinnedPool } from './create-cluster.js';
import type { IntentDraft } from './draft.js';
import { findLabelled, type ClusterSelector } from './find.js';
import { aboutCluster, onCluster, type Operation, type OperationContext, type Summary } from './operation.js';
import { shortHash } from './wording.js';

const POOLS = ['spec', 'machinePools'];

function findPool({ cluster }: FleetCluster, name: string | undefined): { pool: MachinePool; path: Path } {
  const { machinePools } = cluster.spec;
  const names = machinePools.map((pool) => pool.name);
  const index = names.indexOf(name ?? (names.length === 1 ? (names[0] ?? '') : 'default'));
  const pool = machinePools[index];
  if (pool) return { pool, path: [...POOLS, index] };
  const choices = suggest(name ?? '', names, 'add one with `butlerctl cluster pool add`');
  const subject = `cluster ${qualifiedName(cluster.metadata)}`;
  throw name
    ? new ButlerError(`${subject} has no pool ${name}`, choices)
    : new ButlerError(`say which pool of ${subject}`, `pass --pool: ${choices}`);
}

/** A cluster that lists no pools has one all the same, which must be written before it can be edited. */
export function writeImpliedPool(draft: IntentDraft, { source, cluster }: FleetCluster): void {
  const implied = cluster.spec.machinePools.map(({ name }) => ({ name }));
  if (!source.spec.machinePools) draft.set(source, POOLS, implied);
}

/** As Butler would build it. */
export function resolvePool(
  fleet: Fleet,
  { source, cluster, team }: FleetCluster,
  pool: MachinePool,
): MachinePool | undefined {
  const wanted = { ...source, spec: { ...source.spec, machinePools: [pool], templates: undefined } };
  return resolveCluster(wanted, cluster.provider, { platform: fleet.config, team: team?.spec }).spec.machinePools[0];
}

export interface ScaleRequest extends ClusterSelector, MachineShape, Pick<MachinePool, 'replicas'> {
  /** @default the only pool, or the one named default */
  readonly pool?: string;
  readonly min?: number;
  readonly max?: number;
}

function countFields(pool: MachinePool, { replicas, min, max }: Scaling): Partial<MachinePool> {
  if (replicas !== undefined) return { replicas, autoscaling: undefined };
  if (min === undefined && max === undefined) return {};
  const bounds = { min: min ?? pool.autoscaling?.min, max: max ?? pool.autoscaling?.max };
  if (bounds.min !== undefined && bounds.max !== undefined)
    return { autoscaling: { min: bounds.min, max: bounds.max }, replicas: undefined };
  throw new ButlerError(
    `pool ${pool.name} does not autoscale yet`,
    'give both its fewest and its most workers (--min and --max)',
  );
}

function shapeFields(fleet: Fleet, target: FleetCluster, pool: MachinePool, request: Scaling): Partial<MachinePool> {
  const { cpu, memory, instanceType } = request;
  const given = Object.fromEntries(Object.entries(machineShapeOf(request)).filter(([, value]) => value));
  if (!infrastructureOf(target.cluster.provider).instanceTypes || !(cpu || memory || instanceType)) return given;
  // Type, CPUs and memory go together, so a new value of one chooses the others afresh.
  const wanted = instanceType ? { instanceType, cpu, memory } : { cpu: cpu ?? pool.cpu, memory: memory ?? pool.memory };
  const resolved = resolvePool(fleet, target, { name: pool.name, ...wanted });
  const isKnown = !!instanceTypeNamed(target.cluster.provider, resolved?.instanceType);
  const chosen = isKnown && !(instanceType && (cpu || memory)) ? resolved : wanted;
  return { ...given, instanceType: chosen?.instanceType, cpu: chosen?.cpu, memory: chosen?.memory };
}

function describeFields({ replicas, autoscaling, ...machine }: Partial<MachinePool>): string {
  const { instanceType, cpu, memory, disk, image } = machine;
  const ofMachine: Record<keyof MachineShape, unknown> = {
    instanceType,
    cpu: cpu && `${cpu} CPUs`,
    memory: memory && `${memory} of memory`,
    disk: disk && `${disk} of disk`,
    image: image && `image ${image}`,
  };
  const workers = autoscaling
    ? `${autoscaling.min} to ${autoscaling.max} workers`
    : replicas !== undefined && count(replicas, 'worker');
  return [workers, ...Object.values(ofMachine)].filter(Boolean).join(', ');
}

export function importedShape({ cluster: { metadata, spec } }: FleetCluster, subject: string): ButlerError {
  const name = qualifiedName(metadata);
  const patch = hasTopology(spec) ? "its topology's variables" : 'its template';
  const own = spec.providerConfigRef
    ? `; or move it to Butler's own with \`butlerctl cluster update-templates ${name}\``
    : '';
  return new ButlerError(
    `the machines of ${subject} in ${name} were imported, so Butler does not know where their size and image are set`,
    `a platform admin patches ${patch} with \`butlerctl cluster edit ${name}\`${own}`,
  );
}

type Scaling = Omit<ScaleRequest, 'name'>;

function scale({ fleet, draft }: OperationContext, target: FleetCluster, request: Scaling): Summary {
  const { pool, path } = findPool(target, request.pool);
  if (hasImportedMachines(target.cluster.spec, pool.name) && unlessEmpty(machineShapeOf(request)))
    throw importedShape(target, `pool ${pool.name}`);
  const [size, shape] = [countFields(pool, request), shapeFields(fleet, target, pool, request)];
  const changed = Object.entries({ ...size, ...shape }).filter(
    ([field, value]) => value !== pool[field as keyof MachinePool],
  );
  if (changed.length > 0) writeImpliedPool(draft, target);
  for (const [field, value] of changed) draft.set(target.source, [...path, field], value);

  const { metadata, spec } = target.cluster;
  const subject = `${qualifiedName(metadata)}${spec.machinePools.length > 1 ? ` pool ${pool.name}` : ''}`;
  const resizes = Object.keys(size).length === 0;
  const title = `${resizes ? 'Resize' : 'Scale'} ${subject} to ${describeFields({ ...size, ...shape })}`;
  return aboutCluster(metadata, title, [resizes ? 'resize' : 'scale', pool.name, ...Object.keys(shape)]);
}

export const scaleCluster = (request: ScaleRequest): Operation =>
  onCluster(request, (context, target) => scale(context, target, request));

export const scaleClustersWhere =
  (labels: LabelSelector, request: Scaling): Operation =>
  (context) => {
    const targets = findLabelled(context, labels, request.namespace);
    const clusters = targets.flatMap((each) => scale(context, each, request).clusters ?? []);
    const { replicas, min, max, pool, namespace } = request;
    const shape = jsonCopy(machineShapeOf(request));
    const bounds = [
      min !== undefined && `at least ${count(min, 'worker')}`,
      max !== undefined && `at most ${count(max, 'worker')}`,
    ];
    const to = [...bounds, describeFields({ replicas, ...shape })].filter(Boolean).join(', ');
    return {
      title: `Scale ${pool ? `pool ${pool} of ` : ''}${count(targets.length, 'cluster')} with ${formatSelector(labels)} to ${to}`,
      topic: ['scale', shortHash([formatSelector(labels), namespace, pool]), ...Object.keys(shape)],
      clusters,
    };
  };

export const addPool = (selector: ClusterSelector, wanted: MachinePool): Operation =>
  onCluster(selector, (context, target) => {
    const { metadata, spec } = target.cluster;
    if (spec.machinePools.some(({ name }) => name === wanted.name)) {
      throw new ButlerError(
        `cluster ${qualifiedName(metadata)} already has a pool ${wanted.name}`,
        'choose another name, or scale that pool',
      );
    }
    const pool = resolvePool(context.fleet, target, wanted);
    writeImpliedPool(context.draft, target);
    context.draft.set(target.source, [...POOLS, spec.machinePools.length], pool && jsonCopy(pinnedPool(pool)));
    return aboutCluster(metadata, `Add pool ${wanted.name} to ${qualifiedName(metadata)}`, ['add-pool', wanted.name]);
  });

export const removePool = (selector: ClusterSelector, name: string): Operation =>
  onCluster(selector, ({ fleet, draft }, target) => {
    const { pool, path } = findPool(target, name);
    const { metadata, spec } = target.cluster;
    writeImpliedPool(draft, target);
    if (engineOf(fleet.intent.settings).prunesOwnedObjects || largestSize(pool) === 0 || hasTopology(spec)) {
      draft.set(target.source, path, undefined);
      const left = spec.machinePools.flatMap((each) => (each === pool ? [] : each.name));
      if (spec.imported) draft.set(target.source, ['spec', 'imported'], withOnlyPools(spec.imported, left));
      return aboutCluster(metadata, `Remove pool ${name} from ${qualifiedName(metadata)}`, ['remove-pool', name]);
    }
    // This engine would leave the pool's machines running, so they go first.
    draft.set(target.source, [...path, 'replicas'], 0);
    draft.set(target.source, [...path, 'autoscaling'], undefined);
    const title = `Empty pool ${name} of ${qualifiedName(metadata)}, so that it can then be removed`;
    return aboutCluster(metadata, title, ['remove-pool', name]);
  });
