import type { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { releaseObjects } from '../../constructs/addons/addon-release.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { engineOf } from '../../constructs/engines/index.js';
import { shardOf } from '../../constructs/engines/shards.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { addAll, manifestsIn } from '../../constructs/kube-object.js';
import { ADDON_LABEL, annotated, type Manifest } from '../../constructs/manifest.js';
import { consoleRights, controllerRights, rosterOf } from '../../constructs/rights/credentials.js';
import { guestReaders, syncReaders } from '../../constructs/rights/management.js';
import { certificateRenewers } from '../../constructs/rights/renewal.js';
import { compareText } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Fleet, FleetCluster } from '../fleet.js';
import { accessTo } from '../rights/cluster-access.js';
import { clusterFolder, syncedUnit, type Unit } from './unit.js';
import { leftoverChart } from '../../constructs/addons/chart-source.js';
import { isHelmRelease } from '../../constructs/upstream/flux.js';
import { addonNameOf, teamAddonNames } from '../../crds/addon-names.js';
import { formatParts, isPart, PARTS_ANNOTATION } from '../../crds/parts.js';
import { machineReplacers } from '../../constructs/rights/replacement.js';

const byName = (a: Manifest, b: Manifest): number => compareText(a.metadata.name, b.metadata.name);

/** A TenantCluster and its TenantAddons list the objects that carry each out, for their status to wait on. */
function withParts(owner: Manifest, objects: readonly Manifest[], isOwnAddon: (name: string) => boolean): Manifest {
  const parts = objects.filter((each) => isPart(each) && isOwnAddon(each.metadata.labels?.[ADDON_LABEL] ?? ''));
  return annotated(owner, { [PARTS_ANNOTATION]: formatParts(parts) });
}

const objectsOutside = (namespace: string, chart: Chart): Manifest[] =>
  manifestsIn(chart).filter(({ metadata }) => metadata.namespace !== namespace);

/** A tombstone keeps its TenantCluster and its suspended releases, so the engine prunes the Cluster and little else. */
export function clusterUnit(fleet: Fleet, fleetCluster: FleetCluster): Unit {
  const { settings } = fleet.intent;
  const { name, namespace } = fleetCluster.cluster.metadata;
  const sync = {
    role: 'cluster',
    name,
    namespace,
    folder: clusterFolder(namespace, name),
    isTombstone: isTombstone(fleetCluster.cluster),
    shard: shardOf(namespace, name, fleet.installation?.spec.syncShards),
  } as const;
  const input = {
    cluster: fleetCluster.cluster,
    releases: fleetCluster.releases,
    addons: fleetCluster.addons.toSorted(byName),
    grants: fleetCluster.grants.toSorted(byName),
    members: fleet.people.membersOf(namespace),
    ...accessTo(fleetCluster, fleet),
    withConsole: !!fleet.config.console?.readsKubeconfigs,
  };
  return syncedUnit(
    sync,
    settings,
    input,
    (file, { cluster, releases, addons, grants, members, roster, guests, withConsole }, syncChart) => {
      for (const each of objectsOutside(namespace, syncChart)) addAll(syncChart, syncReaders(each, members));
      const access = [
        ...rosterOf(cluster, roster),
        ...guestReaders(cluster, guests, !!roster.visitors),
        ...controllerRights(cluster),
        ...(withConsole ? consoleRights(cluster) : []),
        ...grants,
        ...certificateRenewers(cluster),
        ...machineReplacers(cluster),
      ];
      const own = { apiVersion: API_VERSION, kind: 'TenantCluster', metadata: cluster.metadata, spec: cluster.spec };
      // A suspended release may still have a HelmChart from Git, which its tombstone must adopt.
      const objectsChart = sync.isTombstone ? undefined : engineOf(settings).objectsChart;
      const ofReleases = releases.flatMap((release) => releaseObjects(release, settings, cluster, objectsChart));
      if (sync.isTombstone) {
        addAll(file('cluster'), [own]);
        addAll(file('addons'), ofReleases);
        // Beside the sync object, as the unit itself has no rights in the namespace of the shared sources.
        return addAll(syncChart, ofReleases.filter(isHelmRelease).flatMap(leftoverChart));
      }
      addAll(file('access'), access);

      const clusterFile = file('cluster');
      // The TenantCluster starts its file, but is added last because it lists the rest.
      const head = new Construct(clusterFile, 'Head');
      const objects = [...manifestsIn(new ClusterResources(clusterFile, 'Cluster', cluster)), ...ofReleases];
      const teams = teamAddonNames(addons);
      addAll(head, [withParts(own, objects, (name) => !teams.has(name))]);
      const listing = addons.map((addon) => withParts(addon, objects, (name) => name === addonNameOf(addon)));
      addAll(file('addons'), [...listing, ...ofReleases]);
    },
  );
}
