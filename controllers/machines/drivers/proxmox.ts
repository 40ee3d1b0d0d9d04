// Proxmox VE, by cloning a template. It has no idempotency key, but refuses an id that is taken, and a clone has no name
// or mark until it is done. So a machine's id comes from its mark: whoever tries again meets the earlier try there.
import { hash } from 'node:crypto';
import type { DriverOptions, Identity, MachineDriver, Vm } from '../driver.js';
import { finalError, invalidProvider, nameTaken, ProviderError } from '../errors.js';
import { describesMark, descriptionOf, seenAs, spread } from './common.js';
import { pathOf, ProxmoxApi, type Guest, type GuestConfig } from './proxmox-api.js';
import { diskSizeGB, macOf, missingConfig } from './proxmox-config.js';
import { findTemplate, onlineNodes, proxmoxProbes, requireGuestAgentAccess } from './proxmox-probes.js';

interface Found extends Guest {
  readonly config: GuestConfig;
}

interface Search {
  readonly listed: ReadonlyMap<number, Guest>;
  readonly ours?: Found;
  readonly isNameTaken?: boolean;
}

interface AgentInterface {
  readonly 'hardware-address'?: string;
  readonly 'ip-addresses'?: readonly { 'ip-address': string; prefix: number }[];
}

/** Clear of the low ids that Proxmox suggests to people. */
const DEFAULT_RANGE = { start: 100_000, end: 999_999 };
/** How many free ids a search passes before it ends: their owners may have gone since the machine was made. */
const GAPS = 16;

/** A copy of a machine keeps its description, but not its id. */
const markAt = ({ mark }: Identity, vmid: number | string): string => `${mark}@${vmid}`;

const inTheWay = (vmid: number): ProviderError =>
  new ProviderError('InProgress', `VM ${vmid} is being created, and may be this machine`, {
    remedy: `if no task is at work on it, run \`qm unlock ${vmid}\` and remove it`,
  });

export function proxmox(options: DriverOptions<'proxmox'>): MachineDriver {
  const { settings, credentials } = options;
  const api = new ProxmoxApi(options);

  function* idsFor({ mark }: Identity): Generator<number> {
    const { start, end } = settings.vmidRange ?? DEFAULT_RANGE;
    const [first, count] = [parseInt(hash('sha256', mark).slice(0, 8), 16), end - start + 1];
    for (let step = 0; step < count; step++) yield start + ((first + step) % count);
  }

  /** The ids that the machine may have been given. */
  function likelyIds(machine: Identity, slot: string | undefined, listed: ReadonlyMap<number, Guest>): number[] {
    const ids = [machine.knownID, slot].filter(Boolean).map(Number);
    let gaps = 0;
    for (const vmid of idsFor(machine)) {
      ids.push(vmid);
      if (!listed.has(vmid) && ++gaps === GAPS) break;
    }
    return ids;
  }

  /** It throws rather than say that there is none while it cannot be sure. */
  async function locate(machine: Identity, slot?: string): Promise<Search> {
    const listed = new Map((await api.guests()).map((guest) => [guest.vmid, guest]));
    const namesakes = [...listed.values()].filter(({ name, template }) => name === machine.name && !template);
    const likely = likelyIds(machine, slot, listed);
    let unfinished: number | undefined;
    for (const guest of new Set([...namesakes, ...likely.flatMap((vmid) => listed.get(vmid) ?? [])])) {
      const config = guest.type === 'qemu' ? await api.configOf(guest) : {};
      const description = config?.description?.toString();
      if (config && describesMark(description, markAt(machine, guest.vmid)))
        return { listed, ours: { ...guest, config } };
      // No configuration where the list says: it has just moved to another node, or gone.
      if (!config || (config.lock === 'clone' && !config.name)) unfinished = guest.vmid;
    }
    if (unfinished) throw inTheWay(unfinished);
    const unlisted = likely.find((vmid) => !listed.has(vmid));
    if (unlisted && (await api.isTaken(unlisted))) await requireForeign(machine, unlisted);
    return { listed, isNameTaken: namesakes.length > 0 };
  }

  /** For an id that is taken but was not listed. A token with rights only on a pool sees a clone only once it is done. */
  async function requireForeign({ knownID }: Identity, vmid: number): Promise<void> {
    if (String(vmid) === knownID) {
      throw finalError('Forbidden', `VM ${vmid} exists, but the token cannot see it`, 'give the token VM.Audit on it');
    }
    for (const { node, status } of await api.call<{ node: string; status: string }[]>('/nodes')) {
      if (status === 'online' && (await api.activeTask(node, { typefilter: 'qmclone' }))) throw inTheWay(vmid);
    }
    if ((await api.guests()).some((guest) => guest.vmid === vmid)) throw inTheWay(vmid);
  }

  async function isRunning(guest: Guest): Promise<boolean> {
    return (await api.call<{ status: string }>(`${pathOf(guest)}/status/current`)).status === 'running';
  }

  async function addressesOf(guest: Found): Promise<Pick<Vm, 'addresses' | 'detail'>> {
    try {
      const { result } = await api.call<{ result: AgentInterface[] }>(`${pathOf(guest)}/agent/network-get-interfaces`);
      const held = result
        .filter((nic) => nic['hardware-address'] === macOf(guest.config))
        .flatMap((nic) => nic['ip-addresses'] ?? []);
      // A VIP is held with a prefix of 32.
      const addresses = held.toSorted((a, b) => a.prefix - b.prefix).map((each) => each['ip-address']);
      return { addresses, detail: 'it has no address yet, which takes DHCP' };
    } catch (error) {
      if (!(error instanceof ProviderError && /guest agent|guest-/i.test(error.message))) throw error;
      return {
        addresses: [],
        detail: 'its guest agent does not answer yet, which takes the qemu-guest-agent extension',
      };
    }
  }

  return {
    lagSeconds: 30,
    site: seenAs(settings.endpoint, credentials.token),
    probes: proxmoxProbes(api, settings),
    vet: () => requireGuestAgentAccess(api),
    isDone: (task) => api.isDone(task),

    async find(machine, slot) {
      const { ours, isNameTaken } = await locate(machine, slot);
      if (!ours && isNameTaken) throw nameTaken(machine.name);
      if (!ours) return undefined;
      const { lock } = ours.config;
      const vm = { id: String(ours.vmid), addresses: [] };
      if (await isRunning(ours)) return { ...vm, state: 'running', ...(await addressesOf(ours)) };
      return lock ? { ...vm, state: 'busy', detail: `it is locked (${lock})` } : { ...vm, state: 'stopped' };
    },

    async chooseSlot(machine, saved) {
      if (saved && !(await api.isTaken(Number(saved)))) return saved;
      // Ids are passed over only on the strength of a list in which this machine was looked for.
      const { ours, listed } = await locate(machine, saved);
      if (ours) throw inTheWay(ours.vmid);
      for (const vmid of idsFor(machine)) {
        if (listed.has(vmid)) continue;
        if (!(await api.isTaken(vmid))) return String(vmid);
        await requireForeign(machine, vmid);
      }
      throw invalidProvider('every id in vmidRange is taken', 'widen it');
    },

    async create(machine, { slot = '' }) {
      const template = await findTemplate(api, machine.image, settings);
      const node = spread(await onlineNodes(api, settings), machine);
      if (!node) throw new ProviderError('Unavailable', 'none of the nodes is online');
      return api.begin('POST', `${pathOf(template)}/clone`, {
        newid: slot,
        name: machine.name,
        description: descriptionOf(machine, markAt(machine, slot)),
        full: 1,
        storage: settings.storage,
        pool: settings.pool,
        target: node === template.node ? undefined : node,
      });
    },

    async start(machine, vm) {
      const { ours } = await locate(machine, vm.id);
      if (!ours) return undefined;
      const earlier = await api.activeTask(ours.node, { vmid: ours.vmid });
      if (earlier) return earlier;
      const { bootDisk: disk = 'scsi0' } = settings;
      const { [disk]: drive, digest } = ours.config;
      if (!drive) throw invalidProvider(`the template has no disk ${disk}`, 'set bootDisk to its system disk');
      const missing = missingConfig(ours.config, machine, settings);
      const path = pathOf(ours);
      if (Object.keys(missing).length > 0) return api.begin('POST', `${path}/config`, { ...missing, digest });
      if (diskSizeGB(drive) < machine.diskGB)
        return api.begin('PUT', `${path}/resize`, { disk, size: `${machine.diskGB}G` });
      return api.begin('POST', `${path}/status/start`);
    },

    async remove(machine, _step, slot) {
      const { ours } = await locate(machine, slot);
      if (!ours) return { gone: true };
      const { lock, protection } = ours.config;
      // Asked first, so that a protected machine is not even stopped.
      if (protection) throw finalError('Protected', `VM ${ours.vmid} is protected`, 'turn its protection off');
      if (lock) throw new ProviderError('Locked', `VM ${ours.vmid} is locked (${lock})`);
      if (await api.activeTask(ours.node, { vmid: ours.vmid })) return { gone: false };
      const task = (await isRunning(ours))
        ? api.begin('POST', `${pathOf(ours)}/status/stop`)
        : api.begin('DELETE', pathOf(ours), { purge: 1 });
      return { gone: false, task: await task };
    },
  };
}
