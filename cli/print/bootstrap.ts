// What a bootstrap would make, worked out with no network and no program.
import { credentialsOf } from '../../apps/secrets/credentials.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import { machineImage } from '../../crds/providers/machines.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { newFleet, type FleetChoice } from '../../gitops/bootstrap/fleet-site.js';
import { takesCredentials } from '../../gitops/bootstrap/operation.js';
import type { Diagnostic } from '../../gitops/diagnostic.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';
import { details, table } from './table.js';
import { cniOf, plannedBootstrap, plannedFleet } from '../../management/bootstrap/planned.js';

export interface Preview {
  readonly data: object;
  readonly text: string;
  readonly warnings: readonly Diagnostic[];
}

/** A checkout is read as it is on disk, and a remote is taken to be empty. */
export async function preview(
  config: BootstrapConfig,
  choice: FleetChoice | undefined,
  environment: Environment,
): Promise<Preview> {
  const base =
    choice && 'repo' in choice
      ? loadFleet(await readSource(Workspace.find(choice.repo, environment).tree))
      : newFleet(config.bootstrap.spec.cluster.name, choice ?? { engine: config.engine });
  const { fleet, source, diagnostics } = plannedFleet(base, config);
  const { metadata, spec } = plannedBootstrap({ fleet, config });
  const { name, topology, controlPlaneEndpoint: address, kubernetesVersion } = spec.cluster;
  const machines = machineRequestsOf(metadata, spec, '').map(({ spec: machine }) => ({
    name: machine.machineName,
    role: machine.role,
    cpu: machine.cpu,
    memoryMB: machine.memoryMB,
    disksGB: [machine.diskGB, ...(machine.extraDisks ?? []).map(({ sizeGB }) => sizeGB)],
    image: machine.image ?? machineImage(config.provider.spec),
  }));
  const edited = [...source.files].filter(([path, bytes]) => bytes !== base.source.files.get(path));
  const secret = takesCredentials(fleet, config) ? credentialsOf(config.provider).secret.name : undefined;
  const endpoint = address && `https://${address}:6443`;
  const versions = { talos: spec.talos.version, kubernetes: kubernetesVersion, cilium: cniOf(fleet).chart.version };
  const text = [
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
      `The fleet ${fleet.intent.settings.name} would get:`,
      ...edited.map(([path]) => `  ${path}`),
      ...(secret ? [`  the Secret ${secret}, encrypted`] : []),
    ].join('\n'),
    'Dry run: nothing was changed, and neither the provider nor Git was asked.',
  ].join('\n\n');
  const files = Object.fromEntries(edited.map(([path, bytes]) => [path, bytes.toString()]));
  return {
    data: { status: 'planned', cluster: name, endpoint, versions, machines, files },
    text,
    warnings: diagnostics,
  };
}
