import { Option } from 'clipanion';
import * as t from 'typanion';
import type { Fleet } from '../apps/fleet.js';
import { DURATION } from '../lib/units.js';
import { formatOption, WorkspaceCommand, type Context } from './command.js';
import type { ManagementCluster } from '../management/live/connect.js';

const kubeconfigOption = (): string | undefined =>
  Option.String('--kubeconfig', { description: "The management cluster's. Default: your login, then KUBECONFIG" });

export const kubeContextOption = (): string | undefined =>
  Option.String('--context', { description: "The kubeconfig's context for the management cluster" });

export const durationOption = (flag: string, description: string): string | undefined =>
  Option.String(flag, {
    description,
    validator: t.makeValidator<unknown, string>({
      test: (value, state): value is string => {
        if (typeof value === 'string' && DURATION.test(value)) return true;
        state?.errors?.push(`${state.p ?? '.'}: write a duration such as 90s, 15m or 1h30m, not ${String(value)}`);
        return false;
      },
    }),
  });

export const timeoutOption = (description: string): string | undefined => durationOption('--timeout', description);

/** The team of the fleet's context stands in for BUTLER_NAMESPACE. */
async function withDefaultTeam(context: Context, repo: string | undefined): Promise<Context> {
  const { cwd, env } = context;
  if (env.BUTLER_NAMESPACE !== undefined) return context;
  const [{ Workspace }, { contextAt, readUserConfig }] = await Promise.all([
    import('../gitops/workspace.js'),
    import('../gitops/user-config.js'),
  ]);
  try {
    const { root } = Workspace.find(repo, { cwd, env, notify: () => undefined });
    const team = contextAt(readUserConfig(env), root)?.team;
    return team ? { ...context, env: { ...env, BUTLER_NAMESPACE: team } } : context;
  } catch {
    // The command reports it, if it matters.
    return context;
  }
}

/** Works on a fleet, and can reach its management cluster. */
export abstract class ReachingCommand extends WorkspaceCommand {
  kubeconfig = kubeconfigOption();
  kubeContext = kubeContextOption();

  override async execute(): Promise<number> {
    if (this.cli.binaryName === 'butlerctl') this.context = await withDefaultTeam(this.context, this.repo);
    return super.execute();
  }

  protected async mergedFleet(): Promise<Fleet> {
    const { viewFleet } = await import('../gitops/inventory.js');
    return (await viewFleet(await this.workspace(), { withForge: false })).loaded.fleet;
  }

  protected async managementCluster(fleet: Fleet, { isOptional = false } = {}): Promise<ManagementCluster> {
    const { connect } = await import('../management/live/connect.js');
    const { cwd, env } = this.context;
    return connect(fleet, { cwd, env, kubeconfig: this.kubeconfig, context: this.kubeContext, isOptional });
  }
}

/** Prints its result as text, JSON or YAML. */
export abstract class LiveCommand extends ReachingCommand {
  override format = formatOption();
}
