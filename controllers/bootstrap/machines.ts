// Takes each machine from a request to a configured Talos node.
import { isInCloud } from '../../crds/bootstrap-defaults.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import type { MachineState } from '../../crds/cluster-bootstrap.js';
import type { Resource } from '../../crds/kinds.js';
import { overlaps, rangeOfCidr } from '../../lib/units.js';
import { OTHER_SITE, type MachineRequest } from '../machines/index.js';
import { conditionOf } from '../../kube/conditions.js';
import { probeNode } from '../talos/probe.js';
import { applyFirstConfig, TalosError } from '../talos/talosctl.js';
import { MachineConfigs } from './machine-config.js';
import type { Pass } from './pass.js';
import { Stall, type MachineStatus } from './progress.js';
import { keepUserData } from './user-data.js';

type Wanted = Resource<'MachineRequest'>;

export interface Machine extends MachineStatus {
  /** Where this process reaches it. */
  readonly address?: string;
}

export const wantedMachines = ({ name, spec, secret }: Pass): Wanted[] => machineRequestsOf({ name }, spec, secret.id);

const requestFor = ({ requests }: Pass, { metadata }: Wanted): MachineRequest | undefined =>
  requests.find((each) => each.metadata.name === metadata.name);

type ConfigOf = (wanted: Wanted, address?: string) => Promise<string>;

/** A new machine would be made at that other site, and a drained one could not be deleted. */
export function requireOneSite(pass: Pass): void {
  for (const wanted of wantedMachines(pass)) {
    const ready = conditionOf(requestFor(pass, wanted)?.status, 'Ready');
    if (ready?.reason === OTHER_SITE) throw new Stall(OTHER_SITE, `${wanted.metadata.name}: ${ready.message}`);
  }
}

async function requestMachines(pass: Pass, all: readonly Wanted[], configOf: ConfigOf): Promise<void> {
  const { client, spec, signal } = pass;
  const missing = all.filter((wanted) => !requestFor(pass, wanted));
  if (isInCloud(spec)) {
    const unborn = all.filter((wanted) => !requestFor(pass, wanted)?.status?.providerID);
    await keepUserData(pass, new Map(unborn.map((wanted) => [wanted.metadata.name, () => configOf(wanted)])));
  } else {
    // No machine is made whose configuration Talos would refuse.
    for (const wanted of missing) await configOf(wanted);
  }
  for (const wanted of missing) await client.create(wanted, { signal });
}

/** Only DHCP knew the machines' network. Talos gives its kubelet no address from these, so the Node would never come. */
function overlapOf({ spec: { network } }: Pass, address: string): string | undefined {
  const own = { start: address, end: address };
  const field = (['podCIDR', 'serviceCIDR'] as const).find((each) => overlaps(rangeOfCidr(network[each]), own));
  return (
    field &&
    `its address ${address} is within spec.network.${field} ${network[field]}; move it to another network, or run \`butleradm bootstrap destroy\` and choose another range`
  );
}

async function advance(pass: Pass, wanted: Wanted, configOf: ConfigOf, isOutside: boolean): Promise<Machine> {
  const request = requestFor(pass, wanted);
  const { ipAddress, publicAddress, phase, failureReason, failureMessage } = request?.status ?? {};
  const address = (isOutside && publicAddress) || ipAddress;
  const known = { name: wanted.metadata.name, role: wanted.spec.role, ipAddress, address };
  const at = (state: MachineState, message?: string): Machine => ({ ...known, phase: state, message });
  const failed = (reason: string, message?: string): Machine => ({ ...at('Failed', message), reason });

  if (request && request.spec.id !== wanted.spec.id) {
    return failed('NameTaken', 'a MachineRequest of this name belongs to something else; remove it');
  }
  if (request?.metadata.deletionTimestamp) return at('Deleting', 'it is made again once it is gone');
  if (phase === 'Failed') return failed(failureReason ?? 'MachineFailed', failureMessage);
  // The address of a machine that does not run may be another's by now.
  const ready = conditionOf(request?.status, 'Ready');
  if (!address || phase !== 'Running' || ready?.status === 'False') {
    return at('Provisioning', ready?.message ?? 'waiting for the provider');
  }

  const overlap = overlapOf(pass, ipAddress ?? address);
  if (overlap) return failed('AddressOverlap', overlap);

  const state = await probeNode(address, pass.secret.authority);
  if (state === 'ours') return at('Configured');
  if (state === 'down') return at('Booting', `waiting for Talos at ${address}, port 50000`);
  if (state === 'foreign') {
    const message = `the node at ${address} has another cluster's configuration, and is left alone; check that the address is not used twice, and that the image is unconfigured Talos`;
    return failed('ForeignNode', message);
  }
  if (isInCloud(pass.spec)) {
    // Whoever answers there is not authenticated, and the configuration holds keys.
    return failed('UserDataIgnored', `it has not read its user data; use Talos's image for ${pass.spec.provider}`);
  }
  if (ready?.status !== 'True') return at('Booting', 'waiting for the provider to confirm its address');
  const config = await configOf(wanted, address);
  try {
    await applyFirstConfig(address, config, pass.talosctl);
    return at('Configuring', 'it is taking its configuration');
  } catch (error) {
    if (!(error instanceof TalosError)) throw error;
    const isRefused = error.code === 'InvalidArgument';
    return isRefused ? failed('ConfigurationRefused', error.message) : at('Configuring', error.message);
  }
}

/** `isOutside`: this process is not on the machines' own network, if they have another. */
export async function advanceMachines(pass: Pass, isOutside: boolean): Promise<Machine[]> {
  const all = wantedMachines(pass);
  const configs = new MachineConfigs(pass.spec, pass.secret.secrets, pass.talosctl);
  const configOf: ConfigOf = ({ metadata, spec }, address) =>
    configs.of({ name: metadata.name, role: spec.role, address });
  await requestMachines(pass, all, configOf);
  // All are awaited, so that no call outlives the pass.
  const results = await Promise.allSettled(all.map((wanted) => advance(pass, wanted, configOf, isOutside)));
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
