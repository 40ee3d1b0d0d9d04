import { TEMPLATE_FORMS, templateSource } from '../../crds/providers/proxmox.js';
import type { Path, Problem } from '../../lib/problem.js';
import { addressNumber, formatRange, overlaps, rangeOfCidr, toMebibytes, type AddressRange } from '../../lib/units.js';
import { machineGroups, peakSize, type Cluster, type ProviderConfig } from '../model/cluster.js';
import { NODE_ADDRESSES, nodeRangesOf } from '../model/node-addresses.js';
import { virtualEndpoint } from './hypervisor.js';
import type { Settings } from './provider.js';

const only = (address: string): AddressRange => ({ start: address, end: address });

/** The network's own address and its broadcast address are no machine's. */
function isWithin({ start, end }: AddressRange, subnet: string): boolean {
  const all = rangeOfCidr(subnet);
  return addressNumber(start) > addressNumber(all.start) && addressNumber(end) < addressNumber(all.end);
}

function* imageProblems(image: string, path: Path, settings: Settings<'proxmox'>): Generator<Problem> {
  if (!image || templateSource(image, settings)) return;
  yield { path, message: `${image} does not name a Proxmox template`, help: TEMPLATE_FORMS };
}

export function* settingsProblems(settings: Settings<'proxmox'>, { spec }: ProviderConfig): Generator<Problem> {
  const { nodes, vmidRange, templateID, templateNode } = settings;
  const { images = [], network: { subnet, gateway } = {} } = spec;
  for (const [index, node] of nodes.entries()) {
    if (nodes.indexOf(node) === index) continue;
    yield { path: ['spec', 'proxmox', 'nodes', index], message: `node ${node} is given twice`, help: 'remove one' };
  }
  if (vmidRange && vmidRange.start > vmidRange.end) {
    const message = `the range ${vmidRange.start}-${vmidRange.end} ends before it starts`;
    yield { path: ['spec', 'proxmox', 'vmidRange'], message, help: 'swap start and end' };
  }
  if (!templateNode && nodes.length > 1 && (templateID || images.some(({ name }) => /^\d+$/.test(name)))) {
    yield {
      severity: 'warning',
      path: ['spec', 'proxmox', 'nodes'],
      message: `templates are looked for on ${nodes[0]}, so putting another node first would replace machines`,
      help: 'set templateNode to the node that holds them',
    };
  }
  for (const [index, { name }] of images.entries()) {
    yield* imageProblems(name, ['spec', 'images', index, 'name'], settings);
  }
  if (subnet && gateway && !isWithin(only(gateway), subnet)) {
    const message = `the gateway ${gateway} is not a host of ${subnet}`;
    yield { path: ['spec', 'network', 'gateway'], message, help: 'correct the gateway or the subnet' };
  }
}

function* capacityProblems(cluster: Cluster): Generator<Problem> {
  const ranges = nodeRangesOf(cluster);
  const sizes = ranges.map(({ start, end }) => addressNumber(end) - addressNumber(start) + 1);
  const held = sizes.reduce((sum, size) => sum + size, 0);
  const needed = machineGroups(cluster).reduce((sum, { group }) => sum + peakSize(group), 0);
  if (!cluster.spec.networking.nodeAddresses || sizes.some((size) => size < 1) || held >= needed) return;
  yield {
    path: NODE_ADDRESSES,
    message: `${ranges.map(formatRange).join(' with ')} has ${held} addresses, but the cluster can have ${needed} machines during a rollout`,
    help: `widen the range by ${needed - held} or add one to networking.extraNodeAddresses, as \`butlerctl apply -f\` does when a cluster grows; or lower a pool's size or rollout.maxSurge`,
  };
}

function* addressProblems(cluster: Cluster): Generator<Problem> {
  const { metadata, spec } = cluster.provider;
  const { subnet, gateway, dnsServers } = spec.network ?? {};
  const missing = Object.entries({ subnet, gateway, dnsServers }).filter(([, value]) => !value?.length);
  if (missing.length > 0) {
    yield {
      path: ['spec', 'providerConfigRef'],
      message: `machines on proxmox have fixed addresses, but ProviderConfig ${metadata.name} does not describe their network`,
      help: `give it ${missing.map(([field]) => `spec.network.${field}`).join(', ')}`,
    };
  }
  if (!subnet || !gateway) return;

  const { loadBalancerPool } = cluster.spec.networking;
  const endpoint = virtualEndpoint(cluster);
  type Checked = [AddressRange | undefined, Path, Problem['severity']];
  const ranges: Checked[] = [
    ...nodeRangesOf(cluster).map((range): Checked => [range, range.path, 'error']),
    [endpoint && only(endpoint.host), ['spec', 'controlPlane', 'address'], 'error'],
    // A router may send another range to the machines' network.
    [loadBalancerPool, ['spec', 'networking', 'loadBalancerPool'], 'warning'],
  ];
  for (const [range, path, severity] of ranges) {
    if (range && overlaps(range, only(gateway))) {
      yield { path, message: `${formatRange(range)} takes the gateway's address, ${gateway}`, help: 'leave it out' };
    } else if (range && !isWithin(range, subnet)) {
      const message = `${formatRange(range)} is not among the hosts of ${subnet}`;
      yield { severity, path, message, help: `use addresses in the subnet of ProviderConfig ${metadata.name}` };
    }
  }
}

function* machineProblems(settings: Settings<'proxmox'>, cluster: Cluster): Generator<Problem> {
  for (const { group, path } of machineGroups(cluster)) {
    const isListed = cluster.provider.spec.images?.some(({ name }) => name === group.image);
    if (!isListed) yield* imageProblems(group.image, [...path, 'image'], settings);
    if (/^\d+$/.test(group.image) && !settings.templateNode && settings.nodes.length > 1) {
      yield {
        path: [...path, 'image'],
        since: '0.2.0',
        message: `it is not known which of ${settings.nodes.join(', ')} holds template ${group.image}`,
        help: `set spec.proxmox.templateNode in ProviderConfig ${cluster.provider.metadata.name}, or write NODE/${group.image}`,
      };
    }
    const mebibytes = toMebibytes(group.memory);
    if (mebibytes % 8 === 0) continue;
    const help = `use ${Math.ceil(mebibytes / 8) * 8}Mi`;
    yield { path: [...path, 'memory'], message: `${group.memory} is not a multiple of 8Mi, as proxmox needs`, help };
  }
}

export const clusterProblems = (settings: Settings<'proxmox'>, cluster: Cluster): Problem[] => [
  ...addressProblems(cluster),
  ...capacityProblems(cluster),
  ...machineProblems(settings, cluster),
];
