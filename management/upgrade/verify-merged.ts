import { requireValid } from '../../gitops/diagnostic.js';
import { viewFleet } from '../../gitops/inventory.js';
import type { Check } from '../../gitops/upgrade/checklist.js';
import type { Workspace } from '../../gitops/workspace.js';
import { poll } from '../../lib/node/retry.js';
import { connect, type ConnectOptions } from '../live/connect.js';
import { explainingKubeErrors } from '../live/locate.js';
import { verifyUpgrade } from './verify.js';

const RECHECK_MS = 5000;

const firstFailure = (checks: readonly Check[]): Check | undefined => checks.find(({ state }) => state === 'failed');

/** Checks what is merged, until all passes or the deadline has come. */
export async function verifyMerged(
  workspace: Workspace,
  options: ConnectOptions,
  deadline: number,
): Promise<{ version?: string; checks: Check[] }> {
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  requireValid(loaded.diagnostics, 'There is nothing to verify against.');
  const { client } = await connect(loaded.fleet, options);
  let said: string | undefined;
  const checks = await poll(() => explainingKubeErrors(() => verifyUpgrade(client, loaded.fleet, snapshot)), {
    until: (seen) => !firstFailure(seen),
    timeoutMs: deadline - Date.now(),
    intervalMs: RECHECK_MS,
    onWait(seen) {
      const failed = firstFailure(seen);
      const waiting = `Waiting for ${failed?.subject}: ${failed?.message}`;
      if (waiting !== said) workspace.environment.notify((said = waiting));
    },
  });
  return { version: loaded.fleet.installation?.spec.version, checks };
}
