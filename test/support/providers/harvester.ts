import { harvesterProvider } from '../fleet.js';

export const provider = harvesterProvider(
  { images: [{ name: 'default/talos-1.12', talosVersion: 'v1.12.6' }] },
  'harvester',
);

export const crdFolders = ['capi-kubevirt'];

export function clusterSpec(standalone: boolean, index: number) {
  const address = (offset: number) => `192.0.2.${16 + 16 * index + offset}`;
  return {
    providerConfigRef: { name: 'harvester' },
    controlPlane: { version: 'v1.34.3', ...(standalone && { type: 'standalone', address: address(8) }) },
    networking: { loadBalancerPool: { start: address(0), end: address(7) } },
  };
}
