import type { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { AddonRelease } from '../../constructs/addons/addon-release.js';
import { LeftoverChart } from '../../constructs/addons/leftover-chart.js';
import { ClusterResources } from '../../constructs/cluster/cluster-resources.js';
import { addonWithParts, clusterWithParts, partsIn } from '../../constructs/cluster/list-parts.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { KubeObject, manifestsIn } from '../../constructs/kube-object.js';
import type { Manifest } from '../../constructs/manifest.js';
import { consoleRights, controllerRights, rosterOf } from '../../constructs/rights/credentials.js';
import { guestReaders, syncReaders } from '../../constructs/rights/management.js';
import { certificateRenewers } from '../../constructs/rights/renewal.js';
import { compareText } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Fleet, FleetCluster } from '../fleet.js';
import { accessTo } from '../rights/cluster-access.js';
import { clusterFolder, syncedUnit, type Unit } from './unit.js';

const byName = (a: Manifest, b: Manifest): number => compareText(a.metadata.name, b.metadata.name);

function addAll(chart: Construct, objects: readonly Manifest[]): void {
  for (const object of objects) new KubeObject(chart, `${object.kind}-${object.metadata.name}`, object);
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
      ];
      if (!sync.isTombstone) addAll(file('access'), access);

      const clusterFile = file('cluster');
      // Each file starts with Butler's own resources, which are added last because they list the rest.
      const clusterHead = new Construct(clusterFile, 'Head');
      if (!sync.isTombstone) new ClusterResources(clusterFile, 'Cluster', cluster);

      const addonsFile = file('addons');
      const addonsHead = new Construct(addonsFile, 'Head');
      for (const release of releases) {
        const added = new AddonRelease(addonsFile, `Release-${release.name}`, {
          release,
          cluster,
          fleetPath: settings.path,
        });
        // Beside the sync object, as the unit itself has no rights in the namespace of the shared sources.
        if (sync.isTombstone) new LeftoverChart(syncChart, `Chart-${release.name}`, added);
      }

      const { metadata, spec } = cluster;
      const own = { apiVersion: API_VERSION, kind: 'TenantCluster', metadata, spec };
      const parts = partsIn(clusterFile, addonsFile);
      addAll(clusterHead, [sync.isTombstone ? own : clusterWithParts(own, parts, addons)]);
      addAll(addonsHead, sync.isTombstone ? [] : addons.map((addon) => addonWithParts(addon, parts)));
    },
  );
}
