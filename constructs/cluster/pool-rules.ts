import { getAt } from '../../lib/data.js';
import type { Path, Problem } from '../../lib/problem.js';
import type { MachinePool, TenantClusterSpec } from '../../crds/tenant-cluster.js';
import { toMebibytes, toSeconds } from '../../lib/units.js';
import { infrastructureOf } from '../providers/index.js';
import { CONTROL_PLANE_POOL, isTombstone, largestSize, machineGroups, takesAnyPod } from '../model/cluster.js';
import type { Cluster, MachineGroup } from '../model/cluster.js';
import { LONGEST_CLUSTER_NAME, LONGEST_POOL_NAME, partName } from '../model/names.js';
import { forbiddenLabels } from '../model/node-labels.js';
import { instanceTypeNamed } from './resolve.js';
import { keepsVolumesOnNodes } from '../model/volumes.js';
import { DEFAULT_ROLLOUT } from './worker-pool.js';

const SMALLEST = { memory: '2Gi', disk: '20Gi' };

// Paths here are relative to the pool.
const at = (path: Path, message: string, help: string): Problem => ({ path, message, help });

function* nameProblems({ name }: MachinePool, earlier: MachinePool[]): Generator<Problem> {
  if (name === CONTROL_PLANE_POOL) {
    yield at(['name'], `the pool name ${name} is reserved`, 'choose another');
  } else if (earlier.some((other) => other.name === name)) {
    yield at(['name'], `there are two pools named ${name}`, 'rename one');
  }
}

function* lengthProblems(cluster: Cluster, { name, role }: MachineGroup): Generator<Problem> {
  const excess = partName(cluster, name).length - LONGEST_POOL_NAME;
  if (excess > 0 && cluster.metadata.name.length <= LONGEST_CLUSTER_NAME) {
    yield at(
      role === 'worker' ? ['name'] : [],
      `${partName(cluster, name)} is too long to start the names of machines, which may have 63 characters`,
      `shorten the name of the cluster${role === 'worker' ? ' or pool' : ''} by ${excess}`,
    );
  }
}

export const declareSize = ({ provider }: Cluster): string =>
  `a platform admin adds its name, cpu and memory to spec.instanceTypes of ProviderConfig ${provider.metadata.name}`;

function* sizeProblems(cluster: Cluster, group: MachineGroup, written: Partial<MachinePool>): Generator<Problem> {
  for (const field of ['memory', 'disk'] as const) {
    if (toMebibytes(group[field]) >= toMebibytes(SMALLEST[field])) continue;
    yield at([field], `${group[field]} of ${field} is too little for a Node`, `use at least ${SMALLEST[field]}`);
  }
  const { type } = cluster.provider.spec;
  const { instanceTypes } = infrastructureOf(cluster.provider);
  if (!instanceTypes) {
    if (group.instanceType) yield at(['instanceType'], `${type} has no instance types`, 'use cpu and memory');
  } else if (!group.instanceType) {
    const message = `no ${type} instance type that Butler knows has ${group.cpu} CPUs and ${group.memory}`;
    yield at(['cpu'], message, 'name one with instanceType, or ask for less');
  } else if (!instanceTypeNamed(cluster.provider, group.instanceType)) {
    if (written.cpu && written.memory) return;
    const help = declareSize(cluster);
    yield at(['instanceType'], `Butler does not know the size of ${group.instanceType}`, help);
  } else if ((written.cpu ?? 0) > group.cpu || toMebibytes(written.memory ?? '0Mi') > toMebibytes(group.memory)) {
    const message = `${group.instanceType} has ${group.cpu} CPUs and ${group.memory}, less than the pool asks for`;
    yield at(['instanceType'], message, 'remove instanceType to get the smallest that fits, or remove cpu and memory');
  }
}

function* imageProblems({ provider, spec }: Cluster, group: MachineGroup): Generator<Problem> {
  const { version } = spec.controlPlane;
  const addOne = `add an image for ${version} to spec.images of ProviderConfig ${provider.metadata.name}`;
  if (!group.image) {
    yield at(['image'], `pool ${group.name} has no image for Kubernetes ${version}`, `${addOne}, or name one here`);
  }
  const listed = provider.spec.images?.filter(({ name }) => name === group.image) ?? [];
  if (listed.length > 0 && listed.every(({ kubernetesVersion = version }) => kubernetesVersion !== version)) {
    const message = `image ${group.image} holds Kubernetes ${listed[0]?.kubernetesVersion}, not ${version}`;
    yield at(['image'], message, `\`butlerctl cluster upgrade\` changes both together; ${addOne} if it has none`);
  }
}

function* scalingProblems({ name, replicas, autoscaling, rollout }: MachinePool): Generator<Problem> {
  if (autoscaling && replicas !== undefined) {
    const help = 'remove one: Git would undo whatever the autoscaler does';
    yield at(['replicas'], `pool ${name} has both replicas and autoscaling`, help);
  }
  if (autoscaling && autoscaling.min > autoscaling.max) {
    yield at(
      ['autoscaling', 'min'],
      `min ${autoscaling.min} is above max ${autoscaling.max}`,
      'lower min, or raise max',
    );
  }
  const { maxSurge, maxUnavailable } = { ...DEFAULT_ROLLOUT, ...rollout };
  if ([maxSurge, maxUnavailable].every((amount) => parseInt(String(amount)) === 0)) {
    const message = 'with maxSurge and maxUnavailable both 0, no machine could ever be replaced';
    yield at(['rollout', 'maxSurge'], message, 'raise one of them');
  }
}

function* placementProblems({ provider }: Cluster, group: MachineGroup): Generator<Problem> {
  for (const key of forbiddenLabels(group)) {
    const help = 'use a prefix of your own, or node-role.kubernetes.io/';
    yield at(['labels', key], `a kubelet may not give itself the label ${key}`, help);
  }
  for (const [index, { key, effect }] of (group.taints ?? []).entries()) {
    if (group.taints?.findIndex((other) => other.key === key && other.effect === effect) === index) continue;
    yield at(['taints', index], `the taint ${key}:${effect} is given twice`, 'remove one');
  }
  if (group.failureDomain && !infrastructureOf(provider).hasFailureDomains) {
    yield at(['failureDomain'], `ProviderConfig ${provider.metadata.name} has no failure domains`, 'remove it');
  }
}

function* drainProblems(cluster: Cluster, group: MachinePool): Generator<Problem> {
  const timeout = group.rollout?.drainTimeout;
  if (!timeout || toSeconds(timeout) === 0 || !keepsVolumesOnNodes(cluster) || !takesAnyPod(group)) return;
  const message = `after ${timeout} a machine is deleted even if it holds the last replica of a Longhorn volume`;
  yield { ...at(['rollout', 'drainTimeout'], message, 'remove it, so that the drain waits'), severity: 'warning' };
}

/** Control-plane machines run the CNI's operator and DNS. A hosted cluster has only its workers for them. */
function* taintProblems(cluster: Cluster): Generator<Problem> {
  const { machinePools, controlPlane } = cluster.spec;
  const inUse = machinePools.filter((pool) => largestSize(pool) > 0);
  const [first] = inUse;
  if (!first || inUse.some(takesAnyPod) || isTombstone(cluster)) return;
  const isHosted = controlPlane.type === 'hosted';
  yield {
    since: '0.2.0',
    severity: isHosted ? 'error' : 'warning',
    path: ['spec', 'machinePools', machinePools.indexOf(first), 'taints'],
    message: `every worker is tainted, so ${isHosted ? 'the CNI, DNS and addons' : 'addons'} have nowhere to run`,
    help: 'add a pool without taints, or use the effect PreferNoSchedule',
  };
}

export function poolProblems(cluster: Cluster, spec: TenantClusterSpec): Problem[] {
  const noWorkers: Problem = {
    severity: 'warning',
    path: ['spec', 'machinePools'],
    message: 'the cluster has no workers, so its addons have nowhere to run',
    help: 'add a pool',
  };
  const { machinePools } = cluster.spec;
  const under = (path: Path, found: Problem[]): Problem[] =>
    found.map((each) => ({ ...each, path: [...path, ...each.path] }));
  const problems = [
    ...machinePools.flatMap((pool, index) =>
      under(
        ['spec', 'machinePools', index],
        [
          ...nameProblems(pool, machinePools.slice(0, index)),
          ...scalingProblems(pool),
          ...drainProblems(cluster, pool),
        ],
      ),
    ),
    ...machineGroups(cluster).flatMap(({ group, path }) =>
      under(path, [
        ...lengthProblems(cluster, group),
        ...sizeProblems(cluster, group, getAt({ spec }, path) ?? {}),
        ...imageProblems(cluster, group),
        ...placementProblems(cluster, group),
      ]),
    ),
  ];
  return machinePools.length === 0 ? [...problems, noWorkers] : [...problems, ...taintProblems(cluster)];
}
