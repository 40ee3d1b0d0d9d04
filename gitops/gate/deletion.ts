import { isReleased } from '../../apps/intent.js';
import { hasTopology } from '../../crds/imported.js';
import { isTombstone, largestSize } from '../../constructs/model/cluster.js';
import { engineOf } from '../../constructs/engines/index.js';
import { GROUP } from '../../crds/kind.js';
import { identityOf, qualifiedName, type Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import type { Diagnostic } from '../diagnostic.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

const STATE = ['spec', 'state'];

/** On a tombstone that `sweep` made: the expiry that it acted on. */
export const EXPIRED_AT = `${GROUP}/expired-at`;

function whyNotDelete(old: Resource<'TenantCluster'>, now: Resource<'TenantCluster'>): Problem | undefined {
  const { name, namespace } = old.metadata;
  const subject = `cluster ${qualifiedName(old.metadata)}`;
  if (old.spec.deletionProtection) {
    const help = `merge \`butlerctl cluster unprotect ${name} -n ${namespace}\` first, as a pull request of its own`;
    return { path: STATE, message: `${subject} is protected from deletion`, help };
  }
  const expiry = now.metadata.annotations?.[EXPIRED_AT];
  if (!expiry || expiry === old.spec.expiresAt) return undefined;
  const message = `${subject} was to be deleted for expiring at ${expiry}, but its expiry has changed since`;
  return { path: STATE, message, help: 'run `butleradm sweep` again' };
}

/** A release that is pruned before it is suspended waits for ever to uninstall from a cluster that is gone. */
function* unsuspendedReleases(change: ChangeUnderReview): Generator<Diagnostic> {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after || isTombstone(before.cluster) || !isTombstone(after.cluster)) continue;
    const lost = before.releases.filter((old) => !after.releases.some((release) => release.name === old.name));
    if (lost.length === 0) continue;
    yield change.after.diagnose(after.source, {
      path: STATE,
      message: `cluster ${name} is deleted together with ${lost.map((each) => each.name).join(', ')}, whose uninstall could never finish`,
      help: 'put its addons and grants back: `butleradm sweep` removes them with the tombstone',
    });
  }
}

/** A cluster ends only by a tombstone. Protection is the base's, so that one change cannot both lift it and delete. */
export const deletionRule: Rule = function* (change) {
  const { before, after } = change;
  const arrivals = after.fleet.resources.all('TenantCluster').filter((each) => !before.objects.has(identityOf(each)));
  for (const old of before.fleet.resources.all('TenantCluster')) {
    const { name, namespace } = old.metadata;
    const subject = `cluster ${qualifiedName(old.metadata)}`;
    const now = after.fleet.resources.get('TenantCluster', name, namespace);
    if (!now && !isTombstone(old) && !isReleased(after.objects.get(identityOf(old))?.object)) {
      const successor =
        arrivals.find(({ metadata }) => metadata.name === name) ?? (arrivals.length === 1 ? arrivals[0] : undefined);
      const renaming = successor
        ? `. A rename or move, as to ${qualifiedName(successor.metadata)}, would destroy and create`
        : '';
      yield before.diagnose(old, {
        path: ['metadata', 'name'],
        message: `${subject}${old.spec.deletionProtection ? ', which is protected,' : ''} is removed without a tombstone${renaming}`,
        help: `put it back; to destroy it, run \`butlerctl cluster delete ${name} -n ${namespace}\``,
      });
    } else if (now && isTombstone(old) && !isTombstone(now)) {
      const help = 'wait for `butleradm sweep` to remove the tombstone, then create it again';
      yield after.diagnose(now, { path: STATE, message: `${subject} has been deleted, which is final`, help });
    } else if (now && isTombstone(now) && !isTombstone(old)) {
      const problem = whyNotDelete(old, now);
      if (problem) yield after.diagnose(now, problem);
    }
  }
  yield* unsuspendedReleases(change);
};

/** Where the engine leaves a removed pool running, its machines must go before it does. */
export const poolRemovalRule: Rule = function* (change) {
  if (engineOf(change.after.fleet.intent.settings).prunesOwnedObjects) return;
  for (const { before, after } of clusterPairs(change).values()) {
    if (!before || !after || isTombstone(after.cluster) || hasTopology(after.cluster.spec)) continue;
    for (const pool of before.cluster.spec.machinePools) {
      if (largestSize(pool) === 0 || after.cluster.spec.machinePools.some(({ name }) => name === pool.name)) continue;
      yield change.after.diagnose(after.source, {
        path: ['spec', 'machinePools'],
        message: `pool ${pool.name} still has machines, which this fleet's engine would leave running`,
        help: 'merge `replicas: 0`, without autoscaling, first: `butlerctl cluster pool remove` does so',
      });
    }
  }
};
