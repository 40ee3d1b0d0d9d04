import { poolUsage, type PoolUsage } from '../../gitops/pool-usage.js';
import { deleteNetworkPool } from '../../gitops/operations/networks.js';
import { ButlerError } from '../../lib/errors.js';
import { suggest } from '../../lib/problem.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { details, table } from '../print/table.js';

const networks = new ResourceCommands('network', 'Addresses');
const DECLARE = 'declare a NetworkPool, and propose it with `butlerctl apply -f`';

function pickPool(pools: readonly PoolUsage[], name: string): PoolUsage {
  const pool = pools.find((each) => each.name === name);
  if (pool) return pool;
  const names = pools.map((each) => each.name);
  throw new ButlerError(`there is no NetworkPool ${name}`, suggest(name, names, DECLARE));
}

const describePool = (pool: PoolUsage): string =>
  [
    details({
      Name: pool.name,
      CIDR: pool.cidr,
      Network: pool.network,
      Providers: pool.providers.join(', '),
      Used: `${pool.used} of ${pool.total}`,
    }),
    table(
      ['RANGE', 'SIZE', 'STATE', 'CLUSTER', 'PURPOSE'],
      pool.ranges.map(({ range, size, state, cluster, purpose }) => [range, size, state, cluster, purpose]),
    ),
  ].join('\n\n');

export const commands = [
  networks.list({
    description: 'List the NetworkPools and how full they are',
    examples: [['All of them', '$0 network list']],
    withForge: true,
    items: (view) => poolUsage(view),
    columns: {
      NAME: ({ name }) => name,
      CIDR: ({ cidr }) => cidr,
      TOTAL: ({ total }) => total,
      USED: ({ used }) => used,
      FREE: ({ free }) => free,
      'LARGEST FREE RANGE': ({ largestFreeRange }) => largestFreeRange,
      PROVIDERS: ({ providers }) => providers.join(','),
    },
    whenEmpty: `No NetworkPools. To hand out addresses, ${DECLARE}.`,
  }),
  networks.get({
    description: 'Show who holds each range of a NetworkPool',
    examples: [['With free and reserved ranges', '$0 network get lab']],
    flags: nameArgument,
    withForge: true,
    find: async (view, { name }) => pickPool(await poolUsage(view), name),
    describe: describePool,
  }),
  networks.change('delete', {
    description: 'Propose removing a NetworkPool that no cluster has addresses from',
    examples: [['Remove lab', '$0 network delete lab']],
    flags: nameArgument,
    operation: ({ name }) => deleteNetworkPool(name),
  }),
];
