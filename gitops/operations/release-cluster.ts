import { holdingsOf } from '../../apps/addresses/networks.js';
import { API_VERSION } from '../../crds/kind.js';
import { qualifiedName } from '../../crds/kinds.js';
import { INTENT_FOLDER } from '../layout.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import { aboutCluster, type Operation } from './operation.js';
import { reserveAddresses } from './reserve-addresses.js';

/** Leaves a record in its place, for which nothing is rendered. Its sync object goes, and orphans all that it applied. */
export const releaseCluster =
  (selector: ClusterSelector): Operation =>
  (context) => {
    const { fleet, draft } = context;
    const { source, cluster, addons, grants } = findLivingCluster(context, selector);
    const { name, namespace } = cluster.metadata;
    const key = qualifiedName(cluster.metadata);
    for (const each of [source, ...addons, ...grants]) draft.remove(each);
    const record = {
      apiVersion: API_VERSION,
      kind: 'TenantCluster',
      metadata: { name, namespace },
      spec: { state: 'Released' },
    };
    draft.add(`${INTENT_FOLDER}/clusters/released/${namespace}_${name}.yaml`, record);
    const held = holdingsOf(cluster, fleet.resources).filter((each) => !each.isOnManagementCluster);
    reserveAddresses(
      draft,
      fleet,
      held.map(({ first, last, network }) => ({ first, last, network, description: `Released cluster ${key}` })),
    );
    const reason = "Take Butler's labels, roles and records off the running cluster.";
    return {
      ...aboutCluster(cluster.metadata, `Release cluster ${key}`, ['release']),
      nextSteps: [{ reason, command: `butlerctl cluster release ${key}` }],
    };
  };
