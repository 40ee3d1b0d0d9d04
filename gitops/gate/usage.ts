// Validation sees a reference that leads nowhere. It cannot see a cluster that falls back on something else,
// nor tell a Secret that has just been removed from one that is supplied by other means.
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { originalOf } from '../../apps/secrets/platform-values.js';
import { isTombstone, type Cluster } from '../../constructs/model/cluster.js';
import { heldRanges } from '../../constructs/cluster/network-rules.js';
import type { Manifest } from '../../constructs/manifest.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { groupBy } from '../../lib/data.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { overlaps, rangeOfCidr } from '../../lib/units.js';
import type { Diagnostic } from '../diagnostic.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';
import { count } from '../../lib/text.js';

const MOST_NAMES = 5;

const identity = (kind: string, metadata: Manifest['metadata']): string => identityOf({ kind, metadata });

/** A tombstone's machines cannot be removed without them. */
const providerSecretOf = ({ provider }: Cluster): string => identity('Secret', credentialsOf(provider).secret);

function addonSecretsOf({ cluster, releases }: FleetCluster): string[] {
  return releases
    .flatMap(({ chart, valuesFrom = [] }) => [
      ...valuesFrom.map(({ name }) => name),
      chart === 'objects' ? undefined : chart.ownSource?.secretName,
    ])
    .flatMap((name) => (name ? [identity('Secret', originalOf({ name, namespace: cluster.metadata.namespace }))] : []));
}

function poolsOf(cluster: Cluster, { resources }: Fleet): Manifest[] {
  const ranges = heldRanges(cluster);
  return resources
    .all('NetworkPool')
    .filter(({ spec }) => ranges.some((each) => overlaps(each, rangeOfCidr(spec.cidr))));
}

/** The identities of what a cluster that stays in Git cannot do without. */
function* needsOf(change: ChangeUnderReview, before: FleetCluster, after: FleetCluster): Generator<string> {
  const { provider, spec } = before.cluster;
  yield identityOf(provider);
  if (spec.controlPlane.type === 'hosted')
    yield identity('DataStore', { name: spec.controlPlane.dataStoreRef?.name ?? 'default' });
  yield providerSecretOf(after.cluster);
  // What is being deleted is no longer rendered, so it goes on using the Secret that it had.
  yield* isTombstone(after.cluster) ? [providerSecretOf(before.cluster)] : addonSecretsOf(after);
  if (poolsOf(after.cluster, change.after.fleet).length === 0)
    yield* poolsOf(after.cluster, change.before.fleet).map(identityOf);
}

function refusal({ before }: ChangeUnderReview, object: Manifest, users: readonly FleetCluster[]): Diagnostic {
  const names = users.slice(0, MOST_NAMES).map(({ cluster }) => qualifiedName(cluster.metadata));
  const living = users.find(({ cluster }) => !isTombstone(cluster))?.cluster.metadata;
  const who = `${count(users.length, living ? 'cluster' : 'tombstone')} still ${users.length === 1 ? 'uses' : 'use'} it`;
  const deletion = living ? `\`butlerctl cluster delete ${living.name} -n ${living.namespace}\`, then ` : '';
  return before.diagnose(object, {
    path: ['metadata', 'name'],
    message: `${identityOf(object)} is removed, but ${who} (${names.join(', ')}${users.length > MOST_NAMES ? ', …' : ''})`,
    help: `put it back; first merge ${deletion}\`butleradm sweep\``,
  });
}

export const usageRule: Rule = function* (change) {
  const removed = [...change.before.objects].filter(([key]) => !change.after.objects.has(key));
  if (removed.length === 0) return;
  const uses = [...clusterPairs(change).values()].flatMap(({ before, after }) => {
    if (!before || !(after || isTombstone(before.cluster))) return [];
    // Even a tombstone that goes with this change needs its team, whose sync object is what prunes it.
    const team = before.team ? [identityOf(before.team)] : [];
    const needs = new Set([...team, ...(after ? needsOf(change, before, after) : [])]);
    return [...needs].map((need) => ({ need, user: after ?? before }));
  });
  const byNeed = groupBy(uses, ({ need }) => need);
  for (const [key, { object }] of removed) {
    const users = byNeed.get(key)?.map(({ user }) => user);
    if (users) yield refusal(change, object, users);
  }
};
