import type { Release } from '../../constructs/addons/release.js';
import { bootstrapOf } from '../../constructs/bootstrap/index.js';
import { isTombstone, type Cluster } from '../../constructs/model/cluster.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import { compareText, groupBy } from '../../lib/data.js';
import { fromChartMirror } from '../catalog/mirror.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { accessReleases } from '../rights/cluster-access.js';
import { clusterRequests, GITOPS_ADDON, type ClusterWithAddons } from './cluster-requests.js';
import { ADDRESS_POOL, addressPoolRelease, fittingValues, PLATFORM_SLOTS, slotOf } from './platform-addons.js';
import { checkTogether } from './conflicts.js';
import { findCycle } from './dependencies.js';
import { checkKubernetesRange } from './kubernetes-range.js';
import { NAMESPACES, needsPrivilege, privilegedNamespaces } from './namespaces.js';
import { resolveAddon, type ResolvedAddon } from './requests.js';
import { applicationsRelease } from './tenant-gitops.js';

/** Releases that nobody asks for by name: they complete the cluster or one of its addons. */
function companions(cluster: Cluster, addons: readonly ResolvedAddon[]): Release[] {
  const named = (name: string): Release | undefined => addons.find(({ release }) => release.name === name)?.release;
  const { networking, addons: { gitops } = {} } = cluster.spec;
  const [metallb, flux] = [named(PLATFORM_SLOTS.loadBalancer), named(GITOPS_ADDON)];
  // An imported cluster has its own cloud controller.
  const ofNodes = cluster.spec.imported ? [] : [infrastructureOf(cluster.provider), bootstrapOf(cluster)];
  return [
    ...ofNodes.flatMap((part) => part.releases?.(cluster) ?? []),
    ...(bootstrapOf(cluster).enforcesPodSecurity ? privilegedNamespaces(addons) : []),
    ...(metallb && networking.loadBalancerPool
      ? [addressPoolRelease(networking.loadBalancerPool, metallb.namespace)]
      : []),
    ...(flux && gitops ? [applicationsRelease(gitops.repository, flux)] : []),
  ];
}

/** Everything to install in one cluster, in the order of their names. */
export function clusterReleases(wanted: ClusterWithAddons, platform: Platform, report: Report): Release[] {
  const { cluster } = wanted;
  const fitting = fittingValues(cluster);
  const requests = groupBy(clusterRequests(wanted, platform, report), ({ name }) => name);
  const addons = [...requests.values()].flatMap((each) => resolveAddon(each, fitting, platform, report) ?? []);
  const installation = platform.resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec;
  const ofAccess = accessReleases(cluster, platform);
  const others = [...companions(cluster, addons).map((release) => fromChartMirror(release, installation)), ...ofAccess];
  const present = new Set([...requests.keys(), ...others.map(({ name }) => name)]);

  const written = new Map(
    [...addons.map(({ release }) => release), ...others].map((each) => [each.name, each.dependsOn]),
  );
  const waitsFor = (first: string, second: string): boolean =>
    !!findCycle(second, (each) => (each === second ? [first] : (written.get(each) ?? [])));

  const ordered = addons.map((addon): ResolvedAddon => {
    const { name, dependsOn } = addon.release;
    // What is written wins over what is implied: the network may itself need an addon, such as one of CRDs.
    const implied = [
      PLATFORM_SLOTS.cni,
      ...(name === PLATFORM_SLOTS.ingress ? [ADDRESS_POOL] : []),
      ...(needsPrivilege(addon) ? [NAMESPACES] : []),
    ].filter((each) => present.has(each) && !waitsFor(each, name));
    // Where a platform addon is absent, the cloud or the admin's replacement does its job.
    const needed = dependsOn.filter((each) => present.has(each) || !slotOf(each));
    return { ...addon, release: { ...addon.release, dependsOn: [...new Set([...implied, ...needed])] } };
  });
  checkTogether({ place: `cluster ${cluster.metadata.name}`, addons: ordered, companions: others }, platform, report);
  for (const addon of isTombstone(cluster) ? [] : addons) checkKubernetesRange(addon, cluster, report);
  const releases = [...ordered.map(({ release }) => release), ...others];
  // A suspended release is deleted without an uninstall, which would wait for ever on a cluster that is gone.
  // A pause must not keep a leaver in.
  const isSuspended = (release: Release): boolean =>
    isTombstone(cluster) || (!!cluster.spec.paused && !ofAccess.includes(release));
  return releases
    .map((release) => (isSuspended(release) ? { ...release, suspended: true } : release))
    .sort((a, b) => compareText(a.name, b.name));
}
