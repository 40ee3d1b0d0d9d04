import { isTombstone } from '../../constructs/model/cluster.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import { getAt } from '../../lib/data.js';
import type { FleetCluster } from '../fleet.js';
import { PLATFORM_SLOTS, traefikServiceType } from './platform-addons.js';

/** Whether deleting the cluster now would leave the load balancer of its ingress in the cloud. */
export function strandsLoadBalancer({ cluster, releases }: FleetCluster): boolean {
  if (isTombstone(cluster) || !infrastructureOf(cluster.provider).leavesLoadBalancers) return false;
  const ingress = releases.find(({ name }) => name === PLATFORM_SLOTS.ingress);
  if (!ingress || ingress.chart === 'objects' || getAt(ingress.values, ['service', 'enabled']) === false) return false;
  return (getAt(ingress.values, traefikServiceType(ingress.chart.version)) ?? 'LoadBalancer') === 'LoadBalancer';
}
