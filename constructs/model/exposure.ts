// How a hosted API server is reached: at an address of its own, or by name through a proxy that clusters share.
import type { Exposure } from '../../crds/control-plane.js';
import type { Problem } from '../../lib/problem.js';
import type { EnvVar } from '../upstream/kubernetes.js';
import type { Cluster } from './cluster.js';

type Mode = NonNullable<Exposure['mode']>;

export interface Route {
  readonly host: string;
  readonly port: number;
  /** Where the Nodes open the tunnel through which the API server reaches them. */
  readonly tunnelHost: string;
}

const FIELDS: Record<Mode, readonly (keyof Exposure)[]> = {
  LoadBalancer: [],
  Ingress: ['hostname', 'address', 'ingressClassName', 'controllerType'],
  Gateway: ['hostname', 'address', 'gatewayRef'],
};
const DNS_NAME = /^(?=.{1,253}$)(?![\d.]+$)((?!-)[-a-z0-9]{1,63}(?<!-)(\.(?!$)|$))+$/;

export const exposureOf = ({ spec }: Cluster): Exposure & { mode: Mode } => ({
  ...spec.controlPlane.exposure,
  mode: spec.controlPlane.exposure?.mode ?? 'LoadBalancer',
});

/** None for a LoadBalancer. The ports and the tunnel's name are fixed in Steward. */
export function routeOf(cluster: Cluster): Route | undefined {
  const { mode, hostname } = exposureOf(cluster);
  if (mode === 'LoadBalancer' || !hostname) return undefined;
  const host = hostname.replace('*', `${cluster.metadata.name}.${cluster.metadata.namespace}`);
  return { host, port: mode === 'Ingress' ? 443 : 6443, tunnelHost: host.replace('.k8s.', '.konnectivity.') };
}

/** Points a pod at the API server, past its Service. */
export const apiServerAt = ({ host, port }: { host: string; port: number }): EnvVar[] => [
  { name: 'KUBERNETES_SERVICE_HOST', value: host },
  { name: 'KUBERNETES_SERVICE_PORT', value: String(port) },
];

/** For a cloud controller. Steward's proxy for pods runs only on Nodes that this controller has already initialized. */
export function routeEnv(cluster: Cluster): EnvVar[] | undefined {
  const route = routeOf(cluster);
  return route && apiServerAt(route);
}

export function* exposureProblems(cluster: Cluster): Generator<Problem> {
  const exposure = exposureOf(cluster);
  const { mode } = exposure;
  const at = (field: string, message: string, help: string): Problem => ({
    path: ['spec', 'controlPlane', 'exposure', field],
    message,
    help: `${help}, here or in the ButlerConfig's controlPlaneExposure`,
  });

  for (const field of new Set([...FIELDS.Ingress, ...FIELDS.Gateway])) {
    if (exposure[field] === undefined || FIELDS[mode].includes(field)) continue;
    yield at(field, `exposure.${field} has no effect in mode ${mode}`, 'remove it or change the mode');
  }
  if (mode === 'LoadBalancer') return;

  if (cluster.spec.controlPlane.address) {
    yield {
      path: ['spec', 'controlPlane', 'address'],
      message: `in mode ${mode} the API server has no address of its own`,
      help: 'remove it, or set controlPlane.exposure.mode to LoadBalancer',
    };
  }
  if (mode === 'Gateway' && !exposure.gatewayRef) {
    yield at('gatewayRef', 'mode Gateway needs exposure.gatewayRef', 'name the Gateway');
  }
  const route = routeOf(cluster);
  if (!route) {
    yield at('hostname', `mode ${mode} needs exposure.hostname`, 'give one such as *.k8s.example.com');
  } else if (!DNS_NAME.test(route.host)) {
    yield at('hostname', `${route.host} is not a DNS name that TLS can be routed by`, 'give a lower-case host name');
  } else if (mode === 'Ingress' && route.host === route.tunnelHost) {
    const message = `${route.host} lacks ".k8s.", which Steward swaps for ".konnectivity." to name the Nodes' tunnel`;
    yield at('hostname', message, 'give one such as *.k8s.example.com');
  } else if (!exposure.address) {
    const message = `without exposure.address pods cannot reach the API server: their proxy needs the cluster's DNS to find ${route.host}, and that DNS needs the proxy`;
    yield { ...at('address', message, `give the address that ${route.host} resolves to`), severity: 'warning' };
  }
}
