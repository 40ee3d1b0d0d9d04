// The addresses that a cluster should be given.
import { machineGroups, peakSize, type Cluster } from '../../constructs/model/cluster.js';
import { NODE_ADDRESSES } from '../../constructs/model/node-addresses.js';
import { needsAddress } from '../../constructs/control-planes/standalone.js';
import { infrastructureOf } from '../../constructs/providers/index.js';
import type { Path } from '../../lib/problem.js';
import { enabledSlots } from '../addons/platform-addons.js';
import type { NetworkPool } from './networks.js';

const DEFAULT_LOAD_BALANCERS = 8;
const DEFAULT_NODES = 5;

export interface Need {
  /** The field that holds the addresses. */
  readonly path: Path;
  /** With fewer the cluster is not valid, or has not what it asked for. 0 if it can do without. */
  readonly fewest: number;
  readonly sizeIn: (pool: NetworkPool) => number;
}

/** Whether or not it has them already. */
export function* needsOf(cluster: Cluster): Generator<Need> {
  const { provider, spec } = cluster;
  const { needsNodeAddresses } = infrastructureOf(provider);
  if (enabledSlots(cluster).includes('loadBalancer')) {
    const { lbPoolSize } = spec.networking;
    const size = lbPoolSize ?? provider.spec.network?.loadBalancer?.defaultPoolSize;
    yield {
      path: ['spec', 'networking', 'loadBalancerPool'],
      fewest: lbPoolSize ?? 0,
      sizeIn: (pool) => size ?? pool.spec.tenantAllocation?.defaults?.lbPoolPerTenant ?? DEFAULT_LOAD_BALANCERS,
    };
  }
  if (spec.imported) return;
  if (needsAddress(cluster)) {
    yield { path: ['spec', 'controlPlane', 'address'], fewest: 1, sizeIn: () => 1 };
  }
  // Last, so that the range has room to grow until another cluster follows it.
  if (needsNodeAddresses) {
    const fewest = Math.max(
      1,
      machineGroups(cluster).reduce((sum, { group }) => sum + peakSize(group), 0),
    );
    yield {
      path: NODE_ADDRESSES,
      fewest,
      sizeIn: (pool) => Math.max(fewest, pool.spec.tenantAllocation?.defaults?.nodesPerTenant ?? DEFAULT_NODES),
    };
  }
}
