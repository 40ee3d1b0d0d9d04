// A change is refused only for what it makes worse, so a team that is over its quota can shrink and blocks nobody.
import type { FleetCluster } from '../../apps/fleet.js';
import { forbiddenUses, usesOf } from '../../apps/quota-allowed.js';
import { allowancesOf, amountOf, describeExcess, doubtfulSizes, type Allowance } from '../../apps/quota.js';
import { largestSize, type ProviderConfig } from '../../constructs/model/cluster.js';
import { instanceTypeNamed } from '../../constructs/cluster/resolve.js';
import { groupBy } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { Measure } from '../../crds/usage.js';
import type { Diagnostic } from '../diagnostic.js';
import type { Pair } from '../plan/rendered-diff.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';
import { ownerNameOf } from '../../crds/imported.js';
import type { MachinePool } from '../../crds/tenant-cluster.js';

/** Machines do not grow because the platform has come to say how large they are. */
function remeasured(old: FleetCluster, provider: ProviderConfig): FleetCluster {
  const measured = <Group extends { instanceType?: string }>(group: Group): Group => {
    const type = instanceTypeNamed(provider, group.instanceType);
    return type ? { ...group, cpu: type.cpu, memory: type.memory } : group;
  };
  const { spec } = old.cluster;
  const groups = { controlPlane: measured(spec.controlPlane), machinePools: spec.machinePools.map(measured) };
  return { ...old, cluster: { ...old.cluster, spec: { ...spec, ...groups } } };
}

/** An import takes nothing new: its machines run already. */
const pairsOf = (change: ChangeUnderReview): Pair<FleetCluster>[] =>
  [...clusterPairs(change).values()].map(({ after, before = after?.cluster.spec.imported && after }) => ({
    before: before && after && before !== after ? remeasured(before, after.cluster.provider) : before,
    after,
  }));

const FIELDS: Partial<Record<Measure, Path>> = { clusters: ['metadata', 'name'], addresses: ['spec', 'networking'] };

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
  const [{ metadata }, team] = [culprit.cluster, ownerNameOf(culprit.cluster)];
  const raise = allowance.provider
    ? `raise spec.limits of ProviderConfig ${allowance.provider}`
    : `raise it with \`butleradm team update ${team}\``;
  yield change.after.diagnose(culprit.source, {
    path: FIELDS[allowance.measure] ?? ['spec', 'machinePools'],
    message: `cluster ${qualifiedName(metadata)} would take team ${team} over its quota of ${describeExcess(allowance, used)}`,
    help: `take less, or ask a platform admin to ${raise}; \`butlerctl quota\` shows what is used`,
  });
}

export const quotaRule: Rule = function* (change) {
  const { fleet } = change.after;
  const byTeam = groupBy(pairsOf(change), ({ before, after = before }) => after && ownerNameOf(after.cluster));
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

const isWithin = (now: MachinePool, old: MachinePool): boolean =>
  (['name', 'instanceType', 'cpu', 'memory'] as const).every((field) => now[field] === old[field]) &&
  largestSize(now) <= largestSize(old);

/** A pool that runs on its team's word for its size may stay or shrink, and no other may come to. */
export const sizeRule: Rule = function* (change) {
  for (const { after, before = after?.cluster.spec.imported && after } of clusterPairs(change).values()) {
    if (!after?.team || after === before) continue;
    const standing = before ? doubtfulSizes(before, change.after.fleet) : [];
    for (const { group, problem } of doubtfulSizes(after, change.after.fleet))
      if (!standing.some((old) => isWithin(group, old.group))) yield change.after.diagnose(after.source, problem);
  }
};
