// Only Harvester knows the StorageClass that fills a volume with an image.
import type { LiveObject, ResourceType } from '../../../kube/objects.js';
import { finalError, imageNotFound, ProviderError } from '../errors.js';

export const IMAGE: ResourceType = { apiVersion: 'harvesterhci.io/v1beta1', kind: 'VirtualMachineImage' };

export type Image = LiveObject<
  { backend?: string },
  { storageClassName?: string; conditions?: readonly { type: string; status: string; message?: string }[] }
>;

/** `image` is what Harvester has under that name, if anything. */
export function storageClassOfImage(name: string, image: Image | undefined): string {
  if (!image) {
    throw imageNotFound(name, 'upload it, or name one of `kubectl get virtualmachineimages -A` as namespace/name');
  }
  // Only a backing image's StorageClass fills a volume. Any other would give a blank disk.
  if (image.spec?.backend === 'cdi') {
    const message = `the image ${name} is not a Longhorn backing image`;
    throw finalError('InvalidProvider', message, "upload it again, with a StorageClass of Longhorn's V1 engine");
  }
  const { storageClassName, conditions } = image.status ?? {};
  const imported = conditions?.find(({ type }) => type === 'Imported');
  if (storageClassName && (!imported || imported.status === 'True')) return storageClassName;
  const message = `the image ${name} is not imported yet${imported?.message ? `: ${imported.message}` : ''}`;
  throw new ProviderError('ImageNotReady', message, { remedy: 'wait for Harvester to finish, or upload it again' });
}
