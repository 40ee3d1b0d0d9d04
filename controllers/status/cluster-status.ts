// From one cluster's live objects to its status. It reads no clock and calls nothing.
import type { ClusterPhase } from '../../crds/tenant-cluster.js';
import { conditionOf, currentCondition, stampConditions, type Finding } from '../../kube/conditions.js';
import { appliedVerdict, NOT_CREATED } from './applied.js';
import { controlPlaneVerdict, infrastructureVerdict, stepDeadline } from './control-plane.js';
import {
  isObserved,
  PAUSED,
  type LiveCluster,
  type ObservedCluster,
  type TenantClusterStatus,
} from '../../kube/observed.js';
import { addonsVerdict, installedVersionOf, platformReleases } from './releases.js';
import { trackingVerdict } from './tracking.js';
import { because, changing, failed, finding, findingOf, ready, summaryFindings } from './verdict.js';
import { ifTrue, unhealthy, worstOf, type Verdict } from './verdict.js';
import { awaitsFirstNode, workerCounts, workersVerdict } from './workers.js';
import { stuckFindings } from './stuck.js';

const DEFAULT_PROVISIONING_TIMEOUT_SECONDS = 3600;

export interface StatusOptions {
  readonly now: Date;
  /** How long a new cluster may take to reach Running before it counts as Failed. @default an hour */
  readonly provisioningTimeoutSeconds?: number;
  /** More conditions, which have no bearing on the phase. */
  readonly extraFindings?: readonly Finding[];
}

export interface ClusterAssessment {
  readonly status: TenantClusterStatus & { readonly phase: ClusterPhase };
  /** When a deadline will change the status even if no object does, in milliseconds of the epoch. */
  readonly recheckAt?: number;
}

interface Standing {
  readonly phase: ClusterPhase;
  readonly verdict: Verdict;
  readonly findings?: readonly Finding[];
  readonly recheckAt?: number;
}

type Sides = Record<'applied' | 'infrastructure' | 'controlPlane' | 'workers' | 'addons' | 'whole', Verdict>;
type Step = [ClusterPhase, Verdict];

function deleting({ tenantCluster, cluster, isConfirmedGone }: ObservedCluster): Standing {
  const isGone = !cluster && !!isConfirmedGone;
  let verdict = changing('Unconfirmed', 'No Cluster was seen, but a direct read has not confirmed that it is gone');
  if (isGone) verdict = unhealthy('Deleted', 'The Cluster is gone. `butleradm sweep` proposes removing this tombstone');
  else if (cluster?.metadata.deletionTimestamp) {
    verdict = changing(
      'Deleting',
      because('Cluster API is deleting it', ifTrue(conditionOf(cluster.status, 'Deleting'))),
    );
  } else if (cluster) verdict = changing('WaitingForPrune', 'The sync engine has not removed the Cluster yet');
  const isTombstone = tenantCluster.spec.state === 'Deleted';
  return { phase: 'Deleting', verdict, findings: isTombstone ? [finding('Deleted', isGone, verdict)] : [] };
}

function pending({ tenantCluster, cluster }: ObservedCluster): Standing {
  if (cluster)
    return { phase: 'Pending', verdict: changing('NotObserved', 'Cluster API has not seen the Cluster yet') };
  const tracking = trackingVerdict(tenantCluster);
  const waiting = changing(NOT_CREATED, 'The sync engine has not created the Cluster yet');
  return { phase: 'Pending', verdict: tracking.state === 'ready' ? waiting : { ...tracking, state: 'failed' } };
}

function wholeVerdict(cluster: LiveCluster): Verdict {
  const available = currentCondition(cluster, 'Available');
  if (!isObserved(cluster) || !available) {
    return changing('NotObserved', 'Cluster API has not judged the current Cluster yet');
  }
  for (const type of ['RollingOut', 'ScalingUp', 'ScalingDown']) {
    const underWay = ifTrue(currentCondition(cluster, type));
    if (underWay) return changing(type, because('Its machines are changing', underWay));
  }
  if (available.status !== 'True') return unhealthy('NotAvailable', because('It is not available', available));
  return ready('Available', 'The control plane, workers and platform addons are ready');
}

const isInitialized = ({ status }: LiveCluster): boolean =>
  !!status?.initialization?.infrastructureProvisioned && !!status.initialization.controlPlaneInitialized;

/** A cluster that has run once is later Updating or degraded, but never new again. */
function hasRun(observed: ObservedCluster, cluster: LiveCluster): boolean {
  if (!isInitialized(cluster)) return false;
  const remembered = conditionOf(observed.tenantCluster.status, 'Provisioned');
  if (remembered) return remembered.status === 'True';
  const isInstalled = platformReleases(observed).every((release) => installedVersionOf(release) !== undefined);
  return isInstalled && !awaitsFirstNode(observed) && appliedVerdict(observed).reason !== NOT_CREATED;
}

function firstSteps(observed: ObservedCluster, cluster: LiveCluster, sides: Sides): Step | undefined {
  const { applied, infrastructure, controlPlane, workers, addons, whole } = sides;
  const steps: [ClusterPhase, Verdict | false][] = [
    ['Creating', applied.reason === NOT_CREATED && applied],
    // A hosted control plane comes before the infrastructure, which needs its address. Others come after.
    ['Provisioning', stepDeadline(observed.controlPlane) !== undefined && controlPlane],
    ['Provisioning', infrastructure],
    ['Provisioning', !isInitialized(cluster) && controlPlane],
    ['Provisioning', awaitsFirstNode(observed) && workers],
    // No Node is ready, and so nothing is available, before the network addon runs.
    ['Installing', addons],
    ...[applied, controlPlane, workers, whole].map((verdict): Step => ['Provisioning', verdict]),
  ];
  return steps.find((step): step is Step => step[1] && step[1].state !== 'ready');
}

function comingUp(observed: ObservedCluster, cluster: LiveCluster, sides: Sides, options: StatusOptions): Standing {
  const [phase, verdict] = firstSteps(observed, cluster, sides) ?? [];
  if (!phase || !verdict) return { phase: 'Running', verdict: sides.whole };
  const seconds = options.provisioningTimeoutSeconds ?? DEFAULT_PROVISIONING_TIMEOUT_SECONDS;
  const deadline = Date.parse(cluster.metadata.creationTimestamp ?? '') + seconds * 1000;
  if (options.now.getTime() >= deadline) {
    const message = `Still ${phase} after ${Math.ceil(seconds / 60)} min. ${verdict.message}`;
    return { phase: 'Failed', verdict: failed('ProvisioningTimedOut', message) };
  }
  return { phase, verdict: { ...verdict, state: 'changing' }, recheckAt: deadline };
}

function inService({ tenantCluster }: ObservedCluster, sides: Sides): Standing {
  const { applied, infrastructure, controlPlane, workers, addons, whole } = sides;
  const verdict = worstOf([applied, infrastructure, controlPlane, workers, addons, whole]) ?? whole;
  // An update is over when its machines work, not when the last one has been made.
  if (verdict.state === 'unhealthy' && tenantCluster.status?.phase === 'Updating') {
    return { phase: 'Updating', verdict: { ...verdict, state: 'changing' } };
  }
  return { phase: verdict.state === 'changing' ? 'Updating' : 'Running', verdict };
}

/** Cluster API reports nothing while it is paused, so the last phase stands, unless Git has moved on with no pause in it. */
function paused({ tenantCluster: { metadata, spec, status } }: ObservedCluster, wasRunning: boolean): Standing {
  const last = spec.paused || status?.observedGeneration === metadata.generation ? status?.phase : undefined;
  const verdict = unhealthy(PAUSED, 'The Cluster is paused, so Cluster API neither acts nor reports');
  return { phase: last ?? (wasRunning ? 'Updating' : 'Pending'), verdict };
}

function existing(observed: ObservedCluster, cluster: LiveCluster, options: StatusOptions): Standing {
  const sides: Sides = {
    applied: appliedVerdict(observed),
    infrastructure: infrastructureVerdict(cluster),
    controlPlane: controlPlaneVerdict(cluster, observed.controlPlane, options.now),
    workers: workersVerdict(observed),
    addons: addonsVerdict(observed),
    whole: wholeVerdict(cluster),
  };
  const wasRunning = hasRun(observed, cluster);
  // A failure of the previous generation's objects says nothing about this one, which may be the fix.
  const failure =
    sides.applied.state === 'ready' && [sides.controlPlane, sides.addons].find(({ state }) => state === 'failed');
  let standing: Standing;
  if (cluster.spec?.paused || ifTrue(conditionOf(cluster.status, 'Paused'))) standing = paused(observed, wasRunning);
  else if (observed.tenantCluster.spec.paused)
    standing = { phase: 'Updating', verdict: changing('NotApplied', 'The Cluster is not paused yet') };
  else if (failure) standing = { phase: 'Failed', verdict: failure };
  else if (!wasRunning) standing = comingUp(observed, cluster, sides, options);
  else if (sides.applied.state !== 'ready') standing = { phase: 'Updating', verdict: sides.applied };
  else standing = inService(observed, sides);

  const provisioned =
    wasRunning || standing.phase === 'Running'
      ? ready('Provisioned', 'It has reached Running')
      : changing('Provisioning', 'It has not reached Running yet');
  const findings = [
    findingOf('Applied', sides.applied),
    findingOf('InfrastructureReady', sides.infrastructure),
    findingOf('ControlPlaneReady', sides.controlPlane),
    findingOf('WorkersReady', sides.workers),
    findingOf('AddonsReady', sides.addons),
    findingOf('Provisioned', provisioned),
  ];
  const deadlines = [standing.recheckAt, stepDeadline(observed.controlPlane)].filter(
    (time): time is number => time !== undefined && time > options.now.getTime(),
  );
  return { ...standing, findings, recheckAt: deadlines.length > 0 ? Math.min(...deadlines) : undefined };
}

function standingOf(observed: ObservedCluster, options: StatusOptions): Standing {
  const { tenantCluster, cluster } = observed;
  if (tenantCluster.spec.state === 'Deleted' || cluster?.metadata.deletionTimestamp) return deleting(observed);
  if (tenantCluster.metadata.deletionTimestamp) {
    return { phase: 'Deleting', verdict: changing('Deleting', 'The TenantCluster is being removed') };
  }
  return cluster?.status ? existing(observed, cluster, options) : pending(observed);
}

function endpointOf(cluster: LiveCluster | undefined): string | undefined {
  const { host, port = 6443 } = cluster?.spec?.controlPlaneEndpoint ?? {};
  return host ? `https://${host.includes(':') ? `[${host}]` : host}:${port}` : undefined;
}

/** The TenantCluster's own last status is an input too: it holds transition times, and whether the cluster has ever run. */
export function assessCluster(observed: ObservedCluster, options: StatusOptions): ClusterAssessment {
  const { tenantCluster, cluster, controlPlane } = observed;
  const { phase, verdict, findings = [], recheckAt } = standingOf(observed, options);
  const workers = workerCounts(observed);
  const isAtRest = verdict.reason === PAUSED || verdict.reason === 'Deleted';
  const stuck = isAtRest ? undefined : stuckFindings(observed, options.now);
  const all = [
    ...summaryFindings(verdict),
    findingOf('InGit', trackingVerdict(tenantCluster)),
    ...findings,
    ...(stuck?.findings ?? []),
    ...(options.extraFindings ?? []),
  ];
  const status = {
    phase,
    reason: verdict.reason,
    controlPlaneEndpoint: endpointOf(cluster),
    kubernetesVersion: controlPlane?.status?.version || undefined,
    workerNodesReady: workers.ready,
    workerNodesDesired: phase === 'Deleting' ? 0 : workers.desired,
    observedGeneration: tenantCluster.metadata.generation,
    conditions: stampConditions(tenantCluster, all, options.now),
  };
  const deadlines = [recheckAt, stuck?.recheckAt].filter((time) => time !== undefined);
  return { status, recheckAt: deadlines.length > 0 ? Math.min(...deadlines) : undefined };
}
