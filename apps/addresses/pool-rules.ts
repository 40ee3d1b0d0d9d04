import type { Path, Problem } from '../../lib/problem.js';
import { rangeOfCidr } from '../../lib/units.js';
import { groupBy } from '../../lib/data.js';
import type { Report, Resources } from '../intent.js';
import { networkOfPool, networkOfProvider, type NetworkPool } from './networks.js';
import { contains, formatSpan, overlappingPairs, sizeOf, spanOf, spanOfCidr, type Span } from './spans.js';
import { networkStartProblem } from '../../constructs/cluster/network-rules.js';

const ALLOCATION: Path = ['spec', 'tenantAllocation'];

function* poolProblems({ spec: { cidr, reserved = [], tenantAllocation = {} } }: NetworkPool): Generator<Problem> {
  const whole = rangeOfCidr(cidr);
  const misplaced = networkStartProblem(cidr, ['spec', 'cidr']);
  if (misplaced) yield misplaced;
  const { start, end, ranges } = tenantAllocation;
  if (ranges && (start ?? end)) {
    const message = 'start and end have no effect beside ranges';
    yield { path: [...ALLOCATION, start ? 'start' : 'end'], message, help: 'make them one of the ranges' };
  }
  const parts: (readonly [Span, Path])[] = [
    [spanOf({ start: start ?? whole.start, end: end ?? whole.end }), ALLOCATION],
    ...(ranges ?? []).map((range, index) => [spanOf(range), [...ALLOCATION, 'ranges', index]] as const),
    ...reserved.map((each, index) => [spanOfCidr(each.cidr), ['spec', 'reserved', index, 'cidr']] as const),
  ];
  for (const [span, path] of parts) {
    if (!contains(spanOf(whole), span) || span.first > spanOf(whole).last || span.last < spanOf(whole).first) {
      const help = `use addresses from ${whole.start} to ${whole.end}`;
      yield { path, message: `${formatSpan(span)} is not within ${cidr}`, help };
    } else if (sizeOf(span) < 1) {
      yield { path, message: `the range ${formatSpan(span)} ends before it starts`, help: 'swap start and end' };
    }
  }
}

function checkPoolReferences(resources: Resources, report: Report): void {
  for (const provider of resources.all('ProviderConfig')) {
    const references = provider.spec.network?.poolRefs ?? [];
    for (const [index, { name }] of references.entries()) {
      const path = ['spec', 'network', 'poolRefs', index, 'name'];
      const pool = resources.follow('NetworkPool', name, provider, path, report);
      if (!pool || networkOfPool(pool) === networkOfProvider(provider, resources)) continue;
      const message = `NetworkPools ${references[0]?.name} and ${name} are on different networks`;
      report(provider, { path, message, help: 'name pools that have the same spec.network' });
    }
  }
}

export function checkPools(resources: Resources, report: Report): void {
  const pools = resources.all('NetworkPool');
  for (const pool of pools) for (const problem of poolProblems(pool)) report(pool, problem);
  for (const neighbours of groupBy(pools, networkOfPool).values()) {
    for (const [a, b] of overlappingPairs(neighbours.map((pool) => ({ ...spanOfCidr(pool.spec.cidr), pool })))) {
      const [one, other] = [a, b].map(({ pool }) => `${pool.metadata.name} (${pool.spec.cidr})`);
      report(b.pool, {
        path: ['spec', 'cidr'],
        message: `NetworkPools ${one} and ${other} overlap`,
        help: 'move one, or if no route joins them, give one a spec.network of its own',
      });
    }
  }
  checkPoolReferences(resources, report);
}
