// What a cluster must satisfy on its own, beyond its schema. Much of it only a webhook would otherwise check.
import type { Problem } from '../../lib/problem.js';
import { dnsLabel } from '../../crds/fields.js';
import type { TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { minorOf } from '../../lib/units.js';
import { bootstrapOf } from '../bootstrap/index.js';
import { controlPlaneOf } from '../control-planes/index.js';
import { infrastructureOf } from '../providers/index.js';
import { importedProblems } from '../imported/rules.js';
import { machineGroups, type Cluster } from '../model/cluster.js';
import { LONGEST_CLUSTER_NAME } from '../model/names.js';
import { networkProblems } from './network-rules.js';
import { poolProblems } from './pool-rules.js';

export const OLDEST_MINOR = 30;

function* identityProblems(cluster: Cluster): Generator<Problem> {
  const { name } = cluster.metadata;
  const path = ['metadata', 'name'];
  if (cluster.spec.imported) {
    const message = `${name} cannot name a cluster, since it is not a DNS label`;
    if (!dnsLabel.safeParse(name).success) yield { path, message, help: 'such a cluster cannot be imported' };
  } else if (!/^[a-z][-a-z0-9]*$/.test(name)) {
    yield { path, message: `${name} cannot name a cluster`, help: 'start with a letter, and use no dots' };
  } else if (name.length > LONGEST_CLUSTER_NAME) {
    const help = `use at most ${LONGEST_CLUSTER_NAME}: the names of its machines start with it`;
    yield { path, message: `the cluster's name has ${name.length} characters`, help };
  }

  const { version, type } = cluster.spec.controlPlane;
  const { newestMinor } = controlPlaneOf(cluster);
  if (!version.startsWith('v1.') || minorOf(version) < OLDEST_MINOR || minorOf(version) > newestMinor) {
    yield {
      path: ['spec', 'controlPlane', 'version'],
      message: `Kubernetes ${version} is not supported by a ${type} control plane`,
      help: `use a version from v1.${OLDEST_MINOR}.0 to v1.${newestMinor}.x`,
    };
  }
}

/** `written` is the spec before defaults, which tells what the user asked for from what was filled in. */
export function clusterProblems(cluster: Cluster, written: TenantClusterSpec): Problem[] {
  const { imported } = cluster.spec;
  const ofAny = [...identityProblems(cluster), ...poolProblems(cluster, written), ...networkProblems(cluster)];
  const ofMachines = (): Problem[] => [
    ...bootstrapOf(cluster).problems(cluster),
    ...(infrastructureOf(cluster.provider).clusterProblems?.(cluster) ?? []),
  ];
  if (!imported) return [...ofAny, ...controlPlaneOf(cluster).problems(cluster), ...ofMachines()];
  // The other rules are for objects that Butler has not made here.
  const ofPools =
    machineGroups(cluster).length > 0 ? ofMachines().filter(({ path }) => path[1] !== 'controlPlane') : [];
  return [...ofAny, ...importedProblems(cluster, imported, written), ...ofPools];
}
