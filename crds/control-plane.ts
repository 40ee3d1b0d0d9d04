import type * as z from 'zod';
import { address, dnsName, host, matching, object, objectRef, oneOf, optional } from './fields.js';

export const controlPlaneType = oneOf('hosted', 'standalone');

export const exposure = object({
  mode: optional(oneOf('LoadBalancer', 'Ingress', 'Gateway'), 'How the API server is reached. Default: LoadBalancer.'),
  hostname: optional(
    host,
    'For Ingress and Gateway: a host name, or a wildcard such as *.k8s.example.com, whose * becomes <cluster>.<namespace>.',
  ),
  address: optional(address, 'For Ingress and Gateway: the address that the host name resolves to.'),
  ingressClassName: optional(dnsName, 'For Ingress: the class that serves it.'),
  controllerType: optional(
    oneOf('traefik', 'nginx', 'haproxy', 'generic'),
    'For Ingress: the controller that passes TLS through. Default: traefik.',
  ),
  gatewayRef: optional(objectRef, 'For Gateway: the Gateway with TLS passthrough listeners.'),
});
export type Exposure = z.output<typeof exposure>;

const quantity = matching(/^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/, 'quote it as a quantity, such as "500m" or "1Gi"');
const amounts = object({ cpu: optional(quantity, 'CPU.'), memory: optional(quantity, 'Memory.') });
export const requirements = object({
  requests: optional(amounts, 'What it is guaranteed.'),
  limits: optional(amounts, 'What it may use at most.'),
});

export const controlPlaneResources = object({
  apiServer: optional(requirements, 'For the API server.'),
  controllerManager: optional(requirements, 'For the controller manager.'),
  scheduler: optional(requirements, 'For the scheduler.'),
});

/** Machines of a standalone control plane. etcd needs a majority of its members while one is gone. */
export const FEWEST_TO_LOSE_ONE = 3;
