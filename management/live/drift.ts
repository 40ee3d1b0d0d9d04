import { isWithin } from '../../crds/imported.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { FleetView } from '../../gitops/inventory.js';
import { findCluster, type ClusterSelector } from '../../gitops/operations/find.js';
import { renderedObjects } from '../../gitops/render/read.js';
import { findDrift, type DriftReport } from '../../kube/live/drift.js';
import { ButlerError } from '../../lib/errors.js';
import { connect, type ConnectOptions } from './connect.js';
import { filesOfCluster } from './expectations.js';
import { scopeOf } from './join.js';
import { explainingKubeErrors } from './locate.js';

/** Compares rendered/ with the management cluster: for the named cluster, else the namespace, else all of it. */
export async function compareWithLive(
  { loaded, snapshot }: FleetView,
  { name, namespace: team }: Partial<ClusterSelector>,
  options: ConnectOptions,
): Promise<DriftReport> {
  const cluster = name ? findCluster(loaded, { name, namespace: team }).cluster.metadata : undefined;
  const namespace = cluster?.namespace ?? team;
  // A team's imported clusters may lie in another namespace.
  const imported = loaded.fleet.clusters.flatMap(({ cluster: each }) =>
    each.spec.imported && isWithin(each, team) ? [each.metadata] : [],
  );
  const files = (cluster ? [cluster] : imported).map((each) => filesOfCluster(qualifiedName(each)));
  const inNamespace = (path: string): boolean =>
    !namespace || (path.split('/')[2] === namespace && !path.startsWith('rendered/platform/'));
  const wanted = await renderedObjects(
    snapshot,
    (path) =>
      (!cluster && inNamespace(path)) ||
      files.some(({ sync, folder }) => path === sync || path.startsWith(`${folder}/`)),
  );
  if (wanted.length === 0)
    throw new ButlerError(
      `rendered/ holds nothing${namespace ? ` for ${namespace}` : ''}`,
      namespace ? 'check the name of the team' : 'run `butlerctl synth`, and merge that',
    );
  const { client } = await connect(loaded.fleet, options);
  const report = await explainingKubeErrors(() =>
    findDrift(client, wanted, { ...scopeOf(loaded.fleet, namespace), cluster: cluster?.name }),
  );
  if (report.checked === 0)
    throw new ButlerError(`you may read none of these ${wanted.length} objects`, 'name a team of yours with --team');
  return report;
}
