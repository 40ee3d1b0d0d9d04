import type { Fleet } from '../../apps/fleet.js';
import { failedWith, KubeError } from '../../kube/index.js';
import { connect, OutOfReach, type ConnectOptions } from '../live/connect.js';
import { backupCheck } from './backups.js';
import { certificatesCheck } from './certificates.js';
import type { Check, Patient } from './check.js';
import { clustersCheck } from './clusters.js';
import { apiCheck, componentsCheck } from './components.js';
import { credentialsCheck } from './credentials.js';
import { engineCheck } from './engine.js';
import { secretsCheck } from './secrets.js';
import { forgeFindings } from './forge.js';
import type { Workspace } from '../../gitops/workspace.js';
import { areaOf, type Area, failed } from './finding.js';

export interface HealthReport {
  readonly healthy: boolean;
  readonly fleet: string;
  readonly server?: string;
  readonly areas: readonly Area[];
}

/** What the management cluster can tell by itself, at little cost. */
export const STATUS_CHECKS = [engineCheck, componentsCheck, secretsCheck, clustersCheck, backupCheck];

export const DOCTOR_CHECKS = [apiCheck, ...STATUS_CHECKS, credentialsCheck, certificatesCheck];

/** A check that cannot be made has not passed, and stops no other. */
async function runCheck(check: Check, patient: Patient): Promise<Area> {
  try {
    return areaOf(check, await check.run(patient));
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const remedy = failedWith(error, 'Forbidden')
      ? 'run this as a platform admin'
      : 'check the API server, and run this again';
    return { ...areaOf(check, [failed(check.area, error.message, remedy)]), summary: 'could not be checked' };
  }
}

export async function examine(patient: Patient, checks: readonly Check[]): Promise<HealthReport> {
  const areas = await Promise.all(checks.map((check) => runCheck(check, patient)));
  const healthy = areas.every(({ state }) => state !== 'failed');
  return { healthy, fleet: patient.fleet.intent.settings.name, server: patient.client.server, areas };
}

/** A management cluster that cannot be reached is a finding too. */
export async function examineFleet(
  fleet: Fleet,
  checks: readonly Check[],
  options: ConnectOptions,
  stuckAfterSeconds: number,
): Promise<HealthReport> {
  try {
    const { client } = await connect(fleet, options);
    return await examine({ client, fleet, now: new Date(), stuckAfterSeconds }, checks);
  } catch (error) {
    if (!(error instanceof OutOfReach)) throw error;
    const findings = [failed('API server', error.message, error.help ?? 'check the network')];
    const area: Area = { area: 'api', state: 'failed', summary: 'nothing could be checked', findings };
    return { healthy: false, fleet: fleet.intent.settings.name, areas: [area] };
  }
}

export async function withForge(report: HealthReport, workspace: Workspace): Promise<HealthReport> {
  const area = areaOf({ area: 'forge', noun: 'settings' }, await forgeFindings(workspace));
  return { ...report, healthy: report.healthy && area.state !== 'failed', areas: [...report.areas, area] };
}
