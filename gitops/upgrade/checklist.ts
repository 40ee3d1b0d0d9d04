// The checks before and after an upgrade, as data.
import type { Fleet } from '../../apps/fleet.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import { oneLine, someOf } from '../../lib/text.js';
import { minorOf } from '../../lib/units.js';

/** The shape of `doctor`'s findings. */
export interface Check {
  readonly subject: string;
  readonly state: 'ok' | 'failed' | 'skipped';
  readonly message: string;
  readonly remedy?: string;
}

/** It passes if there is no fault. */
export const checked = (subject: string, faults: readonly string[], passed: string, remedy: string): Check =>
  faults.length === 0
    ? { subject, state: 'ok', message: passed }
    : { subject, state: 'failed', message: someOf(faults), remedy };

export const skippedCheck = (subject: string, message: string): Check => ({ subject, state: 'skipped', message });

export function describeChecks(checks: readonly Check[]): string[] {
  const width = Math.max(...checks.map(({ subject }) => subject.length));
  return checks.flatMap(({ subject, state, message, remedy }) => [
    `${state.padEnd(7)}  ${subject.padEnd(width)}  ${oneLine(message)}`,
    ...(remedy ? [`${''.padEnd(width + 11)}fix: ${remedy}`] : []),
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
