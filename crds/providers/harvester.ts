import { dnsLabel, matching, object, objectRef, optional, required, text } from '../fields.js';
import { rule } from '../policy-rule.js';
import { defineProvider } from './provider.js';

const qualifiedName = matching(/^([a-z0-9-]+\/)?[a-z0-9.-]+$/, 'write namespace/name, such as default/workloads');

const settings = object({
  credentialsRef: required(objectRef, "A Secret with Harvester's kubeconfig under the key `kubeconfig`."),
  namespace: optional(dnsLabel, 'The Harvester namespace for virtual machines. Default: default.'),
  networkName: required(qualifiedName, 'The VM network, as namespace/name. It needs DHCP.'),
  imageName: optional(qualifiedName, 'A stock Linux image for any Kubernetes version, as namespace/name.'),
  storageClassName: optional(text, 'The StorageClass of that image. Default: butler-provider looks it up.'),
});

export const harvester = defineProvider(settings, {
  isCloud: false,
  hasReachedReadyNode: true,
  credentialKeys: ['kubeconfig'],
  siteSettings: ['namespace'],
  lookUpRules: [rule('infrastructure.cluster.x-k8s.io', ['kubevirtmachines'], 'list', 'watch', 'patch')],
  rootDevice: () => '/dev/vda',
  stockImage: (own) => own?.imageName,
  impliedSite: () => ({ namespace: 'default' }),
});

/** On a root disk: its VirtualMachineImage, as namespace/name. */
export const IMAGE_ANNOTATION = 'harvesterhci.io/imageId';

/**
 * What a machine template holds for an image whose StorageClass is not stated, until that has been looked up. It is the
 * true name only for an image that was made before Harvester 1.8.
 */
export const provisionalStorageClass = (image: string): string => `longhorn-${image.slice(image.indexOf('/') + 1)}`;
