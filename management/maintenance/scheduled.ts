import type { Fleet } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import { nameOf, type PullRequest } from '../../gitops/forges/forge.js';
import type { LiveList, LiveResource } from '../../gitops/operations/live-objects.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { submit, type Outcome } from '../../gitops/proposals/submit.js';
import { withdraw } from '../../gitops/proposals/withdraw.js';
import type { Workspace } from '../../gitops/workspace.js';
import { KubeError, type KubeClient } from '../../kube/index.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, OutOfReach, type ConnectOptions } from '../live/connect.js';

export const isRefused = (outcome: Outcome): boolean =>
  outcome.status === 'refused' || ('autoMerge' in outcome && outcome.autoMerge?.status === 'refused');

export const liveListOf =
  (client: KubeClient): LiveList =>
  async (kind, labelSelector) => {
    const { items } = await client.list<LiveResource>(kind, { labelSelector }).catch((error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      throw new ButlerError(
        `cannot list ${kind.kind}s: ${error.message}`,
        'use an account that may list them in every namespace',
      );
    });
    return new Map(items.map((each) => [qualifiedName(each.metadata), each]));
  };

export interface ScheduledOptions {
  readonly dryRun: boolean;
  readonly autoMerge: boolean;
  readonly replaceMachines?: boolean;
  readonly connectOptions: ConnectOptions;
}

/** One run of work that proposes whatever is due, asks nothing, and converges when it is run again. */
export class ScheduledRun {
  constructor(
    readonly workspace: Workspace,
    readonly options: ScheduledOptions,
  ) {}

  /** A management cluster that was named must answer. Otherwise the command says why not, and does without. */
  async reach(fleet: Fleet): Promise<LiveList | undefined> {
    const { kubeconfig, context } = this.options.connectOptions;
    const isOptional = kubeconfig === undefined && context === undefined;
    return this.connect(fleet, isOptional).catch((error: unknown) => {
      if (!isOptional || !(error instanceof OutOfReach)) throw error;
      this.workspace.environment.notify(`Going on, though ${error.message}.`);
      return undefined;
    });
  }

  async connect(fleet: Fleet, isOptional = false): Promise<LiveList> {
    return liveListOf((await connect(fleet, { ...this.options.connectOptions, isOptional })).client);
  }

  propose(operation: Operation): Promise<Outcome> {
    const { dryRun, autoMerge, replaceMachines } = this.options;
    return submit(this.workspace, operation, { dryRun, autoMerge, replaceMachines });
  }

  /** Closes what earlier runs proposed on this outcome's topic, which is no longer due. */
  async withdrawOutdated(outcome: Outcome): Promise<PullRequest[]> {
    if (this.options.dryRun || outcome.status === 'refused') return [];
    const current = 'pullRequest' in outcome ? outcome.pullRequest : undefined;
    const closed = await withdraw(this.workspace, outcome.change.topic, current);
    for (const each of closed)
      this.workspace.environment.notify(`Closed ${nameOf(each)}, which is out of date: ${each.title}`);
    return closed;
  }
}
