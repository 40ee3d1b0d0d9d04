import { isTombstone } from '../../constructs/model/cluster.js';
import { qualifiedName } from '../../crds/kinds.js';
import { findCluster, type ClusterSelector } from './find.js';
import { aboutCluster, onCluster, type Operation } from './operation.js';

/** Leaves a tombstone, which `sweep` removes once the cluster is gone. */
export const deleteCluster =
  (selector: ClusterSelector): Operation =>
  (context) => {
    const { source, cluster } = findCluster(context, selector);
    if (!isTombstone(source)) context.draft.set(source, ['spec', 'state'], 'Deleted');
    return aboutCluster(cluster.metadata, `Delete cluster ${qualifiedName(cluster.metadata)}`, ['delete']);
  };

export const setProtection = (selector: ClusterSelector, isProtected: boolean): Operation =>
  onCluster(selector, (context, { source, cluster }) => {
    if (!!source.spec.deletionProtection !== isProtected)
      context.draft.set(source, ['spec', 'deletionProtection'], isProtected || undefined);
    const subject = `cluster ${qualifiedName(cluster.metadata)}`;
    const title = isProtected ? `Protect ${subject} from deletion` : `Allow ${subject} to be deleted`;
    return aboutCluster(cluster.metadata, title, ['protection']);
  });
