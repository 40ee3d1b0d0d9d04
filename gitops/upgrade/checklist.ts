// The checks before and after an upgrade, as data.
import type { Fleet } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import { minorOf } from '../../crds/units.js';
import { listed } from './lost-fields.js';

export interface Check {
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly message: string;
  /** The fix, if it failed. */
  readonly help?: string;
}

/** It passes if there is no fault. */
export const checked = (name: string, faults: readonly string[], passed: string, help: string): Check =>
  faults.length === 0
    ? { name, status: 'passed', message: passed }
    : { name, status: 'failed', message: listed(faults), help };

export function describeChecks(checks: readonly Check[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks.flatMap(({ name, status, message, help }) => [
    `${status.padEnd(7)}  ${name.padEnd(width)}  ${message.replace(/\p{Cc}/gu, ' ')}`,
    ...(help ? [`${''.padEnd(width + 11)}fix: ${help}`] : []),
  ]);
}

type Range = ReleaseManifest['kubernetes']['tenants'];

export const isWithin = (version: string, { min, max }: Range): boolean =>
  minorOf(version) >= minorOf(min) && minorOf(version) <= minorOf(max);

export function tenantVersionsCheck({ clusters }: Fleet, { version, kubernetes: { tenants } }: ReleaseManifest): Check {
  const range = `Kubernetes ${tenants.min} to ${tenants.max}`;
  const faults = clusters
    .filter(({ cluster: { spec } }) => spec.state !== 'Deleted' && !isWithin(spec.controlPlane.version, tenants))
    .map(({ cluster }) => `${qualifiedName(cluster.metadata)} runs ${cluster.spec.controlPlane.version}`);
  const help = `${version} supports ${range}: move old clusters first with \`butleradm rollout\`, or choose another release`;
  return checked('tenant-versions', faults, `every cluster is within ${range}`, help);
}
