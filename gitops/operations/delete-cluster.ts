import { isTombstone } from '../../constructs/model/cluster.js';
import { qualifiedName } from '../../crds/kinds.js';
import { findCluster, findLivingCluster, type ClusterSelector } from './find.js';
import type { Operation } from './operation.js';

/** Leaves a tombstone, which `sweep` removes once the cluster is gone. */
export const deleteCluster =
  (selector: ClusterSelector): Operation =>
  (context) => {
    const { source, cluster } = findCluster(context, selector);
    if (!isTombstone(source)) context.draft.set(source, ['spec', 'state'], 'Deleted');
    const { namespace, name } = cluster.metadata;
    return {
      title: `Delete cluster ${qualifiedName(cluster.metadata)}`,
      topic: ['delete', namespace, name],
      clusters: [qualifiedName(cluster.metadata)],
    };
  };

export const setProtection =
  (selector: ClusterSelector, isProtected: boolean): Operation =>
  (context) => {
    const { source, cluster } = findLivingCluster(context, selector);
    if (!!source.spec.deletionProtection !== isProtected)
      context.draft.set(source, ['spec', 'deletionProtection'], isProtected || undefined);
    const { namespace, name } = cluster.metadata;
    const subject = `cluster ${qualifiedName(cluster.metadata)}`;
    return {
      title: isProtected ? `Protect ${subject} from deletion` : `Allow ${subject} to be deleted`,
      topic: ['protection', namespace, name],
      clusters: [qualifiedName(cluster.metadata)],
    };
  };
