import { partDigest } from '../../crds/parts.js';
import { currentCondition, type LiveObject } from '../../kube/index.js';
import {
  DEPLOYMENT_LABEL,
  isObserved,
  poolOf,
  type LiveMachineDeployment,
  type ObservedCluster,
} from '../../kube/observed.js';
import { because, changing, ifTrue, ready, unhealthy, unlessTrue, worstOf, type Verdict } from './verdict.js';
import { dueMachines, whyNotYet } from './replacements.js';

const sum = (counts: readonly (number | undefined)[]): number =>
  counts.reduce<number>((total, count) => total + (count ?? 0), 0);

export function workerCounts({ tenantCluster, machineDeployments }: ObservedCluster): {
  ready: number;
  desired: number;
} {
  const liveSize = (pool: string): number | undefined =>
    machineDeployments.find((each) => poolOf(each) === pool)?.spec?.replicas;
  const sizes =
    tenantCluster.spec.machinePools?.map(({ name, replicas, autoscaling }) =>
      autoscaling ? (liveSize(name) ?? autoscaling.min) : (replicas ?? liveSize(name)),
    ) ?? machineDeployments.map(({ spec }) => spec?.replicas);
  return { ready: sum(machineDeployments.map(({ status }) => status?.readyReplicas)), desired: sum(sizes) };
}

/** A Node is not ready before the network addon runs, so joining and being ready are separate steps. */
export function awaitsFirstNode(observed: ObservedCluster): boolean {
  const { ready, desired } = workerCounts(observed);
  const hasJoined = observed.machines?.some(
    ({ metadata, status }) => metadata.labels?.[DEPLOYMENT_LABEL] && status?.nodeRef,
  );
  return desired > 0 && ready === 0 && !hasJoined;
}

function poolVerdict(deployment: LiveMachineDeployment, { machineSets = [], machines = [] }: ObservedCluster): Verdict {
  const { metadata, spec, status = {} } = deployment;
  const pool = `Pool ${poolOf(deployment) ?? metadata.name}`;
  if (metadata.deletionTimestamp) {
    return changing('RemovingPool', because(`${pool} is being removed`, currentCondition(deployment, 'Deleting')));
  }
  if (!isObserved(deployment)) return changing('NotObserved', `${pool} has a change that Cluster API has not seen`);

  const isOwn = (object: LiveObject): boolean => object.metadata.labels?.[DEPLOYMENT_LABEL] === metadata.name;
  const { replicas = 0, readyReplicas = 0, upToDateReplicas = replicas } = status;
  const desired = spec?.replicas ?? replicas;
  const [rollingOut, scalingUp, scalingDown] = ['RollingOut', 'ScalingUp', 'ScalingDown'].map((type) =>
    ifTrue(currentCondition(deployment, type)),
  );
  const notReady = ['MachinesReady', 'Available'].map((type) => unlessTrue(currentCondition(deployment, type)));
  // A deployment counts its machines as up to date until each has been marked otherwise, which takes a moment.
  const hasOldMachines = machineSets.some(
    (set) =>
      isOwn(set) &&
      (set.spec?.replicas || set.status?.replicas) &&
      (partDigest(set) !== partDigest(deployment) ||
        Date.parse(set.metadata.creationTimestamp ?? '') < Date.parse(spec?.rollout?.after ?? '')),
  );
  if (rollingOut || hasOldMachines || upToDateReplicas < replicas) {
    return changing('RollingOut', because(`${pool} is replacing its machines`, scalingUp, ...notReady, rollingOut));
  }
  const count = `${pool} has ${readyReplicas} of ${desired} workers ready`;
  if (scalingDown || replicas > desired) return changing('ScalingDown', because(count, scalingDown));
  // ScalingUp ends as soon as the Machine objects exist, long before they have booted.
  const isBooting = readyReplicas < desired && machines.some((machine) => isOwn(machine) && !machine.status?.nodeRef);
  if (scalingUp || replicas < desired || isBooting) {
    return changing('ScalingUp', because(count, scalingUp, ...notReady));
  }
  return readyReplicas < desired ? unhealthy('WorkersNotReady', because(count, ...notReady)) : ready('Ready', count);
}

export function workersVerdict(observed: ObservedCluster): Verdict {
  const counts = workerCounts(observed);
  const message = `${counts.ready} of ${counts.desired} workers are ready`;
  const [due] = dueMachines(observed);
  const wait = due && whyNotYet(due, observed);
  if (due)
    return changing('ReplacingMachine', `Machine ${due.metadata.name} is to be replaced${wait ? `: ${wait}` : ''}`);
  return (
    worstOf(observed.machineDeployments.map((deployment) => poolVerdict(deployment, observed))) ??
    (counts.ready < counts.desired ? changing('ScalingUp', message) : ready('Ready', message))
  );
}
