import { bootLimitProblems, hasBulkySettings } from '../constructs/cluster/boot-limits.js';
import { lapseWarning, settleTemplates, type Settled } from '../constructs/cluster/kept-templates.js';
import { isTombstone, type Cluster } from '../constructs/model/cluster.js';
import { OwnTemplates } from '../constructs/cluster/own-templates.js';
import { resolveCluster } from '../constructs/cluster/resolve.js';
import { clusterProblems } from '../constructs/cluster/rules.js';
import { INSTALLATION_NAME } from '../crds/butler-installation.js';
import { groupBy } from '../lib/data.js';
import type { FleetSettings } from '../crds/fleet-settings.js';
import { qualifiedName, CLUSTER_PART_KINDS, type Resource, type ClusterPartKind } from '../crds/kinds.js';
import { isErrorInEveryRelease, type Problem } from '../lib/problem.js';
import { clusterReleases } from './addons/cluster-releases.js';
import { checkAddons } from './addons/fleet-checks.js';
import { managementReleases } from './addons/management-releases.js';
import { checkRepositories } from './addons/repositories.js';
import { checkAddresses } from './addresses.js';
import { checkQuotas } from './quota.js';
import { checkRights } from './rights/check.js';
import { checkSecrets } from './secrets/check.js';
import { checkInlineCredentials } from './inline-credentials.js';
import { checkClaims } from './claims.js';
import type { Fleet, FleetCluster, Platform } from './fleet.js';
import { installationChartProblems } from './installation/chart-rules.js';
import { checkLoadBalancers } from './installation/load-balancers.js';
import { resolveInstallation } from './installation/resolve.js';
import { checkInstallationUsers } from './installation/users.js';
import type { Intent, Report } from './intent.js';
import { checkLookUps } from './look-ups.js';
import { checkManagementMachines } from './management/check.js';
import { awaitsUpgrade, excusing, type Breaches } from './newer-rules.js';
import { checkObjectSizes } from './object-sizes.js';
import { resolvePlatform } from './platform.js';
import { checkProfiles } from './profiles/check.js';
import { CURRENT_RELEASE } from './releases.js';
import { reusing } from './reuse.js';
import { providerFor, teamOf } from './tenancy.js';
import { checkText } from './text.js';
import { checkRollouts } from './rollouts/check.js';
import { checkWithdrawnImages } from './machine-images.js';

/** Its digest says nothing to this release, which must not render the pool before `upgrade` has renewed that. */
const keptByAnotherRelease = (pool: string): Problem => ({
  path: ['spec', 'templates', pool],
  message: `an earlier release kept the templates of pool ${pool}`,
  help: 'run `butleradm upgrade`',
  since: CURRENT_RELEASE.version,
});

/** Only synthesis can tell whether a patch fits, whether kept templates still hold, and how much a machine is told. */
function tryOut(
  source: Resource<'TenantCluster'>,
  resolved: Cluster,
  settings: FleetSettings,
  report: Report,
): Omit<Settled, 'problems'> {
  const { spec, provider } = resolved;
  if (!spec.patches && !provider.spec.patches && !spec.templates && !hasBulkySettings(resolved))
    return { cluster: resolved, behind: [], lapsed: [] };
  const own = new OwnTemplates(resolved);
  const { problems, ...settled } = settleTemplates(resolved, own);
  // A patch may have fitted the templates of the release before.
  for (const problem of own.patchProblems)
    report(
      problem.owner === 'cluster' ? source : provider,
      { ...problem, since: CURRENT_RELEASE.version },
      settled.cluster,
    );
  if (isTombstone(resolved)) return { ...settled, behind: [] };
  for (const problem of [...problems, ...bootLimitProblems(resolved, own)]) report(source, problem);
  for (const pool of settled.lapsed)
    report(source, awaitsUpgrade(settings) ? keptByAnotherRelease(pool) : lapseWarning(resolved, pool));
  return settled;
}

const byCluster = <Part extends Resource<ClusterPartKind>>(parts: Part[]): Map<string, Part[]> =>
  groupBy(parts, ({ metadata, spec }) => qualifiedName({ namespace: metadata.namespace, name: spec.clusterRef.name }));

function resolveOne(
  { source, addons, grants }: Pick<FleetCluster, 'source' | 'addons' | 'grants'>,
  platform: Platform,
  settings: FleetSettings,
  report: Report,
): FleetCluster | undefined {
  const team = teamOf(source, platform, report);
  const provider = providerFor(source, team, platform, report);
  if (!provider) return undefined;
  const resolved = resolveCluster(source, provider, {
    platform: platform.config,
    team: team?.spec,
    imageMirror: platform.resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror,
  });
  const problems = clusterProblems(resolved, source.spec);
  const { cluster, behind, lapsed } = problems.some(isErrorInEveryRelease)
    ? { cluster: resolved, behind: [], lapsed: [] }
    : tryOut(source, resolved, settings, report);
  for (const problem of problems) report(source, problem, cluster);
  const releases = clusterReleases({ source, cluster, addons, grants }, platform, report);
  return { source, cluster, team, addons, grants, releases, behind, lapsed };
}

/** Reports every fault that the intent has beyond its schemas. The result may be rendered only if none is an error. */
export function resolveFleet(intent: Intent, onProblem: Report, earlier?: Fleet): Fleet {
  const breaches: Breaches = { excused: [], offences: [] };
  const report = excusing(intent.settings, breaches, onProblem);
  const platform = resolvePlatform(intent, report);
  const { resources } = platform;
  for (const part of CLUSTER_PART_KINDS.flatMap((kind) => resources.all(kind))) {
    resources.follow('TenantCluster', part.spec.clusterRef.name, part, ['spec', 'clusterRef', 'name'], report);
  }
  const [addons, grants] = [byCluster(resources.all('TenantAddon')), byCluster(resources.all('ClusterAccess'))];
  const resolve = reusing(earlier, intent, (parts, report) => resolveOne(parts, platform, intent.settings, report));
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
    ...breaches,
    managementReleases: managementReleases(platform, report),
  };
  checkText(intent, report);
  checkObjectSizes(intent, report);
  if (installation) for (const problem of installationChartProblems(installation)) report(installation.source, problem);
  checkAddons(platform, report);
  checkProfiles(platform, report);
  checkRollouts(platform, report);
  checkWithdrawnImages(fleet, report);
  checkRepositories(fleet, report);
  checkInstallationUsers(fleet, report);
  checkLoadBalancers(fleet, report);
  checkManagementMachines(fleet, report);
  for (const check of [
    checkClaims,
    checkLookUps,
    checkAddresses,
    checkSecrets,
    checkInlineCredentials,
    checkRights,
    checkQuotas,
  ])
    check(fleet, report);
  return fleet;
}
