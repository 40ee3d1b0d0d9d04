// What must hold on the management cluster once a merged change has arrived.
import { isDeepStrictEqual } from 'node:util';
import { clusterFolder, namespaceFolder } from '../../apps/units/unit.js';
import { NEVER_PRUNE, type LooseManifest } from '../../constructs/manifest.js';
import type { Expectation } from '../../kube/live/readiness.js';
import { getAt } from '../../lib/data.js';
import { isKind } from '../../crds/kinds.js';
import type { Snapshot } from '../../gitops/layout.js';
import { diffRendered, type ObjectDiff } from '../../gitops/plan/rendered-diff.js';

export const PLATFORM = 'platform';

export function filesOfCluster(cluster: string): { main: string; sync: string; folder: string } {
  const [namespace = '', name = ''] = cluster.split('/');
  const folder = clusterFolder(namespace, name);
  return { folder, main: `${folder}/cluster.yaml`, sync: `${namespaceFolder(namespace)}/cluster-${name}.yaml` };
}

/** Templates and credentials may outlive their manifests, and nobody waits for them. */
const mustGo = ({ kind, metadata }: LooseManifest): boolean =>
  (isKind(kind) || /^(Cluster|MachineDeployment|HelmRelease|RoleBinding|ClusterRoleBinding)$/.test(kind)) &&
  !Object.keys(NEVER_PRUNE).every((key) => metadata.annotations?.[key] === NEVER_PRUNE[key]);

function expectationOf(diff: ObjectDiff, isCluster: boolean): Expectation {
  const changed = diff
    .pairs()
    .filter(({ before, after }) => !isDeepStrictEqual(before, after) || (isCluster && after?.kind === 'TenantCluster'));
  const present = changed.flatMap(({ after }) => after ?? []);
  const gone = changed.flatMap(({ before, after }) => (before && !after && mustGo(before) ? [before] : []));
  const cluster = present.find(({ kind }) => kind === 'TenantCluster');
  if (!cluster) return { present, gone };
  // Whatever else a tombstone holds or leaves behind, it is done once the Cluster is gone.
  if (getAt(cluster, ['spec', 'state']) === 'Deleted')
    return { present: [cluster], gone: gone.filter(({ kind }) => kind === 'Cluster') };
  return { present: [cluster, ...present.filter((each) => each !== cluster)], gone };
}

/** By `namespace/name`, or PLATFORM. `now` may be later than the change: only the newest state ever arrives. */
export async function expectationsOf(
  before: Snapshot,
  now: Snapshot,
  paths: readonly string[],
): Promise<Map<string, Expectation>> {
  const diffOf = async (from: Snapshot, files: readonly string[]): ReturnType<typeof diffRendered> => {
    const contents = await now.read(files);
    return diffRendered(from, new Map(files.map((path) => [path, contents.get(path) ?? null])));
  };
  const files = [...(await diffOf(before, paths)).clusters.keys()].map(filesOfCluster);
  const { platform, clusters } = await diffOf(before, [...paths, ...files.map(({ main }) => main)]);
  const syncFiles = files.map(({ sync }) => sync);
  const { clusters: syncs } = await diffOf(now, syncFiles);
  const all = [...clusters].map(([name, read]): [string, Expectation] => [
    name,
    { ...expectationOf(read(), true), sync: syncs.get(name)?.().after[0] },
  ]);
  all.push([PLATFORM, expectationOf(platform, false)]);
  return new Map(all.filter(([, { present, gone }]) => present.length + gone.length > 0));
}
