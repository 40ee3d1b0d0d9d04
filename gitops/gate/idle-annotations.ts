import { qualifiedName } from '../../crds/kinds.js';
import { clusterPairs, type Rule } from './rule.js';

const OF_CLUSTER_API = /^([^/]+\.)?cluster\.x-k8s\.io\//;

/** Whoever adds one believes that it steers the cluster, for instance that it is paused. One that is there may stay. */
export const idleAnnotationRule: Rule = function* (change) {
  for (const { before, after } of clusterPairs(change).values()) {
    if (!after) continue;
    const { metadata } = after.source;
    for (const [key, value] of Object.entries(metadata.annotations ?? {})) {
      if (!OF_CLUSTER_API.test(key) || before?.source.metadata.annotations?.[key] === value) continue;
      yield change.after.diagnose(after.source, {
        path: ['metadata', 'annotations', key],
        message: `the annotation ${key} has no effect on cluster ${qualifiedName(metadata)}, since Cluster API does not read a TenantCluster`,
        help: key.endsWith('/paused')
          ? 'remove it, and use `butlerctl cluster pause`'
          : 'remove it; a platform admin can put it on an object of Cluster API with spec.patches',
      });
    }
  }
};
