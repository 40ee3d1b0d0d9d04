import type { Outcome } from '../../gitops/proposals/submit.js';
import type { Workspace } from '../../gitops/workspace.js';
import { connect, type ConnectOptions } from './connect.js';
import { Wait } from './wait.js';

/** Waits until a change runs. With nothing to propose, it was merged earlier, and its clusters may still be under way. */
export async function followChange(
  workspace: Workspace,
  outcome: Outcome,
  options: ConnectOptions,
  timeout: string,
): Promise<void> {
  const { clusters = [], before } = outcome.change;
  const pullRequest = 'pullRequest' in outcome ? outcome.pullRequest : undefined;
  if (!pullRequest && clusters.length === 0) return;
  const { notify } = workspace.environment;
  // The merged fleet says where the management cluster is, not the proposal.
  const { client } = await connect(before.fleet, options).catch((error: unknown) => {
    if (pullRequest) notify('The proposal stays open, but --wait cannot follow it.');
    throw error;
  });
  const wait = new Wait({ connection: await workspace.connect({ fetch: false }), client, timeout, notify });
  await (pullRequest ? wait.forProposal(pullRequest) : wait.forClusters(clusters));
}
