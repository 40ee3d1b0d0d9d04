// What the steps of one run of `butleradm bootstrap` share.
import type { Fleet } from '../../apps/fleet.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import type { FleetSite } from '../../gitops/bootstrap/fleet-site.js';
import type { BootstrapFacts } from '../../gitops/bootstrap/operation.js';
import type { Environment } from '../../gitops/workspace.js';
import type { InstallInputs } from '../install/plan.js';
import type { SteadyEncryption } from './credentials.js';
import type { Deadline } from './deadline.js';
import type { StateStore } from './state.js';
import type { TemporaryCluster } from './temporary/temporary-cluster.js';

export interface Run extends Environment {
  /** The cluster's. */
  readonly name: string;
  readonly config: BootstrapConfig;
  readonly store: StateStore;
  readonly temporary: TemporaryCluster;
  readonly site: FleetSite;
  /** The fleet as it will be, with the config in it. */
  readonly fleet: Fleet;
  readonly facts: BootstrapFacts;
  readonly encryption: SteadyEncryption;
  /** Absent if the engine is not to be installed. */
  readonly install?: InstallInputs;
  readonly deadline: Deadline;
  /** Warnings and errors of the controllers are shown anyway. */
  readonly verbose: boolean;
}
