// Every provider with every control plane.
import { cluster, fleetOf } from '../fleet.js';
import * as aws from './aws.js';
import * as azure from './azure.js';
import * as gcp from './gcp.js';
import * as harvester from './harvester.js';
import * as nutanix from './nutanix.js';
import * as proxmox from './proxmox.js';

export const fixtures = { harvester, nutanix, proxmox, aws, azure, gcp };
export type ProviderName = keyof typeof fixtures;
export const providerNames = Object.keys(fixtures) as ProviderName[];

const shared = { hostname: '*.k8s.example.com', address: '192.0.2.1' };
const planes = {
  hosted: { standalone: false },
  ingress: { standalone: false, exposure: { mode: 'Ingress', ...shared, controllerType: 'nginx' } },
  gateway: { standalone: false, exposure: { mode: 'Gateway', ...shared, gatewayRef: { name: 'edge' } } },
  kubeadm: { standalone: true },
  talos: { standalone: true, bootstrap: 'talos' },
};
export type Plane = keyof typeof planes;
export const planeNames = Object.keys(planes) as Plane[];

export const providersOf = (plane: Plane) => providerNames.filter((name) => planes[plane].standalone || name !== 'gcp');

const machinePools = [
  { name: 'default', replicas: 2 },
  {
    name: 'batch',
    autoscaling: { min: 0, max: 5 },
    labels: { 'example.com/tier': '1', 'node-role.kubernetes.io/batch': '' },
    taints: [{ key: 'example.com/batch', value: 'true', effect: 'NoSchedule' }],
  },
];

/** Named `<provider>-<plane>`. `spec` replaces whole top-level fields. Each `index` has its own addresses. */
export function clusterOn(name: ProviderName, plane: Plane, spec = {}, index = 0) {
  const { standalone, exposure, bootstrap }: any = planes[plane];
  const own: any = fixtures[name].clusterSpec(standalone, index);
  const controlPlane = { ...own.controlPlane, exposure, certSANs: ['api.example.com'] };
  const timeServers = ['ntp.example.com'];
  return cluster(`${name}-${plane}`, { ...own, controlPlane, bootstrap, machinePools, timeServers, ...spec });
}

export const fleetOn = (name: ProviderName, plane: Plane, spec = {}) =>
  fleetOf([clusterOn(name, plane, spec)], [fixtures[name].provider]);

export const combinations = planeNames.flatMap((plane) => providersOf(plane).map((name) => [name, plane] as const));
