import { setTimeout as sleep } from 'node:timers/promises';
import { requireValid } from '../../gitops/diagnostic.js';
import { viewFleet } from '../../gitops/inventory.js';
import type { Check } from '../../gitops/upgrade/checklist.js';
import type { Workspace } from '../../gitops/workspace.js';
import { connect, type ConnectOptions } from '../live/connect.js';
import { explainingKubeErrors } from '../live/locate.js';
import { verifyUpgrade } from './verify.js';

const RECHECK_MS = 5000;

/** Checks what is merged, until all passes or the deadline has come. */
export async function verifyMerged(
  workspace: Workspace,
  options: ConnectOptions,
  deadline: number,
): Promise<{ version?: string; checks: Check[] }> {
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  requireValid(loaded.diagnostics, 'There is nothing to verify against.');
  const { client } = await connect(loaded.fleet, options);
  for (let said: string | undefined; ; await sleep(Math.min(RECHECK_MS, deadline - Date.now()))) {
    const checks = await explainingKubeErrors(() => verifyUpgrade(client, loaded.fleet, snapshot));
    const failed = checks.find(({ state }) => state === 'failed');
    if (!failed || Date.now() >= deadline) return { version: loaded.fleet.installation?.spec.version, checks };
    const waiting = `Waiting for ${failed.subject}: ${failed.message}`;
    if (waiting !== said) workspace.environment.notify((said = waiting));
  }
}
