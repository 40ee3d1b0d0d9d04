import type { FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import type { KubeClient } from '../../kube/index.js';
import type { MachineRequest } from '../machines/index.js';
import type { RunOptions } from '../talos/talosctl.js';
import type { TalosSecret } from './talos-secret.js';

/** What one pass over a ClusterBootstrap has read. */
export interface Pass {
  readonly client: KubeClient;
  /** The ClusterBootstrap's. */
  readonly name: string;
  readonly spec: FullBootstrapSpec;
  readonly secret: TalosSecret;
  readonly talosconfig: string;
  /** Every one of butler-system, whoever made it. */
  readonly requests: readonly MachineRequest[];
  readonly talosctl: RunOptions;
  readonly signal: AbortSignal;
}
