import { Command, Option } from 'clipanion';
import type { Operation } from '../../gitops/operations/operation.js';
import { adoptLiveCluster } from '../../management/live/adopt.js';
import { ChangeCommand } from '../base/change-command.js';
import { namespaceOption, selectorOf } from '../input/options.js';

class ClusterAdopt extends ChangeCommand {
  static override paths = [['cluster', 'adopt']];
  static override usage = Command.Usage({
    category: 'Clusters',
    description: 'Propose a TenantCluster that was applied by hand, with its addons and grants',
    examples: [['See the plan first', '$0 cluster adopt shop -n web --dry-run']],
  });
  name = Option.String();
  namespace = namespaceOption();

  protected async operation(): Promise<Operation> {
    return adoptLiveCluster(await this.mergedFleet(), selectorOf(this), this.connectOptions, this.environment.notify);
  }
}

export const commands = [ClusterAdopt];
