// A form becomes the operation that the same flags of `butlerctl` become.
import * as z from 'zod';
import { chartVersion, version } from '../../crds/fields.js';
import { metadata } from '../../crds/kind.js';
import { kinds } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import { machinePool, MACHINE_FIELDS } from '../../crds/tenant-cluster.js';
import { parseRange } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { disableAddon, enableAddon } from '../../gitops/operations/addons.js';
import { createCluster } from '../../gitops/operations/create-cluster.js';
import { deleteCluster } from '../../gitops/operations/delete-cluster.js';
import { fromInputs, type Input } from '../../gitops/operations/inputs.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import type { Change, CreateCluster, Diagnostic, PoolShape } from '../api.js';
import { change } from '../change.js';
import { HttpError, notFound } from './failure.js';
import { requireOperator } from './rules.js';
import type { Viewer } from './viewer.js';

export function readChange(body: unknown): Change {
  const { data, error } = change.safeParse(body);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'the body'}: ${message}`);
  throw new HttpError(400, `this is not a change: ${faults.slice(0, 5).join('; ')}`, 'reload the page');
}

class Form {
  readonly faults: Diagnostic[] = [];

  read<T>(schema: z.ZodType<T>, inputs: readonly Input[], initial?: unknown): T {
    const { value, faults } = fromInputs(schema, inputs, initial);
    for (const { input, message, help } of faults) this.refuse(input, message.replace(/^pools\.\d+\./, ''), help);
    return value;
  }

  refuse(field: string | undefined, message: string, help: string): void {
    this.faults.push({ severity: 'error', field, message, help });
  }
}

const poolInputs = (pool: PoolShape, field = '', path = ''): Input[] => [
  ...(['replicas', ...MACHINE_FIELDS] as const).map((key): Input => [field + key, path + key, pool[key]]),
  ...(['min', 'max'] as const).map((key): Input => [field + key, `${path}autoscaling.${key}`, pool[key]]),
];

function create(wanted: CreateCluster, form: Form): Operation {
  const { name, pools = [{ name: 'default' }], lbPool } = wanted;
  const inputs: Input[] = [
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

function scale(wanted: Extract<Change, { action: 'scale' }>, form: Form): Operation {
  const { namespace, name, pool, replicas, min, max } = wanted;
  if (replicas !== undefined && (min ?? max) !== undefined)
    form.refuse('replicas', 'a pool has either a number of machines, or a least and a most', 'leave one out');
  // One bound alone may be given, for a pool that has the other.
  const bounds = (min ?? max) === undefined ? {} : { autoscaling: { min: 0, max: 1 } };
  const read = form.read(machinePool, [['pool', 'name', pool ?? 'default'], ...poolInputs(wanted)], bounds);
  return scaleCluster({ ...read, namespace, name, pool, min, max });
}

function build(wanted: Change, form: Form): Operation {
  const selector = { namespace: wanted.namespace, name: wanted.name };
  switch (wanted.action) {
    case 'create':
      return create(wanted, form);
    case 'scale':
      return scale(wanted, form);
    case 'upgrade':
      return upgradeCluster(selector, form.read(version, [['version', '', wanted.version]]), wanted.image);
    case 'delete':
      return deleteCluster(selector);
    case 'enable-addon':
      return enableAddon(selector, wanted.addon, {
        version: wanted.version && form.read(chartVersion, [['version', '', wanted.version]]),
      });
    case 'disable-addon':
      return disableAddon(selector, wanted.addon);
  }
}

/** The operation may be run only if there are no faults. */
export function operationOf(wanted: Change): { operation: Operation; faults: readonly Diagnostic[] } {
  const form = new Form();
  return { operation: build(wanted, form), faults: form.faults };
}

/** An operation that does not find a name suggests others from the whole fleet, so it is given none that is unknown. */
export function requireOwnNames(wanted: Change, viewer: Viewer): void {
  const { namespace, name } = wanted;
  requireOperator(viewer, namespace);
  if (wanted.action !== 'create') {
    const merged = viewer.fleet.clusters.map(({ cluster }) => cluster.metadata);
    if (!merged.some((each) => each.namespace === namespace && each.name === name))
      throw notFound('such merged cluster');
    return;
  }
  const providers = viewer.providersFor([namespace]).map((provider) => provider.metadata.name);
  if (wanted.provider === undefined || providers.includes(wanted.provider)) return;
  throw new ButlerError(
    `${namespace} has no provider ${wanted.provider}`,
    suggest(wanted.provider, providers, 'ask a platform admin to add one'),
  );
}
