import { oneLine, stampConditions } from '../../kube/conditions.js';
import { NOT_CREATED, partGaps } from './applied.js';
import type { AddonStatus, LiveManagementAddon, LiveRelease, LiveTenantAddon } from '../../kube/observed.js';
import { installedVersionOf, releaseState, type ReleaseState } from './releases.js';
import { changing, summaryFindings } from './verdict.js';

type Addon = LiveTenantAddon | LiveManagementAddon;

function stateOf(addon: Addon, release: LiveRelease | undefined): ReleaseState {
  if (addon.metadata.deletionTimestamp) {
    return { phase: 'Uninstalling', verdict: changing('Uninstalling', 'The addon is being removed') };
  }
  if (!release) {
    const message = 'There is no HelmRelease for it. The sync engine creates one for an addon that is merged in Git';
    return { phase: 'Pending', verdict: changing(NOT_CREATED, message) };
  }
  const { version } = addon.spec;
  const gap =
    version && version !== release.spec?.chart?.spec?.version
      ? changing('NotApplied', `HelmRelease ${release.metadata.name} does not ask for ${version} yet`)
      : [...partGaps(addon, [release])][0];
  if (!gap || release.metadata.deletionTimestamp) return releaseState(release);
  return { phase: installedVersionOf(release) ? 'Upgrading' : 'Pending', verdict: gap };
}

/** The status of a TenantAddon or ManagementAddon, given its HelmRelease. */
export function addonStatus(addon: Addon, release: LiveRelease | undefined, now: Date): AddonStatus {
  const { phase, verdict } = stateOf(addon, release);
  return {
    phase,
    installedVersion: installedVersionOf(release),
    message: oneLine(verdict.message),
    observedGeneration: addon.metadata.generation,
    conditions: stampConditions(addon, summaryFindings(verdict), now),
  };
}
