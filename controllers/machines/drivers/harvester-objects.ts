import { conditionOf, type LiveObject, type ResourceType, type WithConditions } from '../../../kube/index.js';
import { MARK_LABEL, type Machine } from '../driver.js';
import { imageNotFound, invalidProvider, ProviderError } from '../errors.js';
import { NO_CONFIGURATION } from './common.js';

export const VIRTUAL_MACHINE: ResourceType = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachine' };
export const INSTANCE: ResourceType = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachineInstance' };
export const CLAIM: ResourceType = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };

const CONFIG_DRIVE = 'cloudinitdisk';

const diskNames = ({ extraDisks }: Machine): string[] => ['rootdisk', ...extraDisks.map((_, at) => `disk-${at + 1}`)];

/** The image's StorageClass fills the root volume. */
export function claimsOf(
  machine: Machine,
  namespace: string,
  image: { id: string; storageClass: string },
): LiveObject[] {
  const names = diskNames(machine);
  const disks = [{ sizeGB: machine.diskGB, storageClass: image.storageClass }, ...machine.extraDisks];
  return disks.map(({ sizeGB, storageClass }, index) => ({
    ...CLAIM,
    metadata: {
      namespace,
      name: `${machine.name}-${names[index]}`,
      labels: { [MARK_LABEL]: machine.mark },
      annotations: index === 0 ? { 'harvesterhci.io/imageId': image.id } : undefined,
    },
    spec: {
      accessModes: ['ReadWriteMany'],
      volumeMode: 'Block',
      storageClassName: storageClass,
      resources: { requests: { storage: `${sizeGB}Gi` } },
    },
  }));
}

export function virtualMachineOf(machine: Machine, namespace: string, networkName: string): LiveObject {
  const { name, cpu } = machine;
  const labels = { ...machine.labels, [MARK_LABEL]: machine.mark };
  const memory = `${machine.memoryMB}Mi`;
  const disks = diskNames(machine);
  const instance = {
    hostname: name,
    evictionStrategy: 'LiveMigrateIfPossible',
    domain: {
      machine: { type: 'q35' },
      cpu: { cores: cpu, sockets: 1, threads: 1 },
      memory: { guest: memory },
      resources: { requests: { memory }, limits: { cpu: String(cpu), memory } },
      devices: {
        disks: [...disks, CONFIG_DRIVE].map((disk, index) => ({
          name: disk,
          bootOrder: index ? undefined : 1,
          disk: { bus: 'virtio' },
        })),
        interfaces: [{ name: 'default', model: 'virtio', bridge: {} }],
      },
    },
    networks: [{ name: 'default', multus: { networkName } }],
    volumes: [
      ...disks.map((disk) => ({ name: disk, persistentVolumeClaim: { claimName: `${name}-${disk}` } })),
      { name: CONFIG_DRIVE, cloudInitConfigDrive: { userData: NO_CONFIGURATION } },
    ],
  };
  const template = { metadata: { labels: { ...labels, 'harvesterhci.io/vmName': name } }, spec: instance };
  return { ...VIRTUAL_MACHINE, metadata: { namespace, name, labels }, spec: { runStrategy: 'Always', template } };
}

export const IMAGE: ResourceType = { apiVersion: 'harvesterhci.io/v1beta1', kind: 'VirtualMachineImage' };

export type Image = LiveObject<{ backend?: string }, WithConditions & { storageClassName?: string }>;

/** `image` is what Harvester has under that name, if anything. */
export function storageClassOfImage(name: string, image: Image | undefined): string {
  if (!image) {
    throw imageNotFound(name, 'upload it, or name one of `kubectl get virtualmachineimages -A` as namespace/name');
  }
  // Only a backing image's StorageClass fills a volume. Any other would give a blank disk.
  if (image.spec?.backend === 'cdi') {
    const message = `the image ${name} is not a Longhorn backing image`;
    throw invalidProvider(message, "upload it again, with a StorageClass of Longhorn's V1 engine");
  }
  const { storageClassName } = image.status ?? {};
  const imported = conditionOf(image.status, 'Imported');
  if (storageClassName && (!imported || imported.status === 'True')) return storageClassName;
  const message = `the image ${name} is not imported yet${imported?.message ? `: ${imported.message}` : ''}`;
  throw new ProviderError('ImageNotReady', message, { remedy: 'wait for Harvester to finish, or upload it again' });
}
