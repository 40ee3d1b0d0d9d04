// Names that fit alone may not fit together: cluster a-b with pool c, and cluster a with pool b-c.
import { machineGroups } from '../constructs/model/cluster.js';
import { generatedSecretNames, LONGEST_LABEL, partName } from '../constructs/model/names.js';
import type { Claim } from '../constructs/control-planes/control-plane.js';
import { controlPlaneOf } from '../constructs/control-planes/index.js';
import { importedNames } from '../constructs/imported/parts.js';
import { infrastructureOf } from '../constructs/providers/index.js';
import { groupBy } from '../lib/data.js';
import { qualifiedName } from '../crds/kinds.js';
import type { Path } from '../lib/problem.js';
import type { Fleet, FleetCluster } from './fleet.js';
import type { Report } from './intent.js';

const NAME: Path = ['metadata', 'name'];

/** Each of these names is the cluster's own with a hyphen and more after it. */
function* partClaims({ cluster, releases }: FleetCluster): Generator<Claim> {
  const { namespace } = cluster.metadata;
  for (const { group, path } of machineGroups(cluster)) {
    yield [`the pool name ${namespace}/${partName(cluster, group.name)}`, [...path, 'name']];
  }
  for (const { name } of releases) yield [`HelmRelease ${namespace}/${partName(cluster, name)}`, NAME];
  // Flux joins the two with a hyphen, and keeps the result beside the shared source.
  for (const { name } of releases) yield [`HelmChart ${namespace}-${partName(cluster, name)}`, NAME];
  for (const name of generatedSecretNames(cluster)) yield [`Secret ${namespace}/${name}`, NAME];
}

export function outsideClaims({ cluster }: FleetCluster): Claim[] {
  const { namespace } = cluster.metadata;
  // Two units would each apply it as theirs, and either could prune it.
  const help = 'give one of them a copy under another name';
  if (cluster.spec.imported)
    return importedNames(cluster).map(({ kind, name }) => [
      `${kind === 'MachineDeployment' ? 'the pool name' : kind} ${namespace}/${name}`,
      NAME,
      help,
    ]);
  return [
    ...(infrastructureOf(cluster.provider).claims?.(cluster) ?? []).map((what): Claim => [what, NAME]),
    ...(controlPlaneOf(cluster).claims?.(cluster) ?? []),
  ];
}

/** The clusters whose parts can clash at all: one's namespace and name start those of another. */
function withSharedStems(clusters: readonly FleetCluster[]): Set<FleetCluster> {
  const byStem = groupBy(clusters, ({ cluster: { metadata } }) => `${metadata.namespace}-${metadata.name}-`);
  const sharing = new Set<FleetCluster>();
  for (const [stem, owners] of byStem) {
    for (const { index } of stem.matchAll(/-/g)) {
      const others = byStem.get(stem.slice(0, index + 1));
      if (others && (others !== owners || owners.length > 1))
        for (const each of [...owners, ...others]) sharing.add(each);
    }
  }
  return sharing;
}

export function checkClaims({ clusters }: Fleet, report: Report): void {
  const sharing = withSharedStems(clusters);
  const withImports = new Set(
    clusters.flatMap(({ cluster }) => (cluster.spec.imported ? cluster.metadata.namespace : [])),
  );
  const holders = new Map<string, FleetCluster>();
  for (const each of clusters) {
    const { source, cluster, releases } = each;
    const rivals = new Set([each]);
    const claims = [
      ...(sharing.has(each) || withImports.has(cluster.metadata.namespace) ? partClaims(each) : []),
      ...outsideClaims(each),
    ];
    for (const [what, path, help = 'rename the newer one'] of claims) {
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
