import { currentCondition, type Condition } from '../../kube/index.js';
import { isObserved, type LiveCluster, type LiveControlPlane } from '../../kube/observed.js';
import { because, changing, failed, ifTrue, ready, unhealthy, unlessTrue, type Verdict } from './verdict.js';

/** Steps of a hosted control plane that take seconds when they work at all. */
const QUICK_STEPS = ['TenantControlPlaneCreated', 'InfrastructureClusterPatched'];
const QUICK_STEP_LIMIT_MS = 5 * 60_000;

/** A provider says that it is replacing or resizing by one of the first being true, or one of the second false. */
const UNDER_WAY = ['RollingOut', 'ScalingUp', 'ScalingDown'];
const FINISHED = ['MachinesSpecUpToDate', 'Resized'];

function falseConditions(controlPlane: LiveControlPlane | undefined, types: readonly string[]): Condition[] {
  return types.flatMap((type) => currentCondition(controlPlane, type) ?? []).filter(({ status }) => status === 'False');
}

/** When a step that is failing now will have done so for too long, in milliseconds of the epoch. */
export function stepDeadline(controlPlane: LiveControlPlane | undefined): number | undefined {
  const since = falseConditions(controlPlane, QUICK_STEPS)[0]?.lastTransitionTime;
  return since ? Date.parse(since) + QUICK_STEP_LIMIT_MS : undefined;
}

export function infrastructureVerdict(cluster: LiveCluster): Verdict {
  const cause = unlessTrue(currentCondition(cluster, 'InfrastructureReady'));
  if (!cluster.status?.initialization?.infrastructureProvisioned) {
    return changing('WaitingForInfrastructure', because('The infrastructure is not provisioned yet', cause));
  }
  if (cause) return unhealthy('InfrastructureNotReady', because('The infrastructure is not ready', cause));
  return ready('Provisioned', 'The infrastructure is provisioned');
}

function rollout(controlPlane: LiveControlPlane): Verdict | undefined {
  const { spec = {}, status = {} } = controlPlane;
  if (!isObserved(controlPlane)) return changing('NotObserved', "The control plane's provider has not seen the change");
  const [cause] = [
    ...falseConditions(controlPlane, [...QUICK_STEPS, ...FINISHED]),
    ...UNDER_WAY.flatMap((type) => ifTrue(currentCondition(controlPlane, type)) ?? []),
  ];
  if (status.version?.replace(/^v/, '') !== spec.version?.replace(/^v/, '')) {
    const summary = `The control plane runs ${status.version || 'no known version'}, not yet ${spec.version}`;
    return changing('UpgradingControlPlane', because(summary, cause));
  }
  const { replicas = spec.replicas, updatedReplicas, upToDateReplicas = updatedReplicas ?? replicas } = status;
  const wanted = spec.replicas ?? replicas;
  if (!cause && replicas === wanted && upToDateReplicas === wanted) return undefined;
  return changing('UpdatingControlPlane', because('The control plane is being replaced or resized', cause));
}

export function controlPlaneVerdict(
  cluster: LiveCluster,
  controlPlane: LiveControlPlane | undefined,
  now: Date,
): Verdict {
  if (!controlPlane) return changing('WaitingForControlPlane', 'The control plane does not exist yet');
  const { spec = {}, status = {} } = controlPlane;
  if (status.failureMessage) return failed('ControlPlaneFailed', status.failureMessage);
  const [step] = falseConditions(controlPlane, QUICK_STEPS);
  if (now.getTime() >= (stepDeadline(controlPlane) ?? Infinity)) {
    return failed('ControlPlaneFailed', because(`${step?.type} stays false`, step));
  }

  const available = currentCondition(cluster, 'ControlPlaneAvailable');
  // The provider's own words come first: the Cluster only echoes them, and for a hosted control plane not even that.
  const own = ['TenantControlPlaneAddressReady', 'StewardControlPlaneIsReady', 'MachinesReady', 'Available'];
  const causes = [step, ...falseConditions(controlPlane, own), unlessTrue(available)];
  if (!cluster.status?.initialization?.controlPlaneInitialized) {
    return changing('WaitingForControlPlane', because('The control plane has not started yet', ...causes));
  }
  const underWay = rollout(controlPlane);
  if (underWay) return underWay;
  if (!(status.ready ?? ifTrue(currentCondition(controlPlane, 'Available'))) || available?.status === 'False') {
    return unhealthy('ControlPlaneUnavailable', because('The control plane is not available', ...causes));
  }
  const probe = currentCondition(cluster, 'RemoteConnectionProbe');
  if (probe?.status === 'False') {
    return unhealthy('ControlPlaneUnreachable', because('Cluster API cannot reach the API server', probe));
  }
  if ((status.readyReplicas ?? Infinity) < (spec.replicas ?? 0)) {
    const summary = `${status.readyReplicas} of ${spec.replicas} control plane replicas are ready`;
    return unhealthy('ControlPlaneDegraded', because(summary, ...causes));
  }
  return ready('Available', `The control plane runs ${status.version}`);
}
