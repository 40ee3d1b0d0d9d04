import { KNOWN_KUBERNETES_VERSIONS } from '../../../apps/images/machines.js';
import type { Fleet } from '../../../apps/fleet.js';
import { qualifiedName } from '../../../crds/kinds.js';
import type { TenantClusterSpec } from '../../../crds/tenant-cluster.js';
import { upgradeProblem } from '../../../gitops/gate/versions.js';
import type { InventoryEntry } from '../../../gitops/inventory.js';
import { addonsOf } from '../../../gitops/listings.js';
import { accessTo } from '../../../gitops/operations/access.js';
import { ownValuesOf } from '../../../gitops/operations/addons.js';
import { versionReport } from '../../../gitops/reports/versions.js';
import { unlessEmpty, type Mapping } from '../../../lib/data.js';
import { formatRange } from '../../../lib/units.js';
import { toYamlInOrder } from '../../../lib/yaml.js';
import type { AddonValues, ClusterDetail, ClusterName } from '../../api.js';
import type { Caller, Context } from '../context.js';
import { notFound } from '../failure.js';
import { poolOf, versionsOn } from './create-options.js';
import { kubeconfigKinds } from './kubeconfig.js';

/** Where images suit any version, the fleet's defaults and the releases that Butler knows. */
function upgradesOf({ cluster, team }: InventoryEntry, fleet: Fleet): string[] {
  const current = cluster.spec.controlPlane.version;
  const defaults = [team?.spec, fleet.config].flatMap((each) => each?.clusterDefaults?.kubernetesVersion ?? []);
  return versionsOn(cluster.provider, cluster.metadata.namespace, fleet, [
    ...defaults,
    ...KNOWN_KUBERNETES_VERSIONS,
  ]).filter((version) => version !== current && !upgradeProblem(current, version));
}

export function clusterDetail(name: ClusterName, caller: Caller, context: Context): ClusterDetail {
  const { viewer } = caller;
  const { fleet } = context.store.state.loaded;
  const key = qualifiedName(name);
  const row = context.board.rowsFor(viewer).get(key);
  if (!row) throw notFound('such cluster');
  const [entry, live] = [context.store.state.clusters.get(key), context.live.get(name)];
  const spec: TenantClusterSpec = entry?.cluster.spec ?? live?.spec ?? {};
  const { podCIDR, serviceCIDR, loadBalancerPool } = spec.networking ?? {};
  // The holder of a grant sees what the TenantCluster itself says, as they do with kubectl.
  const isMember = viewer.sees(row.team);
  const isLiving = row.state !== 'Deleted';
  const inside = isMember && isLiving ? entry : undefined;
  const proposals = context.board.proposalsFor(viewer).get(key) ?? [];
  return {
    ...row,
    file: entry?.file && viewer.seesFile(entry.file) ? entry.file : undefined,
    labels: (entry?.source ?? live)?.metadata.labels ?? {},
    providerType: entry?.cluster.provider.spec.type,
    bootstrap: spec.bootstrap,
    controlPlane: { type: spec.controlPlane?.type, replicas: spec.controlPlane?.replicas },
    networking: { podCIDR, serviceCIDR, loadBalancerPool: loadBalancerPool && formatRange(loadBalancerPool) },
    isProtected: !!spec.deletionProtection,
    isPaused: !!spec.paused,
    profile: inside?.profile,
    expiresAt: spec.expiresAt,
    createdAt: live?.metadata.creationTimestamp,
    endpoint: live?.status?.controlPlaneEndpoint,
    runningVersion: live?.status?.kubernetesVersion,
    pools: (isLiving && spec.machinePools?.map(poolOf)) || [],
    conditions: live?.status?.conditions?.map(({ observedGeneration, ...shown }) => shown) ?? [],
    addons: (inside ? addonsOf(fleet, inside) : []).map(({ name, namespace, version, platform }) => ({
      name,
      namespace,
      version,
      isPlatform: platform,
    })),
    access: inside ? accessTo(fleet, inside) : [],
    versions: inside ? versionReport(fleet, [inside], new Date()) : [],
    openProposals: proposals.map(({ summary: { id, title } }) => ({ id, title })),
    upgrades: inside ? upgradesOf(inside, fleet) : [],
    can: {
      propose: row.state === 'Active' && viewer.operates(row.team),
      grant: row.state === 'Active' && viewer.administers(row.team),
      inspect: isMember,
    },
    kubeconfigs: kubeconfigKinds(name, caller, context),
  };
}

export function addonValues(name: ClusterName, addon: string, { store }: Context): AddonValues {
  const entry = store.state.clusters.get(qualifiedName(name));
  const release = entry?.releases.find((each) => each.name === addon);
  if (!entry || !release) throw notFound('such addon');
  const asText = (values?: Mapping): string => (unlessEmpty(values) ? toYamlInOrder(values) : '');
  return { own: asText(ownValuesOf(entry, addon)), effective: asText(release.values) };
}
