// The reasons of a TenantCluster's Stuck condition: the link of the chain that each belongs to, and what to do.
export const STUCK = 'Stuck';

export type Link = 'commit' | 'engine' | 'control plane' | 'machines' | 'nodes' | 'addons';

const PULL =
  'check that the image exists and that machines can reach its registry; `butleradm images` lists what a mirror must hold';

/** CLUSTER stands for the cluster's name. */
export const STUCK_REASONS = {
  DatastoreFull: [
    'control plane',
    'a platform admin must free space in etcd or raise its quota, and then clear its alarm: see the runbook "A stuck cluster"',
  ],
  NoLoadBalancerAddress: [
    'control plane',
    "a platform admin must free an address of the management cluster's load balancer, or add to spec.metallb.addresses of the ButlerInstallation",
  ],
  ControlPlaneImageNotPulled: ['control plane', PULL],
  ControlPlaneNotScheduled: [
    'control plane',
    'a platform admin must make room in the management cluster, or lower spec.controlPlane.resources',
  ],
  ControlPlaneCrashing: ['control plane', "a platform admin can read that container's log in the management cluster"],
  DrainBlocked: [
    'machines',
    "give the application another ready pod on another Node, or loosen its PodDisruptionBudget; the pool's rollout.drainTimeout limits the wait",
  ],
  MachineNotDeleted: ['machines', 'see `butlerctl cluster events CLUSTER`, and the machine at its provider'],
  MachineNotProvisioned: [
    'machines',
    "check the provider's credentials, capacity and image with `butleradm provider validate`",
  ],
  MachineNotJoined: [
    'nodes',
    "read cloud-init's log on its console: check its image, and that it reaches the API server and the registry. `butlerctl cluster machine replace CLUSTER MACHINE` tries another",
  ],
  NodeNotReady: ['nodes', 'if it does not recover, run `butlerctl cluster machine replace CLUSTER MACHINE`'],
  AddonImageNotPulled: ['addons', PULL],
  AddonFailed: [
    'addons',
    'correct its version or values with `butlerctl addon enable`, or undo the change with `butlerctl pr revert`',
  ],
} as const satisfies Record<string, readonly [Link, string]>;

export type StuckReason = keyof typeof STUCK_REASONS;

export interface LinkState {
  readonly link: Link;
  /** `waiting` is on its way. `unknown` lies behind a link that is not through. */
  readonly state: 'ok' | 'waiting' | 'broken' | 'unknown';
  readonly reason?: string;
  readonly message?: string;
  /** The newest warning of the object that the message names. */
  readonly event?: string;
  readonly help?: string;
}

export interface Diagnosis {
  readonly cluster: string;
  readonly links: readonly LinkState[];
  /** The first link that is broken, or else the first that is waiting. */
  readonly cause?: LinkState;
}
