// What keeps a cluster from getting on, and will not pass by itself. It reads no clock and calls nothing.
import { conditionOf, type Finding } from '../../kube/conditions.js';
import type { LiveMachine, LivePod, ObservedCluster } from '../../kube/observed.js';
import { STUCK, type StuckReason } from '../../kube/stuck.js';
import { addonOf } from './applied.js';
import { releaseState } from './releases.js';
import { because, finding, ifTrue, unlessTrue } from './verdict.js';

interface Symptom {
  readonly reason: StuckReason;
  readonly message: string;
  /** Until then it may be only the usual wait. In milliseconds of the epoch. */
  readonly from: number;
}

const QUICK_MINUTES = 1;
const SLOW_MINUTES = 5;

const after = (minutes: number, since: string | undefined): number => Date.parse(since ?? '') + minutes * 60_000;

function* waitingContainers(
  pods: readonly LivePod[],
  reasons: RegExp,
): Generator<{ pod: LivePod; name: string; image: string; said: string }> {
  for (const pod of pods.filter(({ metadata }) => !metadata.deletionTimestamp)) {
    for (const { name, image, state } of [
      ...(pod.status?.initContainerStatuses ?? []),
      ...(pod.status?.containerStatuses ?? []),
    ]) {
      const { reason = '', message = reason } = state?.waiting ?? {};
      if (reasons.test(reason)) yield { pod, name, image, said: message };
    }
  }
}

function* unpulled(reason: StuckReason, pods: readonly LivePod[]): Generator<Symptom> {
  for (const { pod, image, said } of waitingContainers(pods, /^(ErrImagePull|ImagePullBackOff|InvalidImageName)$/)) {
    const { name, namespace, creationTimestamp } = pod.metadata;
    const message = `Pod ${name} in ${namespace} cannot pull ${image}: ${said}`;
    yield { reason, message, from: after(QUICK_MINUTES, creationTimestamp) };
  }
}

function* ofControlPlane({ services = [], pods = [], tenant }: ObservedCluster): Generator<Symptom> {
  if (tenant?.noSpace)
    yield { reason: 'DatastoreFull', message: `Its datastore takes no more writes: ${tenant.noSpace}`, from: 0 };
  for (const { metadata, spec, status } of services) {
    if (spec?.type !== 'LoadBalancer' || status?.loadBalancer?.ingress?.length) continue;
    const message = `Service ${metadata.name} has no load-balancer address, and its API server needs one`;
    yield { reason: 'NoLoadBalancerAddress', message, from: after(QUICK_MINUTES, metadata.creationTimestamp) };
  }
  yield* unpulled('ControlPlaneImageNotPulled', pods);
  for (const { metadata, status } of pods) {
    const refusal = unlessTrue(conditionOf(status, 'PodScheduled'));
    const message = because(`Pod ${metadata.name} fits on no Node`, refusal);
    if (refusal)
      yield { reason: 'ControlPlaneNotScheduled', message, from: after(QUICK_MINUTES, refusal.lastTransitionTime) };
  }
  for (const { pod, name, said } of waitingContainers(pods, /^CrashLoopBackOff$/)) {
    const message = `Pod ${pod.metadata.name} keeps losing its container ${name}: ${said}`;
    yield { reason: 'ControlPlaneCrashing', message, from: after(SLOW_MINUTES, pod.metadata.creationTimestamp) };
  }
}

function* ofLeaving({ metadata, status }: LiveMachine): Generator<Symptom> {
  const deleting = ifTrue(conditionOf(status, 'Deleting'));
  const isHeld = /disruption budget/i.test(deleting?.message ?? '');
  yield {
    reason: isHeld ? 'DrainBlocked' : 'MachineNotDeleted',
    message: because(`Machine ${metadata.name} ${isHeld ? 'cannot be drained' : 'is still being deleted'}`, deleting),
    from: after(isHeld ? QUICK_MINUTES : 3 * SLOW_MINUTES, metadata.deletionTimestamp),
  };
}

function* ofNew({ metadata, status }: LiveMachine): Generator<Symptom> {
  const [bootstrap, infrastructure] = ['BootstrapConfigReady', 'InfrastructureReady'].map((type) =>
    conditionOf(status, type),
  );
  // It waits for the control plane, which is then the one to blame.
  if (bootstrap?.status !== 'True') return;
  const from = after(SLOW_MINUTES, bootstrap.lastTransitionTime);
  const subject = `Machine ${metadata.name}`;
  // Some providers call a machine provisioned only once its Node is there, but give its address as soon as it runs.
  if (status?.initialization?.infrastructureProvisioned || status?.addresses?.length) {
    const said = [unlessTrue(infrastructure), conditionOf(status, 'NodeReady')];
    yield { reason: 'MachineNotJoined', message: because(`${subject} runs, but no Node has joined`, ...said), from };
  } else
    yield { reason: 'MachineNotProvisioned', message: because(`${subject} has not been made`, infrastructure), from };
}

function* ofAddons({ releases, tenant }: ObservedCluster): Generator<Symptom> {
  yield* unpulled('AddonImageNotPulled', tenant?.pendingPods ?? []);
  for (const release of releases) {
    const { phase, verdict } = releaseState(release);
    if (phase === 'Failed')
      yield { reason: 'AddonFailed', message: `Addon ${addonOf(release)}: ${verdict.message}`, from: 0 };
  }
}

/** In the order of the chain, so that a cause comes before what follows from it. */
function* symptomsOf(observed: ObservedCluster): Generator<Symptom> {
  const { machines = [] } = observed;
  const staying = machines.filter(({ metadata }) => !metadata.deletionTimestamp);
  yield* ofControlPlane(observed);
  for (const machine of machines) if (machine.metadata.deletionTimestamp) yield* ofLeaving(machine);
  for (const machine of staying) if (!machine.status?.nodeRef) yield* ofNew(machine);
  const addons = [...ofAddons(observed)];
  for (const { metadata, status } of staying.filter((each) => each.status?.nodeRef)) {
    const node = unlessTrue(conditionOf(status, 'NodeReady'));
    // No Node is ready before its network addon runs.
    if (!node || (addons.length > 0 && /network ?plugin/i.test(node.message ?? ''))) continue;
    const message = because(`Machine ${metadata.name} has a Node that is not ready`, node);
    yield { reason: 'NodeNotReady', message, from: after(SLOW_MINUTES, node.lastTransitionTime) };
  }
  yield* addons;
}

/** The condition exists only while it is true. `recheckAt` is when a wait will have lasted too long. */
export function stuckFindings(observed: ObservedCluster, now: Date): { findings: Finding[]; recheckAt?: number } {
  const symptoms = [...symptomsOf(observed)];
  const first = symptoms.find(({ from }) => from <= now.getTime());
  const coming = symptoms.map(({ from }) => from).filter((from) => from > now.getTime());
  return {
    findings: first ? [finding(STUCK, true, first)] : [],
    recheckAt: coming.length > 0 ? Math.min(...coming) : undefined,
  };
}
