import type { Bootstrapped } from '../../management/bootstrap/bootstrap.js';
import type { Doomed } from '../../management/bootstrap/destroy.js';
import type { Preview } from '../../management/bootstrap/preview.js';
import { details, table } from './table.js';

export const machineTable = (machines: readonly Doomed[]): string =>
  table(
    ['MACHINE', 'ROLE', 'ADDRESS'],
    machines.map(({ name, role, address }) => [name, role, address]),
  );

export function describePreview({ data, spec, fleet, secret }: Preview): string {
  const { endpoint, versions, machines, files } = data;
  const { name, topology } = spec.cluster;
  return [
    details({
      Cluster: `${name}, ${topology}, on ${spec.provider}`,
      Endpoint: endpoint
        ? `${endpoint}, ${spec.network.virtualIP ? 'a virtual IP' : 'which you supply'}`
        : "the machine's own address",
      Versions: `Talos ${versions.talos}, Kubernetes ${versions.kubernetes}, Cilium ${versions.cilium}`,
    }),
    table(
      ['MACHINE', 'ROLE', 'CPU', 'MEMORY (MiB)', 'DISKS (GiB)', 'IMAGE'],
      machines.map((each) => [each.name, each.role, each.cpu, each.memoryMB, each.disksGB.join(', '), each.image]),
    ),
    [
      `The fleet ${fleet} would get:`,
      ...Object.keys(files).map((path) => `  ${path}`),
      ...(secret ? [`  the Secret ${secret}, encrypted`] : []),
    ].join('\n'),
    'Dry run: nothing was changed, and neither the provider nor Git was asked.',
  ].join('\n\n');
}

export function describeBootstrapped(result: Bootstrapped): string {
  const { status, cluster, endpoint, followsFleet, machines, kubeconfig, talosconfig, ageKey } = result;
  const next = followsFleet
    ? `butleradm status --kubeconfig ${kubeconfig}   # in a clone of the fleet, to watch the platform come up`
    : `butleradm restore --kubeconfig ${kubeconfig} …   # or \`butleradm install\`: it follows no fleet yet`;
  return [
    `The management cluster ${cluster} ${status === 'unchanged' ? 'was bootstrapped already' : 'is up'}, at ${endpoint}.`,
    machineTable(machines),
    `${details({ kubeconfig, talosconfig, 'age key': ageKey })}\nKeep a copy of these away from this machine.`,
    `Next:\n  ${next}`,
  ].join('\n\n');
}
