// What the rest of the fleet needs of the installation.
import { qualifiedName } from '../../crds/kinds.js';
import { suggest } from '../../lib/problem.js';
import type { Fleet, FleetCluster } from '../fleet.js';
import type { Report } from '../intent.js';
import { isPresent, type MAY_BE_EXTERNAL } from './parts.js';
import { DEFAULT_DATASTORE, runsEtcd } from './steward-etcd.js';

/** Tombstones count: their controllers must finish deleting them. */
export function checkInstallationUsers({ installation, clusters, resources, intent }: Fleet, report: Report): void {
  if (!installation) return;
  const { source, spec, releases } = installation;
  const hosted = clusters.filter(({ cluster }) => cluster.spec.controlPlane.type === 'hosted');
  const routed = hosted.filter(({ cluster }) => cluster.spec.controlPlane.exposure?.mode === 'Ingress');
  const needs: [(typeof MAY_BE_EXTERNAL)[number], readonly FleetCluster[]][] = [
    ['clusterApi', clusters],
    ['steward', hosted],
    ['ingress', routed],
  ];
  for (const [part, [user]] of needs) {
    if (!user || isPresent(installation, part)) continue;
    report(source, {
      path: ['spec', part, 'enabled'],
      message: `cluster ${qualifiedName(user.source.metadata)} needs ${part}, which is off`,
      help: `switch it on, or write ${part}.external: true if the management cluster has it from elsewhere`,
    });
  }

  const steward = releases.find(({ name }) => name === 'steward');
  const others = intent.objects.filter(({ kind }) => kind === 'DataStore').map(({ metadata }) => metadata);
  const declared = [...(spec.steward?.dataStores ?? []), ...others].map(({ name }) => name);
  const stores = runsEtcd(steward) ? [DEFAULT_DATASTORE, ...declared] : declared;
  for (const { source: user, cluster } of steward ? hosted : []) {
    const name = cluster.spec.controlPlane.dataStoreRef?.name ?? DEFAULT_DATASTORE;
    if (stores.includes(name)) continue;
    report(user, {
      path: ['spec', 'controlPlane', 'dataStoreRef'],
      message: `the ButlerInstallation has no datastore named ${name}`,
      help: `${suggest(name, stores)}; a platform admin can add one to steward.dataStores`,
    });
  }

  for (const addon of resources.all('ManagementAddon')) {
    if (!releases.some(({ name }) => name === addon.spec.addon)) continue;
    report(addon, {
      path: ['spec', 'addon'],
      message: `the ButlerInstallation installs ${addon.spec.addon} too`,
      help: 'switch that part off; or pause this addon, merge, and then move its values there',
    });
  }
}
