// Only the addresses that a change takes are judged, so a cluster may keep what it holds.
import { isDeepStrictEqual } from 'node:util';
import { needsOf } from '../../apps/addresses/needs.js';
import {
  holdingsOf,
  MAIN_NETWORK,
  managementEndpoints,
  managementRanges,
  networkOfPool,
  poolsOf,
  serversOn,
} from '../../apps/addresses/networks.js';
import type { Holding, NetworkPool } from '../../apps/addresses/networks.js';
import { formatSpan, meets, sizeOf, spanOfCidr, subtract } from '../../apps/addresses/spans.js';
import type { Span } from '../../apps/addresses/spans.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { startsWith, type Problem } from '../../lib/problem.js';
import { limitsOf } from '../../crds/usage.js';
import type { Diagnostic } from '../diagnostic.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

/** In one range, for a team that has no limit of its own. */
const MOST_ADDRESSES = 32;

const spanOfPool = ({ spec }: NetworkPool): Span => spanOfCidr(spec.cidr);

const poolsOn = (network: string, { resources }: Fleet): NetworkPool[] =>
  resources.all('NetworkPool').filter((pool) => networkOfPool(pool) === network);

const describe = (holding: Holding): string =>
  `${formatSpan(holding)} of cluster ${qualifiedName(holding.cluster.metadata)}`;

function outsidePools(holding: Holding, taken: readonly Span[], fleet: Fleet): Omit<Problem, 'path'> | undefined {
  const { cluster, isOnManagementCluster } = holding;
  const pools = isOnManagementCluster ? poolsOn(MAIN_NETWORK, fleet) : poolsOf(cluster.provider, fleet.resources);
  const allowed = [
    ...pools.map(spanOfPool),
    ...(isOnManagementCluster ? managementRanges(MAIN_NETWORK, fleet.resources) : []),
  ];
  if (pools.length === 0 || subtract(taken, allowed).length === 0) return undefined;
  const names = pools.map(({ metadata, spec }) => `${metadata.name} (${spec.cidr})`).join(' or ');
  return {
    message: `${describe(holding)} is not within NetworkPool ${names}`,
    help: 'use addresses that `butleradm network get` shows as free, or ask a platform admin for a NetworkPool that has these',
  };
}

function inUse(holding: Holding, taken: readonly Span[], { resources }: Fleet): Omit<Problem, 'path'> | undefined {
  const { network, isOnManagementCluster } = holding;
  const ofManagement = isOnManagementCluster ? managementEndpoints(resources) : managementRanges(network, resources);
  const clash = [...serversOn(network, resources), ...ofManagement].find((each) =>
    taken.some((span) => meets(span, each)),
  );
  if (!clash) return undefined;
  const holder = ofManagement.includes(clash) ? 'the management cluster' : 'a gateway or name server';
  return {
    message: `${describe(holding)} overlaps ${formatSpan(clash)}, which ${holder} has`,
    help: 'use addresses that `butleradm network get` shows as free',
  };
}

/** Validation only warns of some of these, since it cannot tell who came first. */
function ofTombstone(holding: Holding, taken: readonly Span[], fleet: Fleet): Omit<Problem, 'path'> | undefined {
  const other = fleet.clusters
    .filter(({ cluster }) => isTombstone(cluster) && cluster !== holding.cluster)
    .flatMap(({ cluster }) => holdingsOf(cluster, fleet.resources))
    .find((each) => each.network === holding.network && taken.some((span) => meets(span, each)));
  return (
    other && {
      message: `${describe(holding)} overlaps ${formatSpan(other)} of deleted cluster ${qualifiedName(other.cluster.metadata)}`,
      help: 'use other addresses, or wait until `butleradm sweep` has removed the tombstone',
    }
  );
}

/** The default limit admits whatever a command would allocate, and lets a cluster's machines double. */
function overDefaultLimit(
  holding: Holding,
  { team, cluster }: FleetCluster,
  fleet: Fleet,
): Omit<Problem, 'path'> | undefined {
  if (!team || limitsOf(team.spec, fleet.config).addresses !== undefined) return undefined;
  const unasked = { ...cluster.spec, networking: { ...cluster.spec.networking, lbPoolSize: undefined } };
  const need = [...needsOf({ ...cluster, spec: unasked })].find(({ path }) => startsWith(path, holding.path));
  const usual = poolsOf(cluster.provider, fleet.resources).map((pool) => need?.sizeIn(pool) ?? 0);
  const limit = Math.max(MOST_ADDRESSES, 2 * (need?.fewest ?? 0), ...usual);
  if (sizeOf(holding) <= limit) return undefined;
  const { name } = team.metadata;
  return {
    message: `${describe(holding)} has ${sizeOf(holding)} addresses, where ${limit} is the limit of team ${name} for this range`,
    help: `take fewer, or ask a platform admin to give the team a total instead: \`butleradm team update ${name} --max-addresses N\``,
  };
}

/** A pool that is removed is the usage rule's business. */
function* narrowedPools({ before, after }: ChangeUnderReview, holding: Holding): Generator<Diagnostic> {
  const uncovered = subtract([holding], poolsOn(holding.network, after.fleet).map(spanOfPool));
  for (const old of poolsOn(holding.network, before.fleet)) {
    const now = after.objects.get(identityOf(old))?.object;
    if (!now || !uncovered.some((span) => meets(span, spanOfPool(old)))) continue;
    yield after.diagnose(now, {
      path: ['spec', 'cidr'],
      message: `NetworkPool ${old.metadata.name} would no longer cover ${describe(holding)}`,
      help: 'put it back; to hand out fewer addresses, narrow spec.tenantAllocation',
    });
  }
}

export const addressRule: Rule = function* (change) {
  const [was, fleet] = [change.before.fleet, change.after.fleet];
  const editsPools = !isDeepStrictEqual(was.resources.all('NetworkPool'), fleet.resources.all('NetworkPool'));
  for (const { before, after } of clusterPairs(change).values()) {
    if (!after || (after === before && !editsPools)) continue;
    const held = before ? holdingsOf(before.cluster, was.resources) : [];
    for (const holding of holdingsOf(after.cluster, fleet.resources)) {
      const taken = subtract([holding], held);
      if (taken.length === 0) {
        if (editsPools) yield* narrowedPools(change, holding);
        continue;
      }
      const old = held.find(({ path }) => startsWith(path, holding.path));
      const grows = !old || sizeOf(holding) > sizeOf(old);
      const problem =
        outsidePools(holding, taken, fleet) ??
        inUse(holding, taken, fleet) ??
        ofTombstone(holding, taken, fleet) ??
        (grows ? overDefaultLimit(holding, after, fleet) : undefined);
      if (problem) yield change.after.diagnose(after.source, { path: holding.path, ...problem });
    }
  }
};
