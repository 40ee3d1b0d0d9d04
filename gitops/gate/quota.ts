// A change is refused only for what it makes worse, so a team that is over its quota can shrink and blocks nobody.
import type { FleetCluster } from '../../apps/fleet.js';
import { forbiddenUses, usesOf } from '../../apps/quota-allowed.js';
import { allowancesOf, amountOf, describeExcess, type Allowance } from '../../apps/quota.js';
import { groupBy } from '../../crds/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Diagnostic } from '../diagnostic.js';
import type { Pair } from '../plan/rendered-diff.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

/** A cluster that the base's faults hide is there all the same, if the change renders it no differently. */
function pairsOf(change: ChangeUnderReview): Pair<FleetCluster>[] {
  return [...clusterPairs(change)].map(([name, { before, after }]) => ({
    before: before ?? (change.diff.clusters.has(name) ? undefined : after),
    after,
  }));
}

const onSide = (pairs: readonly Pair<FleetCluster>[], side: keyof Pair): FleetCluster[] =>
  pairs.flatMap((pair) => pair[side] ?? []);

function* growthBeyond(
  allowance: Allowance,
  pairs: readonly Pair<FleetCluster>[],
  change: ChangeUnderReview,
): Generator<Diagnostic> {
  const growthOf = (some: readonly Pair<FleetCluster>[]): number =>
    amountOf(allowance, onSide(some, 'after')) - amountOf(allowance, onSide(some, 'before'));
  const used = amountOf(allowance, onSide(pairs, 'after'));
  if (used <= (allowance.limit ?? Infinity) || growthOf(pairs) <= 0) return;
  const culprit = pairs.find((pair) => growthOf([pair]) > 0)?.after;
  if (!culprit) return;
  const { metadata } = culprit.cluster;
  const raise = allowance.provider
    ? `raise spec.limits of ProviderConfig ${allowance.provider}`
    : `raise it with \`butleradm team update ${metadata.namespace}\``;
  yield change.after.diagnose(culprit.source, {
    path: allowance.measure === 'clusters' ? ['metadata', 'name'] : ['spec', 'machinePools'],
    message: `cluster ${qualifiedName(metadata)} would take team ${metadata.namespace} over its quota of ${describeExcess(allowance, used)}`,
    help: `take less, or ask a platform admin to ${raise}; \`butlerctl quota\` shows what is used`,
  });
}

export const quotaRule: Rule = function* (change) {
  const { fleet } = change.after;
  const byTeam = groupBy(pairsOf(change), ({ before, after }) => (after ?? before)?.cluster.metadata.namespace);
  for (const team of fleet.resources.all('Team')) {
    const pairs = byTeam.get(team.metadata.name) ?? [];
    for (const allowance of allowancesOf(team, fleet).filter(({ limit }) => limit !== undefined)) {
      // One oversized cluster must not make room for another.
      const groups = allowance.measure === 'nodesPerCluster' ? pairs.map((pair) => [pair]) : [pairs];
      for (const group of groups) yield* growthBeyond(allowance, group, change);
    }
    for (const { before, after } of pairs) {
      for (const { what, subject, problem } of after && after !== before ? forbiddenUses(after) : []) {
        const isNew = !before || ![...usesOf(before)].some((use) => use.what === what);
        if (isNew) yield change.after.diagnose(subject, problem);
      }
    }
  }
};
