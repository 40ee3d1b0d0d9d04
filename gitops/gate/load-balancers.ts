import { strandsLoadBalancer } from '../../apps/addons/load-balancers.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { clusterPairs, type Rule } from './rule.js';

/** A tombstone uninstalls nothing, and only a running cluster can remove a load balancer that it made. */
export const loadBalancerRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after || !isTombstone(after.cluster) || !strandsLoadBalancer(before)) continue;
    const { metadata, provider } = after.cluster;
    yield change.after.diagnose(after.source, {
      path: ['spec', 'state'],
      message: `the ingress of cluster ${name} has a load balancer, which ${provider.spec.type} would keep, with the cluster's network`,
      help: `first merge \`addons: { ingress: { enabled: false } }\` (\`butlerctl cluster edit ${metadata.name} -n ${metadata.namespace}\`), and wait until its LoadBalancer Services are gone`,
    });
  }
};
