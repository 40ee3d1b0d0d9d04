// The forms that describe pools.
import { metadata } from '../../../crds/kind.js';
import { kinds } from '../../../crds/kinds.js';
import { machinePool, MACHINE_FIELDS } from '../../../crds/tenant-cluster.js';
import { createCluster } from '../../../gitops/operations/create-cluster.js';
import type { Input } from '../../../gitops/operations/inputs.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { addPool, scaleCluster } from '../../../gitops/operations/pools.js';
import { parseRange, parseTaint } from '../../../lib/units.js';
import type { ChangeOf, CreateCluster, PoolShape } from '../../api.js';
import type { Form } from './form.js';

const poolInputs = (pool: PoolShape, field = '', path = ''): Input[] => [
  ...(['replicas', ...MACHINE_FIELDS] as const).map((key): Input => [field + key, path + key, pool[key]]),
  ...(['min', 'max'] as const).map((key): Input => [field + key, `${path}autoscaling.${key}`, pool[key]]),
];

export function create(wanted: CreateCluster, form: Form): Operation {
  const { name, profile, pools = profile ? [] : [{ name: 'default' }], lbPool } = wanted;
  const inputs: Input[] = [
    ['profile', 'profile.name', profile],
    ['provider', 'providerConfigRef.name', wanted.provider],
    ['version', 'controlPlane.version', wanted.version],
    ['controlPlane', 'controlPlane.type', wanted.controlPlane],
    ['controlPlaneReplicas', 'controlPlane.replicas', wanted.controlPlaneReplicas],
    ['controlPlaneAddress', 'controlPlane.address', wanted.controlPlaneAddress],
    ['bootstrap', 'bootstrap', wanted.bootstrap],
    ['lbPool', 'networking.loadBalancerPool', lbPool === undefined ? undefined : parseRange(lbPool)],
    ['lbPoolSize', 'networking.lbPoolSize', wanted.lbPoolSize],
    ...pools.flatMap((pool, index): Input[] => [
      [`pools.${index}.name`, `machinePools.${index}.name`, pool.name],
      ...poolInputs(pool, `pools.${index}.`, `machinePools.${index}.`),
    ]),
  ];
  const spec = form.read(kinds.TenantCluster.spec, inputs, { machinePools: pools.map(() => ({})) });
  const named = form.read(metadata, [
    ['name', 'name', name],
    ['namespace', 'namespace', wanted.namespace],
    ['labels', 'labels', { ...wanted.labels }],
  ]);
  return createCluster({ name, namespace: wanted.namespace, labels: named?.labels, spec });
}

export function scale(wanted: ChangeOf<'scale'>, form: Form): Operation {
  const { namespace, name, pool, replicas, min, max } = wanted;
  if (replicas !== undefined && (min ?? max) !== undefined)
    form.refuse('replicas', 'a pool has either a number of machines, or a least and a most', 'leave one out');
  // One bound alone may be given, for a pool that has the other.
  const bounds = (min ?? max) === undefined ? {} : { autoscaling: { min: 0, max: Math.max(Number(min) || 0, 1) } };
  const read = form.read(machinePool, [['pool', 'name', pool ?? 'default'], ...poolInputs(wanted)], bounds);
  const given = (bound: typeof min): number | undefined => (bound === undefined ? bound : Number(bound));
  return scaleCluster({ ...read, namespace, name, pool, min: given(min), max: given(max) });
}

export function newPool(wanted: ChangeOf<'add-pool'>, form: Form): Operation {
  const taints = wanted.taints?.flatMap((written) => {
    const taint = parseTaint(written);
    if (!taint) form.refuse('taints', `${written} is not a taint`, 'write it as key=value:Effect');
    return taint ?? [];
  });
  const pool = form.read(machinePool, [
    ['pool', 'name', wanted.pool],
    ...poolInputs(wanted),
    ['labels', 'labels', wanted.labels],
    ['taints', 'taints', taints],
    ['failureDomain', 'failureDomain', wanted.failureDomain],
  ]);
  return addPool({ namespace: wanted.namespace, name: wanted.name }, pool);
}
