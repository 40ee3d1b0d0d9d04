// A management cluster that Butler builds has no cloud controller, so a LoadBalancer Service there may never get an address.
import { isTombstone } from '../../constructs/model/cluster.js';
import { exposureOf } from '../../constructs/model/exposure.js';
import { isInCloud } from '../../crds/bootstrap-defaults.js';
import type { Fleet } from '../fleet.js';
import type { Report } from '../intent.js';
import { isPresent } from './parts.js';

const NOTHING_GIVES = 'nothing in the management cluster gives a LoadBalancer Service an address';
const FROM_ELSEWHERE = 'write metallb.external: true in the ButlerInstallation if another controller gives addresses';

export function checkLoadBalancers({ installation, resources, catalog, clusters }: Fleet, report: Report): void {
  const [own] = resources.all('ClusterBootstrap');
  if (!installation || !own) return;
  const { source, parts } = installation;
  const inCloud = isInCloud(own.spec);
  // With values of its own, it may speak BGP to a router.
  if (inCloud && source.spec.metallb && parts.metallb && !parts.metallb.values) {
    report(source, {
      path: ['spec', 'metallb'],
      message: `a network of ${own.spec.provider} carries no address that MetalLB announces for a LoadBalancer Service`,
      help: `remove it, or ${FROM_ELSEWHERE}`,
      since: '0.2.0',
    });
  }
  const hasAddon = resources
    .all('ManagementAddon')
    .some(({ spec }) => catalog[spec.addon]?.category === 'loadbalancer');
  if (hasAddon || isPresent(installation, 'metallb')) return;

  const supply = inCloud
    ? FROM_ELSEWHERE
    : `give the ClusterBootstrap a network.loadBalancerPool, or ${FROM_ELSEWHERE}`;
  if (parts.ingress?.serviceType === 'LoadBalancer') {
    report(source, {
      path: ['spec', 'ingress', 'serviceType'],
      message: `${NOTHING_GIVES}, so the ingress would never be ready`,
      help: `remove this line, and put a load balancer of your own before its NodePort; or ${supply}`,
      since: '0.2.0',
    });
  }
  for (const { source: user, cluster } of clusters) {
    if (cluster.spec.controlPlane.type !== 'hosted' || isTombstone(cluster)) continue;
    if (exposureOf(cluster).mode !== 'LoadBalancer') continue;
    report(user, {
      path: ['spec', 'controlPlane', 'exposure', 'mode'],
      message: `${NOTHING_GIVES}, so this hosted control plane would never be reached`,
      help: `set exposure.mode to Ingress or type to standalone; or a platform admin can ${supply}`,
      since: '0.2.0',
    });
  }
}
