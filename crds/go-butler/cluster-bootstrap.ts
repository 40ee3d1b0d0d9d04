import type { Conversion } from './conversion.js';
import { toRange } from './tenant-cluster.js';

const INSTALLATION = 'set it in the ButlerInstallation, or as a ManagementAddon';

/** Settings that say what Butler does anyway. */
const AS_INSTALLED: Record<string, unknown[]> = {
  'cni.type': ['cilium'],
  'storage.type': ['longhorn'],
  'loadBalancer.type': ['metallb'],
  'gitOps.type': ['flux'],
  'certManager.enabled': [true],
  'capi.enabled': [true],
  // It expands clusters at run time, which synthesis does for us.
  'butlerController.enabled': [true, false],
};

export function convertClusterBootstrap(bootstrap: Conversion): void {
  bootstrap.move('spec.network.vip', 'spec.cluster.controlPlaneEndpoint');
  bootstrap.move('spec.addons.loadBalancer.addressPool', 'spec.network.loadBalancerPool', toRange);
  for (const [field, values] of Object.entries(AS_INSTALLED)) {
    bootstrap.unsupported(`spec.addons.${field}`, INSTALLATION, ...values);
  }
  bootstrap.unsupportedRest('spec.addons', INSTALLATION);
  bootstrap.unsupported('spec.controlPlaneExposure', 'set it in the ButlerConfig');
}
