// Names that fit alone may not fit together: cluster a-b with pool c, and cluster a with pool b-c.
import { machineGroups } from '../constructs/cluster/model.js';
import { generatedSecretNames, LONGEST_LABEL, partName } from '../constructs/cluster/names.js';
import type { Claim } from '../constructs/control-planes/control-plane.js';
import { controlPlaneOf } from '../constructs/control-planes/index.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import { qualifiedName } from '../crds/kinds.js';
import type { Path } from '../crds/problem.js';
import type { Fleet, FleetCluster } from './fleet.js';
import type { Report } from './intent.js';

const NAME: Path = ['metadata', 'name'];

function* listClaims({ cluster, releases }: FleetCluster): Generator<Claim> {
  const { namespace } = cluster.metadata;
  for (const { group, path } of machineGroups(cluster)) {
    yield [`the pool name ${namespace}/${partName(cluster, group.name)}`, [...path, 'name']];
  }
  for (const { name } of releases) yield [`HelmRelease ${namespace}/${partName(cluster, name)}`, NAME];
  // Flux joins the two with a hyphen, and keeps the result beside the shared source.
  for (const { name } of releases) yield [`HelmChart ${namespace}-${partName(cluster, name)}`, NAME];
  for (const name of generatedSecretNames(cluster)) yield [`Secret ${namespace}/${name}`, NAME];
  for (const what of infrastructureOf(cluster.provider).claims?.(cluster) ?? []) yield [what, NAME];
  yield* controlPlaneOf(cluster).claims?.(cluster) ?? [];
}

// An edited fleet shares most of its clusters with the one before.
const known = new WeakMap<FleetCluster, Claim[]>();

function claimsOf(cluster: FleetCluster): Claim[] {
  const claims = known.get(cluster) ?? [...listClaims(cluster)];
  known.set(cluster, claims);
  return claims;
}

export function checkClaims({ clusters }: Fleet, report: Report): void {
  const holders = new Map<string, FleetCluster>();
  for (const each of clusters) {
    const { source, cluster, releases } = each;
    const rivals = new Set([each]);
    for (const [what, path, help = 'rename the newer one'] of claimsOf(each)) {
      const holder = holders.get(what);
      if (!holder) holders.set(what, each);
      else if (!rivals.has(holder)) {
        rivals.add(holder);
        const both = `${qualifiedName(holder.source.metadata)} and ${qualifiedName(source.metadata)}`;
        report(source, { path, message: `clusters ${both} both need ${what}`, help });
      }
    }
    for (const name of releases.map((release) => partName(cluster, release.name))) {
      if (name.length <= LONGEST_LABEL) continue;
      const message = `the HelmRelease name ${name} has more than ${LONGEST_LABEL} characters`;
      report(source, { path: NAME, message, help: 'shorten the name of the cluster or the addon' });
    }
  }
}
