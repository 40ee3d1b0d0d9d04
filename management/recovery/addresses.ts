// A hosted control plane's address is in every worker's kubeconfig, and its load balancer would now give it another.
import { SERVICE, type LiveObject } from '../../kube/index.js';
import type { Mapping } from '../../lib/data.js';

type Service = LiveObject<Mapping & { ports?: Mapping[] }, { loadBalancer?: { ingress?: { ip?: string }[] } }>;

const addressOf = ({ status }: Service): string | undefined => status?.loadBalancer?.ingress?.[0]?.ip;

export const holdsAddress = (object: LiveObject): object is Service =>
  object.kind === SERVICE.kind && addressOf(object as Service) !== undefined;

/** Without what the old cluster allocated from ranges of its own. */
export function askingForItsAddress(service: Service): LiveObject {
  const { clusterIP, clusterIPs, healthCheckNodePort, ports = [], ...spec } = service.spec ?? {};
  // MetalLB refuses a Service that asks in both ways.
  const asksAlready = Object.keys(service.metadata.annotations ?? {}).some((key) => key.endsWith('/loadBalancerIPs'));
  return {
    ...service,
    spec: {
      ...spec,
      ...(!asksAlready && { loadBalancerIP: addressOf(service) }),
      ports: ports.map(({ nodePort, ...port }) => port),
    },
  };
}
