// What the fleet holds, as the data that lists and tables are made from.
import { formatSelector } from '../apps/addons/selector.js';
import type { Fleet, FleetCluster } from '../apps/fleet.js';
import { usageAgainstQuota, type QuotaUsage } from '../apps/quota.js';
import type { Release } from '../constructs/addons/release.js';
import { isTombstone } from '../constructs/model/cluster.js';
import type { Principal } from '../constructs/rights/rbac.js';
import type { Resource, SpecOf } from '../crds/kinds.js';
import { unlessEmpty } from '../lib/data.js';
import { ButlerError } from '../lib/errors.js';
import { suggest } from '../lib/problem.js';
import { roleIn, type TeamRole } from './gate/author-roles.js';
import type { LoadedFleet } from './intent/load.js';
import { accessTo, isSame, type AccessEntry } from './operations/access.js';
import { reachOf, type AddonReach } from './operations/addon-reach.js';
import { isInstalledByPlatform } from './operations/addons.js';
import { findCluster, findLivingCluster, type ClusterSelector } from './operations/find.js';
import { isWithin } from '../crds/imported.js';

export type QuotaList = Exclude<keyof NonNullable<SpecOf<'Team'>['resourceLimits']>, `max${string}`>;

export interface TeamQuota extends QuotaUsage, Partial<Record<QuotaList, string[]>> {
  readonly team: string;
}

export function quotaOf(team: Resource<'Team'>, fleet: Fleet): TeamQuota {
  const lists = Object.entries(team.spec.resourceLimits ?? {}).filter(([, limit]) => Array.isArray(limit));
  return { team: team.metadata.name, ...usageAgainstQuota(team, fleet), ...Object.fromEntries(lists) };
}

export interface TeamSummary {
  readonly name: string;
  readonly displayName?: string;
  readonly members: number;
  readonly groups: number;
  readonly clusters?: number;
  readonly quota: QuotaUsage['status'];
}

export const listTeams = (fleet: Fleet): TeamSummary[] =>
  fleet.resources.all('Team').map((team) => {
    const { status, amounts } = quotaOf(team, fleet);
    const { displayName, access } = team.spec;
    return {
      name: team.metadata.name,
      displayName,
      members: access?.users?.length ?? 0,
      groups: access?.groups?.length ?? 0,
      clusters: amounts.find(({ measure, provider }) => measure === 'clusters' && !provider)?.used,
      quota: status,
    };
  });

export type UserSummary = SpecOf<'User'> & {
  readonly name: string;
  readonly teams: readonly { readonly name: string; readonly role?: TeamRole }[];
};

export function listUsers({ resources }: Fleet, withDeleted = false): UserSummary[] {
  const teams = resources.all('Team');
  const users = resources.all('User').filter(({ spec }) => withDeleted || spec.state !== 'Deleted');
  return users.map(({ metadata, spec }) => ({
    name: metadata.name,
    ...spec,
    teams: teams.map((team) => ({ name: team.metadata.name, role: roleIn(team, spec) })).filter(({ role }) => role),
  }));
}

export interface ProviderSummary {
  readonly name: string;
  readonly type: string;
  readonly team?: string;
  readonly kubernetesVersions: readonly string[];
  readonly clusters: number;
}

export const listProviders = ({ resources, clusters }: Fleet): ProviderSummary[] =>
  resources.all('ProviderConfig').map((provider) => ({
    name: provider.metadata.name,
    type: provider.spec.type,
    team: provider.spec.scope?.teamRef?.name,
    kubernetesVersions: [...new Set(provider.spec.images?.flatMap(({ kubernetesVersion }) => kubernetesVersion ?? []))],
    clusters: clusters.filter(({ cluster }) => cluster.provider === provider).length,
  }));

export interface PlatformAddonSummary extends Partial<AddonReach> {
  readonly name: string;
  readonly kind: 'ManagementAddon' | 'PlatformAddon';
  readonly addon: string;
  /** The one that it asks for. A PlatformAddon's `versions` are those that its clusters have. */
  readonly version?: string;
  readonly selector?: string;
  /** How many get it from a PlatformAddon. */
  readonly clusters?: number;
}

export const listPlatformAddons = (fleet: Fleet): PlatformAddonSummary[] =>
  [...fleet.resources.all('ManagementAddon'), ...fleet.resources.all('PlatformAddon')].map((resource) => {
    const { addon, version } = resource.spec;
    const common = { name: resource.metadata.name, kind: resource.kind, addon };
    const fallback = fleet.catalog[addon]?.chart.defaultVersion;
    if (resource.kind === 'ManagementAddon') return { ...common, version: version ?? fallback };
    const reach = reachOf(fleet, resource);
    // Without a version of its own, it may follow another PlatformAddon.
    const [first, second] = reach.versions;
    return {
      ...common,
      version: version ?? (second ? undefined : (first?.version ?? fallback)),
      selector: formatSelector(resource.spec.clusterSelector) || undefined,
      clusters: reach.versions.flatMap(({ clusters }) => clusters).length,
      ...reach,
    };
  });

/** An installed chart, as JSON output has it. */
export interface AddonData extends Pick<
  Release,
  'name' | 'namespace' | 'releaseName' | 'dependsOn' | 'values' | 'valuesFrom'
> {
  readonly version: string;
  readonly chart: string;
  readonly repository: string;
}

/** Releases of plain objects are Butler's own means, not addons. */
export const addonData = (releases: readonly Release[]): AddonData[] =>
  releases.flatMap(({ name, chart, namespace, releaseName, dependsOn, values, valuesFrom }) => {
    if (chart === 'objects') return [];
    const { version, repository } = chart;
    const sources = unlessEmpty(valuesFrom) && { valuesFrom };
    return { name, version, chart: chart.name, repository, namespace, releaseName, dependsOn, values, ...sources };
  });

export function pickAddon<T extends AddonData>(addons: readonly T[], name: string, place: string): T {
  const found = addons.find((each) => each.name === name);
  if (found) return found;
  const names = addons.map((each) => each.name);
  throw new ButlerError(`${place} has no addon ${name}`, suggest(name, names, 'install it first'));
}

type ClusterAddon = AddonData & { readonly platform: boolean };

export const addonsOf = (fleet: Fleet, { source, releases }: FleetCluster): ClusterAddon[] =>
  addonData(releases).map((addon) => ({ ...addon, platform: isInstalledByPlatform(fleet, source, addon.name) }));

export const listClusterAddons = (loaded: LoadedFleet, selector: ClusterSelector): ClusterAddon[] =>
  addonsOf(loaded.fleet, findCluster(loaded, selector));

/** Who holds which role in the named cluster, or else in all that are not deleted. */
export function listAccess(
  loaded: LoadedFleet,
  { name, namespace }: Partial<ClusterSelector>,
  only?: Principal,
): AccessEntry[] {
  const clusters = name
    ? [findLivingCluster(loaded, { name, namespace })]
    : loaded.fleet.clusters.filter(({ cluster }) => !isTombstone(cluster) && isWithin(cluster, namespace));
  return clusters.flatMap((cluster) => accessTo(loaded.fleet, cluster)).filter((entry) => !only || isSame(entry, only));
}
