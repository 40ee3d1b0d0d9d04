import { Command, Option } from 'clipanion';
import type { PoolUsage } from '../../gitops/addresses/usage.js';
import { ButlerError } from '../../lib/errors.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { details, table } from '../print/table.js';
import { IntentViewCommand } from '../view-command.js';

const category = 'Addresses';
const DECLARE = 'declare a NetworkPool, and propose it with `butlerctl apply -f`';

abstract class NetworkCommand extends IntentViewCommand {
  protected async pools(): Promise<PoolUsage[]> {
    const { poolUsage } = await import('../../gitops/addresses/usage.js');
    return poolUsage(await this.view());
  }
}

class NetworkList extends NetworkCommand {
  static override paths = [
    ['network', 'list'],
    ['network', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the NetworkPools and how full they are',
    examples: [['All of them', '$0 network list']],
  });

  protected async run(): Promise<void> {
    await this.printer.list(
      await this.pools(),
      {
        NAME: ({ name }) => name,
        CIDR: ({ cidr }) => cidr,
        TOTAL: ({ total }) => total,
        USED: ({ used }) => used,
        FREE: ({ free }) => free,
        'LARGEST FREE RANGE': ({ largestFreeRange }) => largestFreeRange,
        PROVIDERS: ({ providers }) => providers.join(','),
      },
      `No NetworkPools. To hand out addresses, ${DECLARE}.`,
    );
  }
}

class NetworkGet extends NetworkCommand {
  static override paths = [['network', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Show who holds each range of a NetworkPool',
    examples: [['With free and reserved ranges', '$0 network get lab']],
  });
  name = Option.String();

  protected async run(): Promise<void> {
    const [pools, { suggest }] = await Promise.all([this.pools(), import('../../lib/problem.js')]);
    const pool = pools.find(({ name }) => name === this.name);
    if (!pool) {
      const names = pools.map(({ name }) => name);
      throw new ButlerError(`there is no NetworkPool ${this.name}`, suggest(this.name, names, DECLARE));
    }
    await this.printer.result(pool, () =>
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
      ].join('\n\n'),
    );
  }
}

class NetworkDelete extends ChangeCommand {
  static override paths = [['network', 'delete']];
  static override usage = Command.Usage({
    category,
    description: 'Propose removing a NetworkPool that no cluster has addresses from',
    examples: [['Remove lab', '$0 network delete lab']],
  });
  name = Option.String();

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/networks.js')).deleteNetworkPool(this.name);
  }
}

export const networkCommands = [NetworkList, NetworkGet, NetworkDelete];
