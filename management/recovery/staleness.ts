// Git goes on after a backup. The sync will apply today's commit to the backup's machines.
import { CLUSTER_LABEL, type Manifest } from '../../constructs/manifest.js';
import { groupOf } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { isPart, partDigest } from '../../crds/parts.js';
import type { StoredObject } from './archive-format.js';
import { isCluster } from './object-writer.js';

export interface Staleness {
  /** What the sync would do to machines that may exist already, unknown to the archive. */
  readonly changes: readonly string[];
  /** Clusters that Git has since deleted. Unpaused, they would be built again. */
  readonly departed: readonly StoredObject[];
}

/** A hosted control plane has none. */
export const shapesMachines = (object: Manifest): boolean =>
  groupOf(object).endsWith('cluster.x-k8s.io') &&
  (isCluster(object) || isPart(object)) &&
  object.kind !== 'StewardControlPlane';

const replicasOf = (object: object): unknown => getAt(object, ['spec', 'replicas']);

function changeOf(wanted: Manifest, archived?: StoredObject): string | undefined {
  if (!archived) return isCluster(wanted) ? 'is new, and would be built a second time' : 'is new';
  const replicas = replicasOf(wanted) ?? replicasOf(archived);
  if (replicas !== replicasOf(archived))
    return `has ${String(replicas)} replicas, and had ${String(replicasOf(archived))}`;
  return partDigest(wanted) === partDigest(archived) ? undefined : 'has another version or template';
}

export function stalenessOf(objects: readonly StoredObject[], rendered: readonly Manifest[]): Staleness {
  const archived = new Map(objects.filter(shapesMachines).map((each) => [identityOf(each), each]));
  const wanted = new Map(rendered.filter(shapesMachines).map((each) => [identityOf(each), each]));
  const isOfNewCluster = ({ metadata: { namespace, labels } }: Manifest): boolean => {
    const cluster = `Cluster ${qualifiedName({ namespace, name: labels?.[CLUSTER_LABEL] ?? '' })}`;
    return wanted.has(cluster) && !archived.has(cluster);
  };
  const changes = [...wanted].flatMap(([identity, each]) => {
    const change = (isCluster(each) || !isOfNewCluster(each)) && changeOf(each, archived.get(identity));
    return change ? `${identity} ${change}` : [];
  });
  const gone = [...archived.values()].filter(
    (each) =>
      each.metadata.labels?.[CLUSTER_LABEL] && !each.metadata.deletionTimestamp && !wanted.has(identityOf(each)),
  );
  const departed = gone.filter(isCluster);
  const departedNames = new Set(departed.map(({ metadata }) => qualifiedName(metadata)));
  for (const each of gone.filter(({ kind }) => kind === 'MachineDeployment')) {
    const { namespace, labels } = each.metadata;
    if (!departedNames.has(qualifiedName({ namespace, name: labels?.[CLUSTER_LABEL] ?? '' })))
      changes.push(`${identityOf(each)} has left Git, and would come back`);
  }
  return { changes, departed };
}
