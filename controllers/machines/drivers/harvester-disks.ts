// Gives tenants' machines the StorageClass of their image, where their template holds only a provisional name.
import { IMAGE_ANNOTATION, provisionalStorageClass } from '../../../crds/providers/harvester.js';
import { ignoring } from '../../../kube/errors.js';
import { withValue } from '../../../lib/data.js';
import { KubeClient } from '../../../kube/client.js';
import type { LiveObject, ObjectName, ResourceType, StringMap } from '../../../kube/objects.js';
import { Cache, keyOf } from '../../runtime/cache.js';
import { DONE, type Controller, type Outcome } from '../../runtime/controller.js';
import { readSecret } from '../requests.js';
import { confinedClient } from './harvester-kubeconfig.js';
import { IMAGE, storageClassOfImage, VIRTUAL_MACHINE, type Image } from './harvester-objects.js';

const KUBEVIRT_MACHINE: ResourceType = {
  apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha1',
  kind: 'KubevirtMachine',
};

interface Disk {
  readonly metadata?: { readonly annotations?: StringMap };
  readonly spec?: { readonly pvc?: { readonly storageClassName?: string } };
}

interface WithDisks {
  readonly dataVolumeTemplates?: readonly Disk[];
}

type KubevirtMachine = LiveObject<{
  readonly providerID?: string;
  readonly infraClusterSecretRef?: ObjectName;
  readonly virtualMachineTemplate?: { readonly metadata?: { readonly namespace?: string }; readonly spec?: WithDisks };
}>;

const imageOf = (disk: Disk): string => disk.metadata?.annotations?.[IMAGE_ANNOTATION] ?? '';
const classOf = (disk: Disk | undefined): string | undefined => disk?.spec?.pvc?.storageClassName;
const isProvisional = (disk: Disk): boolean =>
  imageOf(disk).includes('/') && classOf(disk) === provisionalStorageClass(imageOf(disk));

/** A machine gets its providerID once it runs. From then on it is left alone, and only its name is held. */
const untilStarted = ({ apiVersion, kind, metadata, spec }: KubevirtMachine): KubevirtMachine => {
  const { name, namespace, resourceVersion, deletionTimestamp } = metadata;
  if (spec?.providerID || deletionTimestamp) return { apiVersion, kind, metadata: { name, namespace } };
  return { apiVersion, kind, metadata: { name, namespace, resourceVersion }, spec };
};

async function lookedUp(harvester: KubeClient, disk: Disk): Promise<Disk> {
  if (!isProvisional(disk)) return disk;
  const [namespace, name = ''] = imageOf(disk).split('/');
  const image = await harvester.get<Image>(IMAGE, { namespace, name });
  return withValue(disk, ['spec', 'pvc', 'storageClassName'], storageClassOfImage(imageOf(disk), image));
}

/** Such a virtual machine has never had a disk, and Cluster API's provider makes it again from the mended machine. */
async function removeIfDiskless(harvester: KubeClient, place: ObjectName, disks: readonly Disk[]): Promise<void> {
  const vm = await harvester.get<LiveObject<WithDisks, { ready?: boolean }>>(VIRTUAL_MACHINE, place);
  const isStale = (disk: Disk, index: number): boolean =>
    isProvisional(disk) && classOf(disk) !== classOf(disks[index]);
  if (!vm?.spec?.dataVolumeTemplates?.some(isStale) || vm.status?.ready || vm.metadata.deletionTimestamp) return;
  // In the foreground, so that its successor does not find the volume that never bound.
  await harvester.delete(VIRTUAL_MACHINE, place, { uid: vm.metadata.uid, propagationPolicy: 'Foreground' });
}

export function harvesterDiskController(client: KubeClient, pollSeconds = 5): Controller {
  const machines = new Cache<KubevirtMachine>({ type: KUBEVIRT_MACHINE, keep: untilStarted });
  return {
    name: 'harvester-disk',
    caches: [machines],
    keys: () => machines.keys(),
    subscribe: (enqueue) => machines.onChange((_before, after) => after && enqueue(keyOf(after.metadata))),

    async reconcile(key, signal): Promise<Outcome> {
      const machine = machines.get(key);
      const { infraClusterSecretRef: secret, virtualMachineTemplate: template } = machine?.spec ?? {};
      const written = template?.spec?.dataVolumeTemplates ?? [];
      if (!machine || !secret || !written.some(imageOf)) return DONE;
      const { name, namespace, resourceVersion } = machine.metadata;
      // The provider may yet make a virtual machine from what it read before the change.
      const again = { kind: 'recheck', afterSeconds: pollSeconds } as const;
      const place = { name: secret.name, namespace: secret.namespace ?? namespace };
      // Its account may read the Secrets of only those providers that it runs for.
      const entries = await readSecret(client, place, { signal }).catch(ignoring('Forbidden'));
      if (!entries) return again;
      const harvester = await confinedClient(entries.kubeconfig, { signal });
      try {
        const disks = await Promise.all(written.map((disk) => lookedUp(harvester, disk)));
        if (disks.some((disk, index) => classOf(disk) !== classOf(written[index]))) {
          const spec = { virtualMachineTemplate: { spec: { dataVolumeTemplates: disks } } };
          await client.patch(KUBEVIRT_MACHINE, machine.metadata, { metadata: { resourceVersion }, spec }, { signal });
        }
        await removeIfDiskless(harvester, { name, namespace: template?.metadata?.namespace ?? 'default' }, disks);
      } finally {
        harvester.close();
      }
      return again;
    },
  };
}
