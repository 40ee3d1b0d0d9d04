import { isMapping } from '../../lib/data.js';
import { parseRange } from '../../lib/units.js';
import type { Conversion } from './conversion.js';

export const toRange = (value: unknown): unknown => (typeof value === 'string' ? parseRange(value) : value);

const POOL = 'spec.machinePools.0';

function convertWorkers(cluster: Conversion): void {
  if (!isMapping(cluster.get('spec.workers'))) return;
  if (cluster.has('spec.machinePools')) {
    return cluster.unsupported('spec.workers', 'write these workers as one of spec.machinePools');
  }
  cluster.move('spec.workers', POOL);
  cluster.assume(`${POOL}.name`, 'default');
  const template = `${POOL}.machineTemplate`;
  cluster.move(`${template}.cpu`, `${POOL}.cpu`);
  cluster.move(`${template}.memory`, `${POOL}.memory`);
  cluster.move(`${template}.diskSize`, `${POOL}.disk`);
  // They would override the profile.
  if (!cluster.has('spec.profile')) {
    cluster.assume(`${POOL}.cpu`, 4);
    cluster.assume(`${POOL}.memory`, '16Gi');
    cluster.assume(`${POOL}.disk`, '100Gi');
    cluster.assume('spec.controlPlane.replicas', 1);
  }

  for (const override of ['harvester.imageName', 'nutanix.imageUUID', 'gcp.image']) {
    cluster.move(`spec.infrastructureOverride.${override}`, `${POOL}.image`);
  }
  cluster.move('spec.infrastructureOverride.gcp.machineType', `${POOL}.instanceType`);
  const os = `${template}.os`;
  // An override wins over the pool's own image there too.
  if (cluster.has(`${POOL}.image`)) cluster.set(`${os}.imageRef`, undefined);
  cluster.move(`${os}.imageRef`, `${POOL}.image`);
  cluster.move(`${os}.sshAuthorizedKey`, 'spec.sshAuthorizedKey');
  if (cluster.get(`${os}.type`) === 'talos') {
    cluster.move(`${os}.type`, 'spec.bootstrap');
    cluster.move(`${os}.talos`, 'spec.talos');
  }
  const chooseAnImage = "remove it: the pool's image decides the operating system";
  cluster.unsupported(`${os}.type`, 'use rocky or talos, or remove it and name an image with kubeadm', 'rocky');
  cluster.unsupported(`${os}.version`, chooseAnImage, '9.5');
  cluster.unsupportedRest(os, chooseAnImage);
  cluster.unsupportedRest(template, 'use cpu, memory, diskSize or os');
}

export function convertTenantCluster(cluster: Conversion): void {
  cluster.move('spec.kubernetesVersion', 'spec.controlPlane.version');
  convertWorkers(cluster);
  cluster.move('spec.addons.loadBalancer.addressPool', 'spec.networking.loadBalancerPool', toRange);
  cluster.unsupported('spec.controlPlane.serviceType', 'use spec.controlPlane.exposure', 'LoadBalancer');
  cluster.unsupported('spec.controlPlane.externalCloudProvider', 'remove it: the provider decides', true);
  cluster.unsupportedRest('spec.infrastructureOverride', 'make a ProviderConfig with these settings, and refer to it');
  cluster.unsupported('spec.managementPolicy.mode', 'remove it: Git manages every cluster', 'Active', 'GitOps');
  cluster.unsupportedRest('spec.managementPolicy', 'remove it');
  cluster.unsupported('spec.workspaces', 'remove it: Butler has no workspaces');
}
