import { Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { viewFleet } from '../../gitops/inventory.js';
import { contextAt, readUserConfig } from '../../gitops/user-config.js';
import type { ConnectOptions } from '../../management/live/connect.js';
import { kubeContextOption } from '../input/options.js';
import { formatOption } from './command.js';
import { WorkspaceCommand } from './fleet-command.js';

/** Works on a fleet, and can reach its management cluster. */
export abstract class ReachingCommand extends WorkspaceCommand {
  kubeconfig = Option.String('--kubeconfig', {
    description: "The management cluster's. Default: your login, then KUBECONFIG",
  });
  kubeContext = kubeContextOption();

  override execute(): Promise<number> {
    const { context } = this;
    // The team of the fleet's context stands in for BUTLER_NAMESPACE.
    const team =
      this.cli.binaryName === 'butlerctl' && context.env.BUTLER_NAMESPACE === undefined && this.defaultTeam();
    if (team) this.context = { ...context, env: { ...context.env, BUTLER_NAMESPACE: team } };
    return super.execute();
  }

  private defaultTeam(): string | undefined {
    try {
      return contextAt(readUserConfig(this.context.env), this.workspace().root)?.team;
    } catch {
      // The command reports it, if it matters.
      return undefined;
    }
  }

  get connectOptions(): ConnectOptions {
    const { cwd, env } = this.context;
    return { cwd, env, kubeconfig: this.kubeconfig, context: this.kubeContext };
  }

  async mergedFleet(): Promise<Fleet> {
    return (await viewFleet(this.workspace(), { withForge: false })).loaded.fleet;
  }
}

/** Prints its result as text, JSON or YAML. */
export abstract class LiveCommand extends ReachingCommand {
  override format = formatOption();
}
