// No address has two holders.
import { isTombstone, type Cluster } from '../constructs/model/cluster.js';
import { groupBy } from '../lib/data.js';
import { GROUP } from '../crds/kind.js';
import { qualifiedName } from '../crds/kinds.js';
import type { Problem } from '../lib/problem.js';
import { AddressBook, firstFit } from './addresses/address-book.js';
import { reservationsOf, type Holding } from './addresses/networks.js';
import { checkPools } from './addresses/pool-rules.js';
import { formatSpan, overlapFinder, overlappingPairs, sizeOf, spanOf } from './addresses/spans.js';
import type { Fleet } from './fleet.js';
import type { Report } from './intent.js';

/** Each search for a free range reads the whole fleet. */
const MOST_SUGGESTIONS = 20;

const AWAITS_DELETION = `${GROUP}/awaits-deletion`;

/** Lifting its protection takes a pull request before the deletion's, and that one must leave a valid fleet too. */
export const awaitsDeletion = ({ metadata, spec }: Cluster): boolean =>
  metadata.annotations?.[AWAITS_DELETION] === 'true' && !spec.deletionProtection;

const holderOf = ({ cluster }: Holding): string =>
  `${isTombstone(cluster) ? 'deleted ' : ''}cluster ${qualifiedName(cluster.metadata)}`;

function sizeProblem({ spec }: Cluster): Problem | undefined {
  const { lbPoolSize, loadBalancerPool } = spec.networking;
  const span = loadBalancerPool && spanOf(loadBalancerPool);
  if (!span || !lbPoolSize || sizeOf(span) < 1 || sizeOf(span) === lbPoolSize) return undefined;
  return {
    severity: 'warning',
    path: ['spec', 'networking', 'lbPoolSize'],
    message: `lbPoolSize is ${lbPoolSize}, but the cluster has the ${sizeOf(span)} addresses of ${formatSpan(span)}`,
    help: 'change networking.loadBalancerPool, or remove lbPoolSize',
  };
}

/** A holding, what it overlaps, any other way out, and whether it may stay meanwhile. */
type Clash = [Holding, string, string, boolean?];

function* clashes({ resources }: Fleet, all: readonly Holding[]): Generator<Clash> {
  const reservations = groupBy(reservationsOf(resources), ({ network }) => network);
  for (const [network, holdings] of groupBy(all, (each) => each.network)) {
    const reservationAt = overlapFinder(reservations.get(network) ?? []);
    for (const holding of holdings) {
      const reserved = !holding.isOnManagementCluster && reservationAt(holding);
      if (reserved) yield [holding, `${formatSpan(reserved)}, which ${reserved.reason}`, ''];
    }
    // Nothing says which of two came first, so both are told.
    for (const [a, b] of overlappingPairs(holdings)) {
      if (a.cluster === b.cluster) continue;
      yield clash(a, b);
      yield clash(b, a);
    }
  }
}

function clash(holding: Holding, other: Holding): Clash {
  const alternative = isTombstone(other.cluster)
    ? ', or wait until `butleradm sweep` has removed the tombstone'
    : other.cluster.provider === holding.cluster.provider
      ? ''
      : ', or if no route joins the two providers, give one a NetworkPool with a spec.network of its own';
  // If two running clusters share addresses that cannot move, deleting one is the only repair. The gate admits no new case.
  const isFixed = !holding.path.includes('loadBalancerPool');
  const both = [holding.cluster, other.cluster];
  const mayStay = isFixed && (isTombstone(other.cluster) || both.some(awaitsDeletion));
  const release =
    isFixed && both.every(({ spec }) => spec.deletionProtection)
      ? `; if both are running, lift the protection of one, annotate it \`${AWAITS_DELETION}: "true"\`, merge that, and delete it`
      : '';
  return [holding, `${formatSpan(other)} of ${holderOf(other)}`, alternative + release, mayStay];
}

export function checkAddresses(fleet: Fleet, report: Report): void {
  checkPools(fleet.resources, report);
  const sources = new Map(fleet.clusters.map(({ cluster, source }) => [cluster, source]));
  for (const [cluster, source] of sources) {
    const problem = sizeProblem(cluster);
    if (problem) report(source, problem);
  }

  const book = new AddressBook(fleet.resources, [...sources.keys()]);
  let searches = 0;
  for (const [holding, other, alternative, mayStay] of clashes(fleet, book.holdings)) {
    const { cluster, path, isOnManagementCluster } = holding;
    const source = sources.get(cluster);
    if (!source || isTombstone(cluster)) continue;
    const suggests = !isOnManagementCluster && searches++ < MOST_SUGGESTIONS;
    const free = suggests && firstFit(book.vacanciesFor(cluster), () => sizeOf(holding));
    report(source, {
      path,
      severity: mayStay ? 'warning' : 'error',
      message: `${formatSpan(holding)} of ${holderOf(holding)} overlaps ${other}`,
      help: `use other addresses${free ? ` (${formatSpan(free)} is free)` : ''}${alternative}`,
    });
  }
}
