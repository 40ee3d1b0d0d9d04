// How large an imported machine is, as far as its template tells. It only counts towards quotas.
import type { LooseManifest } from '../../constructs/manifest.js';
import { traitsOf, type ProviderType } from '../../crds/provider-config.js';
import { machinePool, type MachineShape } from '../../crds/tenant-cluster.js';
import { getAt } from '../../lib/data.js';

export type Size = Pick<MachineShape, 'cpu' | 'memory' | 'disk'>;

type Read = (dotted: string) => unknown;
type Raw = Partial<Record<keyof Size, unknown>>;

const inUnit = (amount: unknown, unit: string): string | undefined =>
  typeof amount === 'number' ? `${amount}${unit}` : undefined;

const product = (first: unknown, ...others: unknown[]): number =>
  others.reduce<number>((total, each) => total * Number(each ?? 1), Number(first));

const named = (type: ProviderType, name: unknown): Raw =>
  traitsOf(type).instanceTypes?.find((each) => each.name === name) ?? {};

const BY_KIND: Readonly<Record<string, (at: Read) => Raw>> = {
  KubevirtMachineTemplate(at) {
    const domain: Read = (path) => at(`virtualMachineTemplate.spec.template.spec.domain.${path}`);
    const volume: Read = (part) =>
      at(`virtualMachineTemplate.spec.dataVolumeTemplates.0.spec.${part}.resources.requests.storage`);
    return {
      cpu: product(domain('cpu.cores'), domain('cpu.sockets'), domain('cpu.threads')),
      memory: domain('memory.guest') ?? domain('resources.requests.memory'),
      disk: volume('pvc') ?? volume('storage'),
    };
  },
  VSphereMachineTemplate: (at) => ({
    cpu: at('numCPUs'),
    memory: inUnit(at('memoryMiB'), 'Mi'),
    disk: inUnit(at('diskGiB'), 'Gi'),
  }),
  NutanixMachineTemplate: (at) => ({
    cpu: product(at('vcpuSockets'), at('vcpusPerSocket')),
    memory: at('memorySize'),
    disk: at('systemDiskSize'),
  }),
  ProxmoxMachineTemplate: (at) => ({
    cpu: product(at('numCores'), at('numSockets')),
    memory: inUnit(at('memoryMiB'), 'Mi'),
    disk: inUnit(at('disks.bootVolume.sizeGb'), 'Gi'),
  }),
  AWSMachineTemplate: (at) => ({ ...named('aws', at('instanceType')), disk: inUnit(at('rootVolume.size'), 'Gi') }),
  AzureMachineTemplate: (at) => ({ ...named('azure', at('vmSize')), disk: inUnit(at('osDisk.diskSizeGB'), 'Gi') }),
  GCPMachineTemplate: (at) => ({ ...named('gcp', at('instanceType')), disk: inUnit(at('rootDeviceSize'), 'Gi') }),
};

/** From its spec, else from what its provider reports for the autoscaler, else as `stated`. */
export function sizeOf(template: LooseManifest | undefined, stated: Size): Size {
  const at: Read = (dotted) => getAt(template, ['spec', 'template', 'spec', ...dotted.split('.')]);
  const own = template && Object.hasOwn(BY_KIND, template.kind) ? BY_KIND[template.kind]?.(at) : undefined;
  const capacity = (key: string): unknown => getAt(template, ['status', 'capacity', key]);
  const { cpu, memory, disk } = machinePool.shape;
  return {
    cpu: cpu.safeParse(own?.cpu).data ?? cpu.safeParse(Number(capacity('cpu'))).data ?? stated.cpu,
    memory: memory.safeParse(own?.memory).data ?? memory.safeParse(capacity('memory')).data ?? stated.memory,
    disk: disk.safeParse(own?.disk).data ?? stated.disk,
  };
}
