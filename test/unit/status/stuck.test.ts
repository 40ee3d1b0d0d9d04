import { describe, expect, it } from 'vitest';
import { dueMachines, whyNotYet } from '../../../controllers/status/replacements.js';
import { stuckFindings } from '../../../controllers/status/stuck.js';
import { condition } from '../../support/upstream-status.js';

const now = new Date('2027-01-01T12:00:00Z');
const ago = (minutes: number) => new Date(now.getTime() - minutes * 60_000).toISOString();
const since = (minutes: number, type: string, status: string, message = '') =>
  condition(type, status, { message, lastTransitionTime: ago(minutes) });
const observed = (more: object): any => ({
  tenantCluster: { spec: {} },
  machineDeployments: [],
  releases: [],
  ...more,
});
const reasonOf = (more: object) => stuckFindings(observed(more), now).findings[0]?.reason;

const made = (minutes: number) => ({ name: 'shop-x', namespace: 'web', creationTimestamp: ago(minutes) });
const pod = (minutes: number, reason: string) => ({
  metadata: made(minutes),
  status: { containerStatuses: [{ name: 'main', image: 'example.com/x:1', state: { waiting: { reason } } }] },
});
const booted = (minutes: number, status = {}) => ({
  metadata: made(minutes),
  status: { conditions: [since(minutes, 'BootstrapConfigReady', 'True')], ...status },
});
const unready = (minutes: number, message = '') => ({
  metadata: made(60),
  status: { nodeRef: {}, conditions: [since(minutes, 'NodeReady', 'False', message)] },
});
const leaving = (minutes: number, message: string) => ({
  metadata: { ...made(60), deletionTimestamp: ago(minutes) },
  status: { conditions: [since(minutes, 'Deleting', 'True', message)] },
});
const failedRelease = {
  metadata: { name: 'shop-cilium' },
  status: { conditions: [condition('Ready', 'False', { reason: 'InstallFailed', message: 'Helm install failed' })] },
};

describe('what a cluster is stuck on', () => {
  it.each([
    ['NoLoadBalancerAddress', 1, (age) => ({ services: [{ metadata: made(age), spec: { type: 'LoadBalancer' } }] })],
    ['ControlPlaneImageNotPulled', 1, (age) => ({ pods: [pod(age, 'ImagePullBackOff')] })],
    [
      'ControlPlaneNotScheduled',
      1,
      (age) => ({ pods: [{ metadata: made(age), status: { conditions: [since(age, 'PodScheduled', 'False')] } }] }),
    ],
    ['ControlPlaneCrashing', 5, (age) => ({ pods: [pod(age, 'CrashLoopBackOff')] })],
    ['DrainBlocked', 1, (age) => ({ machines: [leaving(age, "it would violate the pod's disruption budget")] })],
    ['MachineNotDeleted', 15, (age) => ({ machines: [leaving(age, 'Waiting for the virtual machine to go')] })],
    ['MachineNotProvisioned', 5, (age) => ({ machines: [booted(age)] })],
    ['MachineNotJoined', 5, (age) => ({ machines: [booted(age, { addresses: [{}] })] })],
    ['NodeNotReady', 5, (age) => ({ machines: [unready(age)] })],
    ['AddonImageNotPulled', 1, (age) => ({ tenant: { pendingPods: [pod(age, 'ErrImagePull')] } })],
  ])('is %s after %i min, and looks again by then', (reason, minutes, state) => {
    expect(stuckFindings(observed(state(minutes - 0.5)), now)).toEqual({
      findings: [],
      recheckAt: now.getTime() + 30_000,
    });
    expect(reasonOf(state(minutes))).toBe(reason);
  });

  it('is the cause, and not what follows from it', () => {
    expect(reasonOf({ tenant: { noSpace: 'full', pendingPods: [] }, pods: [pod(9, 'CrashLoopBackOff')] })).toBe(
      'DatastoreFull',
    );
    expect(reasonOf({ machines: [unready(9, 'NetworkPluginNotReady')], releases: [failedRelease] })).toBe(
      'AddonFailed',
    );
    expect(reasonOf({ machines: [unready(9, 'Kubelet stopped posting')], releases: [failedRelease] })).toBe(
      'NodeNotReady',
    );
    expect(
      reasonOf({
        machines: [{ metadata: made(60), status: { conditions: [since(60, 'BootstrapConfigReady', 'False')] } }],
      }),
    ).toBeUndefined();
  });
});

describe('a machine that is to be replaced', () => {
  const member = (name: string, isReady = true, more = {}) => ({
    metadata: { name, creationTimestamp: ago(60), labels: { 'cluster.x-k8s.io/control-plane': '' }, ...more },
    status: { conditions: [condition('Ready', isReady ? 'True' : 'False')] },
  });
  const asked = (machines: object[], pool = 'control-plane') => {
    const wanted = { pool, createdBefore: ago(30) };
    return observed({ tenantCluster: { spec: { replacements: { a: wanted, b: wanted } } }, machines });
  };

  it('is not one that a restore has made anew, or one of another pool than the plan said', () => {
    expect(dueMachines(asked([member('a'), member('b', true, { creationTimestamp: ago(1) }), member('c')]))).toEqual([
      member('a'),
    ]);
    expect(dueMachines(asked([member('a')], 'default'))).toEqual([]);
  });

  it('waits for the one before it, and for a majority of etcd', () => {
    const waitOf = (...others: object[]) => {
      const state = asked([member('a', false), ...others]);
      return whyNotYet(state.machines[0], state);
    };
    expect(waitOf(member('b'), member('c'))).toBeUndefined();
    expect(waitOf(member('b'), member('c', false))).toMatch(/needs 2 other machines/);
    expect(waitOf(member('b', true, { deletionTimestamp: ago(1) }), member('c'), member('d'))).toMatch(
      /b is being drained/,
    );
  });
});
