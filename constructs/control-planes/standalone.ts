// What control planes on machines of their own have in common.
import type { Problem } from '../../lib/problem.js';
import { CONTROL_PLANE_POOL, controlPlaneGroup, type Cluster, type MachineGroup } from '../model/cluster.js';
import { keptBy } from '../machines/templates.js';
import { infrastructureOf } from '../providers/index.js';

const FEWEST_CPUS = 2;

/** A new machine joins before an old one leaves, so etcd keeps its quorum and a single machine can be replaced. */
export const ONE_AT_A_TIME = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1 } } as const;

export function machinesOf(cluster: Cluster): MachineGroup {
  const group = controlPlaneGroup(cluster);
  if (!group) throw new Error(`the control plane of cluster ${cluster.metadata.name} has no machines`);
  return group;
}

export function needsAddress(cluster: Cluster): boolean {
  const infrastructure = infrastructureOf(cluster.provider);
  const isStandalone = cluster.spec.controlPlane.type === 'standalone';
  return isStandalone && !!infrastructure.needsVirtualIp && !infrastructure.hasOtherEndpoint?.(cluster);
}

/** Cluster API reads an endpoint only once, so a cluster that runs with another can never take an address. */
export const keepsEndpoint = (cluster: Cluster): boolean => !!keptBy(cluster, CONTROL_PLANE_POOL)?.infrastructure;

export const STATE_ENDPOINT =
  "have a platform admin state its present endpoint, with the patch in the manual's page on upgrading: a running cluster cannot take an address";

export function* standaloneProblems(cluster: Cluster): Generator<Problem> {
  const { controlPlane } = cluster.spec;
  const { replicas, address, cpu = FEWEST_CPUS } = controlPlane;
  const { type } = cluster.provider.spec;
  const at = (field: string, message: string, help: string): Problem => ({
    path: ['spec', 'controlPlane', field],
    message,
    help,
  });

  if (replicas % 2 === 0) {
    const message = `${replicas} etcd members survive no more failures than ${replicas - 1}, so the number must be odd`;
    yield at('replicas', message, `use ${replicas - 1} or ${replicas + 1}`);
  }
  if (cpu < FEWEST_CPUS) {
    yield at('cpu', `${cpu} CPU is too little for a control-plane machine`, `use at least ${FEWEST_CPUS}`);
  }
  const { needsVirtualIp } = infrastructureOf(cluster.provider);
  if (needsAddress(cluster) && !address) {
    const help = keepsEndpoint(cluster)
      ? STATE_ENDPOINT
      : "give a free address on the machines' network; for YAML intent, `butlerctl apply -f` takes one from a NetworkPool";
    yield {
      ...at('address', `a standalone control plane on ${type} needs controlPlane.address`, help),
      since: '0.2.0',
    };
  } else if (!needsVirtualIp && address) {
    const message = `${type} gives a standalone control plane its address, so controlPlane.address has no effect`;
    yield at('address', message, 'remove it');
  }
  for (const field of ['dataStoreRef', 'exposure', 'resources'] as const) {
    if (!controlPlane[field]) continue;
    const help = 'remove it, or set controlPlane.type to hosted';
    yield at(field, `controlPlane.${field} has no effect on a standalone control plane`, help);
  }
}
