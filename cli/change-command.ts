import { Option } from 'clipanion';
import type { Operation } from '../gitops/operations/operation.js';
import type { Outcome } from '../gitops/proposals/submit.js';
import type { Workspace } from '../gitops/workspace.js';
import { diffOption, EXIT, UsageMistake } from './command.js';
import { LiveCommand, timeoutOption } from './live-command.js';

/** Turns its arguments into an operation, and proposes that. */
export abstract class ChangeCommand extends LiveCommand {
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print the plan, and change nothing' });
  local = Option.Boolean('--local', false, { description: 'Edit the working tree instead of opening a pull request' });
  autoMerge = Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' });
  replaceMachines = Option.Boolean('--replace-machines', false, {
    description: 'As a platform admin, accept new machines for clusters whose own intent stays the same',
  });
  override diff = diffOption();
  wait = Option.Boolean('--wait', false, { description: 'Follow it through review, merge and sync, until it runs' });
  timeout = timeoutOption('How long --wait may take, review included. Default: 1h');

  protected abstract operation(workspace: () => Promise<Workspace>): Promise<Operation>;

  protected async run(): Promise<number> {
    const { dryRun, local, autoMerge, replaceMachines } = this;
    if (local && (this.wait || autoMerge))
      throw new UsageMistake(`${autoMerge ? '--auto-merge' : '--wait'} needs a pull request, and --local opens none`);
    const operation = await this.operation(() => this.workspace());
    const [{ submit }, { printOutcome }, { tuneForShortRun }] = await Promise.all([
      import('../gitops/proposals/submit.js'),
      import('./print/outcome.js'),
      import('./short-run.js'),
    ]);
    const workspace = await this.workspace();
    tuneForShortRun();
    const outcome = await submit(workspace, operation, { dryRun, local, autoMerge, replaceMachines });
    const status = await printOutcome(this.printer, outcome);
    if (status !== EXIT.done || dryRun) return status;
    if (this.wait) await this.follow(outcome);
    else if (this.timeout) this.printer.notice('--timeout has no effect without --wait.');
    return status;
  }

  protected async follow(outcome: Outcome): Promise<void> {
    const { topic, before } = outcome.change;
    const clusters = before.fleet.clusters
      .map(({ cluster: { metadata } }) => `${metadata.namespace}/${metadata.name}`)
      .filter((name) => `/${topic.join('/')}/`.replaceAll(' ', '/').includes(`/${name}/`));
    if (!('pullRequest' in outcome) && clusters.length === 0) return;
    const { Wait } = await import('../management/live/wait.js');
    // The merged fleet says where the cluster is, not the proposal.
    const { client } = await this.managementCluster(before.fleet).catch((error: unknown) => {
      if ('pullRequest' in outcome) this.printer.notice('The proposal stays open, but --wait cannot follow it.');
      throw error;
    });
    const connection = await (await this.workspace()).connect({ fetch: false });
    const wait = new Wait({ connection, client, timeout: this.timeout ?? '1h', notify: this.environment.notify });
    await ('pullRequest' in outcome ? wait.forProposal(outcome.pullRequest) : wait.forClusters(clusters));
  }
}
