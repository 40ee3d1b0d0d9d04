import type { Catalog } from '../../crds/addon-definition.js';

/** What a cluster needs before it can run workloads. Every entry becomes ready on a single worker. */
export const platformAddons: Catalog = {
  cilium: {
    displayName: 'Cilium',
    description: 'Pod networking and network policy, built on eBPF.',
    category: 'cni',
    platform: true,
    chart: {
      repository: 'https://helm.cilium.io',
      name: 'cilium',
      defaultVersion: '1.19.6',
      // Its upgrade guide supports upgrades and rollbacks only between consecutive minor releases.
      upgrades: { downgrades: true, skipMinors: false },
    },
    defaults: {
      namespace: 'kube-system',
      timeout: '15m',
      privileged: true,
      values: {
        // Take each node's range from the cluster's pod CIDR, not from Cilium's own 10.0.0.0/8.
        ipam: { mode: 'kubernetes' },
        // Two operators cannot share a node.
        operator: { replicas: 1 },
      },
    },
  },
  metallb: {
    displayName: 'MetalLB',
    description: 'Addresses for LoadBalancer Services on networks without a cloud load balancer.',
    category: 'loadbalancer',
    platform: true,
    chart: { repository: 'https://metallb.github.io/metallb', name: 'metallb', defaultVersion: '0.16.1' },
    defaults: {
      namespace: 'metallb-system',
      timeout: '10m',
      privileged: true,
      // Layer 2 announcements need no routing daemon. Which of the two is on by default depends on the chart version.
      values: { frrk8s: { enabled: false }, speaker: { frr: { enabled: false } } },
    },
  },
  'cert-manager': {
    displayName: 'cert-manager',
    description: 'Issues and renews TLS certificates.',
    category: 'certmanager',
    platform: true,
    chart: {
      repository: 'https://charts.jetstack.io',
      name: 'cert-manager',
      defaultVersion: 'v1.19.6',
      // Its upgrade guide asks for one minor version at a time, and its promise of API compatibility covers downgrades.
      upgrades: { downgrades: true, skipMinors: false },
    },
    defaults: { namespace: 'cert-manager', timeout: '10m', values: { crds: { enabled: true } } },
  },
  longhorn: {
    displayName: 'Longhorn',
    description: "Replicated block storage on the workers' disks, as the default StorageClass.",
    category: 'storage',
    platform: true,
    chart: {
      repository: 'https://charts.longhorn.io',
      name: 'longhorn',
      defaultVersion: '1.11.3',
      // Its upgrade guide rules out even an earlier patch release.
      upgrades: { downgrades: false, skipMinors: false },
    },
    defaults: {
      namespace: 'longhorn-system',
      timeout: '15m',
      privileged: true,
      values: {
        persistence: { defaultClassReplicaCount: 2 },
        defaultSettings: {
          defaultReplicaCount: 2,
          // A drained machine never comes back. Longhorn's own default only waits for somebody to move the replica.
          nodeDrainPolicy: 'block-for-eviction-if-contains-last-replica',
          // Otherwise a detached volume stays at one replica, which the next failed machine may take.
          offlineReplicaRebuilding: true,
        },
      },
    },
  },
  traefik: {
    displayName: 'Traefik',
    description: 'The default ingress controller, behind a LoadBalancer Service.',
    category: 'ingress',
    platform: true,
    chart: { repository: 'https://traefik.github.io/charts', name: 'traefik', defaultVersion: '41.3.0' },
    defaults: { namespace: 'traefik', timeout: '10m' },
  },
};
