/** On a root disk: its VirtualMachineImage, as namespace/name. */
export const IMAGE_ANNOTATION = 'harvesterhci.io/imageId';

/**
 * What a machine template holds for an image whose StorageClass is not stated, until that has been looked up. It is the
 * true name only for an image that was made before Harvester 1.8.
 */
export const provisionalStorageClass = (image: string): string => `longhorn-${image.slice(image.indexOf('/') + 1)}`;
