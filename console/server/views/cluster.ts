import type { Fleet } from '../../../apps/fleet.js';
import { granteeOf } from '../../../apps/rights/people.js';
import { DEFAULT_KUBERNETES_VERSION } from '../../../constructs/cluster/resolve.js';
import { qualifiedName } from '../../../crds/kinds.js';
import type { TenantClusterSpec } from '../../../crds/tenant-cluster.js';
import { addonData } from '../../../gitops/listings.js';
import { formatRange } from '../../../lib/units.js';
import { upgradeProblem } from '../../../gitops/gate/versions.js';
import type { InventoryEntry } from '../../../gitops/inventory.js';
import type { Access, ClusterDetail, ClusterName } from '../../api.js';
import type { Context } from '../context.js';
import { notFound } from '../failure.js';
import type { Viewer } from '../viewer.js';
import { poolOf, versionsOn } from './create-options.js';
import { kubeconfigKinds } from './kubeconfig.js';
import { ownerNameOf } from '../../../crds/imported.js';

const accessTo = ({ cluster, grants }: InventoryEntry, { people }: Fleet): Access[] => [
  ...people.membersOf(ownerNameOf(cluster)).map((member): Access => ({ ...member, through: 'team' })),
  ...grants.flatMap((grant) =>
    people
      .enabled([granteeOf(grant)])
      .map((holder): Access => ({ ...holder, through: 'grant', expiresAt: grant.spec.expiresAt })),
  ),
];

/** Where images suit any version, the fleet's defaults are all that is known to be wanted. */
function upgradesOf({ cluster, team }: InventoryEntry, fleet: Fleet): string[] {
  const current = cluster.spec.controlPlane.version;
  const defaults = [team?.spec, fleet.config].flatMap((each) => each?.clusterDefaults?.kubernetesVersion ?? []);
  return versionsOn(cluster.provider, cluster.metadata.namespace, fleet, [
    ...defaults,
    DEFAULT_KUBERNETES_VERSION,
  ]).filter((version) => version !== current && !upgradeProblem(current, version));
}

export function clusterDetail(name: ClusterName, viewer: Viewer, context: Context): ClusterDetail {
  const key = qualifiedName(name);
  const row = context.board.rowsFor(viewer).get(key);
  if (!row) throw notFound('such cluster');
  const [entry, live] = [context.store.state.clusters.get(key), context.live.get(name)];
  const spec: TenantClusterSpec = entry?.cluster.spec ?? live?.spec ?? {};
  const { podCIDR, serviceCIDR, loadBalancerPool } = spec.networking ?? {};
  // The holder of a grant sees what the TenantCluster itself says, as they do with kubectl.
  const isMember = viewer.sees(name.namespace);
  const inside = isMember ? entry : undefined;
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
    expiresAt: spec.expiresAt,
    createdAt: live?.metadata.creationTimestamp,
    endpoint: live?.status?.controlPlaneEndpoint,
    runningVersion: live?.status?.kubernetesVersion,
    pools: entry?.cluster.spec.machinePools.map(poolOf) ?? [],
    conditions: live?.status?.conditions?.map(({ observedGeneration, ...shown }) => shown) ?? [],
    addons: addonData(inside?.releases ?? []).map(({ name, namespace, version }) => ({ name, namespace, version })),
    access: inside ? accessTo(inside, viewer.fleet) : [],
    openProposals: proposals.map(({ summary: { id, title } }) => ({ id, title })),
    upgrades: inside ? upgradesOf(inside, viewer.fleet) : [],
    can: { propose: row.state === 'Active' && viewer.operates(name.namespace), inspect: isMember },
    kubeconfigs: kubeconfigKinds(name, viewer, context),
  };
}
