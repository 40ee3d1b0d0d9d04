// What Steward starts for a hosted control plane.
import type { Manifest } from '../../constructs/manifest.js';
import { getAt } from '../../lib/data.js';
import { minorOf } from '../../lib/units.js';
import { controlPlaneImages } from './machines.js';

interface StewardDefaults {
  /** That of the kubeadm built into it, whatever the tenant's version. */
  readonly coreDnsTag: string;
  readonly tcpProxy: string;
}

/** By the version of its chart. */
export const STEWARD_DEFAULTS: Readonly<Record<string, StewardDefaults>> = {
  '0.4.0': { coreDnsTag: 'v1.13.1', tcpProxy: 'ghcr.io/butlerdotdev/steward-tcp-proxy:v0.2.0' },
};

/** Of a rendered StewardControlPlane, so that its patches count. Without `defaults`, those that it decides are left out. */
export function hostedImages(controlPlane: Manifest, defaults: StewardDefaults | undefined): string[] {
  const at = (path: string): string | undefined =>
    getAt(controlPlane, ['spec', ...path.split('.')]) as string | undefined;
  const version = at('version') ?? '';
  const tunnel = (end: string): string => {
    const name = at(`addons.konnectivity.${end}.image`) ?? `registry.k8s.io/kas-network-proxy/proxy-${end}`;
    return `${name}:${at(`addons.konnectivity.${end}.version`) ?? `v0.${minorOf(version)}.0`}`;
  };
  const dnsFolder = at('addons.coreDNS.imageRepository');
  // Steward heeds the tag only beside a repository.
  const dnsTag = (dnsFolder && at('addons.coreDNS.imageTag')) ?? defaults?.coreDnsTag;
  const proxyFolder = at('addons.kubeProxy.imageRepository') ?? 'registry.k8s.io';
  const ofAddons = {
    konnectivity: ['server', 'agent'].map(tunnel),
    kubeProxy: [`${proxyFolder}/kube-proxy:${at('addons.kubeProxy.imageTag') ?? version}`],
    coreDNS: dnsTag && [`${dnsFolder ?? 'registry.k8s.io/coredns'}/coredns:${dnsTag}`],
    tcpProxy: at('addons.tcpProxy.image') ?? defaults?.tcpProxy,
  };
  return [
    ...controlPlaneImages(version, at('registry')),
    ...Object.entries(ofAddons).flatMap(([name, images]) => (at(`addons.${name}`) && images) || []),
  ];
}
