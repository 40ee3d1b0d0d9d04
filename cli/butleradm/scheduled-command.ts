import { Option } from 'clipanion';
import type { Fleet } from '../../apps/fleet.js';
import { ButlerError } from '../../lib/errors.js';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import type { LiveList, LiveResource } from '../../gitops/operations/live-objects.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { Outcome } from '../../gitops/proposals/submit.js';
import { LiveCommand } from '../live-command.js';

export const isRefused = (outcome: Outcome): boolean =>
  outcome.status === 'refused' || ('autoMerge' in outcome && outcome.autoMerge?.status === 'refused');

/** Proposes whatever is due, asks nothing, and converges when it is run again. */
export abstract class ScheduledCommand extends LiveCommand {
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print what is due, and change nothing' });
  autoMerge = Option.Boolean('--auto-merge', false, { description: 'Let the forge merge it once its checks pass' });

  /** A management cluster that was named must answer. Otherwise the command says why not, and does without. */
  protected async reach(fleet: Fleet, { isNeeded = false } = {}): Promise<LiveList | undefined> {
    const [{ OutOfReach }, { KubeError }, { qualifiedName }] = await Promise.all([
      import('../../management/live/connect.js'),
      import('../../kube/index.js'),
      import('../../crds/kinds.js'),
    ]);
    const isOptional = !isNeeded && this.kubeconfig === undefined && this.kubeContext === undefined;
    const reached = await this.managementCluster(fleet, { isOptional }).catch((error: unknown) => {
      if (!isOptional || !(error instanceof OutOfReach)) throw error;
      this.printer.notice(`Going on, though ${error.message}.`);
    });
    if (!reached) return undefined;
    return async (kind, labelSelector) => {
      const { items } = await reached.client.list<LiveResource>(kind, { labelSelector }).catch((error: unknown) => {
        if (!(error instanceof KubeError)) throw error;
        throw new ButlerError(
          `cannot list ${kind.kind}s: ${error.message}`,
          'use an account that may list them in every namespace',
        );
      });
      return new Map(items.map((each) => [qualifiedName(each.metadata), each]));
    };
  }

  protected async propose(operation: Operation): Promise<Outcome> {
    const { submit } = await import('../../gitops/proposals/submit.js');
    return submit(await this.workspace(), operation, { dryRun: this.dryRun, autoMerge: this.autoMerge });
  }

  /** Closes what earlier runs proposed on this outcome's topic, which is no longer due. */
  protected async withdrawOutdated(outcome: Outcome): Promise<PullRequest[]> {
    if (this.dryRun || outcome.status === 'refused') return [];
    const [{ withdraw }] = await Promise.all([
      import('../../gitops/proposals/withdraw.js'),
    ]);
    const current = 'pullRequest' in outcome ? outcome.pullRequest : undefined;
    const closed = await withdraw(await this.workspace(), outcome.change.topic, current);
    for (const each of closed) this.printer.notice(`Closed ${nameOf(each)}, which is out of date: ${each.title}`);
    return closed;
  }
}
