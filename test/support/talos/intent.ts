import { withValue } from '../../../lib/data.js';
import { resource } from '../fleet.js';

export const SIZE = { cpu: 4, memoryMB: 8192, diskGB: 50 };

/** A ClusterBootstrap of three control planes and two workers, with `edits` made to its spec by dotted path. */
export function bootstrapOf(edits: Record<string, unknown> = {}, name = 'mgmt') {
  const spec = {
    provider: 'harvester',
    cluster: { name, controlPlaneEndpoint: '192.0.2.200', workers: { replicas: 2, ...SIZE } },
  };
  const edited = Object.entries(edits).reduce((all, [path, value]) => withValue(all, path.split('.'), value), spec);
  return resource('ClusterBootstrap', name, edited, { namespace: 'butler-system' });
}

/** Edits of `bootstrapOf()` that no controller can carry out, and the field that each refusal names. */
export const REFUSED_EDITS: [string, Record<string, unknown>][] = [
  ['cluster.name', { 'cluster.name': 'other' }],
  ['cluster.topology', { 'cluster.topology': 'single-node', 'cluster.workers': undefined }],
  ['cluster.controlPlaneEndpoint', { 'cluster.controlPlaneEndpoint': '192.0.2.201' }],
  ['cluster.kubernetesVersion', { 'cluster.kubernetesVersion': 'v1.35.0' }],
  ['cluster.controlPlane', { 'cluster.controlPlane': { replicas: 1, ...SIZE } }],
  ['network.podCIDR', { 'network.podCIDR': '10.200.0.0/16' }],
  ['network.serviceCIDR', { 'network.serviceCIDR': '10.201.0.0/16' }],
  ['network.virtualIP', { 'network.virtualIP': false }],
  ['network.vipInterface', { 'network.vipInterface': 'eth1' }],
  ['talos', { 'talos.configPatches': [{ op: 'add', path: '/debug', value: true }] }],
  ['cluster.workers.cpu', { 'cluster.workers.cpu': 8 }],
  ['cluster.workers.extraDisks', { 'cluster.workers.extraDisks': [{ sizeGB: 10 }] }],
  ['last worker', { 'cluster.workers.replicas': 0 }],
  ['last worker', { 'cluster.workers': undefined }],
];
