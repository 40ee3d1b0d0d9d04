// The ranges that a cluster's machines take their addresses from, where the provider has no DHCP.
import type { Path } from '../../lib/problem.js';
import type { AddressRange } from '../../lib/units.js';
import type { Cluster } from './cluster.js';

export const NODE_ADDRESSES: Path = ['spec', 'networking', 'nodeAddresses'];
export const EXTRA_NODE_ADDRESSES: Path = ['spec', 'networking', 'extraNodeAddresses'];

export interface HeldRange extends AddressRange {
  readonly path: Path;
}

export const isForNodes = ({ path }: { readonly path: Path }): boolean =>
  path[2] === NODE_ADDRESSES[2] || path[2] === EXTRA_NODE_ADDRESSES[2];

export function nodeRangesOf({ spec }: Pick<Cluster, 'spec'>): HeldRange[] {
  const { nodeAddresses, extraNodeAddresses = [] } = spec.networking;
  return [
    ...(nodeAddresses ? [{ ...nodeAddresses, path: NODE_ADDRESSES }] : []),
    ...extraNodeAddresses.map((range, index) => ({ ...range, path: [...EXTRA_NODE_ADDRESSES, index] })),
  ];
}
