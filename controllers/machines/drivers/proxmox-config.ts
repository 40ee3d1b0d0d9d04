// What a clone's configuration lacks.
import type { Machine, Settings } from '../driver.js';
import type { GuestConfig } from './proxmox-api.js';

/** These are below the x86-64-v2 that Talos needs. A template with none has kvm64. */
const OLD_CPU = /^(cputype=)?(kvm|qemu)(32|64)\b/;
const SCSI_SLOTS = Array.from({ length: 31 }, (_, index) => `scsi${index}`);
const GIBIBYTES: Readonly<Record<string, number>> = { '': 2 ** -30, K: 2 ** -20, M: 2 ** -10, G: 1, T: 2 ** 10 };

const optionOf = (value: string | number | undefined, name: string): string | undefined =>
  new RegExp(`(?:^|,)${name}=([^,]*)`).exec(String(value))?.[1];

export const macOf = ({ net0 }: GuestConfig): string | undefined =>
  /(?:[0-9a-f]{2}:){5}[0-9a-f]{2}/i.exec(String(net0))?.[0].toLowerCase();

export function diskSizeGB(drive: string | number): number {
  const [, amount, unit = ''] = /^([\d.]+)([KMGT]?)$/.exec(optionOf(drive, 'size') ?? '') ?? [];
  return Number(amount ?? 0) * (GIBIBYTES[unit] ?? 0);
}

/** A serial number tells an extra disk from the template's own, so none is added twice. */
function missingDisks(config: GuestConfig, { extraDisks }: Machine, storage: string): [string, string][] {
  const serials = SCSI_SLOTS.map((slot) => optionOf(config[slot], 'serial'));
  const free = SCSI_SLOTS.filter((slot) => !config[slot]);
  return extraDisks
    .map(({ sizeGB, storageClass = storage }, index) => ({
      volume: `${storageClass}:${sizeGB}`,
      serial: `butler-${index + 1}`,
    }))
    .filter(({ serial }) => !serials.includes(serial))
    .map(({ volume, serial }, index) => [free[index] ?? `scsi${SCSI_SLOTS.length}`, `${volume},serial=${serial}`]);
}

export function missingConfig(config: GuestConfig, machine: Machine, settings: Settings<'proxmox'>): GuestConfig {
  const { bridge = 'vmbr0', vlan, storage } = settings;
  const wanted = { cores: machine.cpu, sockets: 1, memory: machine.memoryMB, onboot: 1 };
  const isConnected = optionOf(config.net0, 'bridge') === bridge && optionOf(config.net0, 'tag') === vlan?.toString();
  return {
    ...Object.fromEntries(Object.entries(wanted).filter(([key, value]) => Number(config[key]) !== value)),
    // A clone has all its template's settings. These would cap its CPUs, refuse its memory, and keep it from ever going.
    ...(config.vcpus && Number(config.vcpus) !== machine.cpu && { vcpus: machine.cpu }),
    ...(Number(config.balloon) > machine.memoryMB && { balloon: machine.memoryMB }),
    ...(config.protection && { protection: 0 }),
    ...(OLD_CPU.test(String(config.cpu ?? 'kvm64')) && { cpu: 'x86-64-v2-AES' }),
    ...(!/(^|enabled=)1/.test(String(config.agent)) && { agent: 1 }),
    ...(!isConnected && { net0: `virtio,bridge=${bridge}${vlan ? `,tag=${vlan}` : ''}` }),
    ...Object.fromEntries(missingDisks(config, machine, storage)),
  };
}
