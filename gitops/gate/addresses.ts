// Only the addresses that a change takes are judged, so a cluster may keep what it holds.
import { isDeepStrictEqual } from 'node:util';
import { awaitsDeletion } from '../../apps/addresses.js';
import { needsOf } from '../../apps/addresses/needs.js';
import {
  holdingsOf,
  MAIN_NETWORK,
  managementEndpoints,
  managementRanges,
  networkOfPool,
  networkOfProvider,
  poolsOf,
  serversOn,
  supplyOf,
} from '../../apps/addresses/networks.js';
import type { Holding, NetworkPool } from '../../apps/addresses/networks.js';
import { clip, formatSpan, meets, sizeOf, spanOfCidr, subtract, totalOf } from '../../apps/addresses/spans.js';
import type { Span } from '../../apps/addresses/spans.js';
import type { Fleet, FleetCluster } from '../../apps/fleet.js';
import { mayUse } from '../../apps/tenancy.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { isForNodes } from '../../constructs/model/node-addresses.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { identityOf, qualifiedName } from '../../crds/kinds.js';
import { startsWith, type Problem } from '../../lib/problem.js';
import { limitsOf } from '../../crds/usage.js';
import type { Diagnostic } from '../diagnostic.js';
import { clusterPairs, type ChangeUnderReview, type Rule } from './rule.js';

/** What a team that has no limit of its own may have in one range, and in a pool however small. */
const MOST_ADDRESSES = 32;

type Fault = Omit<Problem, 'path'> | undefined;

const spanOfPool = ({ spec }: NetworkPool): Span => spanOfCidr(spec.cidr);

const poolsOn = (network: string, { resources }: Fleet): NetworkPool[] =>
  resources.all('NetworkPool').filter((pool) => networkOfPool(pool) === network);

const describe = (holding: Holding): string =>
  `${formatSpan(holding)} of cluster ${qualifiedName(holding.cluster.metadata)}`;

const askForTotal = (team: string): string =>
  `take fewer, or ask a platform admin to give the team a total instead: \`butleradm team update ${team} --max-addresses N\``;

function outsidePools(holding: Holding, taken: readonly Span[], fleet: Fleet): Fault {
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

function inUse(holding: Holding, taken: readonly Span[], { resources }: Fleet): Fault {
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
function ofTombstone(holding: Holding, taken: readonly Span[], fleet: Fleet): Fault {
  const other = fleet.clusters
    .filter(({ cluster }) => cluster !== holding.cluster)
    .filter(({ cluster }) => isTombstone(cluster) || [cluster, holding.cluster].some(awaitsDeletion))
    .flatMap(({ cluster }) => holdingsOf(cluster, fleet.resources))
    .find((each) => each.network === holding.network && taken.some((span) => meets(span, each)));
  return (
    other && {
      message: `${describe(holding)} overlaps ${formatSpan(other)} of ${isTombstone(other.cluster) ? 'deleted ' : ''}cluster ${qualifiedName(other.cluster.metadata)}`,
      help: 'use other addresses, or wait until `butleradm sweep` has removed the tombstone',
    }
  );
}

/** All the ranges for a cluster's machines count as one. */
const isSameUse = (one: Pick<Holding, 'path'>, other: Pick<Holding, 'path'>): boolean =>
  isForNodes(one) ? isForNodes(other) : startsWith(one.path, other.path);

const sizeOfUse = (holdings: readonly Holding[], use: Holding): number =>
  totalOf(holdings.filter((each) => isSameUse(each, use)));

/** The default limit admits whatever a command would allocate, and lets a cluster's machines double. */
function overDefaultLimit(holding: Holding, size: number, { team, cluster }: FleetCluster, fleet: Fleet): Fault {
  if (!team || limitsOf(team.spec, fleet.config).addresses !== undefined) return undefined;
  const unasked = { ...cluster.spec, networking: { ...cluster.spec.networking, lbPoolSize: undefined } };
  const need = [...needsOf({ ...cluster, spec: unasked })].find((each) => isSameUse(each, holding));
  const usual = poolsOf(cluster.provider, fleet.resources).map((pool) => need?.sizeIn(pool) ?? 0);
  const limit = Math.max(MOST_ADDRESSES, 2 * (need?.fewest ?? 0), ...usual);
  if (size <= limit) return undefined;
  const { name } = team.metadata;
  return {
    message: `${describe(holding)} has ${size} addresses${size > sizeOf(holding) ? ' with its other ranges for machines' : ''}, where ${limit} is the limit of team ${name} for this range`,
    help: askForTotal(name),
  };
}

/** Without a limit of its own, a team leaves half of the pools that it shares, however many clusters it makes. */
function overShare({ team, cluster }: FleetCluster, { before, after: { fleet } }: ChangeUnderReview): Fault {
  if (!team || limitsOf(team.spec, fleet.config).addresses !== undefined) return undefined;
  const { resources } = fleet;
  const { name } = team.metadata;
  const others = resources.all('Team').filter((each) => each.metadata.name !== name);
  const ofOthers = [...fleet.providers.values()]
    .filter(
      (provider) => !infrastructureOf(provider).hasLoadBalancers && others.some((other) => mayUse(provider, other)),
    )
    .flatMap((provider) => poolsOf(provider, resources));
  const pools = poolsOf(cluster.provider, resources).filter((pool) => ofOthers.includes(pool));
  const network = networkOfProvider(cluster.provider, resources);
  const heldIn = (stock: readonly Span[], { clusters }: Fleet): number =>
    clusters
      .filter((each) => each.cluster.metadata.namespace === name)
      .flatMap((each) => holdingsOf(each.cluster, resources))
      .filter((each) => each.network === network)
      .reduce((sum, each) => sum + totalOf(clip(stock, each)), 0);
  // Commands hand out only a part of a pool, and a range that is written by hand may lie anywhere in it.
  for (const stock of [pools.flatMap((pool) => supplyOf(pool, resources)), pools.map(spanOfPool)]) {
    const limit = Math.max(MOST_ADDRESSES, Math.floor(totalOf(stock) / 2));
    const held = heldIn(stock, fleet);
    if (held <= limit || held <= heldIn(stock, before.fleet)) continue;
    const names = pools.map(({ metadata }) => metadata.name).join(' and ');
    return {
      message: `team ${name} would hold ${held} addresses of NetworkPool ${names}, which other teams use too, where ${limit} is its limit`,
      help: askForTotal(name),
    };
  }
  return undefined;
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
  // A share is the same for all of a team's clusters on one provider.
  const counted = new Set<string>();
  for (const { before, after } of clusterPairs(change).values()) {
    if (!after || (after === before && !editsPools)) continue;
    const held = before ? holdingsOf(before.cluster, was.resources) : [];
    const holdings = holdingsOf(after.cluster, fleet.resources);
    for (const holding of holdings) {
      const taken = subtract([holding], held);
      // What it held on another network gives it no claim on this one.
      const here = subtract(
        [holding],
        held.filter(({ network }) => network === holding.network),
      );
      const clash = here.length > 0 ? ofTombstone(holding, here, fleet) : undefined;
      if (taken.length === 0 && !clash) {
        if (editsPools) yield* narrowedPools(change, holding);
        continue;
      }
      const size = sizeOfUse(holdings, holding);
      const share = `${after.cluster.metadata.namespace}/${after.cluster.provider.metadata.name}`;
      const problem =
        outsidePools(holding, taken, fleet) ??
        inUse(holding, taken, fleet) ??
        clash ??
        (size > sizeOfUse(held, holding) ? overDefaultLimit(holding, size, after, fleet) : undefined) ??
        (counted.has(share) ? undefined : overShare(after, change));
      counted.add(share);
      if (problem) yield change.after.diagnose(after.source, { path: holding.path, ...problem });
    }
  }
};
