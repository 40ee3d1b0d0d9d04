import valid from 'semver/functions/valid.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import type { RemoteChart } from '../../constructs/addons/release.js';
import { partName } from '../../constructs/model/names.js';
import { ADDON_LABEL } from '../../constructs/manifest.js';
import { HELM_API } from '../../constructs/upstream/flux.js';
import { getAt } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { withoutV } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { enableIn, findDefinition } from '../operations/addons.js';
import type { IntentDraft } from '../operations/draft.js';
import { currentCondition, TENANT_CLUSTERS, type LiveList, type LiveResource } from '../operations/live-objects.js';
import { upgradeFields } from '../operations/upgrade.js';

/** Why a cluster does not count as healthy at the new version. */
export interface Trouble {
  readonly reason: string;
  /** Waiting is unlikely to help. */
  readonly hasFailed?: boolean;
}

/** What a rollout moves, and where to. */
export interface Goal {
  /** Fit for an annotation's key. */
  readonly id: string;
  readonly label: string;
  readonly version: string;
  /** Throws if the fleet does not know the subject. */
  check?(fleet: Fleet): void;
  /** `undefined` if the cluster does not have it. */
  versionIn(cluster: FleetCluster): string | undefined;
  /** Throws a ButlerError if it cannot. */
  move(draft: IntentDraft, fleet: Fleet, cluster: FleetCluster): void;
  readHealth(list: LiveList): Promise<(cluster: FleetCluster) => Trouble | undefined>;
}

const NOT_APPLIED = { reason: 'the engine has not applied the new version yet' };

function clusterTrouble(live: LiveResource | undefined): Trouble | undefined {
  if (!live) return { reason: 'the management cluster has no such TenantCluster' };
  const { phase, observedGeneration } = live.status ?? {};
  if (!phase || observedGeneration !== live.metadata.generation) return { reason: 'its status is not up to date yet' };
  return phase === 'Running' ? undefined : { reason: `its phase is ${phase}`, hasFailed: phase === 'Failed' };
}

export const kubernetesGoal = (version: string): Goal => ({
  id: 'kubernetes',
  label: `Kubernetes ${version}`,
  version,
  versionIn: ({ cluster }) => cluster.spec.controlPlane.version,
  move: (draft, _, cluster) => upgradeFields(draft, cluster, version),
  async readHealth(list) {
    const clusters = await list(TENANT_CLUSTERS);
    return ({ cluster }) => {
      const live = clusters.get(qualifiedName(cluster.metadata));
      if (live && getAt(live.spec, ['controlPlane', 'version']) !== version) return NOT_APPLIED;
      const running = live?.status?.kubernetesVersion;
      const behind = { reason: `its control plane reports ${running ?? 'no version'}` };
      return clusterTrouble(live) ?? (running === version ? undefined : behind);
    };
  },
});

/** A team's own chart may have the name of a catalog entry, and is another thing. */
function catalogChart({ releases }: FleetCluster, addon: string): RemoteChart | undefined {
  const chart = releases.find(({ name }) => name === addon)?.chart;
  return chart === 'objects' || chart?.ownSource ? undefined : chart;
}

function releaseTrouble(live: LiveResource | undefined, version: string): Trouble | undefined {
  if (!live || withoutV(String(getAt(live.spec, ['chart', 'spec', 'version']))) !== withoutV(version))
    return NOT_APPLIED;
  const ready = currentCondition(live, 'Ready');
  if (ready?.status === 'True') return undefined;
  return {
    reason: `its release is not ready${ready?.message ? `: ${ready.message}` : ' yet'}`,
    hasFailed: currentCondition(live, 'Released')?.status === 'False',
  };
}

export const addonGoal = (addon: string, version: string): Goal => ({
  id: addon,
  label: `${addon} ${version}`,
  version: withoutV(version),
  check(fleet) {
    findDefinition(fleet, addon);
    if (!valid(version, { loose: true }))
      throw new ButlerError(`${version} is not a chart version`, 'check its spelling');
  },
  versionIn(cluster) {
    const chart = catalogChart(cluster, addon);
    return chart && withoutV(chart.version);
  },
  move: (draft, fleet, cluster) => enableIn(draft, fleet, cluster, addon, { version }),
  async readHealth(list) {
    const [clusters, releases] = await Promise.all([
      list(TENANT_CLUSTERS),
      list({ apiVersion: HELM_API, kind: 'HelmRelease' }, `${ADDON_LABEL}=${addon}`),
    ]);
    return ({ cluster }) => {
      const release = releases.get(qualifiedName({ ...cluster.metadata, name: partName(cluster, addon) }));
      return releaseTrouble(release, version) ?? clusterTrouble(clusters.get(qualifiedName(cluster.metadata)));
    };
  },
});
