import { teamAddonNames } from '../../crds/addon-names.js';
import { currentCondition } from '../../kube/conditions.js';
import { addonOf } from './applied.js';
import type { AddonPhase, LiveRelease, ObservedCluster } from '../../kube/observed.js';
import { changing, failed, ifTrue, ready, unhealthy, worstOf, type Verdict } from './verdict.js';

export interface ReleaseState {
  readonly phase: AddonPhase;
  readonly verdict: Verdict;
}

/** Helm ran and failed, or cannot run as asked. Flux keeps trying, so none of these is final. */
const HELM_FAILURE =
  /^(Install|Upgrade|Test|Rollback|Uninstall|Artifact)Failed$|^(Rollback|Uninstall)Succeeded$|^ValuesError$/;

/** Helm got no answer from the cluster, as when its control plane restarts. That says nothing about the release. */
const UNANSWERED =
  /^Helm (install|upgrade) failed(?!.*failed calling webhook).*(\b(Get|Post|Put|Patch|Delete) "https:|cluster unreachable|etcdserver: (request timed out|leader changed|no leader))/s;

/** The newest that Helm installed with success. A failed upgrade leaves it in place. */
export const installedVersionOf = (release: LiveRelease | undefined): string | undefined =>
  release?.status?.history?.find(({ status }) => status === 'deployed' || status === 'superseded')?.chartVersion;

export function releaseState(release: LiveRelease): ReleaseState {
  const { metadata, spec, status } = release;
  const isInstalled = installedVersionOf(release) !== undefined;
  const condition = currentCondition(release, 'Ready');
  const reason = condition?.reason || 'NotObserved';
  const message = condition?.message || 'Flux has not seen the change yet';
  if (metadata.deletionTimestamp) {
    const trouble = condition?.status === 'False' ? message : 'Helm is uninstalling it';
    return { phase: 'Uninstalling', verdict: changing('Uninstalling', trouble) };
  }
  if (spec?.suspend) {
    const verdict = (isInstalled ? ready : unhealthy)('Suspended', 'Installs and upgrades are suspended');
    return { phase: isInstalled ? 'Installed' : 'Pending', verdict };
  }
  const stalled = ifTrue(currentCondition(release, 'Stalled'));
  if (stalled)
    return {
      phase: 'Failed',
      verdict: failed(stalled.reason || reason, condition?.message || (stalled.message ?? message)),
    };
  // Flux stamps a true Ready with the new generation on its way, but the object only when it is through.
  const isSettled = (status?.observedGeneration ?? Infinity) >= (metadata.generation ?? 0);
  if (condition?.status === 'True' && isSettled) return { phase: 'Installed', verdict: ready(reason, message) };
  if (condition?.status === 'True') {
    return { phase: 'Upgrading', verdict: changing('Progressing', 'Flux is applying the change') };
  }
  if (UNANSWERED.test(message)) {
    return { phase: isInstalled ? 'Upgrading' : 'Installing', verdict: changing(reason, message) };
  }
  if (HELM_FAILURE.test(reason)) return { phase: 'Failed', verdict: changing(reason, message) };
  if (!isInstalled) {
    return { phase: condition?.status === 'Unknown' ? 'Installing' : 'Pending', verdict: changing(reason, message) };
  }
  // Nothing new was asked for, but Flux cannot check it: the cluster or a dependency is down.
  if (isSettled && condition?.status === 'False') return { phase: 'Installed', verdict: unhealthy(reason, message) };
  return { phase: 'Upgrading', verdict: changing(reason, message) };
}

export function platformReleases({ releases, addons = [] }: ObservedCluster): LiveRelease[] {
  const teams = teamAddonNames(addons);
  return releases.filter((release) => !teams.has(addonOf(release)));
}

export function addonsVerdict(observed: ObservedCluster): Verdict {
  const verdicts = platformReleases(observed).map((release) => {
    const { verdict } = releaseState(release);
    return { ...verdict, message: `Addon ${addonOf(release)}: ${verdict.message}` };
  });
  if (verdicts.length === 0) return ready('NoAddons', 'It has no platform addons');
  // One that waits for another is never the cause.
  const causes = verdicts.filter(({ reason }) => reason !== 'DependencyNotReady');
  const cause = worstOf(causes);
  const worst = worstOf(verdicts);
  return worst ? { ...(cause ?? worst), state: worst.state } : ready('Installed', 'Every platform addon is installed');
}
