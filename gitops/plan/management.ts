// What a change does to the management cluster's machines. Its controllers expand them, so the counts come from specs.
import type { Resource, SpecOf } from '../../crds/kinds.js';
import { formatSize } from '../../lib/units.js';
import type { Action, Change, FieldChange, PoolChange } from './plan.js';
import type { Pair } from './rendered-diff.js';

type Effect = Partial<Pick<Change, 'pools' | 'notes' | 'fields'>>;
type Size = Pick<SpecOf<'MachineRequest'>, 'cpu' | 'memoryMB' | 'diskGB' | 'instanceType'>;

const REPLICAS = 'spec.cluster.workers.replicas';

function pool(name: string, action: Action, [was, is]: [number, number], size?: Size): PoolChange {
  return {
    name,
    action,
    ...(action !== 'create' && { before: { min: was, max: was } }),
    ...(action !== 'delete' && { after: { min: is, max: is } }),
    machinesAdded: Math.max(0, is - was),
    machinesRemoved: Math.max(0, was - is),
    machinesReplaced: 0,
    isUpperBound: false,
    machine: size && {
      cpu: size.cpu,
      memory: formatSize(size.memoryMB),
      disk: formatSize(size.diskGB * 1024),
      instanceType: size.instanceType,
    },
    scaledBy: [],
    replacedBy: [],
    surge: 0,
  };
}

function ofBootstrap({ before, after }: Pair<Resource<'ClusterBootstrap'>>, fields: readonly FieldChange[]): Effect {
  if (!after) return { notes: ['it stays in the management cluster, and no machine is deleted'] };
  const { name, workers } = after.spec.cluster;
  const [was, is] = [before?.spec.cluster.workers?.replicas ?? 0, workers?.replicas ?? 0];
  if (!before) {
    return { notes: [`records the cluster that \`butleradm bootstrap\` makes, and keeps its workers at ${is}`] };
  }
  const leaving = Array.from({ length: Math.max(0, was - is) }, (_, index) => `${name}-worker-${was - 1 - index}`);
  const notes = [
    ...(leaving.length > 0 ? [`drained, then deleted with their disks, one at a time: ${leaving.join(', ')}`] : []),
    ...(is > 0 && was > 0 && before.spec.cluster.workers?.image !== workers?.image
      ? ['only workers that are added from now on boot the new image']
      : []),
    ...(after.spec.paused && was !== is ? ['nothing happens until spec.paused is removed'] : []),
  ];
  if (was === is) return { notes };
  const scaled = pool('workers', was === 0 ? 'create' : 'update', [was, is], workers);
  return {
    pools: [{ ...scaled, scaledBy: [{ field: REPLICAS, before: was, after: is }] }],
    fields: fields.filter(({ field }) => field !== REPLICAS && field !== 'spec.cluster.workers'),
    notes,
  };
}

function ofRequest({ before, after }: Pair<Resource<'MachineRequest'>>): Effect {
  if (!before) return { pools: after ? [pool(after.spec.machineName, 'create', [0, 1], after.spec)] : [] };
  if (after) return {};
  const { machineName, deletionPolicy, role } = before.spec;
  if (deletionPolicy === 'Orphan' || role === 'control-plane') return { notes: [`${machineName} is left running`] };
  return {
    pools: [pool(machineName, 'delete', [1, 0])],
    notes: [`${machineName} is deleted with its disks; nothing drains it`],
  };
}

/** What to say of one of the platform's objects, beyond the `fields` that differ. */
export function machineEffect(kind: string, pair: Pair<unknown>, fields: readonly FieldChange[]): Effect {
  if (kind === 'ClusterBootstrap') return ofBootstrap(pair as Pair<Resource<'ClusterBootstrap'>>, fields);
  return kind === 'MachineRequest' ? ofRequest(pair as Pair<Resource<'MachineRequest'>>) : {};
}
