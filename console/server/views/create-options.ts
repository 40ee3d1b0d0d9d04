import compare from 'semver/functions/compare.js';
import type { Fleet } from '../../../apps/fleet.js';
import { forbiddenUses } from '../../../apps/quota-allowed.js';
import type { Cluster, ProviderConfig } from '../../../constructs/model/cluster.js';
import { API_VERSION } from '../../../crds/kind.js';
import type { Resource } from '../../../crds/kinds.js';
import { machineShapeOf, type TenantClusterSpec } from '../../../crds/tenant-cluster.js';
import { clustersAmong } from '../../../gitops/addresses/allocator.js';
import type { ClusterDefaults, CreateOptions, Pool } from '../../api.js';
import type { Viewer } from '../viewer.js';
import type { MachinePool } from '../../../crds/tenant-cluster.js';

export function poolOf(pool: MachinePool): Pool {
  const { name, replicas, autoscaling, image } = pool;
  return { name, replicas, autoscaling, ...machineShapeOf(pool), image: image || undefined };
}

/** What a cluster with only this in its spec would come to, and which fields of it the team's lists forbid. */
function tryOut(fleet: Fleet, namespace: string, spec: TenantClusterSpec): { cluster?: Cluster; forbidden: string[] } {
  const source: Resource<'TenantCluster'> = {
    apiVersion: API_VERSION,
    kind: 'TenantCluster',
    metadata: { name: 'new', namespace },
    spec,
  };
  const [cluster] = clustersAmong([source], fleet);
  const team = fleet.resources.get('Team', namespace);
  const uses = cluster
    ? [...forbiddenUses({ source, cluster, team, addons: [], grants: [], releases: [], behind: [], lapsed: [] })]
    : [];
  return { cluster, forbidden: uses.map(({ path }) => String(path[1])) };
}

/** The versions that the provider has an image for and the team may use, oldest first. */
export function versionsOn(provider: ProviderConfig, namespace: string, fleet: Fleet, more: string[] = []): string[] {
  const providerConfigRef = { name: provider.metadata.name };
  const listed = provider.spec.images?.flatMap(({ kubernetesVersion }) => kubernetesVersion ?? []) ?? [];
  const isAllowed = (version: string): boolean =>
    !tryOut(fleet, namespace, { providerConfigRef, controlPlane: { version } }).forbidden.includes('controlPlane');
  return [...new Set(listed.length > 0 ? listed : more)].filter(isAllowed).sort((a, b) => compare(a, b, true));
}

export function createOptions(namespace: string, viewer: Viewer): CreateOptions {
  const { fleet } = viewer;
  const on = (name: string): ReturnType<typeof tryOut> => tryOut(fleet, namespace, { providerConfigRef: { name } });
  const providers = viewer
    .providersFor([namespace])
    .filter(({ metadata }) => !on(metadata.name).forbidden.includes('providerConfigRef'))
    .map((provider) => ({
      name: provider.metadata.name,
      type: provider.spec.type,
      versions: versionsOn(provider, namespace, fleet).reverse(),
    }));
  function defaultsOf(given: TenantClusterSpec): ClusterDefaults {
    const usual = tryOut(fleet, namespace, given).cluster;
    const provider = providers.find(({ name }) => name === usual?.provider.metadata.name)?.name;
    const providerConfigRef = { name: provider ?? providers[0]?.name ?? '' };
    const spec = tryOut(fleet, namespace, { ...given, providerConfigRef }).cluster?.spec;
    return { provider, version: spec?.controlPlane.version, pools: spec?.machinePools.map(poolOf) ?? [] };
  }
  const profiles = [...viewer.profilesFor(namespace)].map(([name, { spec }]) => ({ name, defaults: defaultsOf(spec) }));
  return { providers, defaults: defaultsOf({}), profiles };
}
