// What the console does to the repository. It all goes through the pipeline that the commands use.
import { getAt } from '../../../lib/data.js';
import { InvalidFleet } from '../../../gitops/diagnostic.js';
import { ButlerError } from '../../../lib/errors.js';
import type { PullRequest } from '../../../gitops/forges/forge.js';
import type { Review } from '../../../gitops/gate/review.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { effectsBeyond } from '../../../gitops/proposals/effects.js';
import { mergePullRequest, type Merged } from '../../../gitops/proposals/merge.js';
import { refresh } from '../../../gitops/proposals/refresh.js';
import { submit } from '../../../gitops/proposals/submit.js';
import type { Connection } from '../../../gitops/workspace.js';
import { withdrawAgainst } from '../../../management/maintenance/rollout.js';
import type { ActionResult, ChangeResult, Diagnostic } from '../../api.js';
import { censored, diagnosticsOf, visibleDiagnostics, visibleReview } from '../censor.js';
import type { Caller, Context } from '../context.js';
import { HttpError } from '../failure.js';
import type { OpenProposal } from '../open-proposal.js';
import { Viewer } from '../viewer.js';
import { operationOf, readChange } from './operations.js';
import { requireOwnNames } from './rights.js';

const REASONS: Partial<Record<Merged['status'], Omit<Diagnostic, 'severity'>>> = {
  'nothing-to-change': { message: 'the base branch has this change already', help: 'close the proposal' },
  'needs-another-look': {
    message: 'it now does more than its plan said',
    help: 'read this plan, then merge again',
  },
  waiting: {
    message: 'it had to be refreshed, and its new commit needs its checks or an approval again',
    help: 'merge again once it has them',
  },
};

function refusalOf(status: Merged['status'], { diagnostics, before }: Review, { author }: Viewer): ActionResult {
  const reason = REASONS[status];
  const found = visibleDiagnostics(diagnostics, new Viewer(author, before.fleet));
  return { refusal: reason ? [{ severity: 'error', ...reason }, ...found] : found };
}

const moved = (): HttpError => new HttpError(409, 'the proposal has changed or ended meanwhile', 'look at it again');

export class Changes {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context) {}

  /** One at a time, so that two new clusters cannot be given the same addresses. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }

  private async announce(action: string, { id, title }: PullRequest, { session }: Caller): Promise<void> {
    this.context.log.info(action, { user: session.email, proposal: id, title });
    await this.context.store.sync();
  }

  async submit(body: unknown, caller: Caller, { dryRun }: { dryRun: boolean }): Promise<ChangeResult> {
    const { mode, store } = this.context;
    const wanted = readChange(body);
    const { operation, faults } = operationOf(wanted, this.context);
    if (faults.length > 0) return { status: 'refused', diagnostics: faults };
    let { viewer } = caller;
    let isOperating = false;
    // The base has just been fetched, and may have other teams and roles than the one that let the request in.
    const checked: Operation = async (context) => {
      [viewer, isOperating] = [new Viewer(viewer.author, context.fleet), true];
      await requireOwnNames(wanted, viewer, store.state.base);
      const summary = await operation(context);
      isOperating = false;
      return summary;
    };
    const requester = await mode.requesterOf(caller.session, viewer.fleet);
    try {
      const outcome = await this.inTurn(() =>
        submit(store.workspace, checked, { dryRun, requester, known: store.state }),
      );
      const pullRequest = 'pullRequest' in outcome ? outcome.pullRequest : undefined;
      if (pullRequest && wanted.action === 'steer-rollout') await withdrawAgainst(store.workspace, wanted.verb, wanted);
      if (pullRequest) await this.announce('proposed', pullRequest, caller);
      return {
        status: outcome.status === 'written' ? 'planned' : outcome.status,
        ...visibleReview(outcome.change, viewer),
        notes: outcome.change.notes?.map((note) => censored(note, viewer)),
        proposalId: pullRequest?.id,
      };
    } catch (error) {
      const isRefusal = error instanceof InvalidFleet || (isOperating && error instanceof ButlerError);
      if (!isRefusal || error instanceof HttpError) throw error;
      return { status: 'refused', diagnostics: diagnosticsOf(error, viewer) };
    }
  }

  /** The caller's rights were judged for that very commit. */
  private withUnmoved<T>(proposal: OpenProposal, work: (connection: Connection) => Promise<T>): Promise<T> {
    const { id, headCommit } = proposal.pullRequest;
    return this.inTurn(async () => {
      const connection = await this.context.store.workspace.connect();
      if ((await connection.forge.list()).some((each) => each.id === id && each.headCommit === headCommit))
        return work(connection);
      void this.context.store.sync();
      throw moved();
    });
  }

  private async refusing(viewer: Viewer, work: Promise<ActionResult>): Promise<ActionResult> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof ButlerError) || error instanceof HttpError) throw error;
      return { refusal: diagnosticsOf(error, viewer) };
    }
  }

  /** In the management cluster, whoever refreshes a proposal is signed for from then on. */
  async refresh(proposal: OpenProposal, caller: Caller): Promise<ActionResult> {
    const { session, viewer } = caller;
    const requester = await this.context.mode.requesterOf(session, viewer.fleet);
    if (requester && !proposal.isSigned) {
      const message = 'the console refreshes only what it has proposed itself, and nobody has added to';
      throw new HttpError(409, message, 'run `butlerctl pr refresh`');
    }
    const work = this.withUnmoved(proposal, async (connection): Promise<ActionResult> => {
      const { status, pullRequest, review } = await refresh(connection, proposal.pullRequest, requester);
      if (status === 'refreshed') await this.announce(status, pullRequest, caller);
      return status === 'refreshed' || status === 'unchanged' ? {} : refusalOf(status, review, viewer);
    });
    return this.refusing(viewer, work);
  }

  async close(proposal: OpenProposal, caller: Caller): Promise<ActionResult> {
    await this.withUnmoved(proposal, ({ forge }) => forge.close(proposal.pullRequest));
    await this.announce('closed', proposal.pullRequest, caller);
    return {};
  }

  /** The body names the commit that the caller has read, and the effects that its page showed. */
  merge(proposal: OpenProposal, body: unknown, caller: Caller): Promise<ActionResult> {
    const [head, effects] = [getAt(body, ['head']), getAt(body, ['effects'])];
    // With its own account, the console would lend everyone its right to merge.
    if (this.context.mode.name !== 'local')
      throw new HttpError(403, 'this console does not merge', 'merge it on the forge, or with `butlerctl pr merge`');
    if (head !== proposal.pullRequest.headCommit) throw moved();
    const shown = typeof effects === 'string' ? effects : '';
    const work = this.withUnmoved(proposal, async (connection): Promise<ActionResult> => {
      const { status, pullRequest, review } = await mergePullRequest(connection, proposal.pullRequest, {
        shown,
        confirm: ({ plan }) => effectsBeyond(shown, plan).length === 0,
      });
      await this.announce(status === 'merged' ? status : 'not merged', pullRequest, caller);
      return status === 'merged' || status === 'auto-merge' ? {} : refusalOf(status, review, caller.viewer);
    });
    return this.refusing(caller.viewer, work);
  }
}
