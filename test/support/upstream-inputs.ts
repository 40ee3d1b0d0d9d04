// Inputs near the limits of upstream's programs.
import { createHash } from 'node:crypto';
import { cluster, fleetOf, resource } from './fleet.js';

/** Text that compresses no better than base64 does, and is the same in every run. */
export const noise = (length: number, seed = '') =>
  createHash('shake256', { outputLength: length }).update(seed).digest('base64').slice(0, length);

export const names = (count: number) => Array.from({ length: count }, (_, index) => `n${index}.example.com`);

export const withNetworks = (networks: object, spec: object = {}) =>
  fleetOf([cluster('shop', { networking: { ...cluster('shop').spec.networking, ...networks }, ...spec })]);

export const ownChart = (helm: object = {}, spec: object = {}) =>
  resource(
    'TenantAddon',
    'app',
    {
      clusterRef: { name: 'shop' },
      helm: { repository: 'oci://ghcr.io/acme', chart: 'app', releaseName: 'app', ...helm },
      version: '1.0.0',
      ...spec,
    },
    { namespace: 'web' },
  );

export const withChart = (helm?: object, spec?: object) => fleetOf([cluster('shop'), ownChart(helm, spec)]);

/** A patch that adds files of these contents to a kubeadm control plane's machines. */
export const addingFiles = (...contents: string[]) => ({
  target: { kind: 'KubeadmControlPlane' },
  operations: contents.map((content, index) => ({
    op: 'add',
    path: '/spec/kubeadmConfigSpec/files/-',
    value: { path: `/etc/extra-${index}`, content },
  })),
});
