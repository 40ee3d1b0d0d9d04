// The management cluster's addresses against the fleet's. No pool hands out what it holds: see `reservationsOf`.
import type { ProviderConfig } from '../../constructs/model/cluster.js';
import { innerNetworkProblems, nodePrefixIn, podRangeProblems } from '../../constructs/cluster/inner-networks.js';
import { heldRanges, rangeProblems } from '../../constructs/cluster/network-rules.js';
import type { FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import type { Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import { formatRange, overlaps, rangeOfCidr } from '../../lib/units.js';
import type { Fleet } from '../fleet.js';
import type { Report } from '../intent.js';
import { heldByManagement } from '../addresses/networks.js';

const NETWORK = ['spec', 'network'];

/** Its pods could not reach an address that is also in one of its own networks. */
function checkReach(source: Resource, spec: FullBootstrapSpec, fleet: Fleet, report: Report): void {
  const networks = [
    ...fleet.resources.all('NetworkPool').map((pool) => ({ owner: pool, cidr: pool.spec.cidr })),
    ...[...fleet.providers.values()].map((provider) => ({ owner: provider, cidr: provider.spec.network?.subnet })),
  ];
  for (const field of ['podCIDR', 'serviceCIDR'] as const) {
    const inner = spec.network[field];
    const clash = networks.find(({ cidr }) => cidr && overlaps(rangeOfCidr(cidr), rangeOfCidr(inner)));
    if (clash) {
      const message = `the management cluster's ${field} ${inner} overlaps ${clash.owner.kind} ${clash.owner.metadata.name} (${clash.cidr})`;
      report(source, { path: [...NETWORK, field], message, help: 'move one of them' });
      continue;
    }
    for (const tenant of fleet.clusters) {
      for (const { path, ...range } of heldRanges(tenant.cluster)) {
        if (!overlaps(range, rangeOfCidr(inner))) continue;
        const message = `${formatRange(range)} overlaps the management cluster's ${field} ${inner}`;
        report(tenant.source, { path, message, help: 'use other addresses' });
      }
    }
  }
}

function* innerProblems({ network, cluster, talos }: FullBootstrapSpec): Generator<Problem> {
  const nodePrefix = nodePrefixIn(talos.configPatches);
  const nodes = cluster.controlPlane.replicas + (cluster.workers?.replicas ?? 0);
  yield* innerNetworkProblems(network, NETWORK, nodePrefix);
  yield* podRangeProblems(network.podCIDR, NETWORK, {
    nodes,
    peak: nodes,
    nodePrefix,
    alternative: 'use fewer workers',
  });
}

export function checkManagementAddresses(
  { source, spec, provider }: { source: Resource; spec: FullBootstrapSpec; provider: ProviderConfig },
  fleet: Fleet,
  report: Report,
): void {
  const held = heldByManagement(spec);
  for (const problem of [...rangeProblems(spec.network, NETWORK, held), ...innerProblems(spec)])
    report(source, problem);
  const { gateway = [], dnsServers = [] } = provider.spec.network ?? {};
  for (const server of [gateway, dnsServers].flat()) {
    const range = held.find((each) => overlaps(each, { start: server, end: server }));
    const message = `${server} is a router or name server of ProviderConfig ${provider.metadata.name}`;
    if (range) report(source, { path: range.path, message, help: 'use other addresses' });
  }
  checkReach(source, spec, fleet, report);
}
