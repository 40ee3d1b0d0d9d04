// A hosted control plane: pods in the management cluster, run by Steward.
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { MACHINE_FIELDS } from '../../crds/tenant-cluster.js';
import type { Problem } from '../../lib/problem.js';
import { addressNumber, addressText, rangeOfCidr } from '../../lib/units.js';
import type { Cluster } from '../model/cluster.js';
import { metadataOf } from '../model/names.js';
import { KubeObject } from '../kube-object.js';
import { annotated, NEVER_PRUNE, type StringMap, type WithSpec } from '../manifest.js';
import { infrastructureOf } from '../providers/index.js';
import {
  AUTHENTICATION_FLAG,
  AUTHENTICATION_FOLDER,
  AUTHENTICATION_PATH,
  HOSTED_AUTHENTICATION,
  patchesNeedAuthenticationFile,
} from '../rights/authentication.js';
import type { Claim, ControlPlane } from './control-plane.js';
import { exposureOf, exposureProblems, routeOf } from '../model/exposure.js';
import type { Ingress, ResourceRequirements } from '../upstream/kubernetes.js';

interface Component {
  readonly resources?: ResourceRequirements;
  readonly extraArgs?: string[];
  readonly extraVolumeMounts?: { name: string; mountPath: string; readOnly: boolean }[];
}

interface Network {
  readonly serviceType: 'LoadBalancer' | 'ClusterIP';
  readonly serviceAddress?: string;
  readonly serviceAnnotations?: StringMap;
  readonly certSANs?: string[];
  readonly ingress?: { hostname: string; className?: string; controllerType: string };
  readonly gateway?: { hostname: string; parentRefs: { name: string; namespace: string }[] };
}

interface TcpProxy {
  readonly image?: string;
  readonly hostAliases?: { ip: string; hostnames: string[] }[];
}

interface StewardControlPlaneSpec {
  readonly version: string;
  readonly replicas: number;
  readonly registry?: string;
  readonly dataStoreName: string;
  readonly network: Network;
  readonly kubelet: { cgroupfs: 'systemd'; preferredAddressTypes: string[] };
  readonly addons: {
    coreDNS: { dnsServiceIPs: string[]; imageRepository?: string };
    kubeProxy: { imageRepository?: string };
    konnectivity: { server?: { image: string; port: number }; agent?: { image: string } };
    tcpProxy?: TcpProxy;
  };
  readonly deployment?: { extraVolumes: { name: string; configMap: { name: string } }[] };
  readonly apiServer?: Component;
  readonly controllerManager?: Component;
  readonly scheduler?: Component;
}

type StewardControlPlane = WithSpec<'StewardControlPlane', StewardControlPlaneSpec>;

const dataStoreOf = (cluster: Cluster): string => cluster.spec.controlPlane.dataStoreRef?.name ?? 'default';

const KONNECTIVITY_PORT = 8132;
const PASSTHROUGH: Partial<Record<string, StringMap>> = {
  nginx: {
    'nginx.ingress.kubernetes.io/ssl-passthrough': 'true',
    'nginx.ingress.kubernetes.io/backend-protocol': 'HTTPS',
  },
  haproxy: { 'haproxy.org/ssl-passthrough': 'true' },
};

function network(cluster: Cluster): Network {
  const { address, certSANs } = cluster.spec.controlPlane;
  const { gatewayRef, ingressClassName, controllerType = 'traefik' } = exposureOf(cluster);
  const hostname = routeOf(cluster)?.host;
  if (!hostname) {
    // Steward only advertises serviceAddress. It takes the annotation to give that address to the Service.
    const serviceAnnotations = address ? { 'metallb.io/loadBalancerIPs': address } : undefined;
    return { serviceType: 'LoadBalancer', serviceAddress: address, serviceAnnotations, certSANs };
  }
  const shared = { serviceType: 'ClusterIP', certSANs } as const;
  if (!gatewayRef) return { ...shared, ingress: { hostname, className: ingressClassName, controllerType } };
  return { ...shared, gateway: { hostname, parentRefs: [{ namespace: SYSTEM_NAMESPACE, ...gatewayRef }] } };
}

/** Pods call the API server by its Service's address, with no name for a shared proxy to route by. This adds it. */
function tcpProxy(cluster: Cluster): TcpProxy | undefined {
  const { address } = exposureOf(cluster);
  const route = routeOf(cluster);
  // Steward's own default, as of 0.4.0.
  const image = cluster.imageMirror && `${cluster.imageMirror}/butlerdotdev/steward-tcp-proxy:v0.2.0`;
  return route && { image, hostAliases: address ? [{ ip: address, hostnames: [route.host] }] : undefined };
}

/** Steward routes the tunnel for Traefik and Gateways only. Without it there are no logs, exec or webhooks. */
function tunnelIngress(cluster: Cluster): Ingress | undefined {
  const { ingressClassName, controllerType = 'traefik' } = exposureOf(cluster);
  const host = routeOf(cluster)?.tunnelHost;
  if (!host || controllerType === 'traefik') return undefined;
  const backend = { service: { name: cluster.metadata.name, port: { number: KONNECTIVITY_PORT } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { ...metadataOf(cluster, 'konnectivity'), annotations: PASSTHROUGH[controllerType] },
    spec: {
      ingressClassName,
      tls: [{ hosts: [host] }],
      rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    },
  };
}

const TRUST = {
  extraArgs: [`--${AUTHENTICATION_FLAG}=${AUTHENTICATION_PATH}`],
  extraVolumeMounts: [{ name: 'authentication', mountPath: AUTHENTICATION_FOLDER, readOnly: true }],
};
const TRUST_VOLUME = { name: 'authentication', configMap: { name: HOSTED_AUTHENTICATION } };

/**
 * A pod with no requests is the last to get CPU and the first to be evicted. On a busy Node it then loses its leases,
 * and cannot start within the 30 seconds that Steward's probes allow.
 */
const REQUESTS = {
  apiServer: { requests: { cpu: '200m', memory: '512Mi' } },
  controllerManager: { requests: { cpu: '50m', memory: '128Mi' } },
  scheduler: { requests: { cpu: '25m', memory: '64Mi' } },
};

function manifest(cluster: Cluster): StewardControlPlane {
  const { version, replicas, resources = {} } = cluster.spec.controlPlane;
  const sized = (name: keyof typeof REQUESTS): Component => ({ resources: resources[name] ?? REQUESTS[name] });
  const clusterDns = addressText(addressNumber(rangeOfCidr(cluster.spec.networking.serviceCIDR).start) + 10);
  const { imageMirror: mirror } = cluster;
  const needsFile = patchesNeedAuthenticationFile(cluster);
  const tunnel = (end: string): { image: string } => ({ image: `${mirror}/kas-network-proxy/proxy-${end}` });
  return {
    apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha1',
    kind: 'StewardControlPlane',
    metadata: metadataOf(cluster),
    spec: {
      version,
      replicas,
      registry: mirror,
      // Steward defaults this and the DNS address only once, and its provider then overwrites them with nothing.
      dataStoreName: dataStoreOf(cluster),
      network: network(cluster),
      kubelet: { cgroupfs: 'systemd', preferredAddressTypes: ['InternalIP', 'ExternalIP', 'Hostname'] },
      // With kube-proxy, the CNI reaches the API server without knowing the address that it gets at run time.
      addons: {
        coreDNS: { dnsServiceIPs: [clusterDns], imageRepository: mirror && `${mirror}/coredns` },
        kubeProxy: { imageRepository: mirror },
        // The port has a default only while `server` is left out.
        konnectivity: mirror
          ? { server: { ...tunnel('server'), port: KONNECTIVITY_PORT }, agent: tunnel('agent') }
          : {},
        tcpProxy: tcpProxy(cluster),
      },
      deployment: needsFile ? { extraVolumes: [TRUST_VOLUME] } : undefined,
      apiServer: { ...sized('apiServer'), ...(needsFile && TRUST) },
      controllerManager: sized('controllerManager'),
      scheduler: sized('scheduler'),
    },
  };
}

function problems(cluster: Cluster): Problem[] {
  const found = [...exposureProblems(cluster)];
  const { whyNotHosted } = infrastructureOf(cluster.provider);
  if (whyNotHosted) {
    found.push({
      path: ['spec', 'controlPlane', 'type'],
      message: `a control plane cannot be hosted on ${cluster.provider.spec.type}: ${whyNotHosted}`,
      help: 'set controlPlane.type to standalone, or choose another provider',
    });
  }
  if (cluster.spec.bootstrap === 'talos') {
    found.push({
      path: ['spec', 'bootstrap'],
      message:
        'Talos workers cannot join a hosted control plane: their keys and token exist only at run time, not in Git',
      help: 'use kubeadm workers, or set controlPlane.type to standalone',
    });
  }
  for (const field of MACHINE_FIELDS) {
    if (cluster.spec.controlPlane[field] === undefined) continue;
    found.push({
      path: ['spec', 'controlPlane', field],
      message: `a hosted control plane has no machines, so controlPlane.${field} has no effect`,
      help: 'size its pods with controlPlane.resources, or set controlPlane.type to standalone',
    });
  }
  return found;
}

export const steward: ControlPlane = {
  newestMinor: 35,
  renewsBy: 'restart',

  add(scope, { cluster, patches }) {
    // It has no finalizer, so pruning it would stop the API server under the running workers.
    const resource = new KubeObject(scope, 'Resource', annotated(patches.apply(manifest(cluster)), NEVER_PRUNE));
    const tunnel = tunnelIngress(cluster);
    if (tunnel) new KubeObject(scope, 'Tunnel', patches.apply(tunnel));
    return resource.manifest;
  },

  // The CNI must not wait for the proxy that other pods reach the API server through.
  addonValues(cluster) {
    const route = routeOf(cluster);
    return { cilium: route ? { k8sServiceHost: route.host, k8sServicePort: route.port } : {} };
  },

  claims(cluster) {
    const schema = `${cluster.metadata.namespace}_${cluster.metadata.name}`.replaceAll('-', '_');
    const route = routeOf(cluster);
    const hosts = route ? [route.host, route.tunnelHost] : [];
    return [
      [`the schema ${schema} of datastore ${dataStoreOf(cluster)}`, ['metadata', 'name']],
      ...hosts.map((host): Claim => [
        `the host name ${host}`,
        ['spec', 'controlPlane', 'exposure', 'hostname'],
        'give each its own, or use a wildcard such as *.k8s.example.com',
      ]),
    ];
  },

  problems,
};
