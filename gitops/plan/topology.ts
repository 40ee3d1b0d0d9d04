// A ClusterClass makes a cluster's pools after the merge, so the plan reads them from the Cluster's topology.
import { isDeepStrictEqual } from 'node:util';
import { inSpec, poolPaths } from '../../constructs/imported/bindings.js';
import { TOPOLOGY_POOLS } from '../../constructs/imported/imported-resources.js';
import type { MachineOwner } from '../../constructs/machines/machine-owners.js';
import { POOL_LABEL, type LooseManifest } from '../../constructs/manifest.js';
import { CONTROL_PLANE_POOL } from '../../constructs/model/cluster.js';
import { AUTOSCALER_MAX, AUTOSCALER_MIN } from '../../constructs/upstream/cluster-api.js';
import { getAt, type Mapping } from '../../lib/data.js';
import { pairUp, type Pair } from './rendered-diff.js';
import { INDIRECT, type Rule } from './rules.js';

/** Only the class knows which templates a variable reaches, so each counts as replacing every machine below it. */
const REPLACING = ['version', 'class', 'classNamespace', 'classRef', 'variables', 'rolloutAfter'];
const OF_POOL = ['class', 'failureDomain', 'variables', 'rollout.after'];

export const TOPOLOGY_OWNER: MachineOwner = {
  machineRef: [],
  replacing: [...REPLACING.map((field) => `topology.${field}`), ...OF_POOL.map((field) => `pool.${field}`)].map(inSpec),
  surge: inSpec('maxSurge'),
};

function ownersIn(cluster: LooseManifest | undefined, hasMachines: boolean): LooseManifest[] {
  const topology = getAt(cluster, inSpec('topology')) as Mapping | undefined;
  if (!cluster || !topology) return [];
  const controlPlane = hasMachines ? [{ ...(topology.controlPlane as Mapping), name: CONTROL_PLANE_POOL }] : [];
  const pools: Mapping[] = [...controlPlane, ...((getAt(cluster, TOPOLOGY_POOLS) ?? []) as Mapping[])];
  return pools.map((pool) => {
    const name = String(pool.name);
    const maxSurge = getAt(pool, [...poolPaths(cluster).strategy, 'rollingUpdate', 'maxSurge']);
    const metadata = { ...(pool.metadata as Mapping), name, labels: { [POOL_LABEL]: name } };
    return {
      ...cluster,
      kind: 'MachineDeployment',
      metadata,
      spec: { replicas: pool.replicas, maxSurge, topology, pool },
    };
  });
}

/** Stand-ins for the objects that own the machines, with the fields that `TOPOLOGY_OWNER` names. */
export function topologyOwners({ before, after }: Pair, tenantCluster: Pair): Pair[] {
  const type = getAt(tenantCluster.after ?? tenantCluster.before, inSpec('controlPlane.type'));
  const [old = [], now = []] = [before, after].map((each) => ownersIn(each, type === 'standalone'));
  return [...pairUp(old, now, ({ metadata }) => metadata.name).values()];
}

/** What is left of the pools that stay, without all that the plan counts or that only paces a later replacement. */
const workers: Rule = ({ before, after }) => {
  const [old = [], now = []] = [before, after].map((each) => (getAt(each, ['machineDeployments']) ?? []) as Mapping[]);
  const untold = (pool: Mapping | undefined): unknown => ({
    ...pool,
    ...Object.fromEntries(
      ['replicas', 'strategy', 'rollout', 'class', 'failureDomain', 'variables'].map((key) => [key, null]),
    ),
    metadata: [
      getAt(pool, ['metadata', 'labels']),
      { ...(getAt(pool, ['metadata', 'annotations']) as Mapping), [AUTOSCALER_MIN]: null, [AUTOSCALER_MAX]: null },
    ],
  });
  const pairs = [...pairUp(old, now, ({ name }) => String(name)).values()].filter((pair) => pair.before && pair.after);
  return pairs.every((pair) => isDeepStrictEqual(untold(pair.before), untold(pair.after))) ? INDIRECT : undefined;
};

export const TOPOLOGY_RULES: Record<string, Rule> = {
  'spec.topology.{version,controlPlane.replicas}': INDIRECT,
  'spec.topology.workers': workers,
};
