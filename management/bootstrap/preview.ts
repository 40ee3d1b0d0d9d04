// What a bootstrap would make, worked out with no network and no program.
import { credentialsOf } from '../../constructs/providers/index.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import { machineImage } from '../../crds/providers/machines.js';
import type { BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { newFleet, type FleetChoice } from '../../gitops/bootstrap/fleet-site.js';
import { takesCredentials } from '../../gitops/bootstrap/operation.js';
import type { Diagnostic } from '../../gitops/diagnostic.js';
import { loadFleet, readSource } from '../../gitops/intent/load.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';
import { cniOf, plannedBootstrap, plannedFleet } from './planned.js';

export interface PlannedMachine {
  readonly name: string;
  readonly role: string;
  readonly cpu: number;
  readonly memoryMB: number;
  readonly disksGB: readonly number[];
  readonly image?: string;
}

export interface Preview {
  readonly data: {
    readonly status: 'planned';
    readonly cluster: string;
    readonly endpoint?: string;
    readonly versions: { readonly talos?: string; readonly kubernetes?: string; readonly cilium: string };
    readonly machines: readonly PlannedMachine[];
    /** The fleet's files that it would write, by path. */
    readonly files: Readonly<Record<string, string>>;
  };
  readonly spec: ReturnType<typeof plannedBootstrap>['spec'];
  readonly fleet: string;
  /** The Secret that the fleet would get for the provider. */
  readonly secret?: string;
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
  const { name, controlPlaneEndpoint: address, kubernetesVersion } = spec.cluster;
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
  const files = Object.fromEntries(edited.map(([path, bytes]) => [path, bytes.toString()]));
  return {
    data: { status: 'planned', cluster: name, endpoint, versions, machines, files },
    ...{ spec, secret, fleet: fleet.intent.settings.name },
    warnings: diagnostics,
  };
}
