import { listProviders } from '../../../gitops/listings.js';
import { TOOL_VERSION } from '../../../gitops/tool.js';
import { messageOf } from '../../../lib/errors.js';
import { backupCheck } from '../../../management/health/backups.js';
import { STUCK_AFTER } from '../../../management/health/check.js';
import { componentsCheck } from '../../../management/health/components.js';
import { engineCheck } from '../../../management/health/engine.js';
import { examine } from '../../../management/health/examine.js';
import { toSeconds } from '../../../lib/units.js';
import type { Area, Finding, PlatformHealth } from '../../api.js';
import { censored, visibleDiagnostics } from '../censor.js';
import type { Caller, Context } from '../context.js';
import { failed, ok, areaOf } from '../../../management/health/finding.js';

/** Those of `butleradm status`, but for the clusters, which have their own page, and the Secrets, which it may not read. */
const CHECKS = [engineCheck, componentsCheck, backupCheck];
const MOST_FINDINGS = 60;
const WORST_FIRST: Finding['state'][] = ['failed', 'warning', 'ok'];

const shortened = (area: Area): Area => ({
  ...area,
  findings: area.findings
    .toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state))
    .slice(0, MOST_FINDINGS),
});

export async function platformHealth({ viewer, session }: Caller, context: Context): Promise<PlatformHealth> {
  const { store, live, mode } = context;
  const { base, loaded } = store.state;
  const { fleet } = loaded;
  const { forge, engine, baseBranch: branch } = fleet.intent.settings;
  const { client } = live;
  const findingOf = (subject: string, trouble: string | undefined): Finding =>
    trouble ? failed(subject, censored(trouble, viewer), '') : ok(subject, '');
  const own = [
    findingOf('Repository', store.trouble.base),
    findingOf('Forge', store.trouble.proposals),
    findingOf('Proposing', await mode.requesterOf(session, fleet).then(() => undefined, messageOf)),
  ];
  const report =
    client && (await examine({ client, fleet, now: new Date(), stuckAfterSeconds: toSeconds(STUCK_AFTER) }, CHECKS));
  return {
    isConnected: !!client,
    version: TOOL_VERSION,
    repository: { forge, engine, branch, commit: base.commit, fetchedAt: store.fetchedAt },
    areas: [areaOf({ area: 'console', noun: 'checks' }, own), ...(report?.areas ?? [])].map(shortened),
    providers: listProviders(fleet),
    diagnostics: visibleDiagnostics(loaded.diagnostics, viewer).slice(0, 100),
  };
}
