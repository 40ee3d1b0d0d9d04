import { wantedProtection } from '../../../gitops/ci/protect.js';
import type { Workspace } from '../../../gitops/workspace.js';

/** Gives the base the rules of `repo protect`, without the pull request that must first have passed the gate. */
export async function protectAtOnce(workspace: Workspace) {
  const { services, protection } = await wantedProtection(await workspace.connect());
  await services.protect(protection);
  return { protection };
}
