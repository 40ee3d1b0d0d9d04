// A machine's Talos configuration: talosctl's, then Butler's settings, then the user's patches.
import { parseAllDocuments, stringify } from 'yaml';
import { installerOf, isInCloud, type FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { mergeValues, parseOrKeep, unlessEmpty, withValue, type Mapping } from '../../lib/data.js';
import { talosRegistries } from '../../crds/registry-mirror.js';
import { asError } from '../../kube/errors.js';
import { applyOperation } from '../../lib/json-patch.js';
import { generateConfig, TalosError, validateConfig, type RunOptions } from '../talos/talosctl.js';
import { lostEssential, withEssentials } from './essentials.js';
import { Stall } from './progress.js';

export interface ConfiguredMachine {
  readonly name: string;
  readonly role: 'control-plane' | 'worker';
  /** @default it has none yet */
  readonly address?: string;
}

const LONGHORN_DATA = '/var/lib/longhorn';
const NOT_FOR_LOAD_BALANCERS = ['machine', 'nodeLabels', 'node.kubernetes.io/exclude-from-external-load-balancers'];

/** A single node needs no stable address. In a cloud it is configured before it has any, and so calls itself. */
export const endpointOf = ({ cluster }: FullBootstrapSpec, ownAddress = '127.0.0.1'): string =>
  `https://${cluster.controlPlaneEndpoint ?? ownAddress}:6443`;

function everyMachine({ network, talos }: FullBootstrapSpec): Mapping {
  const mirrors = unlessEmpty(talos.registryMirrors);
  const longhorn = { source: LONGHORN_DATA, destination: LONGHORN_DATA, type: 'bind' };
  return {
    machine: {
      kubelet: { extraMounts: [{ ...longhorn, options: ['bind', 'rshared', 'rw'] }] },
      registries: mirrors && talosRegistries(mirrors),
    },
    cluster: {
      network: { podSubnets: [network.podCIDR], serviceSubnets: [network.serviceCIDR] },
      // Its service is on the internet.
      discovery: mirrors && { enabled: false },
    },
  };
}

function controlPlaneMachine({ cluster, network }: FullBootstrapSpec): Mapping {
  const { vipInterface, virtualIP } = network;
  const link = vipInterface ? { interface: vipInterface } : { deviceSelector: { physical: true } };
  // Naming an interface turns its default DHCP off.
  const interfaces = virtualIP ? [{ ...link, dhcp: true, vip: { ip: cluster.controlPlaneEndpoint } }] : undefined;
  return {
    machine: { network: { interfaces } },
    cluster: {
      // Cilium does the job of both.
      network: { cni: { name: 'none' } },
      proxy: { disabled: true },
      allowSchedulingOnControlPlanes: !cluster.workers?.replicas,
    },
  };
}

/** Go Butler writes every value of a patch as JSON text. */
const decoded = (value: unknown): unknown => (typeof value === 'string' ? parseOrKeep(value) : value);

/** talosctl refuses JSON patches for a configuration of several documents, so they are applied here. */
function mainDocument(generated: Mapping, spec: FullBootstrapSpec, machine: ConfiguredMachine): Mapping {
  const { role } = machine;
  let config = withEssentials(mergeValues(generated, everyMachine(spec)), spec, machine);
  if (role === 'control-plane') config = mergeValues(config, controlPlaneMachine(spec));
  // MetalLB announces from no node that has this label.
  if (!spec.cluster.workers?.replicas) config = withValue(config, NOT_FOR_LOAD_BALANCERS, undefined);
  for (const [index, patch] of (spec.talos.configPatches ?? []).entries()) {
    try {
      if ((patch.role ?? role) === role) config = applyOperation(config, { ...patch, value: decoded(patch.value) });
    } catch (error) {
      const message = `spec.talos.configPatches[${index}] does not fit a ${role} machine: ${asError(error).message}; add the parent first, or give the patch a role`;
      throw new Stall('InvalidConfiguration', message);
    }
  }
  const lost = lostEssential(config, spec, machine);
  if (lost) throw new Stall('InvalidConfiguration', `spec.talos.configPatches ${lost}`);
  return withEssentials(config, spec, machine);
}

function configText([main = {}, ...others]: Mapping[], spec: FullBootstrapSpec, machine: ConfiguredMachine): string {
  // The Node then has the name of its MachineRequest.
  const named = others.map((each) =>
    each.kind === 'HostnameConfig' ? { ...each, auto: 'off', hostname: machine.name } : each,
  );
  return [mainDocument(main, spec, machine), ...named]
    .map((document) => stringify(document, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false }))
    .join('---\n');
}

/** Makes configurations, which hold the cluster's keys. talosctl runs for the first machine of each role only. */
export class MachineConfigs {
  private readonly documents = new Map<string, Promise<Mapping[]>>();

  constructor(
    private readonly spec: FullBootstrapSpec,
    private readonly secrets: string,
    private readonly options: RunOptions,
  ) {}

  /** Throws a Stall if Talos would refuse it. */
  async of(machine: ConfiguredMachine): Promise<string> {
    const documents = this.documents.get(machine.role) ?? this.generate(machine);
    this.documents.set(machine.role, documents);
    return configText(await documents, this.spec, machine);
  }

  private async generate(machine: ConfiguredMachine): Promise<Mapping[]> {
    const { spec, secrets, options } = this;
    const { cluster, talos } = spec;
    const flags = Object.entries({
      'talos-version': talos.version,
      'kubernetes-version': cluster.kubernetesVersion.slice(1),
      'install-disk': talos.installDisk,
      'install-image': installerOf(talos),
    });
    const type = machine.role === 'worker' ? 'worker' : 'controlplane';
    const endpoint = endpointOf(spec, machine.address);
    const text = await generateConfig({ type, cluster: cluster.name, endpoint, secrets, flags }, options);
    const documents = parseAllDocuments(text).map((document) => document.toJS() as Mapping);
    try {
      await validateConfig(configText(documents, spec, machine), isInCloud(spec) ? 'cloud' : 'metal', options);
    } catch (error) {
      if (!(error instanceof TalosError) || error.code) throw error;
      const message = `Talos refuses the configuration of a ${machine.role} machine; check spec.talos: ${error.message}`;
      throw new Stall('InvalidConfiguration', message);
    }
    return documents;
  }
}
