import { ClusterResources } from '../constructs/cluster/cluster-resources.js';
import type { ProviderConfig } from '../constructs/cluster/model.js';
import { resolveCluster } from '../constructs/cluster/resolve.js';
import { clusterProblems } from '../constructs/cluster/rules.js';
import { INSTALLATION_NAME } from '../crds/butler-installation.js';
import { groupBy } from '../crds/data.js';
import { qualifiedName, type Resource } from '../crds/kinds.js';
import { isError } from '../crds/problem.js';
import { clusterReleases } from './addons/cluster-releases.js';
import { checkAddons } from './addons/fleet-checks.js';
import { managementReleases } from './addons/management-releases.js';
import { checkAddresses } from './addresses.js';
import { checkQuotas } from './quota.js';
import { checkRights } from './rights/check.js';
import { checkSecrets } from './secrets/check.js';
import { checkClaims } from './claims.js';
import type { Fleet, FleetCluster, Platform } from './fleet.js';
import { resolveInstallation } from './installation/resolve.js';
import { checkInstallationUsers } from './installation/users.js';
import type { Intent, Report } from './intent.js';
import { checkManagementMachines } from './management/check.js';
import { resolvePlatform } from './platform.js';
import { reusing } from './reuse.js';
import { providerFor, teamOf } from './tenancy.js';
import { scratchChart } from './units/unit.js';

/** Only synthesis can tell whether a patch fits. */
function checkPatches({ source, cluster }: FleetCluster, provider: ProviderConfig, report: Report): void {
  if (!cluster.spec.patches && !provider.spec.patches) return;
  const { patches } = new ClusterResources(scratchChart(), 'Cluster', cluster);
  for (const problem of patches.problems()) report(problem.owner === 'cluster' ? source : provider, problem);
}

const byCluster = <Part extends Resource<'TenantAddon' | 'ClusterAccess'>>(parts: Part[]): Map<string, Part[]> =>
  groupBy(parts, ({ metadata, spec }) => qualifiedName({ namespace: metadata.namespace, name: spec.clusterRef.name }));

function resolveOne(
  { source, addons, grants }: Pick<FleetCluster, 'source' | 'addons' | 'grants'>,
  platform: Platform,
  report: Report,
): FleetCluster | undefined {
  const team = teamOf(source, platform, report);
  const provider = providerFor(source, team, platform, report);
  if (!provider) return undefined;
  const cluster = resolveCluster(source, provider, {
    platform: platform.config,
    team: team?.spec,
    issuer: platform.issuer,
    imageMirror: platform.resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror,
  });
  const problems = clusterProblems(cluster, source.spec);
  for (const problem of problems) report(source, problem);
  const releases = clusterReleases({ source, cluster, addons, grants }, platform, report);
  const resolved = { source, cluster, team, addons, grants, releases };
  if (!problems.some(isError)) checkPatches(resolved, provider, report);
  return resolved;
}

/** Reports every fault that the intent has beyond its schemas. The result may be rendered only if none is an error. */
export function resolveFleet(intent: Intent, report: Report, earlier?: Fleet): Fleet {
  const platform = resolvePlatform(intent, report);
  const { resources } = platform;
  for (const part of [...resources.all('TenantAddon'), ...resources.all('ClusterAccess')]) {
    resources.follow('TenantCluster', part.spec.clusterRef.name, part, ['spec', 'clusterRef', 'name'], report);
  }
  const [addons, grants] = [byCluster(resources.all('TenantAddon')), byCluster(resources.all('ClusterAccess'))];
  const resolve = reusing(earlier, intent, (parts, report) => resolveOne(parts, platform, report));
  const clusters = resources.all('TenantCluster').flatMap((source) => {
    const key = qualifiedName(source.metadata);
    return resolve({ source, addons: addons.get(key) ?? [], grants: grants.get(key) ?? [] }, report) ?? [];
  });
  const installation = resolveInstallation(platform, intent.settings, report);
  const fleet = {
    ...platform,
    intent,
    clusters,
    installation,
    managementReleases: managementReleases(platform, report),
  };
  checkAddons(platform, report);
  checkInstallationUsers(fleet, report);
  checkManagementMachines(fleet, report);
  for (const check of [checkClaims, checkAddresses, checkSecrets, checkRights, checkQuotas]) check(fleet, report);
  return fleet;
}
